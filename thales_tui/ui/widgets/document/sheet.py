"""A document's blocks at one width: estimated at first, and rendered when they are looked at."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from textual.cache import LRUCache
from textual.content import Content

from thales_tui.text import printable
from thales_tui.ui.widgets.document.blocks import OPEN_BLOCKS, Block, Mode, opening_mode, split, split_part
from thales_tui.ui.widgets.document.code import code_lines
from thales_tui.ui.widgets.document.parts import Markdown, Part, label_width
from thales_tui.ui.widgets.document.prose import prose_lines
from thales_tui.ui.widgets.document.rows import Line, Rendered, Row, expand_tabs, lay_out, with_links
from thales_tui.ui.widgets.document.table import table_lines

MEASURE = 100  # columns of prose, beyond which the eye loses its line; code, tables and logs take the full width


class Place(NamedTuple):
    """A character of a rendered block. Unlike a row number, it survives rewrapping."""

    block: int
    offset: int


class Sheet:
    def __init__(self, links: re.Pattern[str] | None) -> None:
        self.blocks: list[Block] = []
        self.width = 80
        self._links = links
        self._parts: list[tuple[int, Mode | None]] = []  # The first block of each, and how it opens.
        self._heights: list[int] = []
        self._tops = [0]  # Running totals of the heights, as far as they are still right.
        self._rendered: LRUCache[tuple[Block, int], Rendered] = LRUCache(192)

    @property
    def part_count(self) -> int:
        return len(self._parts)

    @property
    def height(self) -> int:
        return self._totals()[-1]

    def replace_from(self, index: int, parts: Iterable[Part]) -> None:
        dropped = self._parts[index:]
        first = dropped[0][0] if dropped else len(self.blocks)
        del self._parts[index:]
        blocks: list[Block] = []
        for part in parts:
            self._parts.append((first + len(blocks), opening_mode(part)))
            blocks += split_part(part)
        self._splice(first, blocks)

    def extend_last(self, text: str) -> None:
        first, mode = self._parts[-1] if self._parts else (0, None)
        if mode is None:
            self.replace_from(self.part_count, [Markdown(text)])
            return
        first = max(first, len(self.blocks) - OPEN_BLOCKS)
        tail = self.blocks[first:]
        source = "".join(block.source for block in tail) + printable(text)
        self._splice(first, list(split(source, tail[0].entry if tail else mode)))

    def resize(self, width: int) -> None:
        if width != self.width:
            self.width = width
            self._heights = [block.estimate_height(self._width_of(block)) for block in self.blocks]
            self._tops = [0]

    def render(self, index: int) -> Rendered:
        block = self.blocks[index]
        rendered = self._rendered.get((block, self.width))
        if rendered is None:
            width = self._width_of(block)
            rendered = self._rendered[block, self.width] = lay_out(self._lines(block, width), width)
        if self._heights[index] != len(rendered.rows):
            self._heights[index] = len(rendered.rows)
            del self._tops[index + 1 :]
        return rendered

    def start_of(self, part: int) -> Place:
        return Place(self._parts[part][0], 0)

    def rows_from(self, place: Place) -> Iterator[tuple[int, Row]]:
        """The row that holds `place` and those below it, each with the index of its block."""
        skip = self._row_of(place)
        for index in range(place.block, len(self.blocks)):
            yield from ((index, row) for row in self.render(index).rows[skip:])
            skip = 0

    def moved(self, place: Place, rows: int) -> Place:
        """Count real rows, not estimates. The end of the sheet is `Place(len(blocks), 0)`."""
        index = min(place.block, len(self.blocks))
        row = self._row_of(place) + rows
        while row < 0 and index:
            index -= 1
            row += len(self.render(index).rows)
        row = max(0, row)
        while index < len(self.blocks):
            here = self.render(index).rows
            if row < len(here):
                return Place(index, here[row].offset)
            index, row = index + 1, row - len(here)
        return Place(index, 0)

    def y_of(self, place: Place) -> int:
        row = self._row_of(place)
        return self._totals()[min(place.block, len(self.blocks))] + row

    def place_at(self, y: int) -> Place:
        tops = self._totals()
        index = bisect_right(tops, y) - 1
        return self.moved(Place(index, 0), y - tops[index])

    def text_between(self, start: Place, end: Place) -> str:
        """The text as shown, but not wrapped."""
        pieces: list[str] = []
        for index in range(start.block, min(end.block + 1, len(self.blocks))):
            text, rows = self.render(index)
            if rows and pieces and not self.blocks[index].mode.midline:
                pieces.append("\n")
            if rows:
                first = start.offset if index == start.block else 0
                pieces.append(text[first : end.offset if index == end.block else None])
        return "".join(pieces)

    def _row_of(self, place: Place) -> int:
        rows = self.render(place.block).rows if place.block < len(self.blocks) else []
        return max(0, bisect_right(rows, place.offset, key=lambda row: row.offset) - 1)

    def _totals(self) -> list[int]:
        known = len(self._tops) - 1
        self._tops[known:] = accumulate(self._heights[known:], initial=self._tops[known])
        return self._tops

    def _splice(self, first: int, blocks: list[Block]) -> None:
        measured = dict(zip(self.blocks[first:], self._heights[first:], strict=True))
        self.blocks[first:] = blocks
        self._heights[first:] = [
            measured.get(block) or block.estimate_height(self._width_of(block)) for block in blocks
        ]
        del self._tops[first + 1 :]

    def _width_of(self, block: Block) -> int:
        is_prose = block.mode.kind == "prose" or (block.mode.kind == "plain" and block.mode.detail)
        return min(self.width, MEASURE) if is_prose else self.width

    def _lines(self, block: Block, width: int) -> Iterable[Line]:
        mode = block.mode
        if mode.kind == "prose":
            return prose_lines(block.text, mode.midline, width, self._links)
        if mode.kind == "table":
            return table_lines(mode.detail, block.text, width, self._links)
        if mode.kind == "code":
            return code_lines(block.text, mode)
        content = Content(block.text, list(block.spans)).stylize_before(mode.detail)
        lines = content.split("\n", allow_blank=True)[: -1 if block.text.endswith("\n") else None]
        return (Line(with_links(expand_tabs(line, 8), self._links), hang=label_width(line)) for line in lines)
