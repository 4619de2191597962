"""Making something new from a run: a fork, or an export."""

import asyncio
from pathlib import Path

from textual import on, work
from textual.app import ComposeResult
from textual.widgets import Button, Input, Static

from thales_tui.catalog.library import Summary
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.text import printable
from thales_tui.ui.content import text
from thales_tui.ui.modals.dialog import Buttons, Dialog
from thales_tui.ui.widgets.tick import Tick


def _field(title: str, value: str, kind: str = "text") -> Input:
    field = Input(printable(value), type="integer" if kind == "integer" else "text", classes="pane")
    field.border_title, field.cursor_blink = title, False
    return field


class Fork(Dialog[int]):
    hint = "enter fork · esc close"

    def __init__(self, folder: RunFolder, told: Summary) -> None:
        super().__init__(f"Fork {folder.id}")
        self._last = told.get("cycle", 0)

    def compose_body(self) -> ComposeResult:
        about = (
            "The copy shares the history so far at no cost, and waits for you. A checkpoint there can be answered anew."
        )
        yield Static(text(about), classes="about")
        yield _field(f"The last cycle to share, 0 to {self._last}", str(self._last), "integer")
        yield Buttons({"fork": "Fork"})

    @on(Button.Pressed)
    @on(Input.Submitted)
    def choose(self) -> None:
        if (typed := self.query_one(Input).value).isdecimal():
            self.dismiss(int(typed))
        else:
            self.complain("Give a cycle's number.")


class Export(Dialog[Path]):
    hint = "enter HTML · esc close"

    def __init__(self, folder: RunFolder, project: Path) -> None:
        super().__init__("Export")
        self._folder, self._project = folder, project

    def compose_body(self) -> ComposeResult:
        yield _field(f"File name, in {printable(self._project.name)}".replace("[", "("), self._folder.id)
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

        path = self._project / Path(f"{self.query_one(Input).value.removesuffix(f'.{format}')}.{format}").expanduser()
        try:
            content = await asyncio.to_thread(export, self._folder, format, self.query_one(Tick).value)
            with path.open("x", encoding="utf-8") as file:
                file.write(content)
        except FileExistsError:
            self.complain(f"{path} exists. Choose another name.")
        except (UserError, OSError, ValueError) as error:
            self.complain(error)
        else:
            self.dismiss(path)
