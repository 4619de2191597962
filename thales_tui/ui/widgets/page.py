"""A document that is told everything that it should show, and redraws only the difference."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from textual.content import Content

from thales_tui.ui.widgets.document import Document, Part

CHARACTERS_A_FRAME = 500_000  # about 15 ms to cut into blocks


class Page(Document):
    ALLOW_MAXIMIZE = True
    BINDING_GROUP_TITLE = "Text"
    _parts: Sequence[Part] = ()
    _subject: object = None
    _wanted: Sequence[Part] = ()  # longer than `_parts` while a long text is being taken in
    _more_is_due = False

    def sync(self, subject: object, parts: Sequence[Part]) -> None:
        """A new `subject` starts from the top. The same one keeps the reader's place."""
        old = self._parts if subject == self._subject else ()
        self._wanted, parts = parts, parts[: len(old) + _enough_for_a_frame(parts[len(old) :])]
        self._parts = parts
        if len(parts) < len(self._wanted) and not self._more_is_due:
            self._more_is_due = self.call_after_refresh(self._take_more)
        if subject != self._subject:
            self._subject = subject
            return self.show(parts)
        same = next((i for i, (a, b) in enumerate(zip(old, parts, strict=False)) if _differ(a, b)), None)
        if same is None:
            same = min(len(old), len(parts))
        elif same == len(old) - 1 and (more := _continuation(old[same], parts[same])):
            self.extend_last(more)
            same += 1
        if same < max(len(old), len(parts)):
            self.replace_from(same, parts[same:])
        return None

    def find(self, text: str) -> bool:
        self._take_the_rest()
        return super().find(text)

    def scroll_to_part(self, index: int) -> None:
        self._take_the_rest()
        super().scroll_to_part(index)

    def _take_more(self) -> None:
        self._more_is_due = False
        self.sync(self._subject, self._wanted)

    def _take_the_rest(self) -> None:
        while len(self._parts) < len(self._wanted):
            self.sync(self._subject, self._wanted)


def _enough_for_a_frame(parts: Sequence[Part]) -> int:
    sizes = accumulate(len(part if isinstance(part, Content) else part.text) for part in parts)
    return next((count for count, size in enumerate(sizes, 1) if size > CHARACTERS_A_FRAME), len(parts))


def _differ(old: Part, new: Part) -> bool:
    """Two `Content`s are equal if their text is, whatever their styles."""
    if isinstance(old, Content) and isinstance(new, Content):
        return not old.is_same(new)
    return old is not new and old != new


def _continuation(old: Part, new: Part) -> str:
    if isinstance(old, Content) or isinstance(new, Content) or replace(new, text=old.text) != old:
        return ""
    return new.text[len(old.text) :] if new.text.startswith(old.text) else ""
