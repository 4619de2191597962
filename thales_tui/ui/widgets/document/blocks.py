"""Cutting parts into blocks: pieces of bounded size that can each be rendered alone."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from textual.content import Content, Span

from thales_tui.text import printable
from thales_tui.ui.widgets.document.parts import Code, Markdown, Part

MAX_CHARACTERS = 4000
# A cut depends on at most two lines beyond it, so more text can only change this many blocks.
OPEN_BLOCKS = 3
_SHORTEST_PROSE = 300

_FORTY_LINES = re.compile(r"(?:.*\n){0,39}.*\n?")
_FENCE = re.compile(r"([ \t]{0,24}(?:`{3,24}|~{3,24})) ?([^\s`]{0,40})[^`\n]{0,200}(?:\n|\Z)")
_FENCE_END = re.compile(r"([ \t]{0,28})(`{3,24}|~{3,24})[ \t]{0,200}(?:\n|\Z)")
_ROW = r"(?=.{0,1000}\|).{1,3000}+(?:\n|\Z)"
_TABLE_ROWS = re.compile(f"(?:{_ROW}){{0,40}}")
_TABLE_HEAD = re.compile(_ROW + r"(?=[ :-]{0,1000}\|)(?=[ :|]{0,40}-)[ :|-]{3,3000}+(?:\n|\Z)")
_MAY_INTERRUPT = re.compile(r"^(?:[ \t]*+(?:```|~~~)|[^|\n]*+\|)", re.MULTILINE)


class Mode(NamedTuple):
    """All that a block needs to know about the text before it."""

    kind: Literal["plain", "prose", "code", "table"]
    detail: str = ""  # The style of plain text, the language of code, or the head of a table.
    fence: str = ""  # With its indent.
    midline: bool = False
    lead: str = ""  # What a lexer must see first: an open quote, or the sign of a cut diff line.


class Block(NamedTuple):
    text: str
    mode: Mode
    # Cutting can start again here, from the raw text and the mode that it was met in.
    source: str
    entry: Mode
    spans: tuple[Span, ...] = ()

    def estimate_height(self, width: int) -> int:
        lines = self.text.count("\n")
        return max(1, lines, lines // 2 + len(self.text) // width)


_PROSE = Mode("prose")


def opening_mode(part: Part) -> Mode | None:
    """None for `Content`, which cannot be extended."""
    if isinstance(part, Content):
        return None
    if isinstance(part, Markdown):
        return _PROSE
    return Mode("code", part.language.lower()) if isinstance(part, Code) else Mode("plain", part.style)


def split_part(part: Part) -> Iterator[Block]:
    if isinstance(part, Content):
        return _split_content(part)
    return split(printable(part.text), opening_mode(part) or _PROSE)


def split(text: str, mode: Mode) -> Iterator[Block]:
    start = 0
    while start < len(text):
        block, mode = _take(text, start, mode)
        start += len(block.source)
        yield block


def clip_spans(spans: Iterable[Span], start: int, end: int) -> tuple[Span, ...]:
    """The spans as they lie in `text[start:end]`."""
    return tuple(
        Span(max(first, start) - start, min(last, end) - start, style)
        for first, last, style in spans
        if first < end and last > start and first < last
    )


def _split_content(content: Content) -> Iterator[Block]:
    # Dropping a carriage return would shift the spans.
    text = printable(content.plain.replace("\r", " ")) + "\n"
    start = 0
    for block in split(text, Mode("plain")):
        end = start + len(block.text)
        yield block._replace(spans=clip_spans(content.spans, start, end))
        start = end


def _take(text: str, start: int, entry: Mode) -> tuple[Block, Mode]:
    mode, body = _enter(text, start, entry)

    def block(end: int, source_end: int) -> Block:
        return Block(text[body:end], mode, text[start:source_end], entry)

    if mode.kind == "table":
        end = _end_of(_TABLE_ROWS, text, body, len(text))
        return block(end, end), mode
    end = _window_end(text, body)
    if mode.kind == "prose":
        end = _prose_end(text, body, end)
    elif mode.fence and (closing := _closing_fence(text, body, end, mode)):
        return block(closing.start(), closing.end()), _PROSE
    return block(end, end), _mode_after(text[body:end], mode)


def _enter(text: str, start: int, mode: Mode) -> tuple[Mode, int]:
    """Step over the line that opens a fence, or the two that open a table."""
    if mode.kind == "table" and _end_of(_TABLE_ROWS, text, start, len(text)) == start:
        mode = _PROSE
    if mode == _PROSE:
        if fence := _FENCE.match(text, start):
            return Mode("code", fence[2].lower(), fence[1]), fence.end()
        if head := _TABLE_HEAD.match(text, start):
            return Mode("table", head[0]), head.end()
    return mode, start


def _end_of(pattern: re.Pattern[str], text: str, start: int, limit: int) -> int:
    found = pattern.match(text, start, limit)
    return found.end() if found else start


def _window_end(text: str, start: int) -> int:
    limit = start + MAX_CHARACTERS
    end = _end_of(_FORTY_LINES, text, start, limit)
    if end < limit:
        return end
    return text.rfind("\n", start, end) + 1 or text.rfind(" ", end - 200, end) + 1 or end


def _prose_end(text: str, start: int, end: int) -> int:
    if (gap := text.find("\n\n", start + _SHORTEST_PROSE, end)) >= 0:
        end = gap + 2
    for line in _MAY_INTERRUPT.finditer(text, start + 1, end):
        if _FENCE.match(text, line.start()) or _TABLE_HEAD.match(text, line.start()):
            return line.start()
    return end


def _closing_fence(text: str, start: int, end: int, mode: Mode) -> re.Match[str] | None:
    marker = mode.fence.lstrip()
    deepest = len(mode.fence) - len(marker) + 3
    for line in _MAY_INTERRUPT.finditer(text, start + mode.midline, end):
        found = _FENCE_END.match(text, line.start())
        if found and found[2].startswith(marker) and len(found[1]) <= deepest:
            return found
    return None


def _mode_after(text: str, mode: Mode) -> Mode:
    midline = not text.endswith("\n")
    lead = ""
    if mode.kind == "code" and mode.detail in ("python", "py"):
        lead = '"""' * ((mode.lead + text).count('"""') % 2)
    elif mode.kind == "code" and mode.detail in ("diff", "patch") and midline:
        lead = (mode.lead + text)[:1]
    return Mode(mode.kind, mode.detail, mode.fence, midline, lead)
