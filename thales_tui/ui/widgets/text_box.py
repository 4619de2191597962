"""Where the user types. It takes a paste whole, and keeps its text as a draft until that is sent."""

from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from thales_tui.drafts import Draft
from thales_tui.text import printable
from thales_tui.ui.content import line


class TextBox(TextArea):
    def __init__(
        self,
        title: str = "",
        *,
        draft: Draft | None = None,
        text: str = "",
        placeholder: str = "",
        id: str | None = None,
    ) -> None:
        kept = draft.read() if draft else ""
        super().__init__(printable(kept or text), id=id, placeholder=placeholder, highlight_cursor_line=False)
        self.border_title = line(title) if title else None
        self.cursor_blink = False
        self._draft, self._original = draft, printable(text)

    @property
    def items(self) -> list[str]:
        """One item a line, without the bullets that people type."""
        return [each.strip().removeprefix("- ") for each in self.text.splitlines() if each.strip()]

    @property
    def is_edited(self) -> bool:
        return self.text != self._original

    def edit(self, edit: Edit) -> EditResult:
        edit.text = printable(edit.text.replace("\r\n", "\n").replace("\r", "\n"))
        return super().edit(edit)

    def on_text_area_changed(self) -> None:
        if self._draft:
            self._draft.write(self.text if self.is_edited else "")

    def sent(self) -> None:
        """The text is safe elsewhere now."""
        self.text = self._original
        if self._draft:
            self._draft.write("")
