"""Everything that is known about a thread at one moment."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from thales_tui.threads.events import Awaiting, Control, StepPlanned, Stopped, TaskRef, ThreadSet
from thales_tui.threads.pipeline import ACTIVE, Agent, Pipeline

WORKSPACE = "thread"
ARTIFACT = "artifact.md"
COST_CAP = "the template's cost limit was reached"

# What a thread has still to do, in order.
Job = Literal[
    "hook start", "plan", "call", "test", "route", "hook transition",
    "await", "check children", "wait", "refresh", "apply", "settle", "hook end", "end",
]  # fmt: skip


@dataclass
class Step:
    index: int
    plan: StepPlanned
    agent: Agent
    began: datetime
    session: str | None  # the key of the call whose conversation it carries on
    fallbacks: int = 0
    turns: int = 0
    usd: float = 0
    written: list[str] = field(default_factory=list)  # the artifact's lines that it added
    output: str | None = None
    ended: datetime | None = None

    @property
    def settled(self) -> bool:
        return self.ended is not None

    @property
    def key(self) -> str:
        return f"step-{self.index + 1}" + f".{self.fallbacks}" * bool(self.fallbacks)

    @property
    def label(self) -> str:
        return f"{self.agent.name}:{self.plan.stage}" if self.plan.stage else self.agent.name


@dataclass
class Delegation:
    key: str
    prompt: str
    report: str | None = None


@dataclass
class Sleeper:
    """A waiting thread as it stood when an agent was added. It goes back to that after the agent's step."""

    awaiting: Awaiting
    next: tuple[str, str]
    message: str
    ad_hoc: bool
    added: dict[str, Agent]


@dataclass
class Thread:
    setup: ThreadSet | None = None
    pipeline: Pipeline = field(default_factory=lambda: Pipeline(agents={}, entry=""))
    added: dict[str, Agent] = field(default_factory=dict)
    ad_hoc: bool = False  # this step runs alone, with no rule after it
    message: str = ""
    agenda: list[Job] = field(default_factory=list)
    next: tuple[str, str] = ("", "")  # agent and stage
    steps: list[Step] = field(default_factory=list)
    artifact: str = ""
    artifact_before: str = ""  # as the running step found it
    artifact_at: int = 0  # the seq at which it last changed
    last_output: str = ""
    sessions: dict[str, str] = field(default_factory=dict)  # each agent's last finished call
    touched: dict[str, dict[str, tuple[str, str]]] = field(default_factory=dict)  # agent, file: first and last tree
    queue: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)  # by edge
    found: dict[str, bool | None] = field(default_factory=dict)  # by pattern
    control: Control | None = None
    stopped: Stopped | None = None
    cut_short: Stopped | None = None  # an added agent does not lift it, since no rule judges its step
    error: str = ""
    task_settled: bool = False
    hook_starts: int = 0
    awaiting: Awaiting | None = None
    sleeper: Sleeper | None = None
    delegations: dict[str, Delegation] = field(default_factory=dict)  # by place
    todos: list[str] = field(default_factory=list)
    applied: list[str] = field(default_factory=list)  # patches that went into the project
    applied_at: int = 0
    conflict: str = ""

    def agent(self, name: str) -> Agent | None:
        agent = self.added.get(name) or self.pipeline.agents.get(name)
        return agent and self.with_named_model(agent)

    def with_named_model(self, agent: Agent) -> Agent:
        is_replaced = agent.profile == ACTIVE and self.setup and self.setup.model_named
        return agent.model_copy(update={"models": []}) if is_replaced else agent

    @property
    def task(self) -> TaskRef | None:
        return self.setup.task if self.setup else None

    @property
    def in_place(self) -> bool:
        return bool(self.setup and self.setup.in_place)

    @property
    def result(self) -> str:
        return self.artifact if self.artifact.strip() else self.last_output

    @property
    def last_own_step(self) -> Step | None:
        """The latest step that no hook asked for."""
        return next((step for step in reversed(self.steps) if step.plan.hook is None), None)

    @property
    def succeeded(self) -> bool:
        return (
            self.stopped is not None and not self.stopped.cut_short and self.stopped.reason not in ("aborted", "split")
        )
