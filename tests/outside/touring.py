"""Looking at everything that a run's screen can show."""

from textual.widgets import TabPane

from tests.outside.forging import is_harmless
from tests.ui.pilot import screen_text
from thales_tui.ui.widgets.shelf import Shelf


async def tour(user, screen, depth=1):
    """What each tab shows, with the last things on its shelf."""
    seen = []
    for pane in screen.query(TabPane):
        screen.open_tab(pane.id)
        for shelf in [None, *list(pane.query(Shelf)) * depth]:
            if shelf:
                shelf.action_step(-1)
            await user.pilot.pause()
            seen.append(screen_text(user.app))
    assert all(map(is_harmless, seen))
    return "\n".join(seen)
