"""What an agent call leaves in the journal."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from thales_tui.runs.events import Event, Frozen
from thales_tui.tools.base import MAX_SHOWN
from thales_tui.tools.events import ObjectId, Observation

Block = dict[str, Any]  # a content block, as the Messages API has it


class Charge(Frozen):
    """One request's tokens and cost. `usd` is None where the model's price is unknown."""

    fresh: int = 0
    written: int = 0
    cached: int = 0
    output: int = 0
    usd: float | None = 0

    @property
    def prompt(self) -> int:
        return self.fresh + self.written + self.cached


class Turn(Frozen):
    content: list[Block]
    stop_reason: str | None
    seconds: float
    charge: Charge

    @property
    def tool_uses(self) -> list[Block]:
        return [block for block in self.content if block["type"] == "tool_use"]

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.content if block["type"] == "text")


class TextStored(Event):
    """A piece of a request, kept once however many requests hold it.

    One that mostly repeats something else in the journal is deflated `against` that, and in base64.
    """

    tag = "text_stored"
    hash: str
    text: str
    against: str = ""  # the hash of a text, or the key of a call whose result it is


class CallEvent(Event):
    key: str


class CallStarted(CallEvent):
    """The first request, as hashes. The shared blocks are the first `kept` of `chain`, then `added`.

    An earlier call has put the first `cached` of them in the server's cache.
    """

    tag = "call_started"
    role: str
    subject: str = ""
    question: str = ""
    system: str
    tools: str
    chain: str = ""
    kept: int = 0
    added: list[str] = []
    cached: int = 0
    own: list[str]
    continues: str | None = None
    tree: ObjectId = ""  # the copy of the project that it starts from; by default, the untouched one
    keep_as: str = Field("", pattern=r"^[\w-]*$")  # the workspace that gets its copy if it succeeds
    aside: bool = False


class CallResumed(CallEvent):
    tag = "call_resumed"


class TurnFinished(CallEvent):
    tag = "turn_finished"
    turn: Turn


class ToolStarted(CallEvent):
    tag = "tool_started"
    use: str


class ToolFinished(CallEvent, Observation):
    """`text` is whole; the model is shown at most `limit` characters of it.

    `strike` marks a result that was sent back, which costs the agent an attempt.
    """

    tag = "tool_finished"
    use: str
    limit: int = MAX_SHOWN
    is_error: bool = False
    strike: bool = False
    tree: ObjectId = ""
    pdf: str = ""
    effect: dict[str, Any] = {}


class SourceSaved(CallEvent, Observation):
    """What a web search or fetch returned."""

    tag = "source_saved"


class AgentTold(CallEvent):
    """A message from the harness between turns."""

    tag = "agent_told"
    text: str
    strike: bool = False


class RequestFailed(CallEvent):
    """A request that gave no usable turn. With `wait`, it is tried again after that many seconds."""

    tag = "request_failed"
    cause: str
    charge: Charge = Charge()
    wait: float | None = None


class ThinkingDropped(CallEvent):
    """The server no longer accepts the thinking blocks so far, so they are left out from here on."""

    tag = "thinking_dropped"


class CallFinished(CallEvent):
    """The last turn and its accepted result, in one line. The turn omits the call that held the result."""

    tag = "call_finished"
    turn: Turn
    result: dict[str, Any] = {}


class CallFailed(CallEvent):
    """No result. If `resumable`, the agent was not at fault, and another try picks up its turns."""

    tag = "call_failed"
    reason: str
    resumable: bool = False


class CallStopped(CallEvent):
    tag = "call_stopped"


class WindowLearned(Event):
    """A model turned out to take shorter prompts than we thought."""

    tag = "window_learned"
    model: str
    tokens: int


class Noticed(Event):
    """Something that the user should know, and that changes nothing."""

    tag = "noticed"
    text: str


@dataclass(frozen=True, slots=True)
class Fragment:
    """A piece of the turn being streamed. Never journaled. `tool` is set on a tool call's JSON."""

    key: str
    block: int
    kind: Literal["thinking", "text", "tool_use"]
    text: str
    tool: str = ""
