"""Each role as an agent call. A role is handed only what it may see, so its prompt can leak nothing else."""

import re
from functools import partial
from typing import Any

from thales_tui.agents import prompts
from thales_tui.agents.call import AgentCall, Brief, Rejected
from thales_tui.debate.events import Name
from thales_tui.debate.results import LABELS, Ballot, Candidate, Critique
from thales_tui.debate.state import Debate, Round

render = partial(prompts.render, "thales_tui.debate")
WRITERS: dict[Name, str] = {"A": "author_a", "B": "author_b", "AB": "synthesizer"}
_GIVEAWAY = re.compile(r"\b(?i:candidate|draft)[ -](?:AB|A|B)\b")  # in capitals, so that "draft a plan" passes


def writer(state: Debate, current: Round, name: Name) -> AgentCall:
    role, texts = WRITERS[name], {each: candidate.text for each, candidate in current.candidates.items()}
    sees: dict[Name, dict[str, Any]] = {
        "A": {},
        "B": {"draft": texts.get("A"), "critique": current.critique},
        "AB": {"drafts": [texts.get("A"), texts.get("B")]},
    }
    brief = partial(_brief, state, role, hint=state.setup.temperature, **sees[name])
    return AgentCall(current.key(role), role, brief, result=Candidate, check=partial(_check_blind, state))


def critic(state: Debate, current: Round) -> AgentCall:
    brief = partial(_brief, state, "critic", sees_task=False, draft=current.candidates["A"].text)
    return AgentCall(current.key("critic"), "critic", brief, result=Critique)


def judge(state: Debate, current: Round, seat: int) -> AgentCall:
    shown = {label: current.candidates[name].text for label, name in zip(LABELS, current.orders[seat], strict=False)}
    persona = state.setup.persona(seat)
    return AgentCall(
        current.key("judge", seat),
        "judge",
        partial(_brief, state, "judge", shown=shown, persona=persona),
        subject=persona,
        result=Ballot,
        result_name="ballot",
        check=partial(_check_ballot, list(shown)),
    )


def _brief(state: Debate, role: str, room: int, sees_task: bool = True, **inputs: Any) -> Brief:
    text = render(role, subject=state.setup.subject, criteria=state.setup.criteria, **inputs)
    material, heading, instructions = text.rpartition("=== Your instructions ===\n")
    task = [render("task", task=state.setup.task, attachments=state.attachments, notes=state.notes)] * sees_task
    own = [block.strip() for block in (material, heading + instructions) if block.strip()]
    return Brief(render("system"), own, role, task)


def _check_blind(state: Debate, candidate: Candidate) -> None:
    given = [state.setup.task, state.setup.draft, *state.attachments.values(), *state.notes]
    if (found := _GIVEAWAY.search(candidate.text)) and not any(map(_GIVEAWAY.search, given)):
        raise Rejected(f"the text mentions “{found[0]}”. It must stand alone, with no word of how it was made")


def _check_ballot(labels: list[str], ballot: Ballot) -> None:
    if sorted(ballot.ranking) != labels:
        raise Rejected(f"ranking must hold each of {', '.join(labels)} exactly once")
