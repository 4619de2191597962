"""Reads the verdict files."""

import re
from dataclasses import dataclass

from thales_tui.investigation.events import ImportedVerdict
from thales_tui.investigation.imported import values
from thales_tui.investigation.imported.markdown import scan, value_at
from thales_tui.investigation.imported.tree import Tree
from thales_tui.investigation.results import Judge
from thales_tui.text import one_line

_LABELS = ("status", "verdict", "confidence", "reasoning", "recommended action", "leader", "invoked")


@dataclass(frozen=True)
class VerdictFile:
    path: str
    verdict: ImportedVerdict


def read_verdicts(tree: Tree, log: dict[int, str]) -> dict[int, VerdictFile]:
    """By cycle; of two for one cycle, the later name. The files stay in the tree until they are placed."""
    named_in = {name: cycle for cycle, text in log.items() for name in verdicts_named(text)[::-1]}
    verdicts: dict[int, VerdictFile] = {}
    for path, text in tree.texts.items():
        if not re.match(r"verdicts?/(?!readme)[^/]+$|judge[^/]+$", path.lower()):
            continue
        name, lines = path.rpartition("/")[2].lower(), scan(text)
        fields: dict[str, str] = {}
        for index, line in enumerate(lines):
            if (label := line.field[0]) in _LABELS and label not in fields:
                fields[label] = one_line(value_at(lines, index).removeprefix(">"), 1000)
        cycle = values.cycle(name) or values.cycle(text.lstrip()) or named_in.get(name)
        status = values.status(fields.get("status", "")) or values.status(fields.get("verdict", ""))
        if not (cycle and status):
            tree.warnings.append(f"{path} gives no {'status' if cycle else 'cycle'}. It is kept in imported/.")
            continue
        if not (confidence := values.level(fields.get("confidence", ""))):
            tree.warnings.append(f"{path} gives no confidence. It is shown as low.")
        if cycle in verdicts:
            tree.warnings.append(f"Cycle {cycle} has two verdicts. {verdicts[cycle].path} is kept in imported/.")
        ruling = Judge(
            status=status,
            confidence=confidence or "low",
            reasoning=fields.get("reasoning") or "Not given.",
            recommended_action=fields.get("recommended action") or "Not given.",
            leader=next((f"branch-{number}" for number in values.branches(fields.get("leader", ""))), None),
        )
        is_usual = re.fullmatch(r"judge-[a-z0-9_-]{1,100}\.md", name) and values.cycle(name) == cycle
        file = f"verdicts/{name if is_usual else f'judge-cycle{cycle}.md'}"
        verdicts[cycle] = VerdictFile(path, ImportedVerdict(file=file, ruling=ruling))
    return verdicts


def verdicts_named(text: str) -> list[str]:
    return re.findall(r"judge-[\w-]{1,100}\.md", text.lower())
