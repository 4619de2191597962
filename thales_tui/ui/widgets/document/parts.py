"""What a document is made of. Parts follow one another with no gap."""

from dataclasses import dataclass

from textual.content import Content
from textual.style import Style

LINK_STYLE = "$reference underline"
_LABEL = Style.from_meta({"label": True})


@dataclass(frozen=True)
class Markdown:
    text: str


@dataclass(frozen=True)
class Plain:
    """Shown as written, and wrapped."""

    text: str
    style: str = ""


@dataclass(frozen=True)
class Code:
    """`language` is a Pygments name, such as "python" or "diff"."""

    text: str
    language: str = ""


Part = Markdown | Plain | Code | Content


def link(label: str, reference: str | None = None, style: str = LINK_STYLE) -> Content:
    """A piece of a `Content` line that leads to `reference`, which defaults to the label."""
    return Content.styled(label, style).stylize(leading_to(reference or label))


def labelled(label: Content, value: Content, column: int) -> Content:
    """`value` keeps to the right of `column`, however it wraps."""
    lead = label.pad_right(column - label.cell_length).stylize(_LABEL)
    return lead + Content("\n" + " " * column).join(value.split("\n"))


def label_width(line: Content) -> int | None:
    return next((span.end for span in line.spans if span.style is _LABEL), None)


def leading_to(reference: str) -> Style:
    return Style.from_meta({"reference": reference})


def reference_of(style: Style | str) -> str | None:
    return None if isinstance(style, str) else style.meta.get("reference")
