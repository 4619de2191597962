"""A long text over the screen."""

from collections.abc import Sequence

from textual.app import ComposeResult

from thales_tui.ui.modals.dialog import Dialog
from thales_tui.ui.widgets.document import Document, Part


class Reader(Dialog[None]):
    def __init__(self, title: str, parts: Sequence[Part]) -> None:
        super().__init__(title)
        self._parts = parts

    def compose_body(self) -> ComposeResult:
        yield Document(self._parts)
