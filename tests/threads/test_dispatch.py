import asyncio
import itertools
import re
import shutil
import threading

import pytest

from tests.support.live import PATIENCE, Gate
from tests.threads.stage import abort, labels, prompt, rule, write
from thales_tui import catalog
from thales_tui.catalog import dispatch, launch, library
from thales_tui.catalog.dispatch import Dispatcher
from thales_tui.catalog.threads import add_agent
from thales_tui.engine.events import Cancel
from thales_tui.errors import UserError
from thales_tui.paths import state_folder
from thales_tui.runs.folder import RunFolder
from thales_tui.scripted import Call, Reply, Say
from thales_tui.threads.tasks.file import TaskFile
from thales_tui.trust import Untrusted, trust

PARTS = [{"text": "Wheels", "key": "wheels"}, {"text": "Axle"}]
REFUSAL = Reply(Say("No."), refusal_category="cyber")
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


@pytest.mark.parametrize(("failures", "status", "blocked"), [(2, 0, ""), (3, 1, "dispatch-failed-3x")])
def test_a_task_is_blocked_by_three_failures_in_a_row(board, cli, stage, failures, status, blocked):
    board.plays["Cart"] = [REFUSAL] * failures
    assert cli("thread", "dispatch").status == status
    assert (len(stage.prompts("doer")), board.tasks["Cart"].blocked_by.partition(":")[0]) == (3, blocked)
    assert (blocked in cli("thread", "check").out, bool(board.done)) == (True, not blocked)


def test_a_subtask_that_could_never_start_is_refused(board, stage):
    board.plays["Cart"] = [Call("thread_wait", {"subtasks": [{"text": "Wheels", "template": "nope"}]})]
    board.dispatch()
    assert (list(board.tasks), "no template 'nope'" in stage.results("doer")[0].text) == (["Cart"], True)


class Killed(BaseException):
    pass


@pytest.mark.parametrize("occurrence", [1, 2], ids=["worker", "manager"])
@pytest.mark.parametrize(
    ("owner", "step"), [(dispatch, "start_thread"), (TaskFile, "hand_over"), (Dispatcher, "_review")]
)
def test_a_kill_around_a_start_neither_repeats_nor_loses_a_thread(board, stage, monkeypatch, owner, step, occurrence):
    stage.configure(others={"manager": {"agents": ["doer"]}})
    board.plays["Cart"] = [abort("too-big")]
    real, calls = getattr(owner, step), itertools.count(1)

    def dying(*arguments, **named):
        if next(calls) == occurrence:
            raise Killed
        return real(*arguments, **named)

    monkeypatch.setattr(owner, step, dying)
    with pytest.raises(Killed):
        board.dispatch()
    board.dispatch()
    threads = sorted(
        (told["template"], told["state"]) for told in library.summaries(board.path.parent) if not told["sample"]
    )
    assert (threads, board.done) == ([("flow", "aborted"), ("manager", "completed")], {"Cart"})


def test_winding_down_finishes_the_turn_and_starts_nothing_more(board, stage):
    board.write("Cart", "Wheels")
    dispatcher = board.dispatcher()
    dispatcher.at_once = 1
    board.plays["Cart"] = [lambda request: dispatcher.wind_down() or write("made\n", "own.txt")]
    asyncio.run(asyncio.wait_for(dispatcher.dispatch(), PATIENCE))
    assert ([run.status for run in dispatcher.runs.values()], board.done) == (["parked"], set())
    board.dispatch()
    assert board.done == {"Cart", "Wheels"} and (board.path.parent / "own.txt").exists()


def test_a_thread_killed_after_settling_its_task_still_runs_its_last_hook(board, stage, harness):
    stage.configure(hooks={"onEnd": {"command": "echo >> log"}})
    harness.folder = board.folder(board.dispatch()[0].name)
    stage.crash_after("task_settled")
    (harness.folder.path / "summary.json").unlink()
    assert [(run.name, run.status) for run in board.dispatch()] == [(harness.folder.id, "completed")]
    assert (stage.home / "log").read_text() == "\n\n"


def test_an_agent_added_to_a_sleeping_parent_leaves_it_asleep(board, stage, harness):
    question = Call("ask_user", {"question": "Which?"})
    board.plays = {"Cart": [Call("thread_wait", {"subtasks": PARTS[:1]})], "Wheels": [question]}
    parent, child = (board.folder(run.name) for run in board.dispatch())
    harness.folder = parent
    add_agent(parent, harness.run, "main", "How is it going?")
    assert (harness.drive().status, board.done, board.tasks["Cart"].claimed_by) == ("parked", set(), parent.id)
    harness.folder = child
    harness.answer("reply", text="Both")
    assert (labels(board.dispatch()[0]), board.done) == (["doer", "main", "doer"], {"Cart", "Wheels"})
    assert "**Task:** Cart" in stage.prompts("doer")[-1]


@pytest.mark.parametrize("named", [(), ("TASKS.md",)])
def test_a_task_file_that_links_outside_is_refused(board, cli, home, named):
    board.path.rename(home / "theirs.md")
    board.path.symlink_to(home / "theirs.md")
    assert "leads outside" in cli("thread", "dispatch", *named).err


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


def test_a_dispatcher_can_be_tried_again_once_trust_is_given(board):
    board.plays["Cart"] = [Call("ask_user", {"question": "Which?"})]
    board.dispatch()
    shutil.rmtree(state_folder() / "written")
    dispatcher = board.dispatcher()
    with pytest.raises(Untrusted) as asked:
        asyncio.run(dispatcher.dispatch())
    trust(asked.value.grants)
    asyncio.run(dispatcher.dispatch())
    assert [bool(run.questions) for run in dispatcher.runs.values()] == [True]


def test_a_parent_wakes_though_a_kill_left_the_awaited_threads_summary_behind(board, stage, harness):
    summary = (awaited := stage.start(message="**Task:** Other")).path / "summary.json"
    before = summary.read_bytes()
    board.plays["Cart"] = [Call("thread_wait", {"on_threads": [awaited.id]})]
    board.dispatch()
    harness.drive()
    summary.write_bytes(before)
    board.dispatch()
    assert board.done == {"Cart"}


def test_a_retry_is_told_of_the_subtasks_that_are_done(board, stage):
    board.plays["Cart"] = [Call("thread_wait", {"subtasks": PARTS}), REFUSAL]
    board.dispatch()
    assert "(done): Wheels" in stage.prompts("doer")[-1] and len(board.done) == 3


def test_no_web_reaches_each_thread(board, cli, harness):
    assert cli("thread", "dispatch", "--no-web", "--base-url", harness.server.url).status == 0
    assert "web_search" not in str(harness.server.requests[0].body["tools"])
