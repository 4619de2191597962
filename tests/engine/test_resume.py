import pytest

from tests.support.agents import story
from tests.support.live import Gate, live, until
from tests.support.probe import READ_CART, events, one_cycle
from thales_tui import scripted
from thales_tui.agents.events import ToolFinished
from thales_tui.engine.events import FileEdited
from thales_tui.runs.folder import Busy
from thales_tui.runs.journal import Damaged
from thales_tui.scripted import Reply, Think

THINK_AND_READ = Reply(Think("The cart, first."), *READ_CART.blocks)


def cut_after(harness, event_type):
    lines = harness.folder.journal.read_bytes().splitlines(keepends=True)
    last = next(index for index, line in enumerate(lines) if f'"type":"{event_type}"'.encode() in line)
    harness.folder.journal.write_bytes(b"".join(lines[: last + 1]))


def test_resume_pays_for_no_finished_turn_and_sends_the_same_bytes(harness, monkeypatch):
    one_cycle(harness, THINK_AND_READ, scripted.billing())
    monkeypatch.setattr("thales_tui.investigation.briefs.render", lambda *_, **__: "An upgrade changed the prompts.")
    harness.script = story()
    before = len(harness.requests("prober"))
    one_cycle(harness)
    interrupted, resumed = harness.requests("prober")[before - 1 :]
    assert resumed.status == 200 and resumed.turn == 1
    assert str(resumed.body | {"max_tokens": 0}) == str(interrupted.body | {"max_tokens": 0})


def test_a_tool_that_a_crash_interrupted_is_run_again(harness):
    one_cycle(harness, THINK_AND_READ, scripted.billing())
    cut_after(harness, "tool_started")
    one_cycle(harness)
    assert len(events(harness, ToolFinished)) == 1
    assert "ITEMS" in harness.requests("prober")[-1].results[0].text


def test_a_torn_last_line_is_ignored_by_readers_and_trimmed_by_the_writer(harness):
    whole = harness.create().journal.read_bytes()
    harness.folder.journal.write_bytes(torn := whole + b'{"seq":3,"ti' + b"x" * 100_000)
    assert harness.run.seq == 2 and harness.folder.journal.read_bytes() == torn
    one_cycle(harness)
    assert harness.folder.journal.read_bytes().startswith(whole)
    assert "xxxx" not in harness.read("journal.jsonl")


@pytest.mark.parametrize(
    "spoil",
    [lambda line: b"garbage\n", lambda line: b"", lambda line: line.replace(b"resumed", b"unheard_of")],
    ids=["garbled", "missing", "unknown"],
)
def test_damage_is_reported_with_its_line_and_left_alone(harness, spoil):
    one_cycle(harness)
    lines = harness.folder.journal.read_bytes().splitlines(keepends=True)
    lines[2] = spoil(lines[2])
    harness.folder.journal.write_bytes(b"".join(lines))
    with pytest.raises(Damaged, match="line 3"):
        harness.drive()
    assert harness.folder.journal.read_bytes() == b"".join(lines)
    assert not harness.folder.is_live()


def test_a_live_run_cannot_be_driven_twice(harness):
    harness.script = story(prober=(gate := Gate()))
    with live(harness) as future:
        gate.wait()
        with pytest.raises(Busy, match="already running"):
            harness.drive()
        gate.open()
    assert future.result().status == "completed"


def test_a_file_edited_while_parked_is_set_aside_and_never_reaches_an_agent(harness):
    one_cycle(harness)
    task = harness.read("task.md")
    (harness.folder.path / "task.md").write_text(f"{task}\nMy own idea.\n")
    run = harness.drive()
    (edit,) = run.edits
    assert edit.added == "My own idea." and "My own idea." in harness.read(edit.kept_as)
    assert "My own idea." not in harness.read("task.md")
    assert not any("My own idea." in request.brief for request in harness.server.requests)


def test_a_file_edited_while_live_is_set_aside_and_restored(harness, monkeypatch):
    monkeypatch.setattr("thales_tui.engine.driver.POLLS_PER_FILE_CHECK", 1)
    harness.script = story(prober=(gate := Gate()))
    with live(harness):
        gate.wait()
        task = harness.read("task.md")
        (harness.folder.path / "task.md").write_text("My own idea.\n")
        until(lambda: events(harness, FileEdited))
        gate.open()
    assert harness.read("_edited/task-1.md") == "My own idea.\n"
    assert harness.read("task.md").splitlines()[0] == task.splitlines()[0]


def test_a_deleted_file_comes_back_on_resume(harness):
    harness.drive()
    ledger = harness.read("ledger.md")
    (harness.folder.path / "ledger.md").unlink()
    assert not harness.drive().edits
    assert harness.read("ledger.md") == ledger
