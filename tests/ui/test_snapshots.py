"""Pictures of each screen, from stored journals, so that no clock or race shows in them."""

import shutil
from pathlib import Path

import pytest

from tests.ui.pilot import NARROW, WIDE, User
from thales_tui.catalog import library
from thales_tui.runs.folder import RunFolder
from thales_tui.ui.app import ThalesApp

FIXTURES = Path(__file__).parent.parent / "fixtures"
both_sizes = pytest.mark.parametrize("size", [NARROW, WIDE], ids=["80x24", "140x40"])


@pytest.fixture
def at_checkpoint(project):
    folder = RunFolder.create(project / "_scratch/thales-runs", "at-checkpoint")
    shutil.copy(FIXTURES / "at-checkpoint.jsonl", folder.journal)
    return ThalesApp(project, opening=folder)


def after(*steps):
    """Steps are keys to press, or, in a list, text to wait for."""

    async def play(pilot):
        user = User(pilot)
        for step in steps:
            await (user.sees(step[0]) if isinstance(step, list) else user.press(step))

    return play


@both_sizes
def test_checkpoint(snap_compare, at_checkpoint, size):
    assert snap_compare(at_checkpoint, terminal_size=size, run_before=after(["ESCALATE"]))


@both_sizes
def test_run_screen(snap_compare, at_checkpoint, size):
    steps = after(["ESCALATE"], "escape", "0", ["Cycle log"], ["? Help"])
    assert snap_compare(at_checkpoint, terminal_size=size, run_before=steps)


def on_sample(project, name="sample-flaky-test", **options):
    return ThalesApp(project, opening=library.find(project, name), **options)


@both_sizes
def test_library(snap_compare, project, size):
    assert snap_compare(ThalesApp(project), terminal_size=size, run_before=after(["sample-"], ["No runs here yet"]))


@both_sizes
def test_new_run(snap_compare, project, size):
    assert snap_compare(ThalesApp(project), terminal_size=size, run_before=after(["sample-"], "n", ["roughly"]))


@both_sizes
def test_delivery(snap_compare, project, size):
    assert snap_compare(on_sample(project), terminal_size=size, run_before=after(["It is the warehouse"]))


MID_REPLAY = (["Play/pause"], "left_curly_bracket", *["greater_than_sign"] * 4, ["cycle 4 ·"])


@both_sizes
def test_replay(snap_compare, project, size):
    assert snap_compare(on_sample(project, replay=True), terminal_size=size, run_before=after(*MID_REPLAY))


@pytest.mark.parametrize("theme", ["thales-light", "thales-contrast", "no-color"])
def test_theme(snap_compare, project, monkeypatch, theme):
    monkeypatch.setenv(*(("NO_COLOR", "1") if theme == "no-color" else ("THALES_THEME", theme)))
    assert snap_compare(
        on_sample(project), terminal_size=WIDE, run_before=after(["It is the warehouse"], "6", ["min(stocked"])
    )
