"""The ledger as one list of entries in time order. Files and briefs are two views of it."""

from dataclasses import dataclass, field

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
class Book:
    entries: list[Entry] = field(default_factory=list)
    pieces: dict[str, list[str]] = field(default_factory=dict)  # what was appended to each file
    changed: dict[str, int] = field(default_factory=dict)  # file to seq, most recent last
    characters: int = 0
    seq: int = 0

    def tell(self, file: str, cycle: int, text: str) -> None:
        """Add to what agents read."""
        self.entries.append(Entry(file, cycle, f"=== {file} · cycle {cycle} ===\n{text.strip()}"))
        self.characters += len(self.entries[-1].block)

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
