"""What a check found: of the set-up, or of a thread configuration and a task file."""

import asyncio
from collections import Counter
from pathlib import Path

from textual import on, work
from textual.app import ComposeResult
from textual.widgets import Button

from thales_tui.catalog.doctor import Finding, examine
from thales_tui.catalog.launch import Options
from thales_tui.catalog.threads import check
from thales_tui.errors import UserError
from thales_tui.text import plural
from thales_tui.ui.content import GAP, MUTED, text
from thales_tui.ui.modals.dialog import Buttons, Dialog
from thales_tui.ui.widgets.document import Document, Part, Plain

_STYLES = {"ok": "$text-success", "note": "$text-warning", "warning": "$text-warning", "held": "$text-accent"}
_WAITING = text("◐ Checking…", MUTED)


def _level(level: str) -> str:
    return _STYLES.get(level, "bold $text-error")


class Doctor(Dialog[None]):
    def __init__(self, project: Path) -> None:
        super().__init__("The set-up")
        self._project = project
        self._known: list[Finding] = []

    def compose_body(self) -> ComposeResult:
        yield Document([_WAITING], classes="body")
        yield Buttons({"live": "Try the model too: three requests, a few cents"})

    def on_mount(self) -> None:
        self.examine(live=False)

    @on(Button.Pressed)
    def _try_the_model(self) -> None:
        self.query_one(Document).show([_WAITING])
        self.examine(live=True)

    @work(group="examine")
    async def examine(self, live: bool) -> None:
        button, page = self.query_one(Button), self.query_one(Document)
        button.disabled = True
        parts: list[Part] = []
        findings = await asyncio.to_thread(list, examine(self._project, Options(), live))
        self._known = self._known or findings
        for finding in sorted(findings, key=lambda each: (each in self._known, each.level == "ok")):  # news first
            parts += [text(finding.topic, "bold") + text(f"  {finding.level}", _level(finding.level))]
            parts += [Plain(finding.text), GAP]
        page.show(parts[:-1])
        button.disabled = False


class ThreadCheck(Dialog[None]):
    def __init__(self, project: Path, config: Path | None, tasks: Path | None) -> None:
        super().__init__("The configuration and the task file")
        self._checked = project, config, tasks

    def compose_body(self) -> ComposeResult:
        yield Document([_WAITING], classes="body")

    @work(group="check")
    async def on_mount(self) -> None:
        try:
            found = await asyncio.to_thread(check, *self._checked)
        except (UserError, OSError) as error:
            found = [("error", str(error))]
        parts = [
            text(f"{level}  ", _level(level)) + text(words) for level, words in sorted(found, key=lambda each: each[0])
        ]
        counts = Counter(level for level, _ in found)
        totals = f"{plural(counts['error'], 'error')}, {plural(counts['warning'], 'warning')}."
        self.query_one(Document).show([text(totals, "bold"), *[GAP] * bool(found), *parts])
