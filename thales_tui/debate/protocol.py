"""The debate, as the engine sees it."""

from typing import Any

from thales_tui.debate import events
from thales_tui.debate.decide import decide
from thales_tui.debate.files import changed_files
from thales_tui.debate.fold import apply
from thales_tui.debate.setup import Setup, infer_domain
from thales_tui.debate.state import Debate
from thales_tui.engine.events import Answer, Command, Note, check_text
from thales_tui.engine.run import Protocol, Run
from thales_tui.errors import UserError


def opening(setup: Setup, seed: int) -> events.DebateSet:
    check_text(setup.task, "The task")
    return events.DebateSet(
        setup=setup.model_copy(update={"domain": setup.domain or infer_domain(setup.task)}), seed=seed
    )


def admit(run: Run[Debate], command: Command) -> None:
    if run.ended:
        raise UserError(f"The debate has ended ({run.status}). Fork it to go on from an earlier round.")
    if isinstance(command, Note):
        check_text(command.text, "The note")
    elif isinstance(command, Answer) and command.question is None and command.choice != "abort":
        raise UserError("No question is open. At any time a debate takes a note, or abort.")


def describe(run: Run[Debate]) -> dict[str, Any]:
    state = run.state
    return {"cycle": len(state.rounds or state.imported_rows), "verdict": state.status or state.interruption}


PROTOCOL = Protocol(
    name="debate",
    own_events=events,
    initial=Debate,
    apply=apply,
    decide=decide,
    admit=admit,
    files=changed_files,
    describe=describe,
    risks=lambda run: [f"start {', '.join(run.state.setup.chain)} afterwards"] * bool(run.state.setup.chain),
)
