"""The user's commands: which are taken, and what they do."""

import re

from thales_tui.engine.events import Answer, Command, Note, check_text
from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.investigation.clerk import Clerk
from thales_tui.investigation.events import DeliveryRequested, FollowUpAsked
from thales_tui.investigation.ledger.wording import bullets, remark
from thales_tui.investigation.state import ESCALATED_CYCLES, Criterion, Investigation
from thales_tui.text import one_line

CHOICES = ["approve", "redirect", "prune", "escalate", "abort"]


def branch_id(typed: str) -> str:
    """`2`, `Branch 2` and `branch-2` are the same branch."""
    number = re.fullmatch(r"(?:branch)?[\s_\-–—]*(\d{1,9})", typed.strip(), re.IGNORECASE)
    return f"branch-{int(number[1])}" if number else typed


def admit(run: Run[Investigation], command: Command) -> None:
    if isinstance(command, FollowUpAsked):
        return check_text(command.text, "The question")
    if isinstance(command, DeliveryRequested):
        if not run.state.cycles:
            raise UserError("There is nothing to deliver before the first cycle.")
        return None
    if run.ended and not (isinstance(command, Answer) and command.choice == "redirect"):
        raise UserError(f"The run has ended ({run.status}). To reopen it: thales-tui answer RUN redirect TEXT")
    if isinstance(command, Note):
        check_text(command.text, "The note")
    elif isinstance(command, Answer):
        _admit_answer(run.state, command)
    return None


def _admit_answer(state: Investigation, answer: Answer) -> None:
    if answer.question is None and answer.choice not in CHOICES[1:]:
        raise UserError("No question is open. At any time you can redirect, prune, escalate or abort.")
    if answer.items is not None and not any(map(str.strip, answer.items)):
        raise UserError("Keep at least one criterion.")
    if answer.choice in ("prune", "escalate") and not state.is_active(branch_id(answer.target)):
        active = ", ".join(branch.id for branch in state.active) or "none yet"
        raise UserError(f"{answer.target or 'That'} is not an active branch. The active ones: {active}.")
    if answer.choice in ("redirect", "prune") or answer.text.strip():
        check_text(
            answer.text,
            {"redirect": "The new direction", "prune": "The reason"}.get(answer.choice, "The reply"),
        )


def steer(clerk: Clerk, command: Answer | Note) -> None:
    state = clerk.state
    if isinstance(command, Note):
        clerk.add_to_task("Note from the user", command.text)
    elif command.choice == "redirect":
        _redirect(clerk, command)
    elif command.choice == "abort":
        if not state.ending:  # else the answer is already being written
            state.ending, state.ending_delivered = "abort", False
            clerk.log(remark("ABORT", "the user asked for the best answer so far."))
    elif command.choice == "approve":
        clerk.log(remark("APPROVE", "the user approved the plan."))
        if command.text.strip():
            asked = state.judges_question
            clerk.add_to_task("Reply from the user", f"To “{asked}”:\n" * bool(asked) + command.text)
    else:
        _aim_at_branch(clerk, command)


def _redirect(clerk: Clerk, answer: Answer) -> None:
    state = clerk.state
    clerk.add_to_task("REDIRECT, which outranks all that is above", answer.text)
    texts = [criterion.text for criterion in state.criteria]
    if answer.items is not None and (edited := [one_line(item) for item in answer.items if item.strip()]) != texts:
        clerk.add_to_task("Criteria replaced", f"They were:\n{bullets(texts)}\n\nThey are now:\n{bullets(edited)}")
        texts = edited
    state.criteria = [Criterion(text) for text in texts]
    state.redirects.append(answer.text)
    if state.ending:
        state.checkpoint_due = ""  # the end overtook it
    state.ending, state.unmet = None, []
    clerk.log(remark("REDIRECT", one_line(answer.text, 300)))
    clerk.pivot("the user redirected")
    clerk.set_phase("explore", "the user redirected")
    clerk.set_leader(None)


def _aim_at_branch(clerk: Clerk, answer: Answer) -> None:
    state = clerk.state
    branch = state.branches[branch_id(answer.target)]
    if answer.choice == "prune":
        # The Judge may have archived it since. Pruning still keeps the Reviver away.
        if state.ending == "converged" and branch.id == state.leader_id:
            state.ending = None
        clerk.log(remark("PRUNE", f"{branch.id}: {answer.text}"))
        clerk.archive(branch, "pruned", f"pruned by the user: {answer.text}", "high")
    elif branch.archived:
        clerk.log(remark("ESCALATE", f"no effect: {branch.id} was {branch.record} before it could apply."))
    else:
        branch.escalated = ESCALATED_CYCLES
        if answer.text.strip():
            state.user_questions[branch.id] = one_line(answer.text)
        clerk.log(remark("ESCALATE", f"{branch.id} is probed and attacked for {ESCALATED_CYCLES} evidence cycles."))
        clerk.pivot(f"{branch.id} escalated")
