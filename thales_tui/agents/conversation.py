"""An agent's conversation, folded from its events. A live call and a resumed one build it the same way."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from thales_tui.agents.events import (
    AgentTold,
    Block,
    CallFinished,
    SourceSaved,
    ThinkingDropped,
    ToolFinished,
    ToolStarted,
    Turn,
    TurnFinished,
)
from thales_tui.agents.models import BYTES_PER_TOKEN
from thales_tui.runs.events import Event
from thales_tui.tools.base import shortened
from thales_tui.tools.events import Evidence
from thales_tui.tools.evidence import as_shown

Message = dict[str, Any]
_PDF_PAGE_BYTES = 12_000  # the text that would cost as much as the picture of a page
_WEB_RESULT_TOKENS = 10_000
_BLOCK_TOKENS = 50  # that the API may put around a block
_HOUR = {"type": "ephemeral", "ttl": "1h"}


@dataclass(frozen=True)
class Opening:
    """The exact texts of a first request. An earlier call cached the first `cached` of `shared`."""

    system: str
    tools: str
    shared: Sequence[str]
    own: Sequence[str]
    cached: int = 0

    def texts(self) -> Iterator[str]:
        return chain((self.system, self.tools), self.shared, self.own)


@dataclass
class Conversation:
    opening: Opening
    later: list[Message] = field(default_factory=list)
    turns: int = 0
    strikes: int = 0
    last_turn: Turn | None = None
    told: list[str] = field(default_factory=list)
    starts: Counter[str] = field(default_factory=Counter)  # by tool call
    sources: list[str] = field(default_factory=list)  # saved from the web, and not yet told of
    unanswered: dict[str, Block] = field(default_factory=dict)
    measured: int = 0  # the tokens up to and including the last turn, as the server counted them
    unmeasured: int = 0  # the bytes since
    since: list[Block] = field(default_factory=list)  # and the blocks
    sent: int = 0  # the bytes of our own texts, a floor for what the server should count

    def __post_init__(self) -> None:
        self.unmeasured = self.unmeasured or sum(map(size, self.opening.texts()))
        self.sent = self.unmeasured

    def apply(self, event: Event) -> None:
        match event:
            case TurnFinished(turn=turn) | CallFinished(turn=turn):
                self.turns += 1
                self.last_turn, self.told = turn, []
                self.starts.clear()
                self.unanswered = {use["id"]: use for use in turn.tool_uses}
                self._add("assistant", turn.content)
                if turn.charge.prompt:
                    self._measure(turn)
                else:
                    self._count_later(_text(json.dumps(turn.content)))
            case ToolStarted():
                self.starts[event.use] += 1
            case ToolFinished():
                del self.unanswered[event.use]
                self.strikes += event.strike
                self._answer(event)
            case SourceSaved(evidence=Evidence() as source):
                self.sources.append(f"[{source.id}] {source.title}")
            case AgentTold():
                self.strikes += event.strike
                self.sources = [source for source in self.sources if source not in event.text]
                if event.text:
                    self.tell(event.text)
            case ThinkingDropped():
                messages, self.later = self.later, []
                for message in messages:
                    self._add(message["role"], [b for b in message["content"] if "thinking" not in b["type"]])

    def _measure(self, turn: Turn) -> None:
        prompt = turn.charge.prompt
        # The server reads the prompt again after each of its own tools, and its count adds all those up.
        if results := [json.dumps(block) for block in turn.content if block["type"].endswith("_tool_result")]:
            read = sum(max(_WEB_RESULT_TOKENS, len(result) // BYTES_PER_TOKEN) for result in results)
            prompt = min(prompt, self.most_tokens() + read)
        self.measured, self.unmeasured, self.since = prompt + turn.charge.output, 0, []

    def _count_later(self, block: Block) -> None:
        self.since.append(block)
        self.unmeasured += size(block["text"]) if block["type"] == "text" else _PDF_PAGE_BYTES

    @property
    def tokens(self) -> int:
        """An estimate of the next request's."""
        return self.measured + self.unmeasured // BYTES_PER_TOKEN

    def most_tokens(self, counted: int | None = None) -> int:
        """The most that it can have: one for each new byte, unless the server has `counted` the new blocks."""
        new = self.unmeasured if counted is None else min(self.unmeasured, counted + counted // 10)
        return self.measured + new + _BLOCK_TOKENS * len(self.since)

    def new_blocks(self) -> list[Block]:
        """What no reply has measured yet, as the content of one message."""
        return [_text(text) for text in self.opening.texts() if text and not self.measured] + self.since

    @property
    def open_searches(self) -> list[Block]:
        """The server's own tool calls that it will run with the next request."""
        content = self.last_turn.content if self.last_turn else []
        answered = {block.get("tool_use_id") for block in content}
        return [block for block in content if block["type"] == "server_tool_use" and block["id"] not in answered]

    @property
    def mid_turn(self) -> bool:
        """The model's turn is not over. Any words of ours would end it, and the API would refuse the request."""
        return self.last_turn is not None and (self.last_turn.stop_reason == "pause_turn" or bool(self.open_searches))

    def _answer(self, event: ToolFinished) -> None:
        """This wording is part of the journal's format: a resumed call must send the very same bytes."""
        label = f"[{event.evidence.id}] {event.evidence.title[:200]}\n" if event.evidence else ""
        text = label + shortened(as_shown(event.text, event.evidence), event.limit) or "(no output)"
        self.sent += size(text)
        page = {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": event.pdf}}
        self._count_later(_text(text))
        if event.pdf:
            self._count_later(page)
        content = [_text(text), page] if event.pdf else text
        self._add(
            "user", [{"type": "tool_result", "tool_use_id": event.use, "content": content, "is_error": event.is_error}]
        )

    def tell(self, text: str) -> None:
        self.told.append(text)
        self.sent += size(text)
        self._count_later(_text(text))
        self._add("user", [_text(text)])

    def carry_on(self, own: Sequence[str]) -> None:
        """Begin another call in the same conversation."""
        self.turns, self.strikes, self.last_turn = 0, 0, None
        for text in own:
            self.tell(text)

    def system(self) -> list[Block]:
        return [_text(self.opening.system) | {"cache_control": _HOUR}]

    def messages(self) -> list[Message]:
        """The chain's old end and its new end are cache breakpoints, so each call pays only for what is new."""
        shared = [_text(text) for text in self.opening.shared]
        for length in {self.opening.cached, len(shared)} - {0}:
            shared[length - 1]["cache_control"] = _HOUR
        return [{"role": "user", "content": shared + [_text(text) for text in self.opening.own]}, *self.later]

    def _add(self, role: str, blocks: list[Block]) -> None:
        if self.later and self.later[-1]["role"] == role:
            self.later[-1]["content"].extend(blocks)
        elif blocks:
            self.later.append({"role": role, "content": list(blocks)})


def size(text: str) -> int:
    """A text's length in UTF-8, which tracks its tokens better than its characters do."""
    return len(text) if text.isascii() else len(text.encode())


def weight(text: str) -> int:
    """The bytes of plain English that take as many tokens as `text` may: beyond ASCII, one for each byte."""
    return (BYTES_PER_TOKEN + 1) * size(text) - BYTES_PER_TOKEN * len(text)


def _text(text: str) -> Block:
    return {"type": "text", "text": text}
