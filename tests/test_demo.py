import asyncio
import os
import shutil
import subprocess
import sys

import pytest

from tests.tools.using import NO_SANDBOX, configure
from thales_tui import catalog
from thales_tui.catalog import launch
from thales_tui.catalog.demo import start_demo
from thales_tui.engine.driver import Engine
from thales_tui.engine.events import Answer
from thales_tui.investigation.events import CycleClosed
from thales_tui.runs.folder import RunFolder
from thales_tui.scripted.plays.demo import CHECK

PLAIN_PYTHON = f"{sys.base_prefix}/bin"  # a version manager's shim would double the time of each command


def drive(folder, cycles=None):
    """To the end, or for so many cycles."""

    async def driving():
        with launch.ready(folder, launch.Options(trust=True)) as (recorder, settings):
            task, closed = asyncio.create_task(Engine(recorder, settings).drive()), []

            def count(record):
                if isinstance(record.event, CycleClosed):
                    closed.append(record)
                    if len(closed) == cycles:
                        task.cancel()

            recorder.listener = count
            await asyncio.wait([task])
            assert task.cancelled() or not task.exception()
        return recorder.run

    return asyncio.run(driving())


@pytest.fixture(scope="module")
def parked(tmp_path_factory):
    """The demo at its checkpoint, reached with no sandbox, so on its shipped commands alone."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "THALES_", "XDG_"))]:
            patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("PATH", PLAIN_PYTHON, prepend=os.pathsep)
        configure(NO_SANDBOX)
        folder = start_demo(tmp_path_factory.mktemp("demo"))
        assert list(drive(folder).questions) == ["checkpoint-1"]
    return folder


@pytest.fixture
def demo(parked, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", PLAIN_PYTHON, prepend=os.pathsep)
    shutil.copytree(parked.project, tmp_path / "demo")
    return RunFolder(tmp_path / "demo" / parked.path.relative_to(parked.project))


def test_the_demo_converges_verifies_and_its_patch_cures_the_flake(cli, demo, monkeypatch):
    monkeypatch.chdir(demo.project)
    assert cli("answer", "last", "approve").status == 0
    ended = cli("resume", "last", "--trust")
    assert ended.status == 0 and "scripted" in ended.err and "It is the warehouse" in ended.out
    state = catalog.load(demo)[0].state
    assert state.ending == "converged" and not state.is_active("branch-1")
    verified = cli("verify", "last", "--yes", "--trust")  # its first cycles ran under another home
    assert verified.status == 0 and "5 of 5 claims hold" in verified.out

    assert subprocess.run(CHECK, shell=True, capture_output=True).returncode
    assert cli("apply", "last").status == 0
    assert not subprocess.run(CHECK, shell=True, capture_output=True).returncode

    verified = cli("verify", "last", "--yes")  # the patch has changed a cited line
    (flagged,) = [line for line in verified.out.splitlines() if line.startswith(("stale", "broken"))]
    assert verified.status == 1 and flagged.startswith("stale") and "warehouse_for returns" in flagged
    assert "as the patch of branch-2 is applied" in verified.out


def test_the_sample_verifies_on_a_new_machine_in_any_project(cli, monkeypatch):
    monkeypatch.setenv("PATH", PLAIN_PYTHON, prepend=os.pathsep)
    assert "5 of 5 claims hold" in cli("verify", "sample-flaky-test", "--yes").out


def test_a_demo_is_found_from_the_folder_in_which_it_was_started(cli, project):
    folder = start_demo(project)
    assert folder.project != project and str(folder.path) in cli("status", "last").out
    assert f"{folder.id}  parked     scripted" in cli("list").out
    twin = start_demo(project)
    twin.path.rename(twin.path.with_name(folder.id))
    assert "Name one by its folder" in cli("status", folder.id).err


def test_a_demo_does_not_take_the_place_of_the_last_run(cli, harness, project):
    own = harness.create()
    start_demo(project)
    assert str(own.path) in cli("status", "last").out


@pytest.mark.parametrize(
    ("choice", "target"), [("redirect", ""), ("prune", "branch-2"), ("escalate", "branch-1"), ("abort", "")]
)
def test_the_script_goes_on_after_any_other_answer(demo, choice, target):
    launch.send(demo, Answer(question="checkpoint-1", choice=choice, target=target, text="Because."))
    run = drive(demo, cycles=1)
    assert not run.failures and not run.questions
    assert "no fix has been tested" in run.result if choice == "abort" else run.state.cycles[3].closed
