"""Reads ruled_out.md, dead_ends.md and open_questions.md."""

import re
from dataclasses import dataclass, field

from thales_tui.investigation.imported import values
from thales_tui.investigation.imported.markdown import SPAN, Line, joined, scan
from thales_tui.investigation.ledger.book import DEAD_ENDS, QUESTIONS
from thales_tui.text import one_line

_PREFIX = re.compile(r"[\s*_`~]{0,6}(?:\[[ xX]\] )?[\[(][^\]\[]{0,120}?\d[^\]\[]{0,120}?[\])][*_`:]{0,3}(?!\()")
_BOUNDARY = re.compile(r"\W{0,4}\[\d{4}")
_DASHES = (" — ", "—", " – ", " -- ", " - ")
_ID = re.compile(r"\(([QR][1-9]\d{0,5})\)$")
_FLIP = re.compile(r"\W{0,4}(?:flip(?:ped)?|revived|reopened)\b", re.IGNORECASE)
_RESOLVED = re.compile(r"(?:^|[\[(*—–;-] ?)(?:resolved|answered|closed)(?:[:\])*]| in | by |$)", re.IGNORECASE)
_BLOCKING = re.compile(r"\b(non\W?|not |n't |no longer )?block(?:ing|s|er)?\b", re.IGNORECASE)


@dataclass
class Item:
    file: str
    cycle: int | None
    line: str
    subject: str
    reason: str
    id: str = ""  # `Q1`, `R1` or `branch-1`
    undoes: bool = False  # a FLIP, or a question's resolution
    below: list[Line] = field(default_factory=list)  # what follows it and is not an entry

    @property
    def blocking(self) -> bool:
        found = _BLOCKING.search(self.reason) or _BLOCKING.search(self.subject)
        return found is not None and not found[1]


def read_list(file: str, text: str) -> tuple[str, list[Item]]:
    """What stands before the first entry, and the entries."""
    preamble: list[Line] = []
    items: list[Item] = []
    for line in scan(text, _BOUNDARY):
        if item := _item(file, line):
            items.append(item)
        else:
            (items[-1].below if items else preamble).append(line)
    return joined(preamble), items


def _item(file: str, line: Line) -> Item | None:
    if line.fenced or not line.start or "yyyy-mm-dd" in line.start[:20]:
        return None
    text = line.bullet or line.text.strip()
    prefix = _PREFIX.match(text[:SPAN])
    if not (
        prefix or (line.bullet and not line.text[0].isspace() and not re.fullmatch(r"\W*(?i:none)?\W*", text[:20]))
    ):
        return None
    body = text[prefix.end() if prefix else 0 :].strip()
    subject, _, reason = body.partition(next((dash for dash in _DASHES if dash in body), "\n"))
    cycle = values.cycle(prefix[0] if prefix else text)
    item = Item(file, cycle, line.text.rstrip(), one_line(subject), one_line(reason))
    named = _ID.search(text[-10:])
    item.id = named[1] if named and named[1].startswith("Q") == (file == QUESTIONS) else ""
    if file == QUESTIONS:
        marked = text.lower().startswith(("~~", "[x]")) or body.startswith("~~")
        is_ours = item.id and reason.startswith(("blocking:", "non-blocking:"))
        item.undoes = not is_ours and (marked or any(map(_RESOLVED.search, (item.subject, item.reason))))
    elif not item.id:
        item.undoes = bool(_FLIP.match(subject) or _FLIP.match(reason))
        if item.undoes and (ruling := re.search(r"\bR[1-9]\d{0,5}\b", subject)):
            item.id = ruling[0]
        elif file == DEAD_ENDS and (branches := values.branches(subject[:30])):
            item.id = f"branch-{branches[0]}"
    return item


def give_ids(items: list[Item]) -> None:
    """Agents name entries by id, and the skill gave them none. `items` are in time order."""
    issued = {kind: max((int(each.id[1:]) for each in items if each.id.startswith(kind)), default=0) for kind in "QR"}
    by_subject: dict[tuple[str, str], str] = {}
    for item in items:
        words = re.sub(r"\b(resolved|answered|flip( of)?)\b|\W", "", item.subject.lower())
        if not item.id:
            kind = "Q" if item.file == QUESTIONS else "R"
            item.id = by_subject.get((item.file, words), "") if item.undoes else ""
            if not item.id:
                issued[kind] += 1
                item.id = f"{kind}{issued[kind]}"
            item.line += f" ({item.id})"
        by_subject[item.file, words] = item.id
