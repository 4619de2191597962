"""A document that is told everything that it should show, and redraws only the difference."""

from collections.abc import Sequence
from dataclasses import replace

from textual.content import Content

from thales_tui.ui.widgets.document import Document, Part


class Page(Document):
    ALLOW_MAXIMIZE = True
    BINDING_GROUP_TITLE = "Text"
    _parts: Sequence[Part] = ()
    _subject: object = None

    def sync(self, subject: object, parts: Sequence[Part]) -> None:
        """A new `subject` starts from the top. The same one keeps the reader's place."""
        old, self._parts = self._parts, parts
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


def _differ(old: Part, new: Part) -> bool:
    """Two `Content`s are equal if their text is, whatever their styles."""
    if isinstance(old, Content) and isinstance(new, Content):
        return not old.is_same(new)
    return old is not new and old != new


def _continuation(old: Part, new: Part) -> str:
    if isinstance(old, Content) or isinstance(new, Content) or replace(new, text=old.text) != old:
        return ""
    return new.text[len(old.text) :] if new.text.startswith(old.text) else ""
