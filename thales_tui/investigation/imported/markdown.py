"""Headings, fields and bullets, in the many ways that they get written."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

SPAN = 300  # structure is looked for only at the start of a line, which keeps the time linear
_FENCE = re.compile(r"\s{0,8}(`{3,}(?=[^`]*$)|~{3,})\s*(\S?)")
_BULLET = re.compile(r"\s{0,8}(?:[-*+•–—]|\d{1,4}[.)])\s+")
_FIELD = re.compile(
    r"(?: {0,8}\d{1,4}[.)])?\W{0,12}"
    r"([a-z][a-z _-]{0,40}?)(?: ?\([^()]{0,60}\))?[*_`]{0,3} ?(?:[:=|]|\s[-–—]+\s|[\s#]*$)"
)
_AFTER_LABEL = re.compile(r"[*_]{1,3}(?=\s|$)")


@dataclass(slots=True)
class Line:
    text: str
    fenced: bool = False

    @property
    def start(self) -> str:
        """In lower case, with single spaces. Empty for a quotation, which is never structure."""
        start = " ".join(self.text[:SPAN].lower().split())
        return "" if start.startswith(">") else start

    @property
    def level(self) -> int:
        """1 to 6 for a heading, 7 for a line that opens in bold, else 0."""
        start = self.text[:12].lstrip()
        return min(6, len(start) - len(start.lstrip("#"))) or 7 * start.startswith(("**", "__"))

    @property
    def bullet(self) -> str | None:
        return self.text[found.end() :].strip() if (found := _BULLET.match(self.text)) else None

    @property
    def field(self) -> tuple[str, str]:
        """The label and value of `**Status:** x`, `- status: x`, `| Status | x |` or `## Status`."""
        if self.fenced or self.text.lstrip().startswith((">", "- \\")):
            return "", ""
        head = re.sub(r"\s", " ", self.text[:SPAN]).replace("İ", "I").lower()
        if not (found := _FIELD.match(head.replace("__", "**"))):
            return "", ""
        value = self.text[found.end() :]
        closing = _AFTER_LABEL.match(value)
        return " ".join(re.split("[ _-]+", found[1].strip(" _-"))), value[closing.end() if closing else 0 :].strip()


def scan(text: str, boundary: re.Pattern[str] | None = None) -> list[Line]:
    """If some fence is left open, fences cannot be trusted to pair up, so none reaches past a `boundary`."""
    texts = text.removesuffix("\n").split("\n") if text else []
    spans, balanced = _fences(texts, None)
    if boundary and not balanced:
        spans, _ = _fences(texts, boundary)
    lines = [Line(each) for each in texts]
    for first, last in spans:
        for line in lines[first : last + 1]:
            line.fenced = True
    return lines


def _fences(texts: list[str], boundary: re.Pattern[str] | None) -> tuple[list[tuple[int, int]], bool]:
    spans, marker, opened, balanced = [], "", 0, True
    for index, text in enumerate(texts):
        found = _FENCE.match(text[:SPAN])
        if marker and boundary and boundary.match(Line(text).start):
            marker = ""
        elif found and not marker:
            marker, opened = found[1], index
        elif found and found[1].startswith(marker):
            if found[2]:  # only an opening fence names a language
                balanced = False
            else:
                spans.append((opened, index))
                marker = ""
    return spans, balanced and not marker


def joined(lines: Iterable[Line]) -> str:
    return "\n".join(line.text for line in lines).strip("\n")


def closed(text: str) -> str:
    """With any open fence closed, so that it cannot swallow what is written after it."""
    marker = ""
    for line in text.split("\n") if "```" in text or "~~~" in text else ():
        if found := _FENCE.match(line[:SPAN]):
            marker = "" if marker and found[1].startswith(marker) and not found[2] else marker or found[1]
    return f"{text}\n{marker}" if marker else text


def value_at(lines: Sequence[Line], index: int) -> str:
    """A field's value, which may stand on a line below its label."""
    below = (line.text.strip() for line in lines[index + 1 : index + 4] if line.text.strip(" \t=-"))
    return lines[index].field[1] or next(below, "")
