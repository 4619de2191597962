"""A full disk, edits by hand, and a folder that moves."""

import errno
import os
from itertools import count

import pytest

from tests.crashes import short
from tests.crashes.cuts import ending
from tests.support.live import Gate, live, until
from thales_tui.engine.run import Run
from thales_tui.runs.folder import RunFolder, write_at

LEDGER = {"investigation": "ledger.md", "debate": "lineage.md", "thread": "artifact.md"}


def filling_up(after):
    """Writes that fail half way, once `after` of them have gone well."""
    writes = count()

    def write(descriptor, data, offset):
        full = next(writes) >= after
        write_at(descriptor, data[: len(data) // 2] if full else data, offset)
        if full:
            no_space()

    return write


def no_space(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("where", ["journal", "mirror", "summary"])
def test_a_full_disk_parks_the_run_with_a_message_and_loses_nothing(whole, tmp_path, server, cli, where):
    (project := tmp_path / "other").mkdir()
    folder = short.start(whole.protocol(), project, server.url)
    with pytest.MonkeyPatch.context() as patch:
        if where == "summary":
            patch.setattr(RunFolder, "write_summary", no_space)
        else:
            patch.setattr(f"thales_tui.runs.{where}.write_at", filling_up(after=9 if where == "journal" else 0))
        outcome = cli("resume", str(folder.path))
    assert outcome.status == 3 and "No space left" in outcome.err and "thales-tui resume" in outcome.err
    assert not short.finish(folder).edits
    assert ending(folder) == ending(whole)


def test_a_run_that_cannot_be_made_leaves_no_folder(project, cli, monkeypatch):
    monkeypatch.setattr("thales_tui.runs.folder.write_durably", no_space)
    assert "No space left" in cli("run", "Why?").err
    assert not list((project / "_scratch/thales-runs").iterdir())


@pytest.mark.parametrize(
    "edit", [lambda text: f"{text}Mine.\n", lambda text: text[:-3]], ids=["adding", "only deleting"]
)
def test_an_edit_of_a_parked_run_is_kept_and_reported(whole, edit):
    path = whole.path / LEDGER[whole.protocol()]
    path.write_text(edit(ours := path.read_text()))
    (reported,) = short.drive(whole).edits
    assert (whole.path / reported.kept_as).read_text() == edit(ours) and path.read_text() == ours


def test_deleting_a_line_in_a_live_run_is_kept_and_reported(harness, monkeypatch):
    monkeypatch.setattr("thales_tui.engine.driver.POLLS_PER_FILE_CHECK", 1)
    gate = Gate()
    harness.script = lambda request: gate(request) or short.script(request)
    with live(harness):
        gate.wait()
        (harness.folder.path / "task.md").write_text("# Task\n")
        until(lambda: harness.run.edits)
        gate.open()
    assert harness.read("_edited/task-1.md") == "# Task\n"


@pytest.mark.parametrize("mine", ["delivery.md", "delivery.md/inside.md", "branches"])
def test_what_the_user_put_where_we_later_write_is_kept(project, server, mine):
    folder = short.start("investigation", project, server.url)
    (folder.path / mine).parent.mkdir(exist_ok=True)
    (folder.path / mine).write_text("Mine.\n")
    assert len(short.finish(folder).edits) == 1
    assert [path.read_text() for path in (folder.path / "_edited").rglob("*") if path.is_file()] == ["Mine.\n"]


def test_a_release_that_words_a_file_differently_reports_no_edit(project, server, monkeypatch):
    folder = short.start("investigation", project, server.url)
    files = Run.files
    monkeypatch.setattr(Run, "files", lambda run, since: {**files(run, since), "task.md": ["Worded anew.\n"]})
    assert not short.finish(folder).edits and (folder.path / "task.md").read_text() == "Worded anew.\n"


def test_renaming_an_ended_run_is_not_an_edit(whole):
    moved = RunFolder(whole.path.rename(whole.path.with_name("renamed")))
    assert not short.drive(moved).edits and not short.drive(moved).edits
    if moved.protocol() == "debate":
        assert "/renamed/" in (moved.path / "handoff.json").read_text()


def test_a_run_goes_on_after_its_project_has_moved(fresh, project, tmp_path):
    moved = RunFolder(project.rename(tmp_path / "moved") / fresh.path.relative_to(project))
    assert not short.finish(moved).edits and not project.exists()
