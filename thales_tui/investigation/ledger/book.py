"""The ledger as one list of entries in time order. Files and briefs are two views of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from thales_tui.agents.conversation import size, weight

TASK = "task.md"
LOG = "ledger.md"
RULED_OUT = "ruled_out.md"
DEAD_ENDS = "dead_ends.md"
QUESTIONS = "open_questions.md"
DELIVERY = "delivery.md"


@dataclass(frozen=True, slots=True)
class Entry:
    """`block` is the entry as a brief carries it: under a line that names its file."""

    file: str
    cycle: int
    block: str


@dataclass
class Selection:
    """The entries of some files, brought up to date by looking only at those that are new."""

    entries: list[Entry] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)
    ends: list[int] = field(default_factory=lambda: [0])  # the bytes before each block, and after the last
    seen: int = 0

    def add(self, entries: Iterable[Entry]) -> "Selection":
        for entry in entries:
            self.entries.append(entry)
            self.blocks.append(entry.block)
            self.ends.append(self.ends[-1] + size(entry.block))
        return self


@dataclass
class Book:
    entries: list[Entry] = field(default_factory=list)
    pieces: dict[str, list[str]] = field(default_factory=dict)  # what was appended to each file
    changed: dict[str, int] = field(default_factory=dict)  # file to seq, most recent last
    weight: int = 0  # of all its blocks
    seq: int = 0
    source: str = ""  # the call whose result is being entered
    sources: dict[str, str] = field(default_factory=dict)  # by block
    _selections: dict[frozenset[str] | None, Selection] = field(default_factory=dict, compare=False)

    def select(self, files: frozenset[str] | None) -> Selection:
        """The entries of some files, or of all."""
        selection = self._selections.setdefault(files, Selection())
        selection.add(entry for entry in self.entries[selection.seen :] if files is None or entry.file in files)
        selection.seen = len(self.entries)
        return selection

    def tell(self, file: str, cycle: int, text: str) -> None:
        """Add to what agents read."""
        self.entries.append(Entry(file, cycle, f"=== {file} · cycle {cycle} ===\n{text.strip()}"))
        if self.source:
            self.sources[self.entries[-1].block] = self.source
        self.weight += weight(self.entries[-1].block)

    def write(self, file: str, text: str) -> None:
        """Add to what is on disk."""
        self.pieces.setdefault(file, []).append(text)
        self.touch(file)

    def append(self, file: str, cycle: int, text: str) -> None:
        self.tell(file, cycle, text)
        self.write(file, text)

    def touch(self, file: str) -> None:
        self.changed.pop(file, None)
        self.changed[file] = self.seq
