"""Whole runs, written out ahead by a model, for the demo and the samples. Their tools run for real."""

from importlib import import_module

from thales_tui.errors import UserError
from thales_tui.scripted.plays.stage import Play

_MODULES = {"demo": "demo", "bakery": "bakery", "reminders": "reminders", "receipts": "receipts", "bills": "lost_cent"}


def play_named(name: str) -> Play:
    if name not in _MODULES:
        raise UserError(f"This run follows a script, {name!r}, that this version does not have.")
    play: Play = import_module(f"{__name__}.{_MODULES[name]}").PLAY
    return play
