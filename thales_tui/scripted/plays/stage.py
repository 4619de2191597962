"""Writing an agent's part as a generator: it yields a turn, and is sent that turn's tool results."""

import re
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from thales_tui.scripted.reply import Block, Call, Reply
from thales_tui.scripted.request import Request

PACE, FRAGMENT = 0.05, 7  # about the speed at which a model writes


@dataclass(frozen=True)
class Seen:
    """A tool's result."""

    text: str

    @property
    def id(self) -> str:
        return self.find(r"^\[(E\d+)\]")

    def find(self, pattern: str) -> str:
        """The first match, or its group: this is how figures that were just measured get into the script."""
        if (found := re.search(pattern, self.text)) is None:
            raise ValueError(f"the script expected {pattern!r}, and the tool said: {self.text[:300]}")
        return found[found.lastindex or 0]

    def cite(self, pattern: str) -> dict[str, str]:
        body = Seen(self.text.partition("\n")[2])
        return {"evidence": self.id, "quote": body.find(pattern)}


@dataclass(frozen=True)
class Branch:
    id: str
    name: str
    status: str
    record: str
    has_patch: bool


class Briefing:
    """What a part can learn from its brief."""

    def __init__(self, request: Request) -> None:
        self.text, self.instructions = request.brief, request.instructions
        self._state = self.text.rpartition("=== The present state ===")[2]

    @property
    def cycle(self) -> int:
        return int(Seen(self._state).find(r"Cycle (\d+), in the"))

    @property
    def in_exploit(self) -> bool:
        return ", in the exploit phase" in self._state

    @property
    def branches(self) -> list[Branch]:
        lines = re.findall(
            r"^(branch-\d+) \((.*)\): (\w+), confidence \w+, (.*)\.\n(Its copy)?", self._state, re.MULTILINE
        )
        return [Branch(id, name, status, record, bool(patch)) for id, name, status, record, patch in lines]

    @property
    def active(self) -> list[Branch]:
        return [branch for branch in self.branches if branch.status != "archived"]

    @property
    def target(self) -> Branch | None:
        return next(iter(self.branches), None)

    @property
    def criteria(self) -> range:
        return range(1, len(re.findall(r"^\d+\. .* \[\w+\]$", self._state, re.MULTILINE)) + 1)

    @property
    def unsettled(self) -> list[str]:
        """The ids of the open questions and flaws."""
        return re.findall(r"\b[QF]\d+\b", self._state.partition("=== Your instructions")[0].partition("still open")[2])

    def claim(self, opening: str) -> dict[str, Any] | None:
        """The ledger's latest standing claim that begins so, ready to be cited again."""
        pattern = rf"^- \*\*\w+\*\* · ({re.escape(opening)}.*)\n((?:  - E\d+: `.*`\n?)+)"
        for text, lines in reversed(re.findall(pattern, self.text, re.MULTILINE)):
            cited = re.findall(r"(E\d+): `(.*)`", lines)
            if not any(f"\n- {name}: " in self._state for name, _ in cited):
                return claim(text, *({"evidence": name, "quote": quote} for name, quote in cited))
        return None


Turn = Sequence[Block]
Part = Generator[Turn, list[Seen], None]


def claim(text: str, *citations: Mapping[str, str]) -> dict[str, Any]:
    return {"claim": text, "citations": list(citations)}


def tool(name: str, /, **arguments: Any) -> Call:
    return Call(name, arguments)


@dataclass(frozen=True)
class Play:
    parts: Mapping[str, Callable[[Briefing], Part]]  # by role
    project: Path | None = None  # the files that it is played on

    def reply(self, request: Request, paced: bool = False) -> Reply:
        """Replays the part up to this turn, so that a play has no memory to lose in a restart."""
        part = self.parts[request.role or ""](Briefing(request))
        turn, results = next(part), request.history
        for _ in range(request.turn):
            calls = [block for block in turn if isinstance(block, Call)]
            answered, results = results[: len(calls)], results[len(calls) :]
            seen = [Seen(next(each.text for each in answered if each.input == call.input)) for call in calls]
            try:
                turn = part.send(seen)
            except StopIteration:
                raise ValueError(f"the script has no reply to: {seen}") from None
        return Reply(*turn, pace=PACE, fragment=FRAGMENT) if paced else Reply(*turn)
