"""A template with everything resolved: files read, overrides applied, shells filled in. This is what is journaled."""

from typing import Literal

from thales_tui.runs.events import Frozen

ACTIVE = "__active__"  # as a profile, the default one; as an agent, `main`
HookPhase = Literal["start", "transition", "end"]
TOOLS = (
    "Bash", "Read", "Write", "Edit", "Glob", "Grep", "WebSearch", "WebFetch",
    "Skill", "Agent", "AskUserQuestion", "TodoWrite",
)  # fmt: skip
VARIABLES = ("input", "artifactPath", "previousOutput", "modifiedFiles", "modifiedFilesWithDiff", "currentDateTime")


class Stage(Frozen):
    prompt: str = "{{input}}"
    continues_session: bool = False


class Skill(Frozen):
    name: str
    description: str
    text: str


class Agent(Frozen):
    name: str
    description: str = ""
    profile: str = ""
    models: list[str] = []  # its profile's model, then the fallbacks; with none, the run's own
    persists: bool = False
    directive: str = ""
    system: str = ""  # its system prompt, agent file and output style, joined
    stages: dict[str, Stage] = {"": Stage()}  # an agent with no stages has one, named ""
    entry_stage: str = ""
    tools: list[str] = list(TOOLS)
    skills: list[Skill] = []

    def stage_for(self, named: str) -> str:
        return next(name for name in (named, self.entry_stage, *self.stages) if name in self.stages)


class Rule(Frozen):
    """`source` and `to` are as written: `agent` or `agent:stage`."""

    source: str
    to: str
    kind: Literal["always", "convergence", "output_contains", "output_not_contains"]
    marker: str = ""
    max_iterations: int = 3
    pattern: str = ""

    @property
    def edge(self) -> str:
        return f"{self.source}→{self.to}"


class Hook(Frozen):
    command: str
    args: list[str] = []
    timeout_ms: int = 30_000


class Pipeline(Frozen):
    """An ad-hoc thread is a pipeline with no name: one agent, and no rules, caps or hooks."""

    name: str = ""
    description: str = ""
    agents: dict[str, Agent]
    entry: str
    entry_stage: str = ""
    rules: list[Rule] = []
    max_steps: int | None = None
    max_cost: float | None = None
    hooks: dict[HookPhase, Hook] = {}
    profiles: dict[str, list[str]] = {}  # each profile's models, for the agents that hooks insert


def endpoint(written: str) -> tuple[str, str]:
    """The agent and the stage, which is "" if none is named."""
    agent, _, stage = written.partition(":")
    return agent, stage
