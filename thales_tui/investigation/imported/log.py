"""Reads ledger.md: an entry for each cycle."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from thales_tui.investigation.events import Phase, Spawn
from thales_tui.investigation.imported import values
from thales_tui.investigation.imported.markdown import Line, joined, scan
from thales_tui.text import one_line

CYCLE_HEADING = re.compile(r"(?:#{1,6} ?[^\w>]{0,6}|[*_]{2})?(?:cycle|iteration)[ #:_‐-—-]{0,3}(\d{1,9})(?!\d|-\d\d-)")
_LABELS = {
    "plan": "plan",
    "phase": "phase",
    **dict.fromkeys(["spawned", "spawns", "spawning", "agents", "agents spawned"], "spawned"),
    **dict.fromkeys(["outputs summary", "output summary", "outputs", "output", "results", "summary"], "outputs"),
    **dict.fromkeys(["stall signals", "stall signal", "stalls"], "stalls"),
    **dict.fromkeys(["next planned action", "next action", "next"], "next"),
}
_PENDING = re.compile(r"\W*(pending|tbd|todo|in progress|awaiting|waiting|not yet|none yet|running|$)", re.IGNORECASE)
_QUESTION = re.compile(r"sub[- _]?question\W{0,6}|[\"“]", re.IGNORECASE)
_LEADER = re.compile(r"leader[\s:=*`]{1,6}(?:is )?branch\W?(\d{1,6})", re.IGNORECASE)
_NEXT_SPAWN = re.compile(r"[,;] ?(?=thales-)", re.IGNORECASE)
MAX_LISTED_SPAWNS = 20


@dataclass
class Entry:
    number: int
    text: str = ""
    time: datetime | None = None
    phase: Phase | None = None
    spawns: list[Spawn] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    finished: bool = True

    @property
    def leader(self) -> int | None:
        return next((int(found[1]) for output in self.outputs if (found := _LEADER.search(output))), None)


def read_log(text: str) -> tuple[str, dict[int, Entry]]:
    """What stands before the first cycle, and the entries by number."""
    lines = scan(text, CYCLE_HEADING)
    starts = sorted((index, number) for number, index in _headings(lines).items())
    edges = [*(index for index, _ in starts), len(lines)]
    entries = {
        number: _entry(number, joined(lines[start:end])) for (start, number), end in zip(starts, edges[1:], strict=True)
    }
    return joined(lines[: edges[0]]), dict(sorted(entries.items()))


def _headings(lines: list[Line]) -> dict[int, int]:
    """Where each cycle starts. Pasted text names cycles too, so the heading that looks most like one wins."""
    found = [(index, int(match[1])) for index, line in enumerate(lines) if (match := CYCLE_HEADING.match(line.start))]
    best: dict[int, tuple[tuple[bool, int], int]] = {}
    for position, (index, number) in enumerate(found):
        line, end = lines[index], found[position + 1][0] if position + 1 < len(found) else len(lines)
        below = (Line(each.text).field[0] for each in lines[index + 1 : min(end, index + 8)])
        planned = any(_LABELS.get(label) in ("plan", "spawned") for label in below)
        signs = planned + bool(values.time(line.start)) + ("phase" in line.start)
        follows = number == 1 or number - 1 in best
        if line.fenced:  # two fences that were left open pair up, and hide real entries
            credible = bool(best) and follows and signs == 3
        else:
            credible = signs >= 2 or (bool(line.level) and (signs > 0 or (follows and line.level < 7)))
        merit = (not line.fenced, signs)
        if number and credible and (number not in best or merit > best[number][0]):
            best[number] = merit, index
    return {number: index for number, (_, index) in best.items()}


def _entry(number: int, text: str) -> Entry:
    heading, *lines = scan(text)
    fields = _fields(lines)
    phase = values.phase(heading.start.rpartition("phase")[2]) or values.phase(" ".join(fields.get("phase", [])[:1]))
    time = values.time(heading.text) or values.time(joined(lines[:3]))
    entry = Entry(number, text, time, phase, outputs=fields.get("outputs", []))
    listed = [part for item in fields.get("spawned", []) for part in _split_spawns(item) if values.role(part[:40])]
    entry.spawns = [_spawn(number, index, item) for index, item in enumerate(listed[:MAX_LISTED_SPAWNS], 1)]
    reported = not all(map(_PENDING.match, entry.outputs)) if "outputs" in fields else "stalls" in fields
    entry.finished = reported or not fields.keys() & {"plan", "spawned"}
    return entry


def _fields(lines: list[Line]) -> dict[str, list[str]]:
    """The items under each label. Only a label's first use counts: later ones are in pasted text."""
    fields: dict[str, list[str]] = {}
    items: list[str] | None = None
    labels_have_bullets = None
    for line in lines:
        label, value = line.field
        name, bullet = _LABELS.get(label), line.bullet
        if name and labels_have_bullets is None:
            labels_have_bullets = bullet is not None
        is_label = bullet is None or labels_have_bullets or bullet.startswith("**")
        if name and is_label and not fields.get(name):
            items = fields[name] = [value] * bool(value)
        elif items is not None and line.start and not line.fenced:
            if bullet is not None or line.start.startswith("|") or not (line.level or (name and is_label)):
                items.append(bullet or line.text.strip())
            else:
                items = None
    return fields


def _split_spawns(item: str) -> list[str]:
    return [item] if _QUESTION.search(item) else _NEXT_SPAWN.split(item)


def _spawn(cycle: int, index: int, item: str) -> Spawn:
    aim, *asked = _QUESTION.split(item, maxsplit=1)
    role = values.role(aim) or "prober"
    targets = [f"branch-{number}" for number in values.branches(aim)] or re.findall(r"\bR\d{1,6}\b", aim)
    if role in ("judge", "critic") or re.search(r"\bnew\b", aim, re.IGNORECASE):
        targets = []
    return Spawn(
        key=f"{cycle}.{index}.{role}",
        role=role,
        question=one_line("".join(asked), 1000).removesuffix(")").strip('"”'),
        why="the imported ledger planned it",
        target=targets[0] if targets else None,
        merge_with=targets[1:] if role == "synthesizer" else [],
    )
