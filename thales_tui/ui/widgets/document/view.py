"""The document widget: content, links, search and selection."""

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from textual import events
from textual.binding import Binding
from textual.cache import LRUCache
from textual.content import Span
from textual.message import Message
from textual.reactive import reactive
from textual.selection import Selection
from textual.strip import Strip

from thales_tui.ui.widgets.document.blocks import clip_spans
from thales_tui.ui.widgets.document.paint import Link, links_in, paint, paint_hint, place_of
from thales_tui.ui.widgets.document.parts import Part
from thales_tui.ui.widgets.document.rows import Row
from thales_tui.ui.widgets.document.search import Search
from thales_tui.ui.widgets.document.sheet import Place
from thales_tui.ui.widgets.document.viewport import Viewport

SEARCH_SLICE_SECONDS = 0.03
_MATCH = "underline $foreground on $warning 25%"
_CURRENT_MATCH = "bold reverse $text-warning"
_CHOSEN_LINK = "bold reverse not underline"


class Document(Viewport):
    """Shows a list of parts, of any size. Only what is in view is rendered.

    Matches of `links` become links, except in code. With `follow`, the view keeps to the end until
    the user scrolls up. `empty` is the hint shown while there is no text.
    """

    BINDINGS = [
        Binding("right_square_bracket", "step_link(1)", "Next link", show=False, id="document.next_link"),
        Binding("left_square_bracket", "step_link(-1)", "Previous link", show=False, id="document.previous_link"),
        Binding("enter", "follow_link", "Follow link", show=False, id="document.follow_link"),
    ]

    empty = reactive("")

    @dataclass
    class Followed(Message):
        reference: str
        document: "Document"

        @property
        def control(self) -> "Document":
            return self.document

    @dataclass
    class Searched(Message):
        outcome: Literal["searching", "found", "missing"]

    def __init__(
        self,
        parts: Iterable[Part] = (),
        *,
        links: re.Pattern[str] | None = None,
        follow: bool = False,
        empty: str = "",
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        self._strips: LRUCache[object, Strip] = LRUCache(256)
        super().__init__(links, follow, id, classes)
        self._search: Search | None = None
        self._match: Place | None = None
        self._hunt: Iterator[Place | None] = iter(())
        self._link: Link | None = None
        self.set_reactive(Document.empty, empty)
        # Textual would repaint each time the pointer reaches another word.
        self.set_reactive(Document.auto_links, False)
        self._sheet.replace_from(0, parts)

    @property
    def part_count(self) -> int:
        return self._sheet.part_count

    @property
    def text(self) -> str:
        """Everything, as shown but not wrapped. This renders it all, so it is slow on a long document."""
        return self._sheet.text_between(Place(0, 0), Place(len(self._sheet.blocks), 0))

    def show(self, parts: Iterable[Part], keep_position: bool = False) -> None:
        if not keep_position:
            self._sheet.replace_from(0, ())  # forgets the heights that were measured
            self._top, self._at_end = Place(0, 0), self.follow
            self._match = self._link = None
            self._hunt = iter(())
            if self.is_attached and self.text_selection:
                self.screen.clear_selection()
        self.replace_from(0, parts)

    def append(self, part: Part) -> None:
        self.replace_from(self.part_count, [part])

    def replace_from(self, index: int, parts: Iterable[Part]) -> None:
        """Put `parts` in place of those from `index` on. The earlier ones cost nothing."""
        self._sheet.replace_from(index, parts)
        self._invalidate()

    def extend_last(self, text: str) -> None:
        """Add to the last part. After a `Content` line, or with no part, this starts a Markdown part."""
        self._sheet.extend_last(text)
        self._invalidate()

    def clear(self) -> None:
        self.show([])

    def scroll_to_part(self, index: int) -> None:
        self._go_to(self._sheet.start_of(index))

    def find(self, text: str) -> bool:
        """Highlight `text` and go to its first match from the top of the view. "" ends the search.

        True if it is found at once. A long search goes on between frames, and `Searched` tells how it ends.
        """
        self._search = Search(text) if text else None
        self._match = None
        return self.find_next()

    def find_next(self) -> bool:
        return self._step_match(1)

    def find_previous(self) -> bool:
        return self._step_match(-1)

    def action_step_link(self, step: int) -> None:
        links = links_in(self._visible)
        if self._link in links:
            self._link = links[(links.index(self._link) + step) % len(links)]
        else:
            self._link = links[min(0, step)] if links else None
        self.refresh()

    def action_follow_link(self) -> None:
        if self._link:
            self.post_message(self.Followed(self._link.reference, self))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # Enter is the screen's unless a link is chosen and in sight.
        return action != "follow_link" or (self._link is not None and self._link in links_in(self._visible))

    def on_click(self, event: events.Click) -> None:
        # Textual also sends a click at the end of a drag.
        if (reference := event.style.meta.get("reference")) and not self.text_selection:
            event.prevent_default()
            event.stop()
            self.post_message(self.Followed(reference, self))

    def on_blur(self) -> None:
        self._link = None
        self.refresh()

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        return self._sheet.text_between(*self._ends(selection)), "\n"

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()
        self.refresh()

    def render_line(self, y: int) -> Strip:
        width, height = self._area
        base = self.visual_style
        if not self._visible:
            return paint_hint(self.empty, y, width, height, base)
        if y >= len(self._visible):
            return Strip.blank(width, base.rich_style)
        block, row = self._visible[y]
        look = block, row, self._marks(block, row), width, base
        if (strip := self._strips.get(look)) is None:
            # A terminal's own sixteen colours cannot be thinned to a tint.
            strip = self._strips[look] = paint(*look, tint=not self.app.current_theme.ansi)
        return strip

    def _step_match(self, step: int) -> bool:
        start, self._match = self._match or Place(self._top.block, self._top.offset - 1), None
        self._hunt = self._search.after(self._sheet, start, step) if self._search else iter(())
        self._go_on_hunting(self._hunt)
        return self._match is not None

    def _go_on_hunting(self, hunt: Iterator[Place | None]) -> None:
        if hunt is not self._hunt:
            return
        sheet, deadline = self._sheet, time.thread_time() + SEARCH_SLICE_SECONDS
        for match in hunt:
            if match:
                self._match, in_view = match, self._top <= match < sheet.moved(self._top, self._area.height)
                self._go_to(self._top if in_view else sheet.moved(match, -(self._area.height // 3)))
                break
            if time.thread_time() > deadline:
                self.post_message(self.Searched("searching"))
                self.set_timer(0.005, lambda: self._go_on_hunting(hunt))
                return
        self.post_message(self.Searched("missing" if self._search and not self._match else "found"))
        self.refresh()

    def _ends(self, selection: Selection) -> tuple[Place, Place]:
        start, end = selection
        first = Place(0, 0) if start is None else place_of(start, self._visible)
        last = Place(len(self._sheet.blocks), 0) if end is None else place_of(end, self._visible)
        return min(first, last), max(first, last)

    def _marks(self, block: int, row: Row) -> tuple[Span, ...]:
        marks: list[Span] = []
        row_end = row.offset + len(row.text)
        if self._search and block < len(self._sheet.blocks):
            for start, end in self._search.matches(self._sheet, block):
                marks.append(Span(start, end, _CURRENT_MATCH if (block, start) == self._match else _MATCH))
        if self._link and self._link.block == block:
            marks.append(Span(self._link.start, self._link.end, _CHOSEN_LINK))
        if selection := self.text_selection:
            first, last = self._ends(selection)
            if first.block <= block <= last.block:
                start = first.offset if block == first.block else 0
                end = last.offset if block == last.block else row_end
                marks.append(Span(start, end, self.screen.get_visual_style("screen--selection", partial=True)))
        return clip_spans(marks, row.offset, row_end)
