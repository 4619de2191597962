import asyncio
import re
import threading

import pytest

from tests.support.live import PATIENCE, Gate
from tests.threads.stage import abort, labels, prompt, rule, write
from thales_tui import catalog
from thales_tui.catalog import dispatch, launch
from thales_tui.catalog.dispatch import Dispatcher
from thales_tui.catalog.threads import add_agent
from thales_tui.engine.events import Cancel
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.scripted import Call
from thales_tui.threads.tasks.file import TaskFile

PARTS = [{"text": "Wheels", "key": "wheels"}, {"text": "Axle"}]
FORMS = {
    "TASKS.md": ("# Our list\n\n<!-- keep me -->\n", "- [ ] {0} [template: flow]\n  Why: It squeaks\n"),
    "TASKS.yaml": ("# keep me\ntasks:\n", "  - text: {0}\n    why: It squeaks\n    template: flow\n"),
}


class Board:
    """A task file. The agents' steps are played by task: `plays[text]`."""

    def __init__(self, stage, name):
        self.stage, self.path, self.plays = stage, stage.harness.project / name, {}
        stage.configure()
        stage.plays["doer"] = [self._play] * 20

    def _play(self, request):
        left = self.plays.get(re.search(r"\*\*Task:\*\* (.*)", prompt(request))[1])
        play = left.pop(0) if left else None
        return play(request) if callable(play) else play

    def write(self, *texts):
        head, item = FORMS[self.path.name]
        self.path.write_text(head + "".join(map(item.format, texts)))

    def dispatcher(self):
        return Dispatcher(self.path.parent, self.path, self.stage.harness.options(), lambda line: None)

    def dispatch(self):
        dispatcher = self.dispatcher()
        asyncio.run(asyncio.wait_for(dispatcher.dispatch(), PATIENCE))
        return list(dispatcher.runs.values())

    def folder(self, name):
        return RunFolder(self.path.parent / "tmp/threads" / name)

    @property
    def tasks(self):
        return {task.text: task for task in TaskFile(self.path).read()}

    @property
    def done(self):
        return {text for text, task in self.tasks.items() if task.status == "done"}


@pytest.fixture
def board(stage, request):
    board = Board(stage, getattr(request, "param", "TASKS.md"))
    board.write("Cart")
    return board


in_both_forms = pytest.mark.parametrize("board", FORMS, indirect=True)


@in_both_forms
def test_tasks_run_at_once_and_the_rest_of_the_file_stays(board, cli, stage):
    together = threading.Barrier(2, timeout=PATIENCE)

    def meet(request):
        together.wait()

    board.write("Cart", "Till")
    board.plays = {"Cart": [meet], "Till": [meet]}
    assert cli("thread", "dispatch").status == 0
    assert (board.done, together.broken) == ({"Cart", "Till"}, False)
    assert board.path.read_text().startswith(FORMS[board.path.name][0])
    assert "**Why:** It squeaks" in stage.prompts("doer")[0]
    assert "No task" in cli("thread", "dispatch").err


@in_both_forms
def test_a_split_task_runs_again_after_its_children(board):
    board.plays["Cart"] = [Call("thread_split", {"subtasks": [PARTS[0], PARTS[1] | {"depends_on": ["wheels"]}]})]
    assert [run.title for run in board.dispatch()] == [f"flow: {text}" for text in ("Cart", "Wheels", "Axle", "Cart")]
    assert board.done == {"Cart", "Wheels", "Axle"}


def test_a_split_with_an_unknown_dependency_is_refused_whole(board, stage):
    board.plays["Cart"] = [Call("thread_split", {"subtasks": [PARTS[0], PARTS[1] | {"depends_on": ["nope"]}]})]
    board.dispatch()
    assert (list(board.tasks), stage.results("doer")[0].is_error) == (["Cart"], True)


def test_a_split_makes_its_children_once_across_a_crash(board, stage, harness):
    board.plays["Cart"] = [Call("thread_split", {"subtasks": PARTS})]
    harness.folder = board.folder(board.dispatch()[0].name)
    stage.crash_after("stopped")
    assert harness.drive().status == "completed"
    assert len(TaskFile(board.path).read()) == 3


@in_both_forms
def test_a_parent_wakes_with_its_childrens_results_and_sees_their_changes(board, stage, project):
    reads = [Call("read", {"path": f"{name}.txt"}) for name in ("own", "Wheels", "Axle")]
    board.plays = {name: [[write(f"{name} fitted"), write("made\n", f"{name}.txt")]] for name in ("Wheels", "Axle")}
    board.plays["Cart"] = [[write("made\n", "own.txt"), Call("thread_wait", {"subtasks": PARTS})], reads]
    parent, *children = board.dispatch()
    assert (labels(parent), len(children), board.done) == (["doer", "doer"], 2, {"Cart", "Wheels", "Axle"})
    assert all(f"{name} fitted" in stage.prompts("doer")[-1] for name in ("Wheels", "Axle"))
    assert all("made" in result.text for result in stage.results("doer")[-3:])
    assert (project / "own.txt").exists()


def test_a_parent_is_told_of_a_blocked_child(board, stage):
    board.plays = {"Cart": [Call("thread_wait", {"subtasks": PARTS[:1]})], "Wheels": [abort()]}
    board.dispatch()
    assert "is blocked: worker-abort: The server is down" in stage.prompts("doer")[-1]


def test_a_parent_sleeps_on_while_a_manager_takes_up_its_child(board, stage, monkeypatch):
    monkeypatch.setattr(dispatch, "POLL_SECONDS", 0)
    stage.configure(others={"manager": {"agents": ["doer"]}}, hooks={"onEnd": {"command": "true"}})
    board.plays = {"Cart": [Call("thread_wait", {"subtasks": PARTS[:1]})], "Wheels": [abort("too-big")]}
    board.dispatch()
    assert "(Wheels) is done" in stage.prompts("doer")[-1]


def test_a_parent_cancelled_in_its_sleep_is_not_woken_for_ever(board):
    def cancel_parent(request):
        launch.send(board.folder(board.tasks["Cart"].claimed_by), Cancel())

    board.plays = {"Cart": [Call("thread_wait", {"subtasks": PARTS[:1]})], "Wheels": [cancel_parent]}
    assert [run.status for run in board.dispatch()] == ["cancelled", "completed"]
    assert "cancelled" in board.tasks["Cart"].blocked_by


@in_both_forms
def test_an_abort_blocks_the_task(board):
    board.plays["Cart"] = [abort("too-big", "Far\n too big")]
    board.dispatch()
    assert (board.tasks["Cart"].blocked_by, board.tasks["Cart"].claimed_by) == ("worker-abort: Far too big", "")


def test_a_task_that_was_cut_short_is_blocked(board, stage):
    stage.configure(rule("doer", "doer"), maxTotalSteps=1)
    board.dispatch()
    assert "cut short" in board.tasks["Cart"].blocked_by


@pytest.mark.parametrize(("kind", "threads"), [("too-big", 2), ("mis-scoped", 2), ("blocked-external", 1)])
def test_a_manager_gets_what_planning_could_mend_and_only_once(board, stage, kind, threads):
    stage.configure(others={"manager": {"agents": ["doer"]}})
    board.plays["Cart"] = [abort(kind, "See why")] * 3
    assert [run.state.pipeline.name for run in board.dispatch()] == ["flow", "manager"][:threads]
    assert ("See why" in stage.prompts("doer")[-1]) == (threads == 2)
    assert board.tasks["Cart"].blocked_by


def test_a_task_deleted_under_its_thread_holds_nothing_up(board):
    board.plays["Cart"] = [lambda request: board.write("Till")]
    assert [run.status for run in board.dispatch()] == ["completed", "completed"]


def test_an_agent_added_later_does_not_settle_the_task_again(board, harness):
    board.plays["Cart"] = [abort()]
    harness.folder = board.folder(board.dispatch()[0].name)
    add_agent(harness.folder, catalog.load(harness.folder)[0], "doer", "")
    assert (harness.drive().status, board.done) == ("completed", set())


def test_one_dispatcher_holds_the_file_and_the_next_takes_up_its_threads(board):
    board.plays["Cart"] = [gate := Gate()]

    async def interrupted():
        first = asyncio.create_task(board.dispatcher().dispatch())
        await asyncio.to_thread(gate.wait)
        with pytest.raises(UserError, match="Another dispatcher"):
            await board.dispatcher().dispatch()
        first.cancel()
        await asyncio.gather(first, return_exceptions=True)

    asyncio.run(interrupted())
    gate.open()
    claim = board.tasks["Cart"].claimed_by
    assert ([run.name for run in board.dispatch()], board.done) == ([claim], {"Cart"})
