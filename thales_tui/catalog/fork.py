"""A new run that shares another's history up to some point. The parent is only read."""

from itertools import islice
from pathlib import Path
from typing import Any

from thales_tui import catalog, trust
from thales_tui.catalog import launch
from thales_tui.catalog.foreign import NEVER_STARTED
from thales_tui.engine.events import Forked, Parked, SettingsChanged
from thales_tui.engine.recorder import now
from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.runs.folder import INTERRUPTED, RunFolder, is_readable
from thales_tui.runs.journal import Journal, lines_of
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
    with journal.open() as source:
        history = b"".join(islice(source, cut))
    then = Run.new(run.protocol)
    then.follow(Journal(journal.path, journal.vocabulary, history))
    forked = Forked(
        parent=parent.id,
        cycle=max((mark.cycle for mark in then.marks), default=0),
        scripted=not (options.flags.get("model") or options.flags.get("base_url")),
    )
    # A run that another tool wrote remembers no settings, so it takes today's.
    wanted = settings.for_run() if parent.foreign_protocol else options.over(then.settings, settings)
    own = [
        *[Parked(reason=INTERRUPTED, fault=False)] * (then.status == "running"),
        forked,
        *[Parked(reason=f"Forked from {parent.id}.", fault=False)] * (not then.ended),
        SettingsChanged(settings=wanted),
    ]
    names = () if (parent.path / FOLDER).is_symlink() else run.lab.attachments
    originals = {name: parent.path / FOLDER / name for name in names}
    attached = {name: path.read_bytes() for name, path in originals.items() if is_readable(path)}
    journal_bytes = history + lines_of(own, now(), then.seq)
    if parent.is_sample:  # it was shipped with us, and so is beyond doubt
        trust.trust(run.settings.grants())
    return launch.new_run(
        project, run.protocol, run.title, journal_bytes, attached, 0 if parent.is_sample else then.seq
    )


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
