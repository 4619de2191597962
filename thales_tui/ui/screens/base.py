"""What all our screens share."""

from typing import TYPE_CHECKING, cast

from textual.screen import Screen

if TYPE_CHECKING:
    from thales_tui.ui.app import ThalesApp


class ThalesScreen(Screen[None]):
    @property
    def thales(self) -> "ThalesApp":
        return cast("ThalesApp", self.app)
