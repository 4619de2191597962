"""Where the user types one line. The app folds a paste to fit."""

from typing import Any

from textual.widgets import Input

from thales_tui.text import one_line, printable
from thales_tui.ui.content import line


class LineBox(Input):
    def __init__(self, title: str = "", value: str = "", **options: Any) -> None:
        super().__init__(printable(one_line(value)), **options)
        self._original = self.value
        if title:
            self.border_title, self.cursor_blink = line(title), False

    @property
    def is_edited(self) -> bool:
        return self.value != self._original
