"""The layout of a request: tools, then the system text, then the chain, then what changes."""

import json
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from thales_tui.agents.call import AgentCall
from thales_tui.agents.conversation import Conversation
from thales_tui.agents.models import Model
from thales_tui.tools.base import schema

WEB_USES = 4  # searches, and fetches, in one request
PAGE_TOKENS = 8_000
WEB_TOKENS = 2 * WEB_USES * PAGE_TOKENS  # what they may add to it

_SUBMIT = "Hand in a result, which ends your work. Use the one that your instructions name."

# Called directly, they keep code-execution blocks out of the reply and work on every model.
_WEB_LIMITS = {"max_uses": WEB_USES, "allowed_callers": ["direct"]}
WEB_TOOLS: dict[str, dict[str, Any]] = {
    "web_search": {"type": "web_search_20260318", **_WEB_LIMITS},
    "web_fetch": {"type": "web_fetch_20260318", "max_content_tokens": PAGE_TOKENS, **_WEB_LIMITS},
}


def tool_definitions(call: AgentCall, model: Model) -> str:
    results = {**call.peers, **({call.result_name or call.role: call.result} if call.result else {})}
    own: Any = tuple((tool.name, tool.description, tool.input_schema or tool.arguments) for tool in call.tools)
    web = tuple(name for name in WEB_TOOLS if name in call.web and model.is_claude)
    return _definitions(own, web, tuple(sorted(results.items())))


@lru_cache(maxsize=64)
def _definitions(
    own: tuple[tuple[str, str, type[BaseModel] | str], ...],
    web: tuple[str, ...],
    results: tuple[tuple[str, type[BaseModel]], ...],
) -> str:
    tools = [
        {
            "name": name,
            "description": about,
            "input_schema": json.loads(takes) if isinstance(takes, str) else schema(takes),
        }
        for name, about, takes in own
    ]
    tools += [{"name": name, **WEB_TOOLS[name]} for name in web]
    tools += [
        {
            "name": f"submit_{name}",
            "description": _SUBMIT,
            "input_schema": schema(result),
            "eager_input_streaming": True,
        }
        for name, result in results
    ]
    return json.dumps(tools, separators=(",", ":"))


def parameters(conversation: Conversation, model: Model, effort: str | None, max_tokens: int) -> dict[str, Any]:
    request: dict[str, Any] = {
        "model": model.name,
        "max_tokens": max_tokens,
        "system": conversation.system(),
        "messages": conversation.messages(),
        "cache_control": {"type": "ephemeral"},
    }
    if tools := json.loads(conversation.opening.tools):
        request["tools"] = tools
    if model.thinks_adaptively:
        request["thinking"] = {"type": "adaptive", "display": "summarized"}
    if effort := model.nearest_effort(effort):
        request["output_config"] = {"effort": effort}
    return request
