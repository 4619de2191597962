"""Everything that is known about a debate at one moment."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from thales_tui.debate.events import Chained, Name, RoundDecided, Status
from thales_tui.debate.results import LABELS, Ballot, Candidate, Critique
from thales_tui.debate.setup import Setup

NAMES: tuple[Name, ...] = ("A", "B", "AB")  # in the order of their writing
OSCILLATION_ROUNDS, OSCILLATION_CHANGES = 8, 5


@dataclass
class Round:
    number: int  # 0 for the final check
    orders: list[list[Name]]
    candidates: dict[Name, Candidate] = field(default_factory=dict)
    written_by: dict[Name, str] = field(default_factory=dict)  # call keys
    critique: Critique | None = None
    ballots: dict[int, Ballot] = field(default_factory=dict)  # by seat
    decided: RoundDecided | None = None
    time: datetime = datetime.min

    @property
    def settled(self) -> bool:
        return self.decided is not None

    def key(self, role: str, seat: int | None = None) -> str:
        return f"{self.number or 'final'}.{role}" + ("" if seat is None else f".{seat + 1}")

    @property
    def unwritten(self) -> list[Name]:
        return [name for name in NAMES if name in self.orders[0] and name not in self.candidates]

    @property
    def rankings(self) -> dict[int, list[Name]]:
        """Each ballot with its labels decoded."""
        return {
            seat: [self.orders[seat][LABELS.index(label)] for label in ballot.ranking]
            for seat, ballot in sorted(self.ballots.items())
        }

    def votes_for(self, name: Name) -> int:
        return sum(ranking[0] == name for ranking in self.rankings.values())

    @property
    def winner(self) -> Candidate:
        assert self.decided
        return self.candidates[self.decided.winner]

    @property
    def changed_incumbent(self) -> bool:
        return self.number > 1 and self.decided is not None and self.decided.streak == 1


@dataclass
class Debate:
    setup: Setup = field(default_factory=Setup)
    seed: int | None = None
    attachments: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    final_check: Round | None = None
    status: Status | None = None  # why it ended
    interruption: Status | None = None  # why it is stopped short of that
    aborted: bool = False  # also during the final check, when the status is already settled
    warned: bool = False  # of oscillation
    question_due: bool = False
    # Running counts over the decided rounds, so that a report costs the same in every round.
    votes_for_winners: int = 0
    ties: int = 0
    first_places: Counter[str] = field(default_factory=Counter)  # by the label that a judge saw
    checkpoints: list[str] = field(default_factory=list)
    oscillating_checkpoints: int = 0
    chained: list[Chained] = field(default_factory=list)
    table: list[str] = field(default_factory=list)  # the summary's rows
    tsv: list[str] = field(default_factory=list)
    lineage: list[str] = field(default_factory=list)
    changed_at: int = 0  # the seq at which its files last did
    time: datetime = datetime.min
    imported_rows: list[dict[str, str]] = field(default_factory=list)
    imported_files: dict[str, str] = field(default_factory=dict)

    @property
    def decided(self) -> list[Round]:
        return self.rounds if self.rounds and self.rounds[-1].decided else self.rounds[:-1]

    @property
    def last_decided(self) -> Round | None:
        return next((each for each in reversed(self.rounds[-2:]) if each.decided), None)

    @property
    def drifted(self) -> bool:
        """Whether the incumbent is no longer the first draft."""
        return (last := self.last_decided) is not None and last.winner.text != self.rounds[0].candidates["A"].text

    @property
    def streak(self) -> int:
        return last.decided.streak if (last := self.last_decided) and last.decided else 0

    @property
    def recent_changes(self) -> int:
        recent = [each for each in self.rounds[-OSCILLATION_ROUNDS - 1 :] if each.decided]
        return sum(each.changed_incumbent for each in recent[-OSCILLATION_ROUNDS:])
