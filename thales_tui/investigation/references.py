"""Names for places in the ledger, and whether they lead anywhere."""

import re
from collections.abc import Iterable

from thales_tui.investigation.state import Investigation

REFERENCE = re.compile(r"\b(?:judge-[\w-]+\.md|(?i:branch|cycle)[- ]\d{1,9}|[EQFR]\d{1,9})\b")


def unresolved(state: Investigation, references: Iterable[str]) -> list[str]:
    """The references that name nothing, or something that does not exist."""
    return [
        reference
        for reference in references
        if not (names := REFERENCE.findall(reference)) or not all(_exists(state, name) for name in names)
    ]


def _exists(state: Investigation, name: str) -> bool:
    if name.startswith("judge-"):
        return f"verdicts/{name}" in state.book.pieces
    if name.startswith("E"):
        return name in state.lab.evidence and name not in state.lab.struck
    kind, number = name.rstrip("0123456789").rstrip("- "), int(re.split(r"\D", name)[-1])
    if kind.lower() == "branch":
        return f"branch-{number}" in state.branches
    return 1 <= number <= (state.cycle if kind.lower() == "cycle" else state.issued.get(kind, 0))
