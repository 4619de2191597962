"""The fields that choose a model, limit its spending, and allow commands."""

import os
import re
from typing import Any

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.widget import Widget

from thales_tui.config import RunSettings
from thales_tui.text import one_line, printable
from thales_tui.ui.widgets.line_box import LineBox
from thales_tui.ui.widgets.text_box import TextBox


def _default_server() -> str:
    """Only its host: the rest of an address may hold a password or a token."""
    address = os.environ.get("ANTHROPIC_BASE_URL", "").rpartition("@")[2].split("://", 1)[-1]
    return printable(one_line(re.split("[/?#]", address)[0], 100)) or "Anthropic"


class ModelFields(VerticalGroup):
    def __init__(self, settings: RunSettings, *beside: Widget) -> None:
        """`beside` shares a row with the allowed commands."""
        super().__init__()
        self._settings, self._beside = settings, beside
        self._fields = {
            "model": ("Model", settings.model),
            "budget": ("Budget, $", f"{settings.budget:.10g}"),
            "token_cap": ("Token cap", str(settings.token_cap)),
            "base_url": ("Server", settings.base_url or ""),
        }

    def compose(self) -> ComposeResult:
        allowed, hint = "\n".join(self._settings.allow), "With no sandbox. One prefix a line."
        yield HorizontalGroup(
            *self._beside, TextBox("Commands run unasked", text=allowed, placeholder=hint, id="allow")
        )
        with HorizontalGroup():
            for name, (title, value) in self._fields.items():
                box = LineBox(
                    title, value, placeholder=_default_server() * (name == "base_url"), id=name, select_on_focus=False
                )
                box.tooltip = "The limit for a model with no known price" if name == "token_cap" else None
                yield box

    @property
    def flags(self) -> dict[str, Any]:
        """Only what the user has changed. A flag is trusted, and the rest may come from a stranger's run."""
        edited = (box for box in self.query(LineBox) if box.is_edited and box.value.strip())
        changed = {box.id or "": box.value.strip().removeprefix("$") for box in edited}
        allow = self.query_one("#allow", TextBox)
        return changed | ({"allow": allow.items} if allow.is_edited else {})
