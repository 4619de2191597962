"""What the two file forms share: the names of fields, and the meaning of their values."""

import difflib
import re
from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any

from thales_tui.text import one_line, printable
from thales_tui.threads.tasks.task import PRIORITIES, Task

MAX_TASKS = 5000
Value = str | tuple[str, ...]
Splice = tuple[int, int, str]
"""The start and end of a stretch of the file, and what replaces it."""

WRITTEN = ("id", "text", "why", "done_when", "priority", "status", "template", "plan", "parent", "depends_on")
_STATE = ("blocked_by", "claimed_by", "claimed_at", "paused", "approval_needed", "approved_at", "not_before")
_FIELDS = {name.replace("_", ""): name for name in WRITTEN + _STATE} | {
    "completednote": "note",
    "blocked": "blocked_by",
    "depends": "depends_on",
    "dependencies": "depends_on",
}
_HOLDS = {
    "dependson": "depends-on",
    "blockedby": "blocked-by",
    "paused": "paused",
    "approvalneeded": "approval-needed",
    "notbefore": "not-before",
}
_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


class FormError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


def bare(key: str) -> str:
    return re.sub(r"[\s_-]", "", key.lower())


def field_named(key: str) -> str:
    """The field of `Task` that `key` spells, or an empty string."""
    return _FIELDS.get(bare(key), "")


def refuse_if_misspelt(key: str, line: int) -> None:
    """Other unknown keys are the user's own. Passing over one of these would start a task that is to wait."""
    if not field_named(key) and (meant := _hold_like(bare(key)[:40])):
        raise FormError(line, f"{key[:40]!r} looks like a misspelt {meant}. Correct or rename it.")


@lru_cache(maxsize=256)
def _hold_like(word: str) -> str:
    close = difflib.get_close_matches(word, _HOLDS, cutoff=0.83)
    return _HOLDS[close[0]] if close and not word.startswith(close[0]) else ""


def clean(text: str, limit: int | None = None) -> str:
    """Outside text, as one line that either form can hold."""
    return one_line(re.sub("[\ufeff\ufffe\uffff]", "", printable(one_line(text))), limit)


def spliced(text: str, splices: list[Splice]) -> str:
    parts, position = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        parts += [text[position:start], new]
        position = max(position, end)
    return "".join(parts) + text[position:]


def newline(text: str) -> str:
    return found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"


def build(line: int, written: Mapping[str, tuple[int, str]], markdown: bool) -> Task:
    """Make a task from the line and the text of each field."""
    values: dict[str, Any] = {
        name: _value(name, text.strip(), at) for name, (at, text) in written.items() if text.strip()
    }
    if "text" not in values:
        raise FormError(line, "the task has no text. Say what is to be done, or remove it.")
    return Task(line=line, markdown=markdown, **values)


def _value(name: str, text: str, line: int) -> object:
    def choice(*allowed: str) -> str:
        if text.lower() not in allowed:
            raise FormError(line, f"{name} is {one_line(text, 40)!r}. Use one of: {', '.join(allowed)}.")
        return text.lower()

    match name:
        case "priority":
            return choice(*PRIORITIES)
        case "status":
            return choice("open", "done", "pending")
        case "paused" | "approval_needed":
            return _FLAGS[choice(*_FLAGS)]
        case "approved_at" | "blocked_by" | "claimed_by" if text == "false":
            return ""
        case "depends_on":
            return tuple(dict.fromkeys(re.findall(r"[^\s,;]+", text)))
        case "not_before":
            try:
                return datetime.fromisoformat(text).astimezone()
            except (ValueError, OverflowError, OSError):
                cause = f"not-before is {one_line(text, 40)!r}. Write it as 2030-01-31 or 2030-01-31 09:00."
                raise FormError(line, cause) from None
        case "text":  # a tag or a comment taken out of a line leaves a gap
            return one_line(text)
    return text.replace("\xa0", " ")
