"""A request flattened into the order in which the model reads it: tools, system, messages.

Each block gets a digest of everything up to it. Cache keys and thinking signatures are both built on that
chain, so a prompt of any size is hashed once.
"""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from thales_tui.scripted.request import Json, as_blocks

CHARACTERS_PER_TOKEN = 3.5


def count_tokens(text: str) -> int:
    return math.ceil(len(text) / CHARACTERS_PER_TOKEN)


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()[:32]


def extend(prefix: str, speaker: str, block: Json) -> str:
    """The digest of a conversation after one more block."""
    rest = {key: value for key, value in block.items() if key not in ("text", "cache_control")}
    return digest(prefix, speaker, block.get("text", ""), json.dumps(_without_nulls(rest), sort_keys=True))


def sign(prefix: str, thinking: str) -> str:
    """In two halves, so that an edited thought can be told from one that was moved."""
    return f"{prefix}.{digest(thinking)}"


def is_hosted(tool: Json) -> bool:
    return str(tool.get("type")).startswith(("web_search", "web_fetch", "code_execution"))


@dataclass(frozen=True, slots=True)
class Part:
    """One tool or content block, with the digests before and after it and the tokens up to its end."""

    speaker: str
    path: str
    block: Json
    before: str
    after: str
    tokens: int

    @property
    def kind(self) -> str:
        return str(self.block.get("type"))

    @property
    def cacheable(self) -> bool:
        return self.kind not in ("thinking", "redacted_thinking")


def flatten(body: Json) -> list[Part]:
    parts = []
    prefix, tokens = "", 0
    for speaker, path, block in _in_reading_order(body):
        before, prefix = prefix, extend(prefix, speaker, block)
        tokens += _tokens_in(block)
        parts.append(Part(speaker, path, block, before, prefix, tokens))
    return parts


def _in_reading_order(body: Json) -> Iterator[tuple[str, str, Json]]:
    # Hosted tools come last, as switching one on leaves the client's own tools cached.
    for index, tool in sorted(enumerate(body.get("tools", [])), key=lambda entry: is_hosted(entry[1])):
        yield "tools", f"tools.{index}", tool
    for index, block in enumerate(as_blocks(body.get("system") or None)):
        yield "system_prompt", f"system.{index}", block
    for number, message in enumerate(body["messages"]):
        for index, block in enumerate(as_blocks(message["content"])):
            yield message["role"], f"messages.{number}.content.{index}", block


def _tokens_in(block: Json) -> int:
    if "text" in block:
        return count_tokens(block["text"])
    content = {key: value for key, value in block.items() if key != "cache_control"}
    return count_tokens(json.dumps(content, ensure_ascii=False))


def _without_nulls(value: Any) -> Any:
    """A client may send a block back with its unset fields as nulls, and it is still the same block."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    return value
