"""What an export holds, whatever the protocol and the format."""

from dataclasses import dataclass
from typing import Any

from thales_tui import catalog
from thales_tui.catalog.library import as_it_stands
from thales_tui.engine.run import SCRIPTED, Run
from thales_tui.runs.folder import RunFolder
from thales_tui.tools.base import shortened
from thales_tui.tools.events import Evidence
from thales_tui.tools.evidence import EVIDENCE_ID

FULL = "This is the full ledger. It can hold source code, logs and attached documents, so read it before you share it."
EXCERPT = 8_000  # characters of one piece of evidence, unless the export is full
_SAID_ELSEWHERE = ("title", "reason", "question", "scripted", "budget_usd", "cost_usd", "model", "created", "updated")


@dataclass(frozen=True)
class Exhibit:
    evidence: Evidence
    text: str
    struck: str  # why, if it was


@dataclass(frozen=True)
class Report:
    id: str
    run: Run[Any]
    summary: dict[str, Any]
    notices: list[str]
    exhibits: list[Exhibit]
    files: dict[str, str]

    @property
    def facts(self) -> dict[str, str]:
        """The summary's single values, by label."""
        facts = {
            _label(name): str(value)
            for name, value in self.summary.items()
            if value and name not in _SAID_ELSEWHERE and not isinstance(value, list | dict)
        }
        if self.run.calls.by_key and not self.run.script:
            facts |= {"Model": self.summary["model"], "Cost": f"${self.summary['cost_usd']:.2f}"}
        return facts | {"Updated": self.summary["updated"][:10]}

    @property
    def lists(self) -> dict[str, list[str]]:
        """The summary's other values, such as branches, a line for each item."""
        return {
            _label(name): [_line(item) for item in (value.items() if isinstance(value, dict) else value)]
            for name, value in self.summary.items()
            if value and isinstance(value, list | dict)
        }


def _label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _line(item: Any) -> str:
    values = item.values() if isinstance(item, dict) else item if isinstance(item, list | tuple) else [item]
    return " · ".join(str(value) for value in values if value is not None)


def report_of(folder: RunFolder, full: bool) -> Report:
    run, journal = catalog.load(folder)
    summary, lab, cited = as_it_stands(folder, run.summary()), run.lab, set(EVIDENCE_ID.findall(run.result))
    exhibits = []
    for name, evidence in lab.evidence.items():
        if full or name in cited:
            text = lab.text_of(journal, name)
            exhibits.append(Exhibit(evidence, text if full else shortened(text, EXCERPT), lab.struck.get(name, "")))
    files = {name: "".join(pieces) for name, pieces in run.files(0).items() if pieces is not None} if full else {}
    notices = [_standing(run, summary), SCRIPTED * bool(run.script), FULL * full]
    in_order = dict(sorted(files.items(), key=lambda file: ("/" in file[0], file[0])))
    return Report(folder.id, run, summary, list(filter(None, notices)), exhibits, in_order)


def _standing(run: Run[Any], summary: dict[str, Any]) -> str:
    if run.result and run.ended:
        return ""
    opening = "The run has not ended, so this result may change." if run.result else "This run has no result"
    opening += "" if run.result else "." if run.ended else " yet."
    waiting = f"It is waiting for an answer: {summary['question']}" if summary["question"] else summary["reason"]
    return f"{opening} Its state is {summary['state']}. {waiting}".strip()
