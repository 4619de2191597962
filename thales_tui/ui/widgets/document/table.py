"""Markdown tables: columns where they fit, and one record after another where they don't."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from textual.content import Content

from thales_tui.ui.widgets.document.inline import inline
from thales_tui.ui.widgets.document.rows import FAINT, MUTED, Line, breaks, with_links

_CELL = re.compile(r"((?:\\\||`[^`]{1,200}`(?!\w)|[^|])*+)(?:\||$)")
_NARROWEST = 9
_DIVIDER = " │ "


def table_lines(head: str, body: str, width: int, links: re.Pattern[str] | None) -> Iterator[Line]:
    titles, rulers = head.split("\n")[:2]
    rows = [[with_links(inline(cell), links) for cell in _cells(line)] for line in (titles, *body.split("\n")) if line]
    columns = list(zip_longest(*rows, fillvalue=Content()))
    wanted = [max(1, *(cell.cell_length for cell in column)) for column in columns]
    widths = _share(wanted, width - len(_DIVIDER) * (len(columns) - 1))
    if widths is None:
        yield from _records(rows, width)
        return
    aligns = _cells(rulers) + [""] * len(columns)
    rule = Line(Content.styled("─┼─".join("─" * each for each in widths), FAINT))
    yield from _row([title.stylize_before("bold") for title in rows[0]], widths, aligns)
    for number, row in enumerate(rows[1:]):
        # Once cells wrap, only a rule shows where a row ends.
        if not number or widths != wanted:
            yield rule
        yield from _row(row, widths, aligns)


def _cells(line: str) -> list[str]:
    line = line.replace("\t", " ").strip().removeprefix("|")
    cells = [found[1].strip().replace("\\|", "|") for found in _CELL.finditer(line) if found[0]]
    return cells or [""]


def _share(wanted: list[int], room: int) -> list[int] | None:
    """Narrow columns get all they want, and wide ones divide the rest."""
    if sum(min(each, _NARROWEST) for each in wanted) > room:
        return None
    widths = wanted.copy()
    for done, column in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        widths[column] = min(wanted[column], room // (len(wanted) - done))
        room -= widths[column]
    return widths


def _row(cells: list[Content], widths: list[int], aligns: list[str]) -> Iterator[Line]:
    cells = cells + [Content()] * (len(widths) - len(cells))
    wrapped = [
        [cell[start:end].rstrip() for start, end in breaks(cell.plain, width)]
        for cell, width in zip(cells, widths, strict=True)
    ]
    for pieces in zip_longest(*wrapped, fillvalue=Content()):
        aligned = map(_align, pieces, widths, aligns)
        yield Line(Content.styled(_DIVIDER, FAINT).join(aligned).rstrip(), hang=0)


def _align(cell: Content, width: int, ruler: str) -> Content:
    spare = max(0, width - cell.cell_length)
    left = 0 if not ruler.endswith(":") else spare // 2 if ruler.startswith(":") else spare
    return Content.assemble(" " * left, cell, " " * (spare - left))


def _records(rows: list[list[Content]], width: int) -> Iterator[Line]:
    titles, *records = rows
    if not records:
        yield Line(Content(" · ").join(titles).stylize_before("bold"))
    for record in records:
        yield Line(Content.styled("─" * width, FAINT))
        for title, cell in zip_longest(titles, record, fillvalue=Content()):
            yield Line(title.append(": ").stylize_before(MUTED) + cell if title else cell, hang=2)
