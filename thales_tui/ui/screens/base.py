"""What all our screens share."""

from typing import TYPE_CHECKING, cast

from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget

if TYPE_CHECKING:
    from thales_tui.ui.app import ThalesApp


class ThalesScreen(Screen[None]):
    # Textual's own repaints the whole screen at each change of focus.
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)

    @property
    def thales(self) -> "ThalesApp":
        return cast("ThalesApp", self.app)

    def on_compose(self) -> None:
        """Textual sets these after the first layout, which would style and paint everything twice."""
        across, down = self.thales.HORIZONTAL_BREAKPOINTS, self.thales.VERTICAL_BREAKPOINTS
        for length, breakpoints in zip(self.app.size, (across, down), strict=True):
            self.add_class(*self._get_breakpoint_classes(length, breakpoints or []), update=False)
