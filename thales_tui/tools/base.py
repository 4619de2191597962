"""What a tool is, what it is given and what it gives back."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from pydantic import BaseModel

from thales_tui.tools.events import Evidence

if TYPE_CHECKING:
    from thales_tui.tools.bench import Bench

MAX_SHOWN = 24_000  # characters of one result that a model is sent

P = TypeVar("P", bound=BaseModel)


class ToolError(Exception):
    """The tool could not do what was asked. The agent is told why, and goes on."""


class Arguments(BaseModel, extra="forbid", defer_build=True):
    pass


@dataclass(frozen=True)
class Output:
    text: str
    evidence: Evidence | None = None
    tree: str = ""  # the agent's copy of the project, if the tool may have changed it
    pdf: str = ""  # a page, in base64, to show the model as well
    whole: bool = False  # never to be cut for the model
    effect: dict[str, Any] = field(default_factory=dict)  # for the protocol, journaled with the result


class Ask(Protocol):
    async def __call__(
        self, name: str, title: str, body: str, choices: Sequence[str], about: str = ""
    ) -> tuple[str, str]:
        """Put a question to the user, once for each `name`, and return their choice and their words."""


@dataclass(frozen=True)
class Context:
    bench: "Bench"
    tree: str  # this agent's copy of the project
    ask: Ask
    starts: int = 0  # how often this very tool call was begun before, and cut short
    takes_pdf: bool = False
    place: str = ""  # names this very tool call, across a resume too
    who: str = "An agent"  # for the user
    lent: dict[str, str] = field(default_factory=dict)  # files outside the tree that a command gets, and changes


@dataclass(frozen=True)
class Tool(Generic[P]):
    """`permit` may refuse a call before it starts. One that `writes` runs alone, in the order asked for."""

    name: str
    description: str
    arguments: type[P]
    run: Callable[[P, Context], Awaitable[Output]]
    permit: Callable[[P, Context], Awaitable[None]] | None = None
    writes: bool = False
    input_schema: str = ""  # as JSON, where `arguments` does not give it


@cache
def schema(model: type[BaseModel]) -> dict[str, Any]:
    """A model's JSON schema, self-contained and without titles: fewer tokens, and any server reads it."""
    whole = model.model_json_schema()
    definitions = whole.pop("$defs", {})
    whole.pop("description", None)

    def tidy(node: Any) -> Any:
        if isinstance(node, list):
            return [tidy(item) for item in node]
        if not isinstance(node, dict):
            return node
        node = definitions.get(node.get("$ref", "").rpartition("/")[2], {}) | node
        return {
            key: tidy(value)
            for key, value in node.items()
            if key != "$ref" and not (key == "title" and isinstance(value, str))
        }

    tidied: dict[str, Any] = tidy(whole)
    return tidied


def shortened(text: str, limit: int = MAX_SHOWN) -> str:
    """The head and the tail of a long text, with the cut marked."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters cut …]\n{text[-half:]}"
