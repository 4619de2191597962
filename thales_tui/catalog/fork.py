"""A new run that shares another's history up to some point. The parent is only read."""

import shutil
from itertools import islice
from pathlib import Path
from typing import Any

from thales_tui import catalog, trust
from thales_tui.catalog import launch
from thales_tui.catalog.foreign import NEVER_STARTED
from thales_tui.catalog.library import is_readable
from thales_tui.engine.events import Forked, Parked, SettingsChanged
from thales_tui.engine.recorder import Recorder
from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.tools.attachments import FOLDER


def fork_run(
    project: Path, parent: RunFolder, options: launch.Options, *, cycle: int | None = None, seq: int | None = None
) -> RunFolder:
    """Share the history through a `cycle`, or through the event `seq`, or all of it."""
    run, journal = catalog.load(parent)
    if run.reason == NEVER_STARTED:
        raise UserError(f"{parent.id} was never started, so there is nothing to go on from. Start a new run.")
    project = project if parent.is_sample else parent.project
    settings = options.settings(project)
    trust.trust(settings.for_run().grants())
    cut = max(seq or run.seq, _opening(run)) if cycle is None else _end_of(run, cycle)
    folder = launch.new_folder(project, run.protocol.name, run.title)
    with journal.open() as source, folder.journal.open("wb") as copy:
        copy.writelines(islice(source, cut))
    for name in run.lab.attachments:
        if is_readable(original := parent.path / FOLDER / name):
            (folder.path / FOLDER).mkdir(exist_ok=True)
            shutil.copyfile(original, folder.path / FOLDER / name)
    with Recorder(folder, run.protocol) as recorder:
        shared = max((mark.cycle for mark in recorder.run.marks), default=0)
        scripted = not (options.flags.get("model") or options.flags.get("base_url"))
        nonce = launch.adopt(run.settings) if parent.is_sample else ""
        recorder.record(Forked(parent=parent.id, cycle=shared, scripted=scripted, nonce=nonce))
        if not recorder.run.ended:
            recorder.record(Parked(reason=f"Forked from {parent.id}.", fault=False))
        # A run that another tool wrote remembers no settings, so it takes today's.
        wanted = settings.for_run() if parent.foreign_protocol else options.over(recorder.run.settings, settings)
        recorder.record(SettingsChanged(settings=wanted))
    return folder


def _opening(run: Run[Any]) -> int:
    """The last event before the first cycle. A fork is never cut earlier, so it always has its task."""
    return next((mark.seq - 1 for mark in run.marks if mark.kind == "cycle"), run.seq)


def _end_of(run: Run[Any], cycle: int) -> int:
    """Where a cycle closed; or, if a checkpoint followed, where that opened, so that it can be answered anew."""
    if cycle == 0:
        return _opening(run)
    ends = [mark for mark in run.marks if mark.kind == "end"]
    if not (end := next((mark for mark in ends if mark.cycle == cycle), None)):
        raise UserError(f"Cycle {cycle} has not ended in this run. Choose from 0 to {ends[-1].cycle if ends else 0}.")
    after = (mark for mark in run.marks if mark.kind == "question" and mark.cycle == cycle and mark.seq > end.seq)
    return next(after, end).seq
