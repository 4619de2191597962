"""A thread's dealings with its task: recording in the task file how it went."""

from itertools import takewhile

from thales_tui.engine.run import Run
from thales_tui.threads import others
from thales_tui.threads.events import TaskSettled
from thales_tui.threads.state import Thread
from thales_tui.threads.tasks.file import TaskFile
from thales_tui.tools.base import Context

WORKER_ABORT = "worker-abort: "
MAX_FAILURES = 3  # in a row


def task_file(state: Thread, context: Context) -> TaskFile | None:
    return TaskFile(context.bench.project.root / state.task.file) if state.task else None


async def settle(run: Run[Thread], context: Context) -> TaskSettled:
    state, file, thread = run.state, task_file(run.state, context), context.bench.folder.id
    assert file and state.task
    task, control = next((each for each in file.read() if each.id == state.task.id), None), state.control
    if task is None:
        return TaskSettled(outcome="no longer in the task file")
    if task.claimed_by not in ("", thread):
        return TaskSettled(outcome=f"left to {task.claimed_by}, which has claimed it")
    if task.status == "done":
        file.release(task.id)
        return TaskSettled(outcome="done already")
    if control and control.action == "split":
        children = file.add_children(task.id, control.parts, thread, depend=True)
        return TaskSettled(outcome=f"split into {', '.join(children)}")
    if state.succeeded and not state.conflict:
        file.finish(task.id, f"by {thread}")
        return TaskSettled(outcome="done")
    if control and control.action == "abort":
        reason = WORKER_ABORT + control.diagnosis
    elif state.error:
        earlier = [each for each in others.on_task(context.bench.project.root, run.protocol, state.task) if each.ended]
        failures = 1 + len(list(takewhile(lambda each: each.status == "failed", reversed(earlier))))
        if failures < MAX_FAILURES:
            file.release(task.id)
            return TaskSettled(outcome=f"free to be tried again, after failure {failures} of {MAX_FAILURES}")
        reason = f"dispatch-failed-{failures}x: {state.error}"
    elif state.conflict:
        reason = f"the patch of {thread} does not apply"
    else:
        reason = f"{thread} was cut short ({state.stopped and state.stopped.reason})"
    file.block(task.id, reason)
    return TaskSettled(outcome=f"blocked: {reason}")
