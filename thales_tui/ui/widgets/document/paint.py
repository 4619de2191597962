"""Turning rows into coloured cells."""

from collections.abc import Iterable
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style as RichStyle
from textual.content import Content, Span
from textual.geometry import Offset
from textual.strip import Strip
from textual.style import Style

from thales_tui.text import printable
from thales_tui.ui.widgets.document.parts import reference_of
from thales_tui.ui.widgets.document.rows import MUTED, Row, breaks
from thales_tui.ui.widgets.document.sheet import Place

MARGIN = 1
# Textual reports a selection in the offsets that we attach to cells, which name a block and a
# character. Over a border it reports a row of the widget instead. The shift tells the two apart.
_BLOCK_SHIFT = 1 << 16


class Link(NamedTuple):
    block: int
    start: int
    end: int
    reference: str


def paint(block: int, row: Row, marks: tuple[Span, ...], width: int, base: Style, tint: bool) -> Strip:
    """`marks` are highlights that lie over the row's own styles."""
    fill = base + Style.parse(row.fill) if row.fill and tint else base
    lead = [(" " * MARGIN, base), (row.gutter, fill + Style.parse("$text-primary 60%"))]
    body = Content(row.text, [*row.spans, *marks]).render(fill, end="")
    y = block + _BLOCK_SHIFT
    # A cell at a time, so that all of the gutter stands for the row's first character.
    segments = [_located(cell, style, row.offset, y) for text, style in lead for cell in text]
    x = row.offset
    for text, style in body:
        segments.append(_located(text, style, x, y))
        x += len(text)
    strip = Strip(segments).adjust_cell_length(width - MARGIN, fill.rich_style)
    return strip.adjust_cell_length(width, base.rich_style)


def paint_hint(hint: str, y: int, width: int, height: int, base: Style) -> Strip:
    lines = [
        line[start:end].strip()
        for line in printable(hint).expandtabs().split("\n")
        for start, end in breaks(line, max(1, width - 4))
    ]
    y -= max(0, height - len(lines)) // 2
    line = Content(lines[y] if 0 <= y < len(lines) else "")
    text = " " * ((width - line.cell_length) // 2) + line.plain
    style = (base + Style.parse(MUTED)).rich_style
    return Strip([Segment(text, style)]).adjust_cell_length(width, style)


def place_of(offset: Offset, visible: list[tuple[int, Row]]) -> Place:
    if offset.y >= _BLOCK_SHIFT:
        return Place(offset.y - _BLOCK_SHIFT, offset.x)
    if not visible:
        return Place(0, 0)
    block, row = visible[min(offset.y, len(visible) - 1)]
    return Place(block, row.offset)


def links_in(rows: Iterable[tuple[int, Row]]) -> list[Link]:
    links: list[Link] = []
    for block, row in rows:
        for start, end, style in sorted(row.spans, key=lambda span: span.start):
            if reference := reference_of(style):
                link = Link(block, row.offset + start, row.offset + end, reference)
                # A link that wraps is still one link.
                if links and links[-1] == link._replace(start=links[-1].start, end=link.start):
                    link = link._replace(start=links.pop().start)
                links.append(link)
    return links


def _located(text: str, style: Style, x: int, y: int) -> Segment:
    return Segment(text, style.rich_style + RichStyle.from_meta({"offset": (x, y)}))
