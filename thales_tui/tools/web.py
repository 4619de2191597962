"""Saving what the API's own web tools returned. This program fetches no URL itself."""

from collections.abc import Iterator, Sequence
from typing import Any

from thales_tui.tools.events import Evidence


def sources(content: Sequence[dict[str, Any]]) -> Iterator[tuple[str, Evidence | None]]:
    """Each search's and fetch's text. One that failed or found nothing is said so, and is no evidence."""
    asked = {block["id"]: block.get("input", {}) for block in content if block["type"] == "server_tool_use"}
    for block in content:
        if block["type"] not in ("web_search_tool_result", "web_fetch_tool_result"):
            continue
        found, request = block.get("content"), asked.get(block.get("tool_use_id"), {})
        what = (
            f"search for “{request.get('query', '')}”"
            if "search" in block["type"]
            else f"fetch of {request.get('url', '')}"
        )
        if isinstance(found, dict) and "error_code" in found:
            yield f"The {what} failed ({found['error_code']}).", None
        elif text := _results(found, content) if isinstance(found, list) else _page(found or {}):
            yield text, Evidence(kind="web", title=what)
        else:
            yield f"The {what} gave no text.", None


def _results(results: list[dict[str, Any]], content: Sequence[dict[str, Any]]) -> str:
    """A result's body is encrypted. Only the passages that the API cites from it can be read."""
    cited = [citation for block in content for citation in block.get("citations") or ()]
    return "\n\n".join(
        "\n".join(
            [
                result.get("title", ""),
                url,
                *dict.fromkeys(c.get("cited_text", "") for c in cited if c.get("url") == url),
            ]
        )
        for result in results
        if (url := result.get("url"))
    )


def _page(fetched: dict[str, Any]) -> str:
    source = fetched.get("content", {}).get("source", {})
    return str(source.get("data", "")).strip() if source.get("type") == "text" else ""
