"""What a protocol asks of an agent, and what the agent's loop needs from the engine."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any, Protocol

from pydantic import BaseModel

from thales_tui.agents.conversation import size
from thales_tui.agents.events import Fragment
from thales_tui.agents.models import Model
from thales_tui.runs.events import Event
from thales_tui.tools.base import Context, Tool
from thales_tui.tools.events import Evidence


class Rejected(Exception):
    """A result that must be sent back. The message tells the agent what to change."""


class Halt(Exception):
    """No call can go on until the user acts: a bad key, a spent quota, a brief that cannot fit."""


class QuotaSpent(Halt):
    pass


class UnknownModel(Halt):
    pass


class OutOfBudget(Exception):
    pass


@dataclass(frozen=True)
class Brief:
    """An agent's first message.

    `shared` is an append-only chain of blocks, named `chain`, which is cached from call to call.
    `own` is what changes; its last block is the role's instructions.
    """

    system: str
    own: Sequence[str]
    chain: str = ""
    shared: Sequence[str] = ()
    shared_size: int | None = None  # in bytes, if known: a long chain is not worth measuring for each call
    source_of: Callable[[str], str] = lambda block: ""  # the key of the call whose result a block tells of

    @property
    def size(self) -> int:
        shared = sum(map(size, self.shared)) if self.shared_size is None else self.shared_size
        return shared + sum(map(size, self.own))


@dataclass(frozen=True)
class AgentCall:
    """One agent's job. With a `result` type it ends by calling `submit_<role>`; without, by falling silent."""

    key: str
    role: str
    brief: Callable[[int], Brief]  # given the bytes that its blocks may take
    subject: str = ""
    question: str = ""
    result: type[BaseModel] | None = None
    result_name: str = ""  # for its submit tool, if not the role
    check: Callable[[Any], None] = lambda result: None
    peers: Mapping[str, type[BaseModel]] = field(default_factory=dict)  # offered too, to share their cache
    tools: Sequence[Tool[Any]] = ()
    web: Sequence[str] = ()  # which of the API's own web tools
    mcp: bool = False
    workspace: str | None = None  # whose copy of the project it starts from; None if it needs none
    keep_as: str = ""
    continues: str | None = None  # the key of a finished call whose conversation this one carries on
    afresh: "AgentCall | None" = None  # what to do instead, if that conversation has grown too long
    model: str = ""  # if not its role's
    has_fallback: bool = False  # its protocol tries another model if this one fails
    turns: int = 1  # times the usual limit
    stop_at: tuple[float, str] | None = None  # it fails, for this reason, once the run has spent this much
    uses_reserve: bool = False
    aside: bool = False  # may run without resuming the run

    @property
    def submit(self) -> str:
        return f"submit_{self.result_name or self.role}"


@dataclass(frozen=True)
class Allowance:
    """The output that the budget has set money aside for. `short` if that is less than we would like."""

    max_tokens: int
    short: bool


class Host(Protocol):
    def record(self, *events: Event) -> None: ...

    def stream(self, fragment: Fragment) -> None: ...

    async def context(self, call: AgentCall, use: str, starts: int) -> Context: ...

    def numbered(self, evidence: Evidence | None) -> Evidence | None: ...

    def citation_faults(self, result: BaseModel) -> list[str]: ...

    def is_dear(self, model: Model, tokens: int) -> bool: ...

    def reserve(self, call: AgentCall, model: Model, prompt: int) -> AbstractAsyncContextManager[Allowance]: ...
