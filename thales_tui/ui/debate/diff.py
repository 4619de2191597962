"""What changed between two texts, word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from textual.content import Content

from thales_tui.ui.content import text

MAX_WORDS = 3_000  # in one changed stretch; the matcher is quadratic at worst


@lru_cache(maxsize=8)
def word_diff(old: str, new: str) -> list[Content]:
    """Lines, with what went as [-so-] and what came as {+so+}."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    pieces: list[Content] = []
    for _, i, j, k, m in SequenceMatcher(None, before, after).get_opcodes():
        pieces += _words("".join(before[i:j]), "".join(after[k:m]))
    return Content("").join(pieces).split("\n", allow_blank=True)


def _words(old: str, new: str) -> Iterator[Content]:
    before, after = (re.findall(r"\S+\s*|\s+", each) for each in (old, new))
    if old == new or max(len(before), len(after)) > MAX_WORDS:
        changes = [("equal" if old == new else "replace", 0, len(before), 0, len(after))]
    else:
        matcher = SequenceMatcher(None, [word.strip() for word in before], [word.strip() for word in after])
        changes = list(matcher.get_opcodes())
    for change, i, j, k, m in changes:
        if change == "equal":
            yield text("".join(after[k:m]))
        else:
            yield from _marked("".join(before[i:j]), "[-", "-]", "strike $text-error")
            yield from _marked("".join(after[k:m]), "{+", "+}", "$text-success on $success 12%")


def _marked(words: str, opening: str, closing: str, style: str) -> Iterator[Content]:
    if body := words.rstrip():
        yield text(f"{opening}{body}{closing}", style) + text(words[len(body) :] or " ")
