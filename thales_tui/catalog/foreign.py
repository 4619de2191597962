"""Runs that other tools wrote, with no journal. Each is read into one that exists only in memory."""

from importlib import import_module
from typing import Any

from thales_tui import catalog
from thales_tui.config import RunSettings
from thales_tui.engine.events import Ended, Parked, RunStarted
from thales_tui.engine.recorder import now
from thales_tui.engine.run import Run
from thales_tui.runs.events import Event, Record
from thales_tui.runs.folder import FORMAT, RunFolder
from thales_tui.runs.journal import Journal
from thales_tui.text import one_line

NEVER_STARTED = "It was never started."


def load_foreign(folder: RunFolder) -> tuple[Run[Any], Journal]:
    protocol = catalog.protocol_of(folder)
    reading = import_module(f"{catalog.package_of(folder)}.imported.read").read_ledger(folder.path)
    began, ended = (reading.events[0][0], reading.events[-1][0]) if reading.events else (now(), now())
    title = one_line(reading.title, 200) or folder.id
    timed: list[tuple[Any, Event]] = [
        (began, RunStarted(format=FORMAT, protocol=protocol.name, title=title, settings=RunSettings())),
        *reading.events,
    ]
    if not isinstance(timed[-1][1], Ended):
        reason = "It has no journal, so going on makes a copy." if reading.started else NEVER_STARTED
        timed.append((ended, Parked(reason=reason)))
    data = b"".join(Record(seq, time, event).line() for seq, (time, event) in enumerate(timed, 1))
    run, journal = Run.new(protocol), Journal(folder.path, protocol.vocabulary, data)
    run.follow(journal)
    return run, journal
