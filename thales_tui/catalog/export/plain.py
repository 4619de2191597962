"""A report as Markdown, and as JSON."""

import json
from collections.abc import Iterator
from typing import Any

from thales_tui.catalog.export.prose import literal, to_markdown
from thales_tui.catalog.export.report import Report
from thales_tui.text import fenced, printable

JSON_VERSION = 1


def as_markdown(report: Report) -> str:
    return "\n\n".join(filter(None, _blocks(report))) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"# {literal(report.run.title)}"
    yield "\n".join(f"- **{literal(label)}:** {literal(value)}" for label, value in report.facts.items())
    yield from (f"> {literal(notice)}" for notice in report.notices)
    yield to_markdown(report.run.result)
    for label, lines in report.lists.items():
        yield f"## {literal(label)}"
        yield "\n".join(f"- {literal(line)}" for line in lines)
    yield "## Evidence" * bool(report.exhibits)
    for exhibit in report.exhibits:
        yield f"### {literal(f'{exhibit.evidence.id}: {exhibit.evidence.title}')}"
        yield exhibit.struck and f"**Struck by the user:** {literal(exhibit.struck)}"
        yield exhibit.evidence.command and fenced(printable(exhibit.evidence.command), "sh")
        yield fenced(printable(exhibit.text).rstrip("\n"), "text")
    yield "## Files" * bool(report.files)
    for name, text in report.files.items():
        yield f"### {literal(name)}"
        yield fenced(printable(text).rstrip("\n"), "text")


def as_json(report: Report) -> str:
    document = {
        "version": JSON_VERSION,
        "id": report.id,
        "summary": report.summary,
        "notices": report.notices,
        "result": report.run.result or None,
        "evidence": [
            each.evidence.model_dump(mode="json") | {"text": each.text, "struck": each.struck or None}
            for each in report.exhibits
        ],
        "files": report.files,
    }
    return json.dumps(_printable(document), indent=2, ensure_ascii=False) + "\n"


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {_printable(key): _printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_printable, value))
    return printable(value) if isinstance(value, str) else value
