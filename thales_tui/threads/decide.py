"""`decide`: do the first job on the thread's agenda."""

from collections.abc import Awaitable, Callable
from functools import partial

from thales_tui.engine.events import Ended, Parked
from thales_tui.engine.run import Run
from thales_tui.engine.steps import Emit, Perform, Step
from thales_tui.runs.events import Event
from thales_tui.threads import calls, chores, dispatching, transitions, waiting
from thales_tui.threads.events import Awaiting, Stopped
from thales_tui.threads.hooks import run_hook
from thales_tui.threads.report import ending
from thales_tui.threads.state import WORKSPACE, Job, Thread
from thales_tui.tools.base import Context

_CHORES: dict[Job, Callable[[Run[Thread], Context], Awaitable[Event]]] = {
    "hook start": lambda run, context: run_hook(run, "start", context),
    "hook transition": lambda run, context: run_hook(run, "transition", context),
    "hook end": lambda run, context: run_hook(run, "end", context),
    "plan": chores.plan_step,
    "test": chores.test_patterns,
    "apply": chores.apply,
    "refresh": chores.refresh,
    "await": waiting.find_children,
    "check children": waiting.check_children,
    "settle": dispatching.settle,
}


def decide(run: Run[Thread]) -> list[Step]:
    state = run.state
    if run.status != "running":
        return []
    if not state.agenda:
        return [Emit(Ended(state="failed", reason="Its journal stops before the task. Start a new thread."))]
    if (job := state.agenda[0]) in _CHORES:
        return [Perform(f"{job} {len(state.steps)}", partial(_CHORES[job], run), WORKSPACE)]
    if job == "call":
        helping = [each for each in state.delegations.values() if each.report is None]
        step = state.steps[-1]
        return [run.or_park(calls.helper_call(run, step, helping[0]) if helping else calls.step_call(run, step))]
    if job == "route":
        return [Emit(_route(run))]
    if job == "wait":
        assert state.awaiting
        if run.attended and not (run.pause or state.task):  # one with a task is woken by its dispatcher
            return [Perform("wait", partial(waiting.sleep, run), WORKSPACE, only_waits=True)]
        return [Emit(Parked(reason=f"It is waiting for {', '.join(state.awaiting.names)} to end.", fault=False))]
    return [Emit(ending(state))]


def _route(run: Run[Thread]) -> Event:
    state, step = run.state, run.state.last_own_step
    assert step
    if state.control:
        return Stopped(reason="aborted" if state.control.action == "abort" else "split")
    return Awaiting() if state.sleeper else transitions.after(state, step, run.calls.spent.usd)
