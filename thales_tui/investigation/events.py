"""The investigation's own events. Agents' results arrive as `CallFinished`."""

from typing import Literal

from thales_tui.engine.events import Answer, Command
from thales_tui.investigation.results import Kind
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
