"""Wrapping lines into rows. Styles stay as names, so rows outlive a change of theme."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from textual.content import Content, Span

from thales_tui.ui.widgets.document.blocks import clip_spans
from thales_tui.ui.widgets.document.parts import LINK_STYLE, leading_to, reference_of

MUTED = "$foreground-muted"
FAINT = "$foreground 30%"
_SPACES = re.compile(" *")


class Line(NamedTuple):
    content: Content
    gutter: str = ""  # Drawn before every row, and never copied.
    hang: int | None = None  # The indent of later rows; by default, that of the first.
    fill: str = ""  # A background for the full width.


class Row(NamedTuple):
    offset: int  # Into the text of the rendered block.
    text: str
    spans: tuple[Span, ...]
    gutter: str
    fill: str


class Rendered(NamedTuple):
    text: str
    rows: list[Row]


def lay_out(lines: Iterable[Line], width: int) -> Rendered:
    rows: list[Row] = []
    texts: list[str] = []
    offset = 0
    for content, gutter, hang, fill in lines:
        text = content.plain
        gutter = gutter[: width // 2]
        room = width - len(gutter)
        hang = min(room // 2, len(text) - len(text.lstrip(" ")) if hang is None else hang)
        for start, end in breaks(text, room, hang):
            spans = clip_spans(content.spans, start, end)
            rows.append(Row(offset + start, text[start:end], spans, gutter + " " * (start and hang), fill))
        texts.append(text)
        offset += len(text) + 1
    return Rendered("\n".join(texts), rows)


def breaks(text: str, width: int, hang: int = 0) -> Iterator[tuple[int, int]]:
    """The start and end of each row. Spaces at a break stay on the row before, past its edge."""
    start = 0
    end = _fit(text, 0, width)
    while end < len(text):
        word = text.rfind(" ", start, end + 1) + 1
        # A word too long for any row may as well start on this one.
        if start + hang < word <= end and _word_fits(text, word, width - hang):
            end = word
        elif text[start:end].strip() and (spaces := _SPACES.match(text, end)):
            end = spaces.end()
        if end == len(text):
            break
        yield start, end
        start, end = end, _fit(text, end, width - hang)
    yield start, len(text)


def expand_tabs(content: Content, size: int) -> Content:
    """Unlike `Content.expand_tabs`, this counts a wide character as two cells."""
    if "\t" not in content.plain:
        return content
    *before, last = content.plain.split("\t")
    text = ""
    tabs, shifts = [-1], [0]
    for piece in before:
        spaces = size - cell_len(piece) % size
        text += piece + " " * spaces
        tabs.append(tabs[-1] + len(piece) + 1)
        shifts.append(shifts[-1] + spaces - 1)

    def shifted(offset: int) -> int:
        return offset + shifts[bisect_left(tabs, offset) - 1]

    return Content(text + last, [Span(shifted(start), shifted(end), style) for start, end, style in content.spans])


def with_links(content: Content, links: re.Pattern[str] | None) -> Content:
    if links is None:
        return content
    spans: list[Span] = []
    for found in links.finditer(content.plain):
        start, end = found.span()
        if end > start and not any(reference_of(s.style) for s in clip_spans(content.spans, start, end)):
            spans += Span(start, end, LINK_STYLE), Span(start, end, leading_to(found[0]))
    return content.add_spans(spans)


def _fit(text: str, start: int, width: int) -> int:
    """Where a row from `start` is full. It always takes at least one character."""
    if text[start : start + width + 1].isascii():
        return start + width
    # Combining marks take no room, so a row can hold more characters than cells.
    return start + len(next(filter(None, chop_cells(text[start : start + width * 4], width)), " "))


def _word_fits(text: str, start: int, width: int) -> bool:
    end = _fit(text, start, width)
    return end >= len(text) or " " in text[start : end + 1]
