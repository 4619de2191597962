"""A thread's dealings with its task: settling it, and waiting for its children."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.runs.folder import HOMES, SUMMARY, RunFolder
from thales_tui.text import quoted
from thales_tui.threads.events import Awaiting, ChildrenChecked, TaskSettled
from thales_tui.threads.state import Thread
from thales_tui.threads.tasks.file import TaskFile
from thales_tui.threads.tasks.task import Subtask, Task
from thales_tui.tools.base import Context, shortened


def task_file(state: Thread, context: Context) -> TaskFile | None:
    return TaskFile(context.bench.project.root / state.setup.task.file) if state.setup and state.setup.task else None


def is_over(task: Task) -> bool:
    return task.status == "done" or bool(task.blocked_by)


async def settle(run: Run[Thread], context: Context) -> TaskSettled:
    state, file, thread = run.state, task_file(run.state, context), context.bench.folder.id
    assert file and state.setup and state.setup.task
    task, control = state.setup.task.id, state.control
    if all(each.id != task for each in file.read()):
        return TaskSettled(outcome="no longer in the task file")
    if control and control.action == "split":
        subtasks = [Subtask.model_validate(each) for each in control.subtasks]
        return TaskSettled(outcome=f"split into {', '.join(file.add_children(task, subtasks, thread, depend=True))}")
    if state.succeeded and not state.conflict:
        file.finish(task, f"by {thread}")
        return TaskSettled(outcome="done")
    if control and control.action == "abort":
        reason = f"worker-abort: {control.diagnosis}"
    elif state.error or state.conflict:
        reason = f"{thread} failed: {state.error}" if state.error else f"the patch of {thread} does not apply"
    else:
        reason = f"{thread} was cut short ({state.stopped and state.stopped.reason})"
    file.block(task, reason)
    return TaskSettled(outcome=f"blocked: {reason}")


async def find_children(run: Run[Thread], context: Context) -> Awaiting:
    """Those that the agent named; if it named none, its task's children and dependencies."""
    state, file = run.state, task_file(run.state, context)
    assert state.control and state.setup
    control, own, thread = state.control, state.setup.task.id if state.setup.task else "", context.bench.folder.id
    wanted = list(control.on_tasks)
    if file and control.subtasks:
        subtasks = [Subtask.model_validate(each) for each in control.subtasks]
        wanted += file.add_children(own, subtasks, f"{thread} {len(state.steps)}", depend=False)
    tasks = file.read() if file else []
    if not (wanted or control.on_threads):
        needed = {name for task in tasks if task.id == own for name in task.depends_on}
        wanted = [task.id for task in tasks if (task.parent == own or task.id in needed) and not is_over(task)]
    known = {task.id for task in tasks} - {own} | {folder.id for folder in _threads(context)} - {thread}
    unknown = [name for name in (*wanted, *control.on_threads) if name not in known]
    return Awaiting(
        tasks=[name for name in wanted if name in known],
        threads=[name for name in control.on_threads if name in known],
        problem=f"There is nothing to wait for named {', '.join(unknown)}." * bool(unknown),
    )


async def check_children(run: Run[Thread], context: Context) -> ChildrenChecked:
    awaiting, file = run.state.awaiting, task_file(run.state, context)
    assert awaiting
    tasks = [task for task in (file.read() if file else []) if task.id in awaiting.tasks]
    threads = [run.protocol.load(folder)[0] for folder in _threads(context) if folder.id in awaiting.threads]
    if not (all(map(is_over, tasks)) and all(thread.ended for thread in threads)):
        return ChildrenChecked()
    results = [f"Thread {thread.name} ended as {thread.status}.\n{_output(thread)}" for thread in threads]
    for task in tasks:
        outcome = f"is blocked: {task.blocked_by}" if task.blocked_by else "is done"
        worker = _latest_thread_on(task.id, context)
        results.append(
            f"Task {task.id} ({task.text}) {outcome}.\n{_output(run.protocol.load(worker)[0]) if worker else ''}"
        )
    return ChildrenChecked(
        results="\n\n".join(result.strip() for result in results) or "They are no longer in the task file."
    )


def _output(thread: Run[Thread]) -> str:
    return quoted(shortened(thread.state.artifact or thread.state.last_output))


def _threads(context: Context) -> Iterator[RunFolder]:
    home: Path = context.bench.project.root / HOMES["thread"]
    return (RunFolder(summary.parent) for summary in home.glob(f"*/{SUMMARY}"))


def _latest_thread_on(task: str, context: Context) -> RunFolder | None:
    found: dict[str, RunFolder] = {}
    for folder in _threads(context):
        with suppress(OSError, ValueError, KeyError, TypeError, UserError):
            if (told := json.loads((folder.path / SUMMARY).read_bytes()))["task"] == task:
                found[told["created"]] = folder
    return found[max(found)] if found else None
