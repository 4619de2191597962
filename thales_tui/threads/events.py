"""A thread's own events. Tool calls report their effects on `ToolFinished`."""

from typing import Any, Literal

from thales_tui.engine.events import Command
from thales_tui.runs.events import Event, Frozen
from thales_tui.threads.pipeline import Agent, HookPhase, Pipeline
from thales_tui.threads.tasks.task import Subtask
from thales_tui.tools.events import ObjectId

Reason = Literal[
    "converged", "no_matching_transition", "max_iterations", "cost_limit", "slow_pattern", "aborted", "split"
]


class TaskRef(Frozen):
    file: str  # from the project's root
    id: str


class ThreadSet(Event):
    """`config` is the configuration that the user named, if they did, and `home` is where hooks run."""

    tag = "thread_set"
    pipeline: Pipeline
    message: str
    config: str | None = None
    home: str = "."
    in_place: bool = False
    timezone: str | None = None
    task: TaskRef | None = None
    model_named: bool = False  # by the user, so that it stands in for the active profile


class Reconfigured(Event):
    tag = "reconfigured"
    pipeline: Pipeline


class StepPlanned(Event):
    """A step and its rendered prompt. `inserted` is the agent of a hook's own, if it has one."""

    tag = "step_planned"
    agent: str
    stage: str = ""
    prompt: str
    artifact: str = ""  # its path, as the agent is told it
    hook: HookPhase | None = None
    inserted: Agent | None = None


class PatternsTested(Event):
    """Whether the artifact matches each pattern. None for one that ran too long."""

    tag = "patterns_tested"
    found: dict[str, bool | None] = {}


class Transitioned(Event):
    tag = "transitioned"
    to: str
    edge: str
    counted: bool = False


class Stopped(Event):
    """`cut_short` if a limit stopped it while a rule would have gone on. `line` is where a marker stood."""

    tag = "stopped"
    reason: Reason
    cut_short: bool = False
    line: str = ""


class HookStarted(Event):
    tag = "hook_started"


class HookFinished(Event):
    """With the `step` that it asks for, or the `problem` for which it is ignored, or neither."""

    tag = "hook_finished"
    phase: HookPhase
    problem: str = ""
    step: StepPlanned | None = None


class Synced(Event):
    """The thread's copy, brought up to the project: after `applied` went into that, or a `conflict` kept it out."""

    tag = "synced"
    tree: ObjectId = ""
    applied: str = ""
    conflict: str = ""


class TaskSettled(Event):
    tag = "task_settled"
    outcome: str


class Awaiting(Event):
    """The children that the thread waits for. With none, it goes on."""

    tag = "awaiting"
    tasks: list[str] = []
    threads: list[str] = []
    problem: str = ""

    @property
    def names(self) -> list[str]:
        return [*self.tasks, *self.threads]


class ChildrenChecked(Event):
    """`results` once all have ended."""

    tag = "children_checked"
    results: str | None = None


class Delegated(Event):
    """An agent hands a piece of work to a helper of its own."""

    tag = "delegated"
    place: str
    prompt: str


class AgentAdded(Command):
    tag = "agent_added"
    agent: Agent
    message: str = ""


class PatchTaken(Command):
    """The user has applied the changes that were kept back."""

    tag = "patch_taken"


class Control(Frozen):
    """A signal from one of the three control tools."""

    action: Literal["abort", "split", "wait"]
    kind: str = ""
    diagnosis: str = ""
    subtasks: list[dict[str, Any]] = []
    on_tasks: list[str] = []
    on_threads: list[str] = []

    @property
    def parts(self) -> list[Subtask]:
        return [Subtask.model_validate(each) for each in self.subtasks]
