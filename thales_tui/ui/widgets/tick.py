"""A checkbox whose state shows in its shape, not in its colour alone."""

from textual.widgets import Checkbox


class Tick(Checkbox):
    def on_mount(self) -> None:
        self.compact = True

    @property
    def BUTTON_INNER(self) -> str:  # type: ignore[override]
        return "✓" if self.value else " "
