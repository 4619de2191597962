"""The investigation's own events. Agents' results arrive as `CallFinished`."""

from typing import Annotated, Literal

from pydantic import Field

from thales_tui.engine.events import Answer, Command
from thales_tui.investigation.results import Attack, Judge, Kind, Level
from thales_tui.runs.events import Event, Frozen
from thales_tui.tools.events import Evidence, Observation

Phase = Literal["explore", "exploit"]


class TaskSet(Event):
    """Without criteria an intake call proposes some; with `confirm`, the user edits them first."""

    tag = "task_set"
    task: str
    criteria: list[str] = []
    kind: Kind | None = None
    options: list[str] = []
    check: str = ""
    confirm: bool = False


class Checked(Observation):
    """The user's check has run: on a `branch`, or on the untouched project."""

    tag = "checked"
    evidence: Evidence
    branch: str = ""


class Spawn(Frozen):
    """One agent of a cycle. `opens` is the number of the branch that it would open.

    `serves` names the request that it meets, so that the request is not met twice.
    """

    key: str
    role: str
    question: str
    why: str
    target: str | None = None
    merge_with: list[str] = []
    opens: int | None = None
    serves: str = ""

    @property
    def targets(self) -> list[str]:
        return list(filter(None, [self.target, *self.merge_with]))


class Signal(Frozen):
    number: int
    cause: str


class CyclePlanned(Event):
    tag = "cycle_planned"
    number: int
    spawns: list[Spawn]


class CycleClosed(Event):
    """What the stall signals and the gates made of a cycle."""

    tag = "cycle_closed"
    failed: dict[str, str] = {}
    signals: list[Signal] = []
    phase: Phase | None = None
    unmet: list[str] = []
    converged: bool = False
    checkpoint: str = ""


# A journal may be a stranger's, and these names become paths in the run's folder.
_LIST_FILE = r"(ruled_out|dead_ends|open_questions)\.md"
_VERDICT_FILE = r"verdicts/judge-[a-z0-9_-]{1,100}\.md"
_OTHER_FILE = r"ledger\.md|task\.md#(history|notes)|branches/branch-[0-9]{1,6}\.md|imported/[a-z0-9_][a-z0-9._-]{0,99}"


class ImportedText(Frozen):
    file: Annotated[str, Field(pattern=f"^({_LIST_FILE}|{_VERDICT_FILE}|{_OTHER_FILE})$")]
    text: str


class ImportedItem(Frozen):
    """An entry of one of the three lists. One that `undoes` lifts a ruling or resolves a question."""

    file: Annotated[str, Field(pattern=f"^{_LIST_FILE}$")]
    id: Annotated[str, Field(pattern="^(Q|R|branch-)[0-9]{1,7}$")]
    subject: str
    reason: str
    undoes: bool = False
    blocking: bool = False


class ImportedBranch(Frozen):
    """What changed about a branch. It has a `name` in the cycle that opened it."""

    number: Annotated[int, Field(ge=0, lt=1_000_000)]
    name: str = ""
    claim: str = ""
    creator: Annotated[str, Field(pattern="^[a-z]+$")] = "user"
    created: str = ""
    moves: list[tuple[Level, str]] = []
    probed: bool = False
    attack: Attack | None = None
    sub_questions: list[str] = []
    archived: Literal["", "judged", "pruned", "merged"] | None = None


class ImportedVerdict(Frozen):
    file: Annotated[str, Field(pattern=f"^{_VERDICT_FILE}$")]
    ruling: Judge


class CycleImported(Event):
    """One cycle of a ledger that had no journal. Number 0 is what stood before the first."""

    tag = "cycle_imported"
    number: int
    phase: Phase = "explore"
    phase_after: Phase = "explore"
    leader: str | None = None
    finished: bool = True
    spawns: list[Spawn] = []
    outcomes: dict[str, str] = {}
    texts: list[ImportedText] = []
    items: list[ImportedItem] = []
    branches: list[ImportedBranch] = []
    verdict: ImportedVerdict | None = None
    highest_branch: int = 0  # only in older journals, which left out a branch with no file but kept its number


class Framing(Answer):
    """The user's edit of what intake proposed. `items` are the criteria."""

    tag = "framing"
    kind: Kind
    options: list[str] = []


class CheckpointRequested(Command):
    tag = "checkpoint_requested"


class DeliveryRequested(Command):
    tag = "delivery_requested"


class FollowUpAsked(Command):
    tag = "follow_up_asked"
    text: str
