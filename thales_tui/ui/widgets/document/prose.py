"""Markdown headings, lists, quotes and paragraphs. One line of source is one line on screen."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from textual.content import Content

from thales_tui.ui.widgets.document.inline import inline
from thales_tui.ui.widgets.document.rows import FAINT, MUTED, Line, expand_tabs, with_links

_QUOTE = re.compile(r" {0,3}(?:>(?: |$)){1,6}")
_HEADING = re.compile(r" {0,3}(#{1,6}) +(\S.*)")
_RULE = re.compile(r" {0,3}([-*_=])(?: *\1){2,} *$")
_ITEM = re.compile(r"( *)(?:[-*+]|(\d{1,9}[.)])) +(?:\[([ xX])\] )?")
_HEADING_STYLES = ("bold $text-primary", "bold $text-primary", "bold $text-secondary", "bold")


class _Source(NamedTuple):
    """A line with its block syntax taken off."""

    text: str
    quotes: int = 0
    marker: Content = Content()
    heading: int = 0
    rule: bool = False


def prose_lines(text: str, midline: bool, width: int, links: re.Pattern[str] | None) -> Iterator[Line]:
    lines = text.removesuffix("\n").split("\n")
    sources = [_Source(line) if midline and not n else _read(line) for n, line in enumerate(lines)]
    for paragraph in _paragraphs(sources):
        # Emphasis may run over the line breaks of a paragraph.
        styled = inline("\n".join(source.text for source in paragraph)).split("\n", allow_blank=True)
        for source, content in zip(paragraph, styled, strict=False):
            yield from _draw(source, content, width, links)


def _read(line: str) -> _Source:
    line = expand_tabs(Content(line), 4).plain
    quotes = 0
    if quote := _QUOTE.match(line):
        quotes, line = quote[0].count(">"), line[quote.end() :]
    if heading := _HEADING.match(line):
        return _Source(heading[2].rstrip(), quotes, heading=len(heading[1]))
    if _RULE.match(line):
        return _Source("", quotes, rule=True)
    if item := _ITEM.match(line):
        return _Source(line[item.end() :], quotes, _marker(*item.groups()))
    return _Source(line, quotes)


def _marker(indent: str, number: str | None, box: str | None) -> Content:
    if box:
        sign = f"{number or ''} {'○' if box == ' ' else '✓'}".lstrip()
        return Content.styled(f"{indent}{sign} ", MUTED if box == " " else "$text-success")
    return Content.styled(f"{indent}{number or ('◦' if indent else '•')} ", "$text-primary")


def _paragraphs(sources: list[_Source]) -> Iterator[list[_Source]]:
    for _, run in groupby(sources, lambda source: (source.quotes, source.heading, not source.text.strip())):
        paragraph: list[_Source] = []
        for source in run:
            if paragraph and (source.marker or source.heading):
                yield paragraph
                paragraph = []
            paragraph.append(source)
        yield paragraph


def _draw(source: _Source, content: Content, width: int, links: re.Pattern[str] | None) -> Iterator[Line]:
    gutter = "▎ " * source.quotes
    room = max(1, width - len(gutter))
    if source.rule:
        yield Line(Content.styled("─" * room, FAINT), gutter)
        return
    if source.heading:
        content = content.stylize_before(_HEADING_STYLES[min(source.heading, 4) - 1])
    elif source.quotes:
        content = content.stylize_before(f"italic {MUTED}")
    content = with_links(expand_tabs(content, 4), links)
    yield Line(source.marker + content, gutter, len(source.marker) or None)
    if source.heading == 1:
        yield Line(Content.styled("━" * min(room, content.cell_length), "$text-primary 45%"), gutter)
