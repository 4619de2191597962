"""A request as a script or a test wants to read it."""

import re
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


def as_blocks(content: str | list[Json] | None) -> list[Json]:
    """Spell out the API's shorthand, in which a string stands for one text block."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def blocks_of_type(message: Json, kind: str) -> list[Json]:
    return [block for block in as_blocks(message["content"]) if block["type"] == kind]


@dataclass(frozen=True)
class ToolResult:
    """A tool's result, together with the call that it answers."""

    name: str
    input: Json
    text: str
    is_error: bool


@dataclass(eq=False)
class Request:
    """One POST to /v1/messages. Header names are in lower case; `status` and `usage` come with the answer."""

    body: Json = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    status: int | None = None
    usage: Json = field(default_factory=dict)

    @property
    def blocks(self) -> list[str]:
        """The texts of the first message."""
        return [block["text"] for block in blocks_of_type(self.body["messages"][0], "text")]

    @property
    def brief(self) -> str:
        return "\n\n".join(self.blocks)

    @property
    def instructions(self) -> str:
        return "".join(self.blocks[-1:])

    @property
    def role(self) -> str | None:
        """The X of the first `submit_X` that the instructions name."""
        named = re.search(r"\bsubmit_(\w+)", self.instructions)
        return named[1] if named else None

    @property
    def turn(self) -> int:
        """How many times the assistant has spoken so far."""
        return len(self._messages_from("assistant"))

    @property
    def results(self) -> list[ToolResult]:
        """The tool results in the last user message."""
        return self._results_in(self._messages_from("user")[-1:])

    @property
    def history(self) -> list[ToolResult]:
        """Every tool result so far."""
        return self._results_in(self._messages_from("user"))

    @property
    def tool_names(self) -> list[str]:
        return [tool["name"] for tool in self.body.get("tools", [])]

    @property
    def prewarm(self) -> bool:
        return self.body.get("max_tokens") == 0

    def _messages_from(self, role: str) -> list[Json]:
        return [message for message in self.body["messages"] if message["role"] == role]

    def _results_in(self, messages: list[Json]) -> list[ToolResult]:
        turns = self._messages_from("assistant")
        calls = {call["id"]: call for turn in turns for call in blocks_of_type(turn, "tool_use")}
        return [
            _tool_result(calls[result["tool_use_id"]], result)
            for message in messages
            for result in blocks_of_type(message, "tool_result")
        ]


def _tool_result(call: Json, result: Json) -> ToolResult:
    text = "\n".join(block["text"] for block in as_blocks(result.get("content")) if block["type"] == "text")
    return ToolResult(call["name"], call["input"], text, bool(result.get("is_error")))
