"""Making something new from a run: a fork, or an export."""

import asyncio
import os
from pathlib import Path

from textual import on, work
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Button, Input, Static

from thales_tui.catalog.launch import Options
from thales_tui.catalog.library import Summary
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.ui.content import UNITS, text
from thales_tui.ui.modals.dialog import Buttons, Dialog
from thales_tui.ui.widgets.line_box import LineBox
from thales_tui.ui.widgets.tick import Tick


class Fork(Dialog[tuple[int, Options]]):
    entering = "fork"

    def __init__(self, folder: RunFolder, told: Summary) -> None:
        super().__init__(f"Fork {folder.id}")
        self._last = told.get("cycle", 0)
        self._unit = UNITS.get(told.get("protocol", ""), "cycle")

    def compose_body(self) -> ComposeResult:
        about = "The copy shares the history so far at no cost, and waits for you."
        about += " A checkpoint there can be answered anew." * (self._unit == "cycle")
        yield Static(text(about), classes="about")
        yield LineBox(f"The last {self._unit} to share, 0 to {self._last}", str(self._last), classes="pane")
        with HorizontalGroup():
            yield LineBox("Another model", placeholder="The same", id="model", classes="pane")
            yield LineBox("Another server", placeholder="The same", id="base_url", classes="pane")
        yield Buttons({"fork": "Fork"})

    @on(Button.Pressed)
    @on(Input.Submitted)
    def choose(self) -> None:
        typed, model, server = (field.value.strip() for field in self.query(Input))
        if typed.isdecimal() and len(typed) < 10:
            self.dismiss((int(typed), Options({"model": model or None, "base_url": server or None})))
        else:
            self.complain(f"Give a {self._unit}'s number.")


class Export(Dialog[Path]):
    entering = "HTML"

    def __init__(self, folder: RunFolder, project: Path) -> None:
        super().__init__("Export")
        self._folder, self._project = folder, project

    def compose_body(self) -> ComposeResult:
        yield LineBox(f"File name, in {self._project.name}", self._folder.id, classes="pane")
        yield Tick("The whole ledger too, with source code and logs")
        yield Buttons({"html": "HTML", "md": "Markdown", "json": "JSON"})

    @on(Input.Submitted)
    def _as_html(self) -> None:
        self._save("html")

    @on(Button.Pressed)
    def _as_chosen(self, pressed: Button.Pressed) -> None:
        self._save(pressed.button.name or "")

    @work(group="export", exclusive=True)
    async def _save(self, format: str) -> None:
        from thales_tui.catalog.export import export

        name = f"{self.query_one(Input).value.removesuffix(f'.{format}')}.{format}"
        path = self._project / os.path.expanduser(name)  # noqa: PTH111 - pathlib's raises for an unknown user
        try:
            with self.busy("exporting"):
                content = await asyncio.to_thread(export, self._folder, format, self.query_one(Tick).value)
            with path.open("x", encoding="utf-8") as file:
                file.write(content)
        except FileExistsError:
            self.complain(f"{path} exists. Choose another name.")
        except (UserError, OSError, ValueError) as error:
            self.complain(error)
        else:
            self.dismiss(path)
