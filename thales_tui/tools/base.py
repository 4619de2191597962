"""What a tool is, what it is given and what it gives back."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from thales_tui.tools.project import Project

MAX_SHOWN = 24_000  # characters of one result that a model is sent

P = TypeVar("P", bound=BaseModel)


class ToolError(Exception):
    """The tool could not do what was asked. The agent is told why, and goes on."""


class Arguments(BaseModel, extra="forbid", defer_build=True):
    pass


@dataclass(frozen=True)
class Output:
    text: str


@dataclass(frozen=True)
class Context:
    project: Project


@dataclass(frozen=True)
class Tool(Generic[P]):
    name: str
    description: str
    arguments: type[P]
    run: Callable[[P, Context], Awaitable[Output]]

    def definition(self) -> dict[str, Any]:
        return {"name": self.name, "description": self.description, "input_schema": schema(self.arguments)}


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
