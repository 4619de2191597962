"""A list that draws only what is in view, so its length costs nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rich.segment import Segment
from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from thales_tui.ui.content import MUTED, line, text
from thales_tui.ui.widgets.document.rows import breaks

MOST_DETAIL = 5  # lines, with the gap below them


class Rows(ScrollView, can_focus=True):
    """`draw(item, width)` gives an item's `row_height` lines. With `follow`, it keeps to the newest item.

    Where the pane has height to spare, each item's `detail` is wrapped below it.
    """

    DEFAULT_CSS = """
    Rows {
        overflow-x: hidden;
        scrollbar-size-vertical: 1;
        & > .rows--cursor { background: $primary 8%; }
        &:focus > .rows--cursor { background: $primary 25%; }
    }
    """
    COMPONENT_CLASSES = {"rows--cursor"}
    BINDING_GROUP_TITLE = "List"
    BINDINGS = [
        Binding("down,j", "move(1)", "Down", show=False, id="list.down"),
        Binding("up,k", "move(-1)", "Up", show=False, id="list.up"),
        Binding("pagedown", "move(10)", "Page down", show=False, id="list.page_down"),
        Binding("pageup", "move(-10)", "Page up", show=False, id="list.page_up"),
        Binding("end,G", "move(1000000000)", "Last", show=False, id="list.last"),
        Binding("home,g", "move(-1000000000)", "First", show=False, id="list.first"),
        Binding("enter", "select", "Open", show=False, id="list.open"),
    ]

    @dataclass
    class _Message(Message):
        rows: "Rows"
        item: Any

        @property
        def control(self) -> "Rows":
            return self.rows

    class Selected(_Message):
        pass

    class Highlighted(_Message):
        pass

    def __init__(
        self,
        draw: Callable[[Any, int], Sequence[Content]],
        *,
        title: str = "",
        empty: str = "",
        row_height: int = 1,
        detail: Callable[[Any], str] | None = None,
        follow: bool = False,
        click_selects: bool = True,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.border_title = text(title) if title else None
        self.items: Sequence[Any] = ()
        self.cursor = 0
        self.empty = empty
        self._draw, self._detail, self._follow, self._click_selects = draw, detail, follow, click_selects
        self._least_height, self._count = row_height, 0

    @property
    def _row_height(self) -> int:
        spare = self.size.height // max(1, self._count) - self._least_height
        has_room = self._detail and spare >= 3 and not (self.styles.height and self.styles.height.is_auto)
        return self._least_height + (min(spare, MOST_DETAIL) if has_room else 0)

    @property
    def current(self) -> Any:
        return self.items[self.cursor] if self.cursor < len(self.items) else None

    def show(self, items: Sequence[Any]) -> None:
        following = self._follow and self.cursor >= self._count - 1
        self.items, before, self._count = items, self._count, len(items)
        self.cursor = max(0, self._count - 1 if following else min(self.cursor, self._count - 1))
        if self._count != before or not self._count:
            self.virtual_size = Size(0, max(1, self._count * self._least_height))
            self.call_after_refresh(self._reveal_cursor)
        self.refresh()

    def move_to(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.items) - 1))
        self._reveal_cursor()
        self.refresh()
        self.post_message(self.Highlighted(self, self.current))

    def action_move(self, step: int) -> None:
        self.move_to(self.cursor + step)

    def action_select(self) -> None:
        if self.current is not None:
            self.post_message(self.Selected(self, self.current))

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        index = (offset.y + self.scroll_offset.y) // self._row_height
        if index < len(self.items):
            self.move_to(index)
            if self._click_selects or event.chain > 1:
                self.action_select()

    def on_resize(self) -> None:
        self._reveal_cursor()

    def _reveal_cursor(self) -> None:
        row = Region(0, self.cursor * self._row_height, 1, self._row_height)
        self.scroll_to_region(row, animate=False, immediate=True, force=True)

    def _line(self, item: Any, within: int, width: int) -> Content:
        if within < self._least_height or not self._detail:
            return self._draw(item, width)[within]
        words, last = line(self._detail(item)).plain, self._row_height - self._least_height - 2
        rows = list(breaks(words, max(1, width - 4)))
        if (row := within - self._least_height) > last or row >= len(rows):
            return Content()
        start, end = rows[row]
        return text("    " + (words[start:] if row == last else words[start:end]).rstrip(), MUTED)

    def render_line(self, y: int) -> Strip:
        width, style = self.scrollable_content_region.width, self.visual_style
        index, within = divmod(y + self.scroll_offset.y, self._row_height)
        is_cursor = index == self.cursor and within < self._least_height
        if index < len(self.items):
            content = self._line(self.items[index], within, max(1, width - 2))
            if is_cursor:
                style = self.get_visual_style("rows--cursor")
        else:
            content = text(self.empty if y == 0 else "", f"italic {MUTED}")
        is_marked = self.has_focus or self.screen.is_modal  # in a form, the cursor is the answer
        marker = text("▌" if is_cursor and is_marked and self.items else " ", "$primary")
        content = (marker + content).truncate(max(1, width), ellipsis=True, pad=True)
        pieces = content.render(style, end="", parse_style=self._get_style)
        return Strip([Segment(words, look.rich_style) for words, look in pieces]).adjust_cell_length(width)

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()
