"""Everything that is known about an investigation at one moment."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from thales_tui.engine.events import Answer, Note, Strike
from thales_tui.investigation import results
from thales_tui.investigation.events import CycleClosed, Phase, Signal, Spawn
from thales_tui.investigation.ledger.book import Book
from thales_tui.investigation.results import Attack, Kind, Level, Standing
from thales_tui.runs.events import Frozen
from thales_tui.text import plural
from thales_tui.tools.events import Evidence
from thales_tui.tools.lab import Lab

LEVELS: tuple[Level, ...] = ("low", "med", "high")
JUDGE_EVERY = 3
CHECKPOINT_EVERY = 15
MAX_SPAWNS = 3
ESCALATED_CYCLES = 3

Trigger = Literal["converged", "abort", "request", "budget"]


@dataclass
class Branch:
    number: int
    name: str
    claim: str
    creator: str  # a role, or "user"
    created: datetime
    trajectory: list[tuple[int, Level, str]]  # cycle, confidence, why
    archived: Literal["", "judged", "pruned", "merged"] = ""
    probed_in: int = 0  # the last cycle in which it was
    prober_confidence: Level | None = None
    worth_probing: bool = True
    attacks: list[tuple[int, Attack]] = field(default_factory=list)
    objection: str = ""  # from an attack that weakened it, until it survives one
    wounded_by: list[str] = field(default_factory=list)  # the evidence against it since it last survived
    sub_questions: list[str] = field(default_factory=list)
    escalated: int = 0  # evidence cycles to go
    is_option: bool = False

    @property
    def id(self) -> str:
        return f"branch-{self.number}"

    @property
    def file(self) -> str:
        return f"branches/{self.id}.md"

    @property
    def confidence(self) -> Level:
        return self.trajectory[-1][1]

    @property
    def level(self) -> int:
        return LEVELS.index(self.confidence)

    @property
    def withstands(self) -> bool:
        """It survived an attack, and has not been weakened since."""
        return bool(self.attacks) and self.attacks[-1][1] != "weakened"

    @property
    def record(self) -> str:
        """How it has fared, in a few words."""
        if self.archived:
            return "archived" if self.archived == "judged" else self.archived
        if self.withstands:
            survived = sum(verdict != "weakened" for _, verdict in self.attacks)
            return f"survived {plural(survived, 'attack')}"
        if self.attacks:
            return f"weakened in cycle {self.attacks[-1][0]}"
        return "not attacked yet" if self.probed_in else "not probed yet"


@dataclass
class Ruling:
    """A line of ruled_out.md or dead_ends.md. Its id is `R3`, or the archived branch's."""

    id: str
    file: str
    line: str
    subject: str
    evidence: list[str]  # what it rests on
    lifted: bool = False
    reaffirmed_in: list[int] = field(default_factory=list)


@dataclass
class Flaw:
    id: str
    text: str
    raised_in: int
    repeated_in: int = 0  # the first later cycle


@dataclass
class Criterion:
    text: str
    standing: Standing = "open"
    references: list[str] = field(default_factory=list)


@dataclass
class Cycle:
    number: int
    phase: Phase
    spawns: list[Spawn]
    outcomes: dict[str, str] = field(default_factory=dict)  # by spawn key, in a few words
    summary: list[str] = field(default_factory=list)  # for "Outputs summary"
    go_further: list[bool] = field(default_factory=list)  # what each Prober said
    merge_impossible: bool = False
    closed: CycleClosed | None = None

    @property
    def settled(self) -> bool:
        return self.closed is not None

    @property
    def is_judge(self) -> bool:
        return any(spawn.role == "judge" for spawn in self.spawns)


class Verdict(Frozen):
    cycle: int
    file: str
    ruling: results.Judge


@dataclass
class Delivery:
    cycle: int
    trigger: Trigger
    note: str
    result: results.Deliverer
    text: str = ""  # the whole of delivery.md


@dataclass
class FollowUp:
    question: str
    answer: str | None = None
    failure: str | None = None


@dataclass
class Investigation:
    task: str = ""
    kind: Kind = "research"
    criteria: list[Criterion] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    stage: Literal["unset", "intake", "confirm", "cycles"] = "unset"
    confirm: bool = False
    check: str = ""
    checks: dict[int, Evidence] = field(default_factory=dict)  # by cycle
    lab: Lab = field(default_factory=Lab)  # the run's own
    kind_given: bool = False
    phase: Phase = "explore"
    book: Book = field(default_factory=Book)
    cycles: list[Cycle] = field(default_factory=list)
    branches: dict[str, Branch] = field(default_factory=dict)
    leader_id: str | None = None
    leader_tested: bool = False  # an evidence cycle has run in exploit under this leader
    verdicts: list[Verdict] = field(default_factory=list)
    rulings: dict[str, Ruling] = field(default_factory=dict)
    questions: dict[str, results.OpenQuestion] = field(default_factory=dict)  # those still open
    flaws: dict[str, Flaw] = field(default_factory=dict)  # likewise
    issued: dict[str, int] = field(default_factory=dict)  # how many Q, F and R ids have been
    pivots: list[tuple[int, str]] = field(default_factory=list)
    failed_spawns: int = 0

    # What the planner works from.
    redirects: list[str] = field(default_factory=list)
    second_looks: list[tuple[str, str]] = field(default_factory=list)  # a dead end, and its struck evidence
    user_questions: dict[str, str] = field(default_factory=dict)  # by escalated branch
    served: set[str] = field(default_factory=set)
    asked: set[str] = field(default_factory=set)
    alternatives: list[str] = field(default_factory=list)
    criticised_in: int = 0
    unmet: list[str] = field(default_factory=list)

    # What the stall signals work from.
    moved: bool = False
    still_cycles: int = 0
    signals: list[Signal] = field(default_factory=list)

    # What the user, or the end, is waiting for.
    steering: list[Answer | Note | Strike] = field(default_factory=list)
    checkpoint_due: str = ""
    checkpoints: list[tuple[int, str]] = field(default_factory=list)  # cycle, question id
    ending: Literal["converged", "abort"] | None = None
    ending_delivered: bool = False
    delivery_requested: bool = False
    delivery_failure: str = ""
    undelivered_results: int = 0
    deliveries: list[Delivery] = field(default_factory=list)
    follow_ups: dict[str, FollowUp] = field(default_factory=dict)  # by call key

    @property
    def cycle(self) -> int:
        return self.cycles[-1].number if self.cycles else 0

    @property
    def open_cycle(self) -> Cycle | None:
        return self.cycles[-1] if self.cycles and not self.cycles[-1].closed else None

    @property
    def active(self) -> list[Branch]:
        return [branch for branch in self.branches.values() if not branch.archived]

    @property
    def leader(self) -> Branch | None:
        return self.branches[self.leader_id] if self.leader_id else None

    @property
    def front_runner(self) -> Branch | None:
        return self.leader or max(self.active, key=lambda branch: branch.level, default=None)

    @property
    def verdict(self) -> results.Judge | None:
        return self.verdicts[-1].ruling if self.verdicts else None

    @property
    def judges_question(self) -> str:
        """What this cycle's verdict asks the user, if anything."""
        is_asking = self.verdict and self.verdict.status == "needs_human" and self.verdicts[-1].cycle == self.cycle
        return self.verdicts[-1].ruling.question if is_asking else ""

    @property
    def unexplored_redirects(self) -> dict[str, str]:
        """Each by the name under which a spawn serves it."""
        named = {f"redirect {index}": direction for index, direction in enumerate(self.redirects)}
        return {name: direction for name, direction in named.items() if name not in self.served}

    def is_active(self, branch_id: str | None) -> bool:
        return branch_id in self.branches and not self.branches[branch_id].archived

    def is_revivable(self, ruling_id: str | None) -> bool:
        ruling, branch = self.rulings.get(ruling_id or ""), self.branches.get(ruling_id or "")
        if ruling is None or ruling.lifted or len(ruling.reaffirmed_in) >= 2:
            return False
        return branch is None or branch.archived == "judged"

    def can_run(self, role: str, target: str | None, merge_with: list[str]) -> bool:
        if role == "reviver":
            return self.is_revivable(target)
        return target is None or all(map(self.is_active, [target, *merge_with]))

    def status_of(self, branch: Branch) -> str:
        if branch.archived:
            return "archived"
        return "leading" if self.phase == "exploit" and branch.id == self.leader_id else "active"

    def issue(self, prefix: str) -> str:
        self.issued[prefix] = self.issued.get(prefix, 0) + 1
        return f"{prefix}{self.issued[prefix]}"
