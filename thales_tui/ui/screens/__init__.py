"""Screens load on first use, which keeps the first frame quick."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from thales_tui import catalog
from thales_tui.runs.folder import RunFolder
from thales_tui.text import one_line, printable

if TYPE_CHECKING:
    from thales_tui.ui.feed import AnyFeed
    from thales_tui.ui.screens.run import RunScreen


def screen_for(feed: "AnyFeed") -> "RunScreen[Any]":
    protocol = feed.run.protocol.name
    module = import_module(f"thales_tui.ui.{protocol}.screen")
    screen: RunScreen[Any] = getattr(module, f"{protocol.capitalize()}Screen")(feed)
    return screen


def blame_on_stranger(screens: Sequence[object], error: BaseException) -> str:
    """A forged journal can fold into a state that no real run reaches, and no screen can draw."""
    from thales_tui.catalog.launch import is_own

    feed: AnyFeed | None = next((screen.feed for screen in reversed(screens) if hasattr(screen, "feed")), None)
    if feed is None or feed.folder.is_read_only or is_own(feed.folder):
        return ""
    return printable(
        f"{feed.folder.path} cannot be shown ({one_line(repr(error), 160)}). It was not started here, and its "
        "journal may be damaged or forged. Get a fresh copy."
    )


def feed_for(folder: RunFolder, replay: bool) -> "AnyFeed":
    """Reads the whole journal, so it belongs in a thread."""
    from thales_tui.engine.history import History
    from thales_tui.runs.journal import Journal
    from thales_tui.ui.feed import Feed
    from thales_tui.ui.replay import Replay

    if not replay:
        return Feed(folder, *catalog.load(folder))
    protocol = catalog.protocol_of(folder)
    journal = catalog.load(folder)[1] if folder.foreign_protocol else Journal(folder.journal, protocol.vocabulary)
    return Replay(folder, History(protocol, journal))
