"""The thread, as the engine sees it."""

from typing import Any

from thales_tui.engine.events import Answer, Command, Note, check_text
from thales_tui.engine.run import Protocol, Run
from thales_tui.errors import UserError
from thales_tui.runs.mirror import Files
from thales_tui.threads import events
from thales_tui.threads.decide import decide
from thales_tui.threads.fold import apply
from thales_tui.threads.report import lifecycle
from thales_tui.threads.state import ARTIFACT, Thread


def admit(run: Run[Thread], command: Command) -> None:
    if isinstance(command, events.AgentAdded):
        if run.questions:
            raise UserError("The thread is waiting for your answer. Give that first, with: thales-tui answer")
        if not (run.ended or (run.state.awaiting and (run.status == "parked" or run.state.agenda[0] == "wait"))):
            raise UserError("The thread has not finished. Add an agent once it has ended, or send it a note.")
    elif isinstance(command, events.PatchTaken):
        if not run.ended:
            raise UserError("The thread is going on again, and applies its changes itself when it completes.")
    elif run.ended:
        raise UserError(f"The thread has ended ({run.status}). To run one more agent: thales-tui thread add")
    elif isinstance(command, Answer) and command.question is None:
        raise UserError("No question is open. To say something to the next step, send a note.")
    elif isinstance(command, Note) or (isinstance(command, Answer) and command.choice == "reply"):
        check_text(command.text, "The message")


def files(run: Run[Thread], since: int) -> Files:
    state = run.state
    changed = {ARTIFACT: [state.artifact]} if state.artifact_at > since else {}
    if state.applied_at > since:
        changed |= {f"patches/applied-{number}.patch": [patch] for number, patch in enumerate(state.applied, 1)}
    return changed


def describe(run: Run[Thread]) -> dict[str, Any]:
    state = run.state
    return {
        "cycle": len(state.steps),
        "template": state.pipeline.name or None,
        "agents": list(state.pipeline.agents | state.added),
        "active_agent": state.next[0],
        "lifecycle": lifecycle(run),
        "stop_reason": state.stopped and state.stopped.reason,
        "cut_short": bool(state.stopped and state.stopped.cut_short),
        "task": state.task and state.task.id,
        "awaiting": state.awaiting.names if state.awaiting else [],
    }


def risks(run: Run[Thread]) -> list[str]:
    """Every thread does something that a stranger's journal should not get to decide."""
    setup = run.state.setup
    config = [f"read its configuration from {setup.config}"] if setup and setup.config else []
    task = [f"edit {setup.task.file}"] if setup and setup.task else []
    return ["apply its agents' changes to this project", *config, *task]


PROTOCOL = Protocol(
    name="thread",
    own_events=events,
    initial=Thread,
    apply=apply,
    decide=decide,
    admit=admit,
    files=files,
    describe=describe,
    risks=risks,
)
