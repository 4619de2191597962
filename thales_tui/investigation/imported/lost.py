"""Rebuilds the branches that a ledger names but has no file for, from what its other files say of them."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from datetime import date

from thales_tui.investigation.imported import values
from thales_tui.investigation.imported.branches import BranchFile
from thales_tui.investigation.imported.lists import Item
from thales_tui.investigation.imported.log import Entry
from thales_tui.investigation.imported.markdown import Line
from thales_tui.text import one_line

_ARCHIVED = re.compile(r"\W*branch\W?\d+\W+(?:was )?(?:archived|pruned)", re.IGNORECASE)


def lost_branches(entries: Iterable[Entry], items: Iterable[Item], on_file: Container[int]) -> dict[int, BranchFile]:
    lost: dict[int, BranchFile] = {}

    def branch(number: int) -> BranchFile:
        note = Line(f"RECONSTRUCTED FROM LEDGER on {date.today()}: its own file is missing.")
        return lost.get(number) or lost.setdefault(number, BranchFile(number, standing="active", early=[note]))

    for entry in entries:
        for number, said in _said_of_branches(entry).items():
            if number not in on_file:
                branch(number).evidence[entry.number] = [Line(f"### Cycle {entry.number}"), *map(Line, said)]
        for output in filter(_ARCHIVED.match, entry.outputs):
            for number in lost.keys() & values.branches(output)[:1]:
                lost[number].standing = "judged"
    for item in items:
        for number in values.branches(item.id):
            if number not in on_file:
                found = branch(number)
                found.name = found.name or item.subject.partition("(")[2].rpartition(")")[0]
                found.standing = "active" if item.undoes else "judged"
    for found in lost.values():
        bullets = (line.bullet or "" for lines in found.evidence.values() for line in lines)
        found.claim = next((one_line(text) for text in bullets if text and not text.startswith("thales-")), "")
        found.moves = [(0, "low", "its file is missing")]
    return lost


def _said_of_branches(entry: Entry) -> dict[int, list[str]]:
    """As bullets. A cycle that is only planned may name a branch that was never opened."""
    said: dict[int, list[str]] = defaultdict(list)
    for spawn in entry.spawns if entry.finished else ():
        for number in values.branches(spawn.target or ""):
            said[number].append(f"- thales-{spawn.role}" + f": {spawn.question}" * bool(spawn.question))
    for output in entry.outputs:
        for number in values.branches(output[:20]):
            said[number].append(f"- {output}")
    return said
