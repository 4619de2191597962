"""Reading a debate's set-up from flags and `Key:` words, as the original command takes them."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from thales_tui.config import problems
from thales_tui.debate.setup import Setup
from thales_tui.errors import UserError

_KEYS = ("domain", "mode", "judges", "convergence", "iterations", "chain")
_VALUE_FLAGS = {key: key for key in _KEYS} | {
    "judge-personas": "personas",
    "temperature": "temperature",
    "evals-interval": "evals_interval",
}
_SWITCHES = {"no-synthesis": ("synthesis", False), "evals": ("evals", True), "no-final-check": ("final_check", False)}
_DASHES = "(?:--|[–—])"  # as an editor may have rewritten them
_OPTION = re.compile(
    rf"(?<!\S)(?:(?P<key>task|{'|'.join(_KEYS)}):[ \t]*"
    rf"|{_DASHES}(?P<flag>{'|'.join(_VALUE_FLAGS)})(?:=|\s+|\Z)"
    rf"|{_DASHES}(?P<switch>{'|'.join(_SWITCHES)})(?!\S))",
    re.IGNORECASE,
)
_QUOTED = r""""[^"\n]*"|'[^'\n]*'|“[^”\n]*”"""
# The longer names that the original's set-up questions give the domains.
_DOMAIN_TAIL = r"(?i:[ /](?:architecture|strategy|decision|approach|hypothesis|writing)\b)"
_WORD = re.compile(rf"(?:{_QUOTED}|[^\s,]*),?")
_LIST = re.compile(rf"(?:{_QUOTED}|[^\s,]*(?:, ?(?!{_DASHES})[^\s,:]+(?![^\s,]))*),?")
_VALUES = {"domain": re.compile(rf"\w+{_DOMAIN_TAIL}[,.;]?|{_WORD.pattern}"), "chain": _LIST, "personas": _LIST}
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)


class _Option(NamedTuple):
    start: int
    end: int
    name: str
    value: str | bool
    is_flag: bool


def parse(arguments: Sequence[str], is_target: Callable[[str], bool] = lambda name: False, **given: Any) -> Setup:
    """`given` are flags that were parsed already. Flags outrank `Key:` words; what is left is the task."""
    words: list[str] = []
    targets: list[str] = []
    for argument in arguments:
        if re.fullmatch(r"--\w[\w-]*(=\S*)?", argument) and not _OPTION.match(argument):
            targets.append(argument[2:])
        else:
            words.append(argument)
    task, values = _take_options(" ".join(words))
    # Inside a longer text, only a known name at its end is a target: a task may well mention --force.
    while (last := re.search(rf"(?<!\S){_DASHES}(\w[\w-]*)\Z", task)) and is_target(last[1]):
        task, targets = task[: last.start()].rstrip(), [last[1], *targets]
    values |= {name: value for name, value in given.items() if value is not None}
    values["chain"] = [*listed(values.get("chain", "")), *targets]
    values["personas"] = listed(values.get("personas", ""))
    return checked(values | {"task": task})


def checked(values: dict[str, Any]) -> Setup:
    if str(values.get("iterations", "")).strip().lower() == "unlimited":
        values = values | {"iterations": None}
    if values.get("domain"):
        values = values | {"domain": re.sub(_DOMAIN_TAIL, "", values["domain"])}
    try:
        return Setup(**values)
    except ValidationError as error:
        found = "; ".join(problems(error))
        hint = ' For no round limit, say "unlimited".' * ("iterations" in found)
        raise UserError(f"The debate cannot start. {found}.{hint}") from None


def listed(value: str) -> list[str]:
    return [item.strip() for item in value.split(",") if item.strip()]


def _take_options(text: str) -> tuple[str, dict[str, Any]]:
    keys: dict[str, Any] = {}
    flags: dict[str, Any] = {}
    task, end = "", 0
    for option in _options(text):
        task, end = _closed_up(task, text[end : option.start]), option.end
        earlier = (flags if option.is_flag else keys).setdefault(option.name, option.value)
        if str(earlier).lower() != str(option.value).lower():
            raise UserError(f"{option.name} is given twice, as {earlier!r} and {option.value!r}. Keep one.")
    return _closed_up(task, text[end:]).strip(), keys | flags


def _closed_up(before: str, after: str) -> str:
    """The text on either side of an option. A line that held only options goes with them."""
    head = before.rstrip(" \t")
    if head and not head.endswith("\n"):
        return head + after
    return head + re.sub(r"\A[ \t]*(\r?\n)?", "", after)


def _options(text: str) -> Iterator[_Option]:
    code = [range(*span.span()) for span in _CODE.finditer(text)]
    end = 0
    for found in _OPTION.finditer(text):
        if found.start() < end or any(found.start() in span for span in code):
            continue
        option = _read(found, text)
        follows_option = not text[end : option.start].strip()
        if not (found["key"] and found["key"].islower()) or follows_option or _is_meant(option, text):
            end = option.end
            yield option


def _read(found: re.Match[str], text: str) -> _Option:
    word = (found["key"] or found["flag"] or found["switch"]).lower()
    if word == "task":
        return _Option(*found.span(), word, "", is_flag=False)
    if found["switch"]:
        return _Option(*found.span(), *_SWITCHES[word], is_flag=True)
    name = _VALUE_FLAGS[word]
    value = _VALUES.get(name, _WORD).match(text, found.end())
    assert value
    return _Option(found.start(), value.end(), name, value[0].rstrip(",.;").strip("\"'“”"), bool(found["flag"]))


def _is_meant(option: _Option, text: str) -> bool:
    """Whether a key in lower case is one, and not the task's own words, as in "failure mode: silent"."""
    if text[option.start - 1] == "\n":
        return True
    rest = text[option.end :].partition("\n")[0].strip()
    if option.name in ("task", "chain") or (rest and not _OPTION.match(rest)):
        return False
    try:
        checked({option.name: option.value})
    except UserError:
        return False
    return True
