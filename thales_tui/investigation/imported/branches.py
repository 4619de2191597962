"""Reads the branch files."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from thales_tui.investigation.imported import values
from thales_tui.investigation.imported.log import CYCLE_HEADING
from thales_tui.investigation.imported.markdown import SPAN, Line, joined, scan, value_at
from thales_tui.investigation.imported.tree import Tree
from thales_tui.investigation.results import Attack, Level
from thales_tui.text import one_line

_FILE = re.compile(
    r"(?:branch(?:es)?/)?(?:(?:archived?|pruned|dead)[/ _.-]*)?"
    r"(?:branch[ _‐-—-]*|(?<=/)b?)(\d{1,6})(?!\d)[^/]*\.(?:md|markdown|txt)"
)
_TITLE = re.compile(
    r"[#*_\s]*(?:\W?archived\W{0,3})?branch[\s_#-]{0,2}\d+[*_]*\s*(?:[-–—:.|]{1,2}(?:\s|$)|[–—])?", re.I
)
_BOUNDARY = re.compile(r"(#+|\*\*) ?(cycle \d|confidence trajectory|evidence log|open sub-questions for)")
_HEADER = {
    **dict.fromkeys(["created", "opened"], "created"),
    **dict.fromkeys(["creator", "created by"], "creator"),
    **dict.fromkeys(["current confidence", "confidence"], "confidence"),
    **dict.fromkeys(["status", "current status", "state"], "status"),
}
_NEXT_FIELD = re.compile(r"\s[|·]\s(?=[*_]*(?:creator|(?:current )?confidence|status)[*_]*:)", re.IGNORECASE)


@dataclass
class BranchFile:
    number: int
    name: str = ""
    claim: str = ""
    creator: str = "user"
    created: datetime | None = None
    opened: int | None = None
    confidence: Level | None = None
    standing: str | None = None
    moves: list[tuple[int, Level, str]] = field(default_factory=list)
    evidence: dict[int, list[Line]] = field(default_factory=lambda: defaultdict(list))  # by cycle
    attacks: list[tuple[int, Attack]] = field(default_factory=list)
    sub_questions: list[str] = field(default_factory=list)
    early: list[Line] = field(default_factory=list)  # text of no cycle: from above the evidence,
    late: list[Line] = field(default_factory=list)  # and from below it, or about how things stand today


def read_branches(tree: Tree) -> dict[int, BranchFile]:
    paths: dict[int, list[str]] = defaultdict(list)
    for path in tree.texts:
        if found := _FILE.fullmatch(path.lower()):
            paths[int(found[1])].append(path)
    branches = {}
    for number, rivals in sorted(paths.items()):
        path = min(rivals, key=lambda path: (not _is_archived(path), len(path)))
        if len(rivals) > 1:
            tree.warnings.append(
                f"branch-{number} has {len(rivals)} files. {path} was read; the rest are in imported/."
            )
        branch = branches[number] = _read_branch(number, tree.texts.pop(path))
        if _is_archived(path) and branch.standing in (None, "active", "leading"):
            branch.standing = "pruned" if "pruned" in path.lower() else "judged"
    return branches


def _is_archived(path: str) -> bool:
    return bool(re.search(r"(^|/)(archived?|pruned|dead)|[ _.(-](archived|pruned)\)?\.\w+$", path.lower()))


def _read_branch(number: int, text: str) -> BranchFile:
    branch, lines = BranchFile(number), scan(text, _BOUNDARY)
    labels = [line.field[0] if line.bullet is None or line.bullet.startswith("**") else "" for line in lines]
    # Pasted text may have a heading of this name too. The file's own comes last.
    trajectory = max((at for at, label in enumerate(labels) if label == "confidence trajectory"), default=len(lines))
    parts: dict[str, list[Line]] = defaultdict(list)
    section, cycle = "header", 0
    for index, (line, label) in enumerate(zip(lines, labels, strict=True)):
        heading = CYCLE_HEADING.match(line.start) if line.level and not line.fenced else None
        if heading and not (section == "trajectory" and line.level == 7 and values.level(line.text)):
            section, cycle = "evidence", max(cycle, int(heading[1]))
            branch.evidence[cycle].append(line)
        elif begins := _section(label, section, index - trajectory):
            section = begins
            parts[section].append(Line(line.field[1]))
        else:
            (branch.evidence[cycle] if section == "evidence" else parts[section]).append(line)
    _read_header(branch, parts["header"])
    claim = (line.text.lstrip().removeprefix(">") for line in parts["claim"] if line.text.strip(" =-"))
    branch.claim = one_line(" ".join(claim))
    branch.early += parts["log"]
    _read_trajectory(branch, parts["trajectory"])
    for line in parts["questions"]:
        if not re.fullmatch(r"\W*(none\W*)?", line.start[:30]) or line.text.startswith(">"):
            branch.sub_questions += [one_line(line.bullet)] if line.bullet else []
            branch.late += [] if line.bullet else [line]
    for at, evidence in branch.evidence.items():
        verdicts = [value_at(evidence, index) for index, line in enumerate(evidence) if line.field[0] == "verdict"]
        # The Challenger that opened a branch was attacking something else.
        if verdicts and at != branch.opened and (attack := values.attack(verdicts[-1])):
            branch.attacks.append((at, attack))
    return branch


def _section(label: str, current: str, past_trajectory: int) -> str | None:
    if label in ("original hypothesis", "hypothesis") and current == "header":
        return "claim"
    if label in ("evidence log", "evidence") and current in ("header", "claim", "trajectory"):
        return "log"
    if past_trajectory == 0:
        return "trajectory"
    if label == "open sub questions for this branch" or (label.startswith("open ") and current == "trajectory"):
        return "questions"
    return None


def _read_header(branch: BranchFile, header: list[Line]) -> None:
    lines: list[Line] = []
    for line in header:  # several fields may share a line
        lines += map(Line, _NEXT_FIELD.split(line.text)) if line.field[0] in _HEADER else [line]
    fields: dict[str, str] = {}
    for index, line in enumerate(lines):
        name = _HEADER.get(line.field[0])
        if not branch.name and not fields and (title := _TITLE.match(line.text[:SPAN])):
            branch.name = line.text[title.end() :].strip()
            branch.name = branch.name.strip("*_ ") if "**" in title[0] else branch.name
        elif name and name not in fields:
            fields[name] = value = value_at(lines, index)
            known = {"confidence": values.level, "status": values.standing, "creator": _creator}.get(name, values.time)
            has_remark = len(value.split()) > (5 if name == "created" else 1)
            branch.late += [line] * (has_remark or not known(value))
        elif not branch.name and not fields and line.level:
            branch.name = line.text.strip("#*_ ")
        else:
            branch.early.append(line)
    created = fields.get("created", "")
    branch.created, branch.opened = values.time(created), values.cycle(created)
    branch.creator = _creator(fields.get("creator", "")) or "user"
    branch.confidence = values.level(fields.get("confidence", ""))
    branch.standing = values.standing(status := fields.get("status", ""))
    if branch.standing == "judged" and "prune" in status.lower():
        branch.standing = "pruned"


def _creator(text: str) -> str | None:
    return values.role(text) or ("user" if "user" in text.lower() else None)


def _read_trajectory(branch: BranchFile, lines: list[Line]) -> None:
    for line in lines:
        cycle, level = values.cycle(line.start), values.level(line.start)
        if cycle is None or level is None:
            branch.late.append(line)
            continue
        text = line.text.rstrip()
        plain = re.match(r"\W*cycle-\d+: (?:initial =|to) \w+ \(", line.start) and text.endswith(")")
        why = text.partition("(")[2][:-1] if plain else line.bullet or text
        branch.moves.append((cycle, level, one_line(why)))
    branch.moves.sort(key=lambda move: move[0])


def was_probed(evidence: list[Line]) -> bool:
    return "prober" in joined(line for line in evidence if line.bullet or line.level).lower()
