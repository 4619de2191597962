"""How a thread ended, in words."""

from thales_tui.engine.events import Ended
from thales_tui.engine.run import Run
from thales_tui.text import one_line, plural
from thales_tui.threads.state import WORKSPACE, Thread

_REASONS = {
    "converged": "the marker was written",
    "no_matching_transition": "its last step is done",
    "max_iterations": "it reached its limit of steps or iterations",
    "cost_limit": "it reached its cost limit",
    "slow_pattern": "a pattern took too long to match",
    "split": "it was split into smaller tasks",
}


def ending(state: Thread) -> Ended:
    stopped, control = state.stopped, state.control
    if state.error or stopped is None:
        return Ended(state="failed", reason=f"Error: {state.error}.")
    if control and control.action == "abort":
        return Ended(state="aborted", reason=f"{control.kind}: {one_line(control.diagnosis)}")
    line = f": “{one_line(stopped.line)}”" * bool(stopped.line)
    verdict = "Cut short, not approved:" if stopped.cut_short else "It ended because"
    proposed = "".join(
        f" {n}. {one_line(str(each.get('text')))}" for n, each in enumerate(control.subtasks if control else [], 1)
    )
    return Ended(state="completed", reason=f"{verdict} {_REASONS[stopped.reason]}{line}.{proposed}")


def lifecycle(run: Run[Thread]) -> str:
    """The original's name for where it stands."""
    return "waiting" if not run.ended and (run.questions or run.state.awaiting) else run.status


def summary(run: Run[Thread]) -> str:
    state = run.state
    icon = "✓" if run.status == "completed" and state.succeeded else "■"
    head = "Thread complete" if run.status == "completed" else f"Thread {run.status}"
    lines = [f"{icon} {head} | {plural(len(state.steps), 'step')} | ${run.calls.spent.usd:.4f} | {run.seconds:.0f}s"]
    for step in state.steps if len(state.steps) > 1 else ():
        seconds = f"{(step.ended - step.began).total_seconds():.0f}s" if step.ended else "?"
        lines.append(f"  {step.label}: {plural(step.turns, 'turn')} · ${step.usd:.4f} · {seconds}")
    if state.applied:
        lines.append("Its changes are in the project.")
    if run.lab.patch_of(WORKSPACE) and not state.in_place:
        lines.append("It has changes that are not applied. To see and take them, use: thales-tui apply RUN")
    if state.queue:
        lines.append(
            f"No step was left to read {plural(len(state.queue), 'message')}. To run one, use: thales-tui thread add"
        )
    return "\n".join(lines)
