"""What each role may read of the ledger, and what is left out when that is too much for the model."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from thales_tui.agents.conversation import size
from thales_tui.investigation.events import Spawn
from thales_tui.investigation.ledger.book import DEAD_ENDS, LOG, QUESTIONS, RULED_OUT, TASK, Entry
from thales_tui.investigation.state import Investigation
from thales_tui.tools.base import Arguments, Context, Output, Tool, ToolError

NEVER_LEFT_OUT = (TASK, RULED_OUT, DEAD_ENDS)
EXPLORERS_READ = (TASK, RULED_OUT, DEAD_ENDS, QUESTIONS)
CRITIC_CYCLES = 6


@dataclass(frozen=True)
class Slice:
    """Entries in time order. Slices with one `name` extend one another, and so share a cache."""

    name: str
    entries: list[Entry]

    def cites(self, evidence_id: str) -> bool:
        found = re.compile(rf"\b{evidence_id}\b").search
        return any(found(entry.block) for entry in self.entries)

    def fit(self, room: int) -> tuple[list[str], list[str]]:
        """The blocks that fit in `room` bytes, and a line for each file whose older entries do not."""
        blocks = [entry.block for entry in self.entries]
        if 4 * sum(map(len, blocks)) <= room or (excess := sum(map(size, blocks)) - room) <= 0:
            return blocks, []
        # Cut in steps of a fifth of the room, so that the cached chain outlasts several cycles.
        step = max(1, room // 5)
        to_cut = -(-excess // step) * step
        kept: list[str] = []
        left_out: dict[str, list[int]] = {}
        for entry in self.entries:
            if to_cut > 0 and entry.file not in NEVER_LEFT_OUT:
                to_cut -= size(entry.block)
                left_out.setdefault(entry.file, []).append(entry.cycle)
            else:
                kept.append(entry.block)
        verdicts = [left_out.pop(file)[0] for file in list(left_out) if file.startswith("verdicts/")]
        if verdicts:
            left_out["verdicts/"] = verdicts
        return kept, [f"{file}: cycles {cycles[0]} to {cycles[-1]}" for file, cycles in left_out.items()]


def slice_for(state: Investigation, role: str, spawn: Spawn | None) -> Slice:
    entries = state.book.entries
    if spawn is None or role == "judge":
        return Slice("whole", list(entries))
    targets = [state.branches[name].file for name in (spawn.target, *spawn.merge_with) if name in state.branches]
    if role == "critic":
        files = {TASK, state.front_runner.file if state.front_runner else TASK}
        recent = state.cycle - CRITIC_CYCLES
        return Slice(role, [e for e in entries if e.file in files or (e.file == LOG and e.cycle >= recent)])
    files = {
        "bridger": {TASK, RULED_OUT},
        "synthesizer": {TASK, *targets},
        "reviver": {*EXPLORERS_READ, LOG, *targets},
    }.get(role, {*EXPLORERS_READ, *targets})
    name = (spawn.target or "explorer") if role in ("prober", "challenger") else role
    return Slice(name, [entry for entry in entries if entry.file in files])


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
