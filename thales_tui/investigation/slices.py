"""What each role may read of the ledger, and what is left out when that is too much for the model."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

from thales_tui.investigation.events import Spawn
from thales_tui.investigation.ledger.book import DEAD_ENDS, LOG, QUESTIONS, RULED_OUT, TASK, Entry, Selection
from thales_tui.investigation.state import Investigation
from thales_tui.tools.base import Arguments, Context, Output, Tool, ToolError

NEVER_LEFT_OUT = (TASK, RULED_OUT, DEAD_ENDS)
EXPLORERS_READ = (TASK, RULED_OUT, DEAD_ENDS, QUESTIONS)
CRITIC_CYCLES = 6


@dataclass(frozen=True)
class Fitted:
    blocks: list[str]
    size: int
    left_out: list[str]  # a line for each file whose older entries are


@dataclass(frozen=True)
class Slice:
    """Entries in time order. Slices with one `name` extend one another, and so share a cache."""

    name: str
    selection: Selection
    passing: int = 0  # how many of the last entries the next such slice will not have

    @property
    def entries(self) -> list[Entry]:
        return self.selection.entries

    def cites(self, evidence_id: str) -> bool:
        return any(map(re.compile(rf"\b{evidence_id}\b").search, self.selection.blocks))

    def fit(self, room: int) -> Fitted:
        """The blocks that fit in `room` bytes: all but the oldest of those that may be left out."""
        blocks, ends = self.selection.blocks, self.selection.ends
        if ends[-1] <= room:
            return Fitted(blocks[:], ends[-1], [])
        # Cut in steps of a fifth of the room, so that the cached chain outlasts several cycles.
        step = max(1, room // 5)
        to_cut, cut, index = -(-(ends[-1] - room) // step) * step, 0, 0
        kept: list[str] = []
        first: dict[str, int] = {}
        last: dict[str, int] = {}
        for index, entry in enumerate(self.entries, 1):
            if entry.file in NEVER_LEFT_OUT:
                kept.append(entry.block)
                continue
            file = "verdicts/" if entry.file.startswith("verdicts/") else entry.file
            first.setdefault(file, entry.cycle)
            last[file] = entry.cycle
            if (cut := cut + ends[index] - ends[index - 1]) >= to_cut:
                break
        return Fitted(
            kept + blocks[index:], ends[-1] - cut, [f"{file}: cycles {first[file]} to {last[file]}" for file in first]
        )


def slice_for(state: Investigation, role: str, spawn: Spawn | None) -> Slice:
    book = state.book
    if spawn is None or role == "judge":
        return Slice("whole", book.select(None))
    targets = [state.branches[name].file for name in (spawn.target, *spawn.merge_with) if name in state.branches]
    if role == "critic":
        # Its branch is a chain that only grows. The recent cycles move on, so they come after that.
        files = frozenset({TASK, state.front_runner.file if state.front_runner else TASK})
        newest_first = reversed(book.select(frozenset({LOG})).entries)
        recent = list(takewhile(lambda entry: entry.cycle >= state.cycle - CRITIC_CYCLES, newest_first))[::-1]
        own = book.select(files)
        return Slice(role, Selection(own.entries[:], own.blocks[:], own.ends[:]).add(recent), len(recent))
    files = frozenset(
        {
            "bridger": {TASK, RULED_OUT},
            "synthesizer": {TASK, *targets},
            "reviver": {*EXPLORERS_READ, LOG, *targets},
        }.get(role, {*EXPLORERS_READ, *targets})
    )
    return Slice((spawn.target or "explorer") if role in ("prober", "challenger") else role, book.select(files))


class ReadLedger(Arguments):
    file: str
    cycle: int


def reading_tool(current: Callable[[], Slice]) -> Tool[ReadLedger]:
    """Reads what was left out of a brief. It has only the slice, so it cannot reach past it."""

    async def read(arguments: ReadLedger, context: Context) -> Output:
        entries = (entry for entry in current().entries if entry.cycle == arguments.cycle)
        if blocks := [entry.block for entry in entries if entry.file.startswith(arguments.file)]:
            return Output("\n\n".join(blocks), whole=True)
        raise ToolError(f"Your part of the ledger has no entry of {arguments.file} from cycle {arguments.cycle}.")

    description = "Read one cycle's entries of a ledger file. Needed only for what your brief lists as left out."
    return Tool("read_ledger", description, ReadLedger, read)
