"""Screens load on first use, which keeps the first frame quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from thales_tui.ui.feed import AnyFeed
    from thales_tui.ui.screens.run import RunScreen


def screen_for(feed: "AnyFeed") -> "RunScreen[Any]":
    protocol = feed.run.protocol.name
    module = import_module(f"thales_tui.ui.{protocol}.screen")
    screen: RunScreen[Any] = getattr(module, f"{protocol.capitalize()}Screen")(feed)
    return screen
