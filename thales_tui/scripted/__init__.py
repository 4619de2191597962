"""A loopback Messages API that plays a script, for the tests, the benchmarks and the demo.

    def script(request: Request) -> Reply | Fault:
        if request.turn == 0:
            return Reply(Call("read_file", {"path": "notes.md"}))
        return Reply(Say(f"The notes say: {request.results[0].text}"))

    with ScriptedServer(script) as server:
        client = anthropic.Anthropic(base_url=server.url, api_key="any")

It refuses what the real API refuses and keeps the same prompt cache, so a mistake in a request's layout
shows up without a key.
"""

from thales_tui.scripted.faults import (
    Dropped,
    Fault,
    HttpError,
    Stall,
    StreamError,
    Truncated,
    billing,
    overloaded,
    own_limit,
    prompt_too_long,
    spend_limit,
    throttled,
)
from thales_tui.scripted.reply import Block, Call, Fetch, Reply, Say, Search, Think
from thales_tui.scripted.request import Request, ToolResult
from thales_tui.scripted.server import ScriptedServer
from thales_tui.scripted.service import Script

__all__ = [
    "Block",
    "Call",
    "Dropped",
    "Fault",
    "Fetch",
    "HttpError",
    "Reply",
    "Request",
    "Say",
    "Script",
    "ScriptedServer",
    "Search",
    "Stall",
    "StreamError",
    "Think",
    "ToolResult",
    "Truncated",
    "billing",
    "overloaded",
    "own_limit",
    "prompt_too_long",
    "spend_limit",
    "throttled",
]
