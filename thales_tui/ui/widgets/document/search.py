"""Finding text as it is shown, without rendering the blocks that cannot hold it."""

import re
from collections.abc import Iterator

from thales_tui.text import printable
from thales_tui.ui.widgets.document.sheet import Place, Sheet

_WORD = re.compile(r"[^\W_]+")


class Search:
    """Literal, and blind to case."""

    def __init__(self, text: str) -> None:
        text = printable(text)
        self._pattern = re.compile(re.escape(text), re.IGNORECASE)
        # Markup may stand between the words in the source, so each is looked for alone.
        self._words = _WORD.findall(text.casefold())

    def matches(self, sheet: Sheet, index: int) -> list[tuple[int, int]]:
        block = sheet.blocks[index]
        source = (block.mode.detail + block.text).casefold()
        if not all(word in source for word in self._words):
            return []
        return [found.span() for found in self._pattern.finditer(sheet.render(index).text)]

    def after(self, sheet: Sheet, place: Place, step: int) -> Iterator[Place | None]:
        """The nearest match beyond `place`, downwards for a step of 1 and upwards for -1. Wraps round.

        Each block that has none gives None, so that the caller can stop for breath.
        """
        count = len(sheet.blocks)
        for distance in range(count + 1 if count else 0):
            index = (min(place.block, count - 1) + distance * step) % count
            for start, _ in self.matches(sheet, index)[::step] if index < len(sheet.blocks) else ():
                if distance or (start - place.offset) * step > 0:
                    yield Place(index, start)
            yield None
