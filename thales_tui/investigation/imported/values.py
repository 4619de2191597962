"""The values of fields. Each is the first of its kind in the text, since a remark may follow it."""

import re
from datetime import datetime
from typing import TypeVar

from thales_tui.investigation.events import Phase
from thales_tui.investigation.imported.markdown import SPAN
from thales_tui.investigation.results import Attack, Level, Status

T = TypeVar("T")

BRANCH = re.compile(r"(?<![a-z])branch[\s_#‐-—-]{0,3}(\d{1,6})(?!\d)", re.IGNORECASE)
CYCLE = re.compile(r"(?<![a-z])(?:cycle|iter(?:ation)?)[\s_#:*‐-—-]{0,4}(\d{1,9})(?!\d|-\d\d-)", re.IGNORECASE)
ROLE = re.compile(r"(?<![a-z])(prober|challenger|bridger|reviver|critic|synthesi[sz]er|judge)", re.IGNORECASE)
_STAMP = re.compile(r"((?:19[7-9]|2[01]\d)\d)[-/.]?(\d\d)[-/.]?(\d\d)(?:[ T_,-]{1,3}(\d\d?):?(\d\d))?")
_ARROW = re.compile(r"[\s*_`]*(?:to|-+>|=>|→)[\s*_`]*")
_STRUCK = re.compile("~~[^~]*~~")

_LEVELS: dict[str, Level] = {"low": "low", "med": "med", "medium": "med", "moderate": "med", "high": "high"}
_PHASES: dict[str, Phase] = {
    "explore": "explore",
    "exploration": "explore",
    "exploring": "explore",
    "exploit": "exploit",
    "exploitation": "exploit",
    "exploiting": "exploit",
}
_STATUSES: dict[str, Status] = {
    "exploring": "exploring",
    "converging": "converging",
    "converged": "converged",
    "stalled": "stalled",
    "diverging": "diverging",
    "needs": "needs_human",
}
_ATTACKS: dict[str, Attack] = {
    "weakened": "weakened",
    "unchanged": "unchanged",
    "strengthened": "strengthened-through-attack",
}
_STANDINGS = {
    **dict.fromkeys(["active", "open", "live", "reopened", "revived"], "active"),
    **dict.fromkeys(["leading", "leader"], "leading"),
    **dict.fromkeys(["archived", "dead", "abandoned"], "judged"),
    "pruned": "pruned",
    "merged": "merged",
}


def _first(text: str, words: dict[str, T]) -> T | None:
    """The first of the words; or, in `low -> high`, the one that it led to."""
    text = _STRUCK.sub("", text[:SPAN].lower())
    found = [word for word in re.finditer("[a-z]+", text) if word[0] in words]
    while len(found) > 1 and _ARROW.fullmatch(text, found[0].end(), found[1].start()):
        found.pop(0)
    return words[found[0][0]] if found else None


def level(text: str) -> Level | None:
    return _first(text, _LEVELS)


def phase(text: str) -> Phase | None:
    return _first(text, _PHASES)


def status(text: str) -> Status | None:
    return _first(text, _STATUSES)


def attack(text: str) -> Attack | None:
    return _first(text, _ATTACKS)


def standing(text: str) -> str | None:
    """`active`, `leading`, or how a branch was archived."""
    return _first(text, _STANDINGS)


def role(text: str) -> str | None:
    return found[1].lower().replace("iser", "izer") if (found := ROLE.search(text[:SPAN])) else None


def cycle(text: str) -> int | None:
    return int(found[1]) if (found := CYCLE.search(text[:SPAN])) else None


def branches(text: str) -> list[int]:
    return list(dict.fromkeys(map(int, BRANCH.findall(text[:SPAN]))))


def time(text: str) -> datetime | None:
    """The files give no zone, so it is taken to be this machine's."""
    if not (found := _STAMP.search(text[:SPAN])):
        return None
    year, month, day, hour, minute = map(int, found.groups("0"))
    try:
        return datetime(year, month, day, hour, minute).astimezone()
    except ValueError:
        return None
