"""What changed between two texts, word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from textual.content import Content

from thales_tui.ui.content import text

MAX_WORDS = 3_000  # in one changed stretch; the matcher is quadratic at worst
ALIKE = 0.4  # below this, the words in common are chance, and marking around them only hides both texts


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
    matcher = SequenceMatcher(None, [word.strip() for word in before], [word.strip() for word in after])
    if old == new:
        yield text(new)
    elif max(len(before), len(after)) > MAX_WORDS or matcher.ratio() < ALIKE:
        yield from _replaced(old, new)
    else:
        for change, i, j, k, m in matcher.get_opcodes():
            gone, come = "".join(before[i:j]), "".join(after[k:m])
            yield from [text(come)] if change == "equal" else _replaced(gone.rstrip() if come else gone, come)


def _replaced(old: str, new: str) -> Iterator[Content]:
    yield from _marked(old, "[-", "-]", "strike $text-error")
    yield from _marked(new, "{+", "+}", "$text-success on $success 12%")


def _marked(words: str, opening: str, closing: str, style: str) -> Iterator[Content]:
    if body := words.strip():
        lead, _, trail = words.partition(body)
        yield text(lead) + text(f"{opening}{body}{closing}", style) + text(trail or " ")
