"""The palette's list of themes."""

from collections.abc import Callable

from textual.command import CommandPalette
from textual.theme import BUILTIN_THEMES, ThemeProvider

from thales_tui.ui.themes import is_legible


class Themes(ThemeProvider):
    @property
    def commands(self) -> list[tuple[str, Callable[[], None]]]:
        """Ours and the user's, then those of Textual's in which our colours can be read."""
        themes, every = self.app.available_themes, super().commands
        own = [each for each in every if themes[each[0]] is not BUILTIN_THEMES.get(each[0])]
        return own + [each for each in every if each not in own and is_legible(themes[each[0]])]


def choose_theme() -> CommandPalette:
    return CommandPalette(providers=[Themes], placeholder="Search for themes…")
