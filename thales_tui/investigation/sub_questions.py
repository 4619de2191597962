"""The one sentence that a spawn is to answer: the most pressing one that nobody has been asked yet."""

from collections.abc import Iterator

from thales_tui.investigation import gates
from thales_tui.investigation.state import Branch, Investigation
from thales_tui.text import one_line


def sub_question(state: Investigation, role: str, target: str | None, requested: str, taken: set[str]) -> str:
    """`requested` came with the request for this spawn. `taken` have gone to others in this cycle."""
    branch = state.branches.get(target or "") if role in ("prober", "challenger") else None
    for question in _by_urgency(state, role, branch, requested):
        if question == requested or not (question in taken or question in state.asked):
            return question
    return _default(state, role, target, branch)


def _by_urgency(state: Investigation, role: str, branch: Branch | None, requested: str) -> Iterator[str]:
    if branch and branch.id in state.user_questions:
        yield state.user_questions[branch.id]
    if branch and branch.id == state.leader_id:
        yield from _from_unmet_gate(state, role, branch)
    if requested:
        yield requested
    if branch and branch.objection:
        objection = one_line(branch.objection, 400)
        yield (
            f"Can {branch.id} answer the objection that “{objection}”?"
            if role == "prober"
            else f"Does the objection that “{objection}” still stand against {branch.id}?"
        )
    if role == "prober":
        yield from branch.sub_questions if branch else ()
        yield from state.alternatives


def _from_unmet_gate(state: Investigation, role: str, leader: Branch) -> Iterator[str]:
    if role == "challenger" and gates.NOT_ATTACKED in state.unmet:
        yield f"Does {leader.id} survive the strongest attack that can be made on it now?"
    if role == "prober" and any(failed.startswith(gates.CHECK_FAILS) for failed in state.unmet):
        last = state.verdicts[-1].cycle
        yield f"What change to {leader.id} makes the user's check pass, as it did not in cycle {last}?"
    for number, criterion in enumerate(state.criteria, 1):
        if role == "prober" and any(failed.startswith(f"criterion {number} ") for failed in state.unmet):
            yield f"What evidence shows whether {leader.id} meets the criterion “{criterion.text}”?"


def _default(state: Investigation, role: str, target: str | None, branch: Branch | None) -> str:
    if branch:
        claim = one_line(branch.claim, 300).rstrip(".")
        if role == "prober":
            return f"What is the most telling test, not yet made, of the claim “{claim}”, and what does it show?"
        return f"Which assumption behind the claim “{claim}” is likeliest to be false, and is it?"
    if role == "prober" and state.active:
        names = ", ".join(f"“{branch.name}”" for branch in state.active[-5:])
        return f"What rival explanation, unlike {names}, fits the facts, and what test tells it apart?"
    return {
        "prober": "What explanation that has not been ruled out fits the facts best, and what test would show it?",
        "challenger": "What does the task take for granted that may be false, and what would be true instead?",
        "bridger": "Which solved problem in a distant field has this task's structure, and what carries over?",
        "reviver": f"Does the ruling on {target} still hold, given what has been learnt since?",
        "critic": "Which sentences of the recent cycles claim more than their evidence shows?",
    }[role]
