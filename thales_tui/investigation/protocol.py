"""The investigation, as the engine sees it."""

from typing import Any

from thales_tui.engine.events import check_lines, check_text
from thales_tui.engine.run import Protocol, Run
from thales_tui.investigation import events
from thales_tui.investigation.decide import decide
from thales_tui.investigation.fold import apply
from thales_tui.investigation.ledger.files import changed_files
from thales_tui.investigation.planner import next_action
from thales_tui.investigation.state import Investigation
from thales_tui.investigation.steering import admit

# Bytes that the Deliverer's brief has besides today's ledger: its instructions, and a cycle's results.
_BRIEF_MARGIN = 40_000


def opening(task: str, **framing: Any) -> events.TaskSet:
    """The event that starts an investigation. Raises UserError for a task that cannot be one."""
    check_text(task, "The task")
    task_set = events.TaskSet(task=task, **framing)
    check_lines("A criterion", task_set.criteria)
    check_lines("An option", task_set.options)
    check_lines("The check", [task_set.check])
    return task_set


def describe(run: Run[Investigation]) -> dict[str, Any]:
    state = run.state
    return {
        "cycle": state.cycle,
        "phase": state.phase,
        "verdict": state.verdict and state.verdict.status,
        "next": None if run.ended or run.questions else next_action(state),
        "branches": [
            {
                "id": branch.id,
                "name": branch.name,
                "status": state.status_of(branch),
                "confidence": branch.confidence,
            }
            for branch in state.branches.values()
        ],
    }


PROTOCOL = Protocol(
    name="investigation",
    own_events=events,
    initial=Investigation,
    apply=apply,
    decide=decide,
    admit=admit,
    files=lambda run, since: changed_files(run.state, since),
    describe=describe,
    risks=lambda run: [f"run {run.state.check!r} as its check"] * bool(run.state.check),
    reserve=lambda run: ("deliverer", run.state.book.weight + _BRIEF_MARGIN),
)
