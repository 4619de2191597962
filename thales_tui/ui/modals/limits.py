"""Changing a parked run's budget, model or allowed commands before it goes on."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.widgets import Button, Input, Static

from thales_tui.config import load_settings
from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.ui.content import text
from thales_tui.ui.modals.dialog import Buttons, Dialog
from thales_tui.ui.widgets.model_fields import ModelFields


class Limits(Dialog[dict[str, Any]]):
    entering = "resume"

    def __init__(self, run: Run[Any]) -> None:
        super().__init__("Resume with")
        self._run = run

    def compose_body(self) -> ComposeResult:
        spent = self._run.calls.spent
        yield Static(text(f"${spent.usd:.2f} is spent. The budget covers the whole run."), classes="about")
        yield ModelFields(self._run.settings)
        yield Buttons({"resume": "Resume"})

    def on_mount(self) -> None:
        spent = self._run.calls.spent
        self.query_one("#token_cap" if spent.unpriced_tokens and not spent.usd else "#budget").focus()

    @on(Button.Pressed)
    @on(Input.Submitted)
    def resume(self) -> None:
        flags = self.query_one(ModelFields).flags
        try:
            load_settings(None, flags)
        except UserError as error:
            self.complain(error)
        else:
            self.dismiss(flags)
