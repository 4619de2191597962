"""Scrolling over a sheet whose heights are only estimates."""

import re
from itertools import islice, zip_longest
from typing import Any

from textual.binding import Binding
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from thales_tui.ui.widgets.document.paint import MARGIN
from thales_tui.ui.widgets.document.rows import Row
from thales_tui.ui.widgets.document.sheet import Place, Sheet

# Rows. Were only those in view measured, the scrollbar would depend on every size that the pane had passed through.
MEASURED_AHEAD = 120


class Viewport(ScrollView, can_focus=True):
    """The position is a place in the text, and the scroll offset is derived from it.

    Painting reads only `_visible`, a snapshot, so it is safe whatever has changed since.
    """

    DEFAULT_CSS = """
    Viewport {
        overflow-x: hidden;
        scrollbar-gutter: stable;
        scrollbar-size-vertical: 1;
        scrollbar-size-horizontal: 0;
    }
    """
    BINDINGS = [
        Binding("j", "scroll_down", "Down", show=False, id="document.down"),
        Binding("k", "scroll_up", "Up", show=False, id="document.up"),
        Binding("g", "scroll_home", "Top", show=False, id="document.top"),
        Binding("G", "scroll_end", "End", show=False, id="document.end"),
    ]

    def __init__(self, links: re.Pattern[str] | None, follow: bool, id: str | None, classes: str | None) -> None:
        super().__init__(id=id, classes=classes)
        self.follow = follow
        self._sheet = Sheet(links)
        self._top = Place(0, 0)
        self._at_end = follow
        self._visible: list[tuple[int, Row]] = []
        self._area = Size(0, 0)
        self._stale = False
        self._correcting = False

    @property
    def following(self) -> bool:
        """Whether new text will scroll into view."""
        return self.follow and self._at_end

    def scroll_to(self, x: float | None = None, y: float | None = None, **options: Any) -> None:
        # An animation would aim at an offset that goes out of date on the way.
        options["animate"] = False
        super().scroll_to(x, y, **options)

    def scroll_home(self, **_: Any) -> None:
        self._go_to(Place(0, 0))

    def scroll_end(self, **_: Any) -> None:
        self._go_to(Place(len(self._sheet.blocks), 0), at_end=True)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self.vertical_scrollbar.position = new_value
        y, distance = round(new_value), round(new_value) - round(old_value)
        if self._correcting or not distance:
            return
        if y >= self.max_scroll_y:
            self.scroll_end()
        elif y and abs(distance) <= 2 * self._area.height:
            self._go_to(self._sheet.moved(self._top, distance))
        else:
            self._go_to(self._sheet.place_at(y))

    def on_resize(self) -> None:
        self._settle()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        # For `height: auto`, which needs real heights for as many rows as could be on screen.
        self._sheet.resize(max(1, width - self.scrollbar_size_vertical - 2 * MARGIN))
        self._sheet.moved(Place(0, 0), viewport.height)
        return max(1, self._sheet.height)

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._stale or self._area != self.scrollable_content_region.size:
            self._settle()
        return super().render_lines(crop)

    def _go_to(self, top: Place, at_end: bool = False) -> None:
        self._top, self._at_end = top, at_end
        self._settle()

    def _invalidate(self) -> None:
        """However many changes come in a row, they are laid out once."""
        if self.is_mounted and not self._stale:
            self.call_later(self._settle)
        self._stale = True

    def _settle(self) -> None:
        area = self.scrollable_content_region.size if self.is_attached else Size(0, 0)
        self._stale = not area
        if not area:
            return
        sheet = self._sheet
        sheet.resize(max(1, area.width - 2 * MARGIN))
        visible = [] if self.following else list(islice(sheet.rows_from(self._top), area.height))
        if len(visible) < area.height:
            self._top = sheet.moved(Place(len(sheet.blocks), 0), -area.height)
            self._at_end = True
            visible = list(islice(sheet.rows_from(self._top), area.height))
        sheet.moved(self._top, MEASURED_AHEAD)
        changed = [y for y, (old, new) in enumerate(zip_longest(self._visible, visible)) if old != new]
        if area != self._area or bool(visible) != bool(self._visible):
            self.refresh()
        elif changed:
            self.refresh(Region(0, changed[0], area.width, changed[-1] - changed[0] + 1))
        self._visible, self._area = visible, area
        self._correct_scrollbar()

    def _correct_scrollbar(self) -> None:
        y = self._sheet.y_of(self._top)
        size = Size(self._area.width, self._sheet.height)
        self._correcting = True
        overflows = size.height > self._area.height
        if overflows != self.show_vertical_scrollbar or (self.styles.height and self.styles.height.is_auto):
            self.virtual_size = size
        else:
            # Assigning would lay out the whole screen again for every new row.
            self.set_reactive(Widget.virtual_size, size)
        self.vertical_scrollbar.window_virtual_size = size.height
        if y != round(self.scroll_y):
            self.scroll_target_y = self.scroll_y = y
        self._correcting = False
