"""The fields that choose a model and limit its spending."""

from typing import Any

from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Input

from thales_tui.config import RunSettings
from thales_tui.ui.widgets.line_box import LineBox


class ModelFields(HorizontalGroup):
    def __init__(self, settings: RunSettings, token_cap: bool = False) -> None:
        super().__init__()
        limit = (
            ("token_cap", "Token cap", settings.token_cap) if token_cap else ("budget", "Budget, $", settings.budget)
        )
        self._fields = [
            ("model", "Model", settings.model),
            (limit[0], limit[1], f"{limit[2]:.10g}"),
            ("base_url", "Server", settings.base_url or ""),
        ]

    def compose(self) -> ComposeResult:
        for name, title, value in self._fields:
            yield LineBox(title, value, placeholder="Anthropic" * (name == "base_url"), id=name, select_on_focus=False)

    @property
    def flags(self) -> dict[str, Any]:
        return {field.id or "": field.value.strip().removeprefix("$") or None for field in self.query(Input)}
