"""Finding out whether a server reads all that it is sent. Some local ones drop the rest without a word.

A low token count is only a hint, since a server may leave out what it had cached, or make its counts up.
So a hint is followed by requests whose size we know, each beginning with words that no cache can hold.
"""

import secrets
from collections.abc import Awaitable, Callable
from typing import Any

LEAST_COUNT = 256  # tokens: below this, a count says nothing
Count = Callable[[dict[str, Any]], Awaitable[int]]  # the tokens that a server reports for a request, or 0


def looks_short(counted: int, estimate: int, tool_tokens: int) -> bool:
    """Our estimates run high, but not to twice the truth."""
    without_tools = estimate - tool_tokens if 3 * tool_tokens > estimate else 0
    return LEAST_COUNT <= counted < max(estimate // 2, without_tools)


def looks_like_a_limit(counted: int) -> bool:
    """A prompt that lost only a little is known by its count: context lengths are round in binary."""
    return counted >= LEAST_COUNT and -counted % 2048 < 8


async def fault_of(count: Count, words: int, tools: list[dict[str, Any]]) -> str | None:
    """What the server does to a prompt of so many `words`, each a token at least, with advice; or None."""
    bare = await count(_request(1))
    if not 0 < bare < LEAST_COUNT:
        return None
    if own := [tool for tool in tools if "input_schema" in tool]:
        marked = own[0] | {"description": f"{secrets.token_hex(4)} {own[0].get('description', '')}"}
        with_tools = await count(_request(1) | {"tools": [marked, *own[1:]]})
        if 0 < with_tools < bare + 10:
            return "drops the tools from each request. Use a model, or a chat template, with tool support."
    if bare < (read := await count(_request(words))) < words:
        return (
            f"cuts prompts short: it read only {read:,} tokens of at least {words:,}. "
            "Raise its context length, and give that as the context_window setting."
        )
    return None


def _request(words: int) -> dict[str, Any]:
    return {"system": secrets.token_hex(4), "messages": [{"role": "user", "content": "word " * words + "Say OK."}]}
