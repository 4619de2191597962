"""Keeping outside text as text: from users, models, files and the web."""

import re

_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace whatever could drive a terminal or reorder a line. Tabs and line feeds stay.

    Each character is judged alone, so a sequence split over two fragments cannot slip through.
    """
    return _UNSAFE.sub(lambda found: "" if found[0] == "\r" else "\ufffd", text)


def encodable(text: str) -> str:
    """Replace lone surrogates, which JSON can carry and UTF-8 cannot."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def one_line(text: str, limit: int | None = None) -> str:
    """Fold all white space into single spaces, and cut to `limit` characters with an ellipsis."""
    if limit is None:
        return " ".join(text.split())
    line = " ".join(text.lstrip()[: limit * 8].split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def quoted(text: str) -> str:
    """A Markdown block quote, so that no line of `text` can pass for part of the file around it."""
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())


def fenced(text: str, language: str = "") -> str:
    """A Markdown code block that nothing in `text` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def code_span(text: str) -> str:
    """Markdown that shows `text` as written, on one line."""
    ticks = "`" * max([1, *(len(run) + 1 for run in re.findall("`+", text))])
    pad = " " * ("`" in text)
    return f"{ticks}{pad}{one_line(text)}{pad}{ticks}"


def slug(text: str, limit: int = 40) -> str:
    """The first few words, fit for a folder's name."""
    words = "-".join(re.findall("[a-z0-9]+", text[: limit * 4].lower().replace("'", "")))
    return (words if len(words) <= limit else words[: limit + 1].rpartition("-")[0] or words[:limit]) or "run"
