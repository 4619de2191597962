"""`thread_wait`: what a thread waits for, and the results with which it wakes."""

import asyncio
import time

from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.text import quoted
from thales_tui.threads import others
from thales_tui.threads.dispatching import task_file
from thales_tui.threads.events import Awaiting, ChildrenChecked
from thales_tui.threads.state import Thread
from thales_tui.tools.base import Context, shortened

POLL_SECONDS = 0.2
MAX_IDLE_SECONDS = 3600  # or a process whose terminal has closed could wait for ever


async def find_children(run: Run[Thread], context: Context) -> Awaiting:
    """Those that the agent named; if it named none, its task's children and dependencies."""
    state, file = run.state, task_file(run.state, context)
    assert state.control
    control, own, thread = state.control, state.task.id if state.task else "", context.bench.folder.id
    wanted = list(control.on_tasks)
    if file and control.subtasks:
        wanted += file.add_children(own, control.parts, f"{thread} {len(state.steps)}", depend=False)
    tasks = file.read() if file else []
    if not (wanted or control.on_threads):
        needed = {name for task in tasks if task.id == own for name in task.depends_on}
        wanted = [task.id for task in tasks if (task.parent == own or task.id in needed) and not task.is_over]
    known_tasks = {task.id for task in tasks} - {own, ""}
    known_threads = {folder.id for folder in others.folders(context.bench.project.root)} - {thread}
    unknown = sorted({*wanted} - known_tasks | {*control.on_threads} - known_threads)
    return Awaiting(
        tasks=[name for name in wanted if name in known_tasks],
        threads=[name for name in control.on_threads if name in known_threads],
        problem=f"There is nothing to wait for named {', '.join(unknown)}." * bool(unknown),
    )


async def check_children(run: Run[Thread], context: Context) -> ChildrenChecked:
    state, file, project = run.state, task_file(run.state, context), context.bench.project.root
    assert state.awaiting
    tasks = [task for task in (file.read() if file else []) if task.id in state.awaiting.tasks]
    threads = others.find(project, run.protocol, "id", state.awaiting.threads)
    if not (all(task.is_over for task in tasks) and all(thread.ended for thread in threads)):
        return ChildrenChecked()
    results = [f"Thread {thread.name} ended as {thread.status}.\n{_output(thread)}" for thread in threads]
    for task in tasks:
        assert state.task
        outcome = f"is blocked: {task.blocked_by}" if task.blocked_by else "is done"
        workers = others.on_task(project, run.protocol, state.task.model_copy(update={"id": task.id}))
        results.append(f"Task {task.id} ({task.text}) {outcome}.\n{_output(workers[-1]) if workers else ''}")
    return ChildrenChecked(results="\n\n".join(map(str.strip, results)) or "What you waited for has been deleted.")


async def sleep(run: Run[Thread], context: Context) -> ChildrenChecked:
    """Stay up until the awaited threads have ended."""
    assert run.state.awaiting
    last_live = time.monotonic()
    while True:
        await asyncio.sleep(POLL_SECONDS)
        if not (left := others.unfinished(context.bench.project.root, run.protocol, run.state.awaiting.threads)):
            return await check_children(run, context)
        if any(folder.is_live() for folder in left):
            last_live = time.monotonic()
        elif time.monotonic() - last_live > MAX_IDLE_SECONDS:
            raise UserError(f"It is waiting for {left[0].id}, which is parked. Resume that, and then this.")


def _output(thread: Run[Thread]) -> str:
    return quoted(shortened(thread.state.result))
