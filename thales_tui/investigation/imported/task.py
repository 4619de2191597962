"""Reads task.md."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from thales_tui.investigation.events import Phase
from thales_tui.investigation.imported import values
from thales_tui.investigation.imported.markdown import Line, joined, scan

_SECTIONS = {
    "task": ("task", "the task", "user task"),
    "criteria": ("acceptance criteria", "criteria", "success criteria"),
    "phase": ("phase", "current phase"),
    "history": ("phase history", "history"),
    "notes": ("notes",),
}
_BOUNDARY = re.compile(r"#+ ?(acceptance criteria|phase|notes)")
_PLACEHOLDER = re.compile(r"<(write the verbatim|criterion \d|free-form)[^<>]*>", re.IGNORECASE)
_DATED_NOTE = re.compile(r"\*\*[^*]+\*\* \([^()]+, cycle-(\d{1,9})\):$")


@dataclass
class TaskFile:
    task: str = ""
    criteria: list[str] = field(default_factory=list)
    phase: Phase | None = None
    began: datetime | None = None
    history: list[tuple[int, str]] = field(default_factory=list)  # by cycle
    notes: list[tuple[int | None, str]] = field(default_factory=list)  # likewise, where a note names one


def read_task(text: str) -> TaskFile:
    parts = _sections(scan(text, _BOUNDARY))
    file = TaskFile(_statement(parts["task"]), phase=values.phase(joined(parts["phase"]).strip()))
    file.criteria, beside_criteria = _criteria(parts["criteria"])
    file.began = values.time(joined(parts["history"]))
    cycle = 0
    for line in parts["history"]:
        cycle = max(cycle, values.cycle(line.text) or 0)
        file.history += [(cycle, line.text)] * bool(line.text.strip())
    notes: list[tuple[int | None, list[Line]]] = [(None, [])]
    for line in parts["notes"]:
        if dated := _DATED_NOTE.match(line.start):
            notes.append((int(dated[1]), []))
        notes[-1][1].append(line)
    file.notes = [(at, note) for at, lines in notes if _is_real(note := joined(lines))]
    # We write these sections from their values, so anything else in them moves to the notes.
    if beside_criteria:
        file.notes.append((0, f"Under Acceptance criteria:\n\n{beside_criteria}"))
    if (said := joined(parts["phase"]).strip()) and said.lower().strip("*_`.- ") != file.phase:
        file.notes.append((None, f"Under Phase: {said}"))
    return file


def _is_real(text: str) -> bool:
    return bool(text.strip()) and not _PLACEHOLDER.fullmatch(text.strip())


def _sections(lines: list[Line]) -> dict[str, list[Line]]:
    """The user's words come first and may hold any heading, so sections are sought from the end."""
    found: dict[str, list[int]] = {name: [] for name in _SECTIONS}
    for index, line in enumerate(lines):
        label = line.field[0]
        for name, labels in _SECTIONS.items():
            if label in labels:
                found[name].append(index)

    def rank(index: int) -> int:
        return lines[index].level or 8 + (lines[index].bullet is not None)

    starts, limit = {}, len(lines)
    for name in ("history", "phase", "criteria"):
        if found[name]:
            _, _, latest = min((rank(index), index > limit, -index) for index in found[name])
            starts[name] = limit = -latest
    last = max(starts.values(), default=-1)
    if notes := [index for index in found["notes"] if index > last]:
        starts["notes"] = min(notes, key=rank)
    if found["task"] and found["task"][0] < min(starts.values(), default=len(lines)):
        starts["task"] = found["task"][0]
    edges = [*sorted(starts.values()), len(lines)]
    parts: dict[str, list[Line]] = {name: [] for name in _SECTIONS}
    for name, start in starts.items():
        body = lines[start + 1 : edges[edges.index(start) + 1]]
        underlined = bool(body) and bool(re.fullmatch("[=-]{3,}", body[0].start))
        parts[name] = [Line(lines[start].field[1]), *body[underlined:]]
    parts["task"][:0] = lines[: edges[0]]
    return parts


def _statement(lines: list[Line]) -> str:
    text = joined(lines).strip()
    # Our own task.md fences a task that has structure in it.
    fence, _, rest = text.partition("text\n")
    if len(fence) >= 3 and not fence.strip("`") and rest.endswith(f"\n{fence}") and rest.count(fence) == 1:
        return rest.removesuffix(f"\n{fence}")
    return text if _is_real(text) else ""


def _criteria(lines: list[Line]) -> tuple[list[str], str]:
    """The criteria, and the text beside them."""
    items: list[list[str]] = []
    beside: list[Line] = []
    bulleted = any(line.bullet for line in lines)
    for line in filter(lambda line: line.text.strip(" \t-="), lines):
        if items and bulleted and line.text[0].isspace() and not line.bullet:
            items[-1].append(line.text.strip())
        elif line.bullet or not bulleted:
            items.append([re.sub(r"^\[[ xX]\] ", "", line.bullet or line.text.strip())])
        else:
            beside.append(line)
    return [text for item in items if _is_real(text := " ".join(item))], joined(beside)
