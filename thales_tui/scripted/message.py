"""A scripted reply in the API's terms: a whole message, or the events that stream it."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass

from thales_tui.scripted.prompt import count_tokens, digest, extend, sign
from thales_tui.scripted.reply import Block, Call, Fetch, Reply, Say, Search, Think
from thales_tui.scripted.request import Json


def new_id(kind: str) -> str:
    return f"{kind}_{uuid.uuid4().hex[:24]}"


@dataclass(frozen=True)
class Content:
    """A finished content block. `streamed` is its text, thinking or input, which arrives in deltas."""

    block: Json
    streamed: str = ""


class Message:
    def __init__(self, reply: Reply, body: Json, prefix: str, input_usage: Json, thinks: bool) -> None:
        """`prefix` is the digest of the prompt, which the signatures of thinking blocks build on."""
        self.reply = reply
        self._head = {"type": "message", "id": new_id("msg"), "role": "assistant", "model": body["model"]}
        self._contents: list[Content] = []
        blocks = [block for block in reply.blocks if thinks or not isinstance(block, Think)]
        shows_thinking = (body.get("thinking") or {}).get("display") == "summarized"
        for block in blocks:
            for content in _render(block, prefix, shows_thinking):
                self._contents.append(content)
                prefix = extend(prefix, "assistant", content.block)
        self.usage = {**input_usage, **self._output_usage(blocks), **reply.usage}
        self.opening_usage = {key: self.usage[key] for key in input_usage} | {"output_tokens": 1}

    def whole(self) -> Json:
        content = [content.block for content in self._contents]
        return {**self._head, "content": content, **self._ending(), "usage": self.usage}

    def opening_event(self) -> Json:
        empty: Json = {"content": [], "stop_reason": None, "stop_sequence": None, "usage": self.opening_usage}
        return {"type": "message_start", "message": self._head | empty}

    def content_events(self) -> Iterator[Json]:
        for index, content in enumerate(self._contents):
            yield {"type": "content_block_start", "index": index, "content_block": _emptied(content.block)}
            for delta in _deltas(content, self.reply.fragment):
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}

    def closing_events(self) -> Iterator[Json]:
        # As on the real API, only the opening event splits the cache writes by TTL.
        usage = {key: value for key, value in self.usage.items() if key != "cache_creation"}
        yield {"type": "message_delta", "delta": self._ending(), "usage": usage}
        yield {"type": "message_stop"}

    def _ending(self) -> Json:
        refusal = {"type": "refusal", "category": self.reply.refusal_category, "explanation": None}
        details = refusal if self.reply.stop_reason == "refusal" else None
        return {"stop_reason": self.reply.stop_reason, "stop_sequence": None, "stop_details": details}

    def _output_usage(self, blocks: list[Block]) -> Json:
        thought = sum(count_tokens(block.text) for block in blocks if isinstance(block, Think))
        said = sum(count_tokens(it.streamed) for it in self._contents if it.block["type"] != "thinking")
        return {
            "output_tokens": thought + said,
            "output_tokens_details": {"thinking_tokens": thought},
            "server_tool_use": {
                "web_search_requests": sum(isinstance(block, Search) for block in blocks),
                "web_fetch_requests": sum(isinstance(block, Fetch) for block in blocks),
            },
        }


def _render(block: Block, prefix: str, shows_thinking: bool) -> list[Content]:
    match block:
        case Think(text):
            shown = text if shows_thinking else ""
            return [Content({"type": "thinking", "thinking": shown, "signature": sign(prefix, shown)}, shown)]
        case Say(text, citations):
            cited = {"citations": [_citation(*citation) for citation in citations]} if citations else {}
            return [Content({"type": "text", "text": text, **cited}, text)]
        case Call(name, arguments):
            call = {"type": "tool_use", "id": new_id("toolu"), "name": name}
            if isinstance(arguments, str):
                return [Content({**call, "input": _parsed_or_empty(arguments)}, arguments)]
            return [Content({**call, "input": dict(arguments)}, json.dumps(dict(arguments)))]
        case Search(query, results):
            if isinstance(results, str):
                return _hosted("web_search", {"query": query}, _failure("web_search", results))
            return _hosted("web_search", {"query": query}, [_search_result(*result) for result in results])
        case Fetch(url, text, error_code):
            outcome = _failure("web_fetch", error_code) if error_code else _page(url, text)
            return _hosted("web_fetch", {"url": url}, outcome)
    raise TypeError(f"a Reply cannot hold {block!r}")


def _parsed_or_empty(arguments: str) -> object:
    try:
        return json.loads(arguments)
    except ValueError:
        return {}


def _hosted(name: str, arguments: Json, outcome: Json | list[Json]) -> list[Content]:
    call = {"type": "server_tool_use", "id": new_id("srvtoolu"), "name": name, "input": arguments}
    result = {"type": f"{name}_tool_result", "tool_use_id": call["id"], "content": outcome}
    return [Content(call, json.dumps(arguments)), Content(result)]


def _failure(tool: str, error_code: str) -> Json:
    return {"type": f"{tool}_tool_result_error", "error_code": error_code}


def _search_result(title: str, url: str) -> Json:
    return {"type": "web_search_result", "title": title, "url": url, "encrypted_content": digest(url)}


def _page(url: str, text: str) -> Json:
    source = {"type": "text", "media_type": "text/plain", "data": text}
    return {"type": "web_fetch_result", "url": url, "content": {"type": "document", "source": source}}


def _citation(title: str, url: str, cited_text: str) -> Json:
    place = {"title": title, "url": url, "encrypted_index": digest(url, cited_text)}
    return {"type": "web_search_result_location", "cited_text": cited_text, **place}


def _emptied(block: Json) -> Json:
    """The block as it opens, before its deltas fill it."""
    blanks: Json = {"text": "", "thinking": "", "signature": "", "input": {}, "citations": []}
    return {key: blanks.get(key, value) for key, value in block.items()}


def _deltas(content: Content, size: int) -> Iterator[Json]:
    block = content.block
    prose = {"text": ("text_delta", "text"), "thinking": ("thinking_delta", "thinking")}
    kind, field = prose.get(block["type"], ("input_json_delta", "partial_json"))
    for citation in block.get("citations", []):
        yield {"type": "citations_delta", "citation": citation}
    for start in range(0, len(content.streamed), size):
        yield {"type": kind, field: content.streamed[start : start + size]}
    if "signature" in block:
        yield {"type": "signature_delta", "signature": block["signature"]}
