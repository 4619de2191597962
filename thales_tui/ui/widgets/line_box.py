"""Where the user types one line."""

from typing import Any

from textual import events
from textual.widgets import Input

from thales_tui.text import one_line, printable
from thales_tui.ui.content import line


class LineBox(Input):
    def __init__(self, title: str = "", value: str = "", **options: Any) -> None:
        super().__init__(printable(one_line(value)), **options)
        if title:
            self.border_title, self.cursor_blink = line(title), False

    def on_paste(self, event: events.Paste) -> None:
        """Runs before `Input`'s own handler, which would keep the first line only, control characters and all."""
        event.text = printable(one_line(event.text))
