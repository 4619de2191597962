"""One line of text that is drawn to fit its width."""

from collections.abc import Callable

from textual.content import Content
from textual.widget import Widget


class Bar(Widget):
    DEFAULT_CSS = "Bar { height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }"
    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int], Content], id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._draw = draw
        self._drawn = Content()
        self.auto_links = False

    def render(self) -> Content:
        self._drawn = self._draw(self.content_size.width)
        return self._drawn

    def redraw(self) -> None:
        """Repaint only if there is something new to show, which keeps an idle screen idle."""
        if not self._draw(self.content_size.width).is_same(self._drawn):
            self.refresh()
