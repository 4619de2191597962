"""A long text over the screen."""

import re
from collections.abc import Sequence

from textual.app import ComposeResult

from thales_tui.ui.modals.dialog import Dialog
from thales_tui.ui.widgets.document import Document, Part


class Reader(Dialog[None]):
    def __init__(self, title: str, parts: Sequence[Part], links: re.Pattern[str] | None = None) -> None:
        super().__init__(title)
        self._parts, self._links = parts, links

    def compose_body(self) -> ComposeResult:
        yield Document(self._parts, links=self._links)
