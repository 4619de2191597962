"""Putting a streamed reply together. The SDK's own accumulator is quadratic, and hides a cut tool call."""

import json
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from pydantic_core import from_json

from thales_tui.agents.conversation import size
from thales_tui.agents.events import Block, Fragment
from thales_tui.agents.failures import Failed
from thales_tui.agents.models import BYTES_PER_TOKEN
from thales_tui.text import encodable

MAX_CHARACTERS = 4_000_000  # far above any model's output limit
THINKING_SPEED = 100  # tokens a second, on the high side
_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


class Reply:
    def __init__(self, key: str, show: Callable[[Fragment], None], prompt: int, max_tokens: int) -> None:
        """`prompt` is our own estimate of the request's tokens, for a server that gives none."""
        self._key, self._show, self._prompt, self._max_tokens = key, show, prompt, max_tokens
        self._begun = False
        self._characters = 0
        self._opened: list[tuple[float, bool]] = []  # when each block began, and whether it is thinking
        self._blocks: dict[int, Block] = {}
        self._pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
        self._usage: dict[str, Any] = {}
        self.stop_reason: str | None = None
        self.refusal_category: str | None = None
        self.complete = False

    def take(self, event: Any) -> None:
        """Add one of the SDK's raw stream events."""
        match event.type:
            case "content_block_delta":
                self._take_delta(event.index, event.delta)
            case "content_block_start":
                self._blocks[event.index] = _plain(event.content_block)
                self._opened.append((time.monotonic(), "thinking" in event.content_block.type))
                self._grow(100)
            case "message_start":
                self._begun, self._usage = True, _plain(event.message.usage)
            case "message_delta":
                # The counts are cumulative, but some gateways put 0 for those that they gave at the start.
                self._usage |= {name: count for name, count in _plain(event.usage).items() if count}
                self.stop_reason = event.delta.stop_reason
                self.refusal_category = getattr(event.delta.stop_details, "category", None)
            case "message_stop":
                self.complete = True

    def _take_delta(self, index: int, delta: Any) -> None:
        block = self._blocks[index]
        if delta.type == "citations_delta":
            block.setdefault("citations", []).append(delta.citation.to_dict(mode="json"))
        elif field := _FIELDS.get(delta.type):
            piece = getattr(delta, field)
            if field == "signature":  # it comes whole, and replaces any before it
                block[field] = piece
                return
            if not piece:
                return
            self._grow(len(piece))
            self._pieces[index, field].append(piece)
            if field == "partial_json":
                self._show(Fragment(self._key, index, "tool_use", piece, block["name"]))
            else:
                self._show(Fragment(self._key, index, block["type"], piece))

    def _grow(self, characters: int) -> None:
        self._characters += characters
        if self._characters > MAX_CHARACTERS:
            raise Failed(f"the reply passed {MAX_CHARACTERS:,} characters; the server ignores max_tokens")

    def _thought(self) -> int:
        """Thinking is billed whole but streamed as a summary, so only its duration tells its tokens."""
        spans = pairwise([*self._opened, (time.monotonic(), False)])
        seconds = sum(end - start for (start, thinking), (end, _) in spans if thinking)
        return int(seconds) * THINKING_SPEED

    @property
    def counted(self) -> int:
        """The prompt's tokens, as the server has them."""
        return sum(self._usage.get(f"{kind}input_tokens", 0) for kind in ("", "cache_creation_", "cache_read_"))

    def usage(self) -> dict[str, Any]:
        """The server's count, with our estimate for what it left out or a broken stream never brought."""
        if not (self._begun or self._blocks):
            return {}
        usage = self._usage if self.counted else self._usage | {"input_tokens": self._prompt}
        if self.stop_reason and usage.get("output_tokens", 0) > 1:
            return usage
        arrived = sum(size(piece) for pieces in self._pieces.values() for piece in pieces)
        searches = sum(block.get("type") == "web_search_tool_result" for block in self._blocks.values())
        output = max(usage.get("output_tokens", 0), min(self._max_tokens, arrived // BYTES_PER_TOKEN + self._thought()))
        return usage | {"output_tokens": output, "server_tool_use": {"web_search_requests": searches}}

    def content(self) -> list[Block]:
        """Raises ValueError or RecursionError if a tool call's arguments are not a JSON object."""
        blocks = {index: dict(block) for index, block in self._blocks.items()}
        for (index, field), pieces in self._pieces.items():
            if field != "partial_json":
                blocks[index][field] = blocks[index].get(field, "") + "".join(pieces)
            elif isinstance(arguments := json.loads("".join(pieces)), dict):
                blocks[index]["input"] = arguments
            else:
                raise ValueError("the arguments are not an object")
        # The API refuses a blank text block when it is sent back.
        kept = [block for block in blocks.values() if block["type"] != "text" or block["text"].strip()]
        # Python reads more than the journal and the API can: NaN, lone surrogates, any depth.
        cleaned: list[Block] = from_json(encodable(json.dumps(kept, ensure_ascii=False, allow_nan=False)))
        return cleaned


def _plain(model: Any) -> dict[str, Any]:
    return dict(model.to_dict(exclude_none=True, warnings=False)) if model else {}
