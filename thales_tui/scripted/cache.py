"""The prompt cache: what a request reads, what it writes, and what it is charged for."""

import json
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from thales_tui.scripted.faults import require
from thales_tui.scripted.models import Model, thinking_mode
from thales_tui.scripted.prompt import Part, digest
from thales_tui.scripted.request import Json, as_blocks

LIFETIMES = {"5m": 300, "1h": 3600}
MAX_BREAKPOINTS = 4
LOOK_BACK = 20


@dataclass(frozen=True)
class Entry:
    lifetime: int
    expires: float


@dataclass(frozen=True)
class Lookup:
    """A request's input usage, and the entries that it writes or renews once its response starts."""

    usage: Json
    entries: dict[str, Entry]


class PromptCache:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._entries: dict[str, Entry] = {}
        self._lock = threading.Lock()

    def look_up(self, body: Json, parts: list[Part], model: Model) -> Lookup:
        now = self._clock()
        keys = _keys(body, parts, model)
        entries: dict[str, Entry] = {}
        read = 0
        reach = dict.fromkeys(LIFETIMES, 0)
        for index, ttl in breakpoints(body, parts).items():
            if parts[index].tokens < model.cache_minimum:
                continue
            reach[ttl] = parts[index].tokens
            entries[keys[index]] = Entry(LIFETIMES[ttl], now + LIFETIMES[ttl])
            for earlier in _look_back(parts, index):
                hit = self._entries.get(keys[earlier])
                if hit and hit.expires > now:
                    entries[keys[earlier]] = Entry(hit.lifetime, now + hit.lifetime)
                    read = max(read, parts[earlier].tokens)
                    break
        long_write = max(reach["1h"] - read, 0)
        short_write = max(reach["5m"] - read - long_write, 0)
        usage = {
            "input_tokens": parts[-1].tokens - read - long_write - short_write,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": long_write + short_write,
            "cache_creation": {
                "ephemeral_1h_input_tokens": long_write,
                "ephemeral_5m_input_tokens": short_write,
            },
        }
        return Lookup(usage, entries)

    def store(self, lookup: Lookup) -> None:
        with self._lock:
            for key, entry in lookup.entries.items():
                self._entries[key] = max(entry, self._entries.get(key, entry), key=lambda it: it.expires)


def breakpoints(body: Json, parts: list[Part]) -> dict[int, str]:
    """Each breakpoint's TTL by the index of its part. Rejects a layout that the API does not take."""
    marked = {}
    for index, part in enumerate(parts):
        if control := part.block.get("cache_control"):
            require(part.cacheable, f"{part.path}.cache_control: a thinking block cannot be a breakpoint")
            marked[index] = _ttl(control)
    if automatic := body.get("cache_control"):
        last = max(index for index, part in enumerate(parts) if part.cacheable)
        ttl = _ttl(automatic)
        require(marked.setdefault(last, ttl) == ttl, "cache_control: the last block has a different ttl")
    require(
        len(marked) <= MAX_BREAKPOINTS,
        f"A maximum of {MAX_BREAKPOINTS} blocks with cache_control may be provided. Found {len(marked)}.",
    )
    lifetimes = [LIFETIMES[ttl] for ttl in marked.values()]
    require(lifetimes == sorted(lifetimes, reverse=True), "cache_control: ttl 1h must not come after ttl 5m")
    return marked


def _ttl(control: Json) -> str:
    ttl: str = control.get("ttl", "5m")
    require(control.get("type") == "ephemeral" and ttl in LIFETIMES, f"cache_control: cannot use {control}")
    return ttl


def _look_back(parts: list[Part], start: int) -> Iterator[int]:
    """The indexes that a breakpoint searches, nearest first. Parallel calls, or results, are one position."""
    positions = 0
    for index in range(start, -1, -1):
        kind = parts[index].kind
        same_run = index < start and kind in ("tool_use", "tool_result") and kind == parts[index + 1].kind
        positions += not same_run
        if positions > LOOK_BACK:
            return
        yield index


def _keys(body: Json, parts: list[Part], model: Model) -> list[str]:
    """A key for the prefix that ends at each part, mixed with the settings that its section depends on."""
    output = body.get("output_config") or {}
    blocks = [part.block for part in parts]
    blocks += [inner for part in parts if part.kind == "tool_result" for inner in _content(part)]
    cited = any(cites(block) for block in blocks)
    has_images = any(block.get("type") == "image" for block in blocks)
    thinking = thinking_mode(body, model), (body.get("thinking") or {}).get("budget_tokens")
    # A schema is shown to the model as it was sent, so here the order of its keys matters.
    schemas = [part.block.get("input_schema") for part in parts if part.speaker == "tools"]

    system_settings = [body.get("speed"), output.get("format"), cited, list(filter(None, schemas))]
    message_settings = [body.get("tool_choice"), output.get("effort"), thinking, has_images]
    for_tools = digest(body["model"])
    for_system = digest(for_tools, json.dumps(system_settings))
    for_messages = digest(for_system, json.dumps(message_settings))
    settings = {"tools": for_tools, "system_prompt": for_system}
    return [settings.get(part.speaker, for_messages) + part.after for part in parts]


def _content(result: Part) -> list[Json]:
    return as_blocks(result.block.get("content"))


def cites(block: Json) -> bool:
    """Whether a document or a tool has citations switched on."""
    citations = block.get("citations")
    return isinstance(citations, dict) and bool(citations.get("enabled"))
