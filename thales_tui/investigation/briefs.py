"""A brief: the four parts without which no agent is spawned."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from thales_tui.agents import prompts
from thales_tui.agents.call import Brief
from thales_tui.agents.conversation import size
from thales_tui.investigation.ledger.wording import line
from thales_tui.investigation.results import BY_ROLE
from thales_tui.investigation.slices import Fitted, Slice

render = partial(prompts.render, "thales_tui.investigation", line=line)

# Each role's own way of saying nothing, named so that it can be avoided.
DIRECTIVES = {
    "intake": "A criterion that any fluent answer would meet is worthless. Write ones that a wrong answer fails.",
    "prober": "Commit to one claim that a test could refute. A call for more research is not a finding.",
    "challenger": "You succeed by leaving the claim weaker than you found it. If it holds, list the attacks that "
    "failed and why; do not invent a wound.",
    "bridger": "Name the field and the result. An analogy that would fit any problem has told us nothing.",
    "reviver": "Flip on a specific new fact, or reaffirm by citing what has been learnt. Sitting on the fence fails.",
    "critic": "Quote the sentence that is at fault. Doubt that names no sentence helps nobody.",
    "judge": "Choose one status and stand behind it. A hedged verdict steers nothing.",
    "synthesizer": "Give one direction, not a menu. If the branches cannot be joined, say which to keep.",
    "deliverer": "Keep the specifics: the names, numbers, files and lines. A summary that could have been written "
    "before the investigation is a failure.",
    "follow_up": "Answer from the ledger, or say plainly that it does not cover this.",
}


@dataclass(frozen=True)
class FourParts:
    question: str
    slice: Slice
    sections: tuple[str, ...]
    directive: str

    def __post_init__(self) -> None:
        if not (self.question.strip() and self.slice.entries and self.sections and self.directive):
            raise ValueError("a brief needs a sub-question, a ledger slice, required sections and a directive")


def write_brief(role: str, question: str, ledger: Slice, room: int, **facts: Any) -> Brief:
    parts = FourParts(question, ledger, _sections(role), DIRECTIVES[role])
    system = _system()
    instructions = render(role, role=role, parts=parts, **facts)
    standing = render("standing", role=role, **facts)
    room -= size(system) + size(instructions) + size(standing)
    fitted, left_out = _fit(ledger, room)
    lasting = max(0, len(fitted.blocks) - ledger.passing)
    shared, passing = fitted.blocks[:lasting], fitted.blocks[lasting:]
    own = [block for block in (*passing, standing, left_out, instructions) if block]
    sources = facts["state"].book.sources
    return Brief(system, own, ledger.name, shared, fitted.size - sum(map(size, passing)), lambda b: sources.get(b, ""))


def _fit(ledger: Slice, room: int) -> tuple[Fitted, str]:
    """The entries that fit, and the list of the others, which needs room too."""
    spare = room // 100
    while True:
        fitted = ledger.fit(room - spare)
        left_out = render("left_out", lines=fitted.left_out) if fitted.left_out else ""
        if size(left_out) <= spare:
            return fitted, left_out
        spare = size(left_out)


@cache
def _system() -> str:
    return render("system")


@cache
def _sections(role: str) -> tuple[str, ...]:
    return tuple(name for name, field in BY_ROLE[role].model_fields.items() if field.is_required())
