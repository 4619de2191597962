"""What is wrong with a form, under its fields."""

from textual.widgets import Static

from thales_tui.ui.content import message


class Problem(Static):
    def tell(self, error: object) -> None:
        """An empty text hides it."""
        self.update(message(error))
        self.display = bool(str(error))
