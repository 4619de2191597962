"""The one place that knows every protocol. Each is loaded when a run first needs it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from thales_tui.runs.folder import RunFolder

if TYPE_CHECKING:
    from thales_tui.engine.run import Protocol, Run
    from thales_tui.runs.journal import Journal

_PACKAGES = {"investigation": "investigation", "debate": "debate", "thread": "threads"}


def package_of(folder: RunFolder) -> str:
    return f"thales_tui.{_PACKAGES[folder.protocol()]}"


def protocol_of(folder: RunFolder) -> "Protocol[Any]":
    protocol: Protocol[Any] = import_module(f"{package_of(folder)}.protocol").PROTOCOL
    return protocol


def load(folder: RunFolder) -> tuple["Run[Any]", "Journal"]:
    """A run as it stands, and the journal from which to follow it. This writes nothing."""
    if folder.foreign_protocol:
        from thales_tui.catalog.foreign import load_foreign

        return load_foreign(folder)
    return protocol_of(folder).load(folder)
