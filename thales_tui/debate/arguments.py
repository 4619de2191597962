"""Reading a debate's set-up from flags and `Key:` words, as the original command takes them."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from thales_tui.config import problems
from thales_tui.debate.setup import Setup
from thales_tui.errors import UserError

_VALUE_FLAGS = {
    "domain": "domain",
    "mode": "mode",
    "judges": "judges",
    "convergence": "convergence",
    "iterations": "iterations",
    "judge-personas": "personas",
    "temperature": "temperature",
    "evals-interval": "evals_interval",
    "chain": "chain",
}
_SWITCHES = {"no-synthesis": ("synthesis", False), "evals": ("evals", True), "no-final-check": ("final_check", False)}
_VALUE = r"""("[^"\n]*"|'[^'\n]*'|“[^”\n]*”|[^\s,]*(?:, ?[^\s,:]+(?=[\s,]|$))*,?)"""
_DASHES = "(?:--|[–—])"  # as an editor may have rewritten them
_KEY = re.compile(
    rf"(?:^|(?<=\s))(?:(?P<task>task:)|(?P<key>domain|mode|judges|convergence|iterations|chain):[ \t]*{_VALUE}"
    rf"|{_DASHES}(?P<flag>{'|'.join(sorted(_VALUE_FLAGS, key=len, reverse=True))})(?:=|[ \t]+){_VALUE}"
    rf"|{_DASHES}(?P<switch>{'|'.join(_SWITCHES)})(?=\s|$))",
    re.IGNORECASE,
)
# The longer names that the original's set-up questions give the domains.
_DOMAIN_TAILS = re.compile(r"[ /](architecture|strategy|decision|approach|hypothesis|writing)\b", re.IGNORECASE)


def parse(arguments: Sequence[str], **given: Any) -> Setup:
    """`given` are flags that were parsed already. Flags outrank `Key:` words; what is left is the task."""
    words: list[str] = []
    flags: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    targets: list[str] = []
    for argument in arguments:
        if re.fullmatch(r"--[\w-]+", argument) and argument[2:] not in (*_VALUE_FLAGS, *_SWITCHES):
            targets.append(argument[2:])
        else:
            words.append(argument)
    task, in_text = _take_keys(" ".join(words))
    values = in_text | flags
    values["chain"] = [*listed(values.get("chain", "")), *targets]
    values["personas"] = listed(values.get("personas", ""))
    return checked(values | {"task": task})


def checked(values: dict[str, Any]) -> Setup:
    if str(values.get("iterations", "")).strip().lower() == "unlimited":
        values = values | {"iterations": None}
    try:
        return Setup(**values)
    except ValidationError as error:
        found = "; ".join(problems(error))
        hint = ' For no round limit, say "unlimited".' * ("iterations" in found)
        raise UserError(f"The debate cannot start. {found}.{hint}") from None


def listed(value: str) -> list[str]:
    return [item.strip() for item in value.split(",") if item.strip()]


def _take_keys(text: str) -> tuple[str, dict[str, Any]]:
    keys: dict[str, Any] = {}
    flags: dict[str, Any] = {}
    task, end = [], 0
    for found in _KEY.finditer(text):
        if found.start() < end or _is_prose(found, text):
            continue
        task.append(text[end : found.start()])
        end = found.end()
        value = (found[3] or found[5] or "").rstrip(",.;").strip("\"'“”")
        name = _VALUE_FLAGS[(found["key"] or found["flag"]).lower()] if found["key"] or found["flag"] else ""
        if name == "domain" and (tail := _DOMAIN_TAILS.match(text, end)):
            end = tail.end()
        if found["switch"]:
            flags.update([_SWITCHES[found["switch"].lower()]])
        elif name:
            into = keys if found["key"] else flags
            if into.setdefault(name, value) != value:
                raise UserError(f"{name} is given twice, as {into[name]!r} and {value!r}. Keep one.")
    parts = [*task, text[end:]]
    return " ".join(part.strip() for part in parts if part.strip()), keys | flags


def _is_prose(found: re.Match[str], text: str) -> bool:
    """In the middle of a line, "failure mode: ..." is the task's own words. A key is capitalised there."""
    word = found["key"] or found["task"]
    at_line_start = not text[max(0, found.start() - 80) : found.start()].rpartition("\n")[2].strip()
    if not word or word[0].isupper() or at_line_start:
        return False
    try:
        checked({} if found["task"] or word == "chain" else {word: found[3].rstrip(",.;")})
    except UserError:
        return True
    return bool(found["task"]) or word == "chain"
