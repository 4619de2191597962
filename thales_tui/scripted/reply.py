"""What a script says when the model answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Think:
    """Reasoning. Its text is sent only when the request asks for summarized thinking."""

    text: str


@dataclass(frozen=True)
class Say:
    """Text, with any web citations as (title, url, cited text)."""

    text: str
    citations: Sequence[tuple[str, str, str]] = ()


@dataclass(frozen=True)
class Call:
    """A call to one of the client's tools. A string is sent as it stands, to play cut or malformed JSON."""

    name: str
    input: Mapping[str, Any] | str


@dataclass(frozen=True)
class Search:
    """A hosted web search, with its results as (title, url), or an error code in their place."""

    query: str
    results: Sequence[tuple[str, str]] | str


@dataclass(frozen=True)
class Fetch:
    """A hosted page fetch, which gives the page's text or fails with an error code."""

    url: str
    text: str = ""
    error_code: str | None = None


Block = Think | Say | Call | Search | Fetch


class Reply:
    """One assistant turn.

    `delay` is the seconds before the first block, `pace` the seconds between deltas and `fragment` the
    characters in each. Entries in `usage` replace the ones that the server works out.
    """

    def __init__(
        self,
        *blocks: Block,
        stop_reason: str | None = None,
        delay: float = 0.0,
        pace: float = 0.0,
        fragment: int = 4096,
        usage: Mapping[str, Any] | None = None,
        refusal_category: str | None = None,
    ) -> None:
        calls_a_tool = any(isinstance(block, Call) for block in blocks)
        natural_stop = "refusal" if refusal_category else "tool_use" if calls_a_tool else "end_turn"
        self.blocks = blocks
        self.stop_reason = stop_reason or natural_stop
        self.delay = delay
        self.pace = pace
        self.fragment = fragment
        self.usage = dict(usage or {})
        self.refusal_category = refusal_category
