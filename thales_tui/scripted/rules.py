"""Everything else for which the real API answers 400."""

import re
from itertools import pairwise

from thales_tui.scripted.cache import breakpoints, cites
from thales_tui.scripted.faults import require
from thales_tui.scripted.models import Model, thinking_mode
from thales_tui.scripted.prompt import Part, flatten, sign
from thales_tui.scripted.request import Json, as_blocks, blocks_of_type
from thales_tui.scripted.schemas import check_strict_schemas

COUNT_FIELDS = {
    *("model", "messages", "system", "tools", "tool_choice"),
    *("thinking", "output_config", "cache_control", "speed"),
}
MESSAGE_FIELDS = COUNT_FIELDS | {
    *("max_tokens", "stream", "stop_sequences", "metadata"),
    *("container", "diagnostics", "inference_geo", "service_tier"),
}
MIN_THINKING_BUDGET = 1024


def check_prompt(body: Json, model: Model, fields: set[str]) -> list[Part]:
    """Apply the rules that creating a message shares with counting its tokens, and return the prompt."""
    _check_fields(body, fields, "")
    _check_thinking(body, model)
    _check_tools(body, model)
    check_strict_schemas(body, model)
    _check_turns(body.get("messages", []), model)
    _check_tool_results(body["messages"])
    parts = flatten(body)
    for part in parts:
        _check_block(part, model)
    breakpoints(body, parts)
    if _output_config(body).get("format"):
        cited = any(cites(part.block) or part.kind.startswith("web_search_2") for part in parts)
        require(not cited, "output_config.format cannot be combined with citations or web search")
    return parts


def check_max_tokens(body: Json, model: Model) -> None:
    limit = body.get("max_tokens", -1)
    require(
        isinstance(limit, int) and 0 <= limit <= model.max_tokens,
        f"max_tokens: must be a whole number from 0 to {model.max_tokens}",
    )
    budgeted = thinking_mode(body, model) == "enabled"
    if limit == 0:
        conflicts = {
            "stream": body.get("stream"),
            "output_config.format": _output_config(body).get("format"),
            "a thinking budget": budgeted,
            "a forced tool_choice": _forces_a_tool(body),
        }
        for name, present in conflicts.items():
            require(not present, f"max_tokens: 0 cannot be combined with {name}")
    if budgeted:
        require(body["thinking"]["budget_tokens"] < limit, "max_tokens must exceed thinking.budget_tokens")


def _output_config(body: Json) -> Json:
    return body.get("output_config") or {}


def _forces_a_tool(body: Json) -> bool:
    return (body.get("tool_choice") or {}).get("type") in ("any", "tool")


def _check_fields(given: Json, known: set[str], path: str) -> None:
    for name in given:
        require(name in known, f"{path}{name}: Extra inputs are not permitted")


def _check_thinking(body: Json, model: Model) -> None:
    _check_fields(_output_config(body), {"effort", "format"}, "output_config.")
    thinking, mode = body.get("thinking") or {}, thinking_mode(body, model)
    effort = _output_config(body).get("effort")
    require(mode in model.thinking_modes, f"thinking.type: {mode} is not supported on this model")
    require(effort in (None, *model.efforts), f"output_config.effort: {effort} is not supported on this model")
    require(thinking.get("display") in (None, "summarized", "omitted"), "thinking.display: unknown value")
    settings = {"adaptive": {"display"}, "enabled": {"display", "budget_tokens"}}.get(mode, set())
    _check_fields(thinking, {"type", *settings}, "thinking.")
    if mode == "enabled":
        require(
            thinking.get("budget_tokens", 0) >= MIN_THINKING_BUDGET,
            f"thinking.budget_tokens: must be at least {MIN_THINKING_BUDGET}",
        )
    if mode in ("disabled", "between_tools") and model.top_efforts_need_thinking:
        require(effort not in ("xhigh", "max"), f"thinking.type: {mode} is not supported at effort {effort}")


def _check_tools(body: Json, model: Model) -> None:
    tools = body.get("tools", [])
    require(len({tool["name"] for tool in tools}) == len(tools), "tools: Tool names must be unique.")
    for index, tool in enumerate(tools):
        require(re.fullmatch(r"[A-Za-z0-9_-]{1,128}", tool["name"]), f"tools.{index}.name: not a valid name")
        if tool.get("type") in (None, "custom"):
            is_object = tool.get("input_schema", {}).get("type") == "object"
            require(is_object, f"tools.{index}.input_schema: type must be object")
    if _forces_a_tool(body):
        require(model.allows_forced_tools, "tool_choice: forcing a tool is not supported on this model")
        require(thinking_mode(body, model) != "enabled", "tool_choice: cannot force a tool with a thinking budget")


def _check_turns(messages: list[Json], model: Model) -> None:
    require(messages, "messages: at least one message is required")
    roles = ("user", "assistant", "system") if model.allows_system_messages else ("user", "assistant")
    for index, message in enumerate(messages):
        require(message["role"] in roles, f"messages.{index}.role: must be one of {', '.join(roles)}")
        require(message["content"], f"messages.{index}: all messages must have non-empty content")
        if message["role"] == "system":
            follows_user = index > 0 and messages[index - 1]["role"] == "user"
            require(follows_user, f"messages.{index}: a system message must follow a user message")
    last = messages[-1]
    if last["role"] == "assistant" and not model.allows_prefill:
        resumes_a_pause = blocks_of_type(last, "server_tool_use")
        require(resumes_a_pause, "messages: this model does not support prefill; end with a user message")


def _check_tool_results(messages: list[Json]) -> None:
    every_id = [call["id"] for message in messages for call in blocks_of_type(message, "tool_use")]
    require(len(set(every_id)) == len(every_id), "messages: tool_use ids must be unique")
    nothing: Json = {"content": []}
    for index, (previous, message) in enumerate(pairwise([nothing, *messages, nothing])):
        asked = [call["id"] for call in blocks_of_type(previous, "tool_use")]
        answered = [result["tool_use_id"] for result in blocks_of_type(message, "tool_result")]
        missing = ", ".join(sorted(set(asked) - set(answered)))
        require(not missing, f"messages.{index - 1}: tool_use without a tool_result right after it: {missing}")
        require(len(answered) == len(asked), f"messages.{index}: unexpected or repeated tool_result")
        leading = as_blocks(message["content"])[: len(answered)]
        results_first = all(block["type"] == "tool_result" for block in leading)
        require(results_first, f"messages.{index}: tool_result blocks must come first")


def _check_block(part: Part, model: Model) -> None:
    block, path = part.block, part.path
    if part.kind == "text":
        require(block["text"].strip(), f"{path}: text content blocks must be non-empty")
    elif part.kind == "tool_use":
        require(isinstance(block["input"], dict), f"{path}.input: must be an object")
    elif part.kind == "tool_result":
        content = block.get("content")
        require(content or not block.get("is_error"), f"{path}: an error result must have content")
        texts = blocks_of_type(block, "text") if isinstance(content, list) else []
        require(all(text["text"].strip() for text in texts), f"{path}: text content blocks must be non-empty")
    elif part.kind == "thinking":
        signed_prefix = block["signature"].partition(".")[0]
        intact = block["signature"] == sign(signed_prefix, block["thinking"])
        require(intact, f"{path}: invalid signature in thinking block")
        in_place = signed_prefix == part.before or not model.binds_thinking
        require(in_place, f"{path}: this thinking block is bound to a different conversation")
