"""One run's result as the start of another."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from thales_tui import catalog
from thales_tui.catalog import launch, library
from thales_tui.debate.events import Chained
from thales_tui.debate.state import Debate
from thales_tui.engine.events import Linked
from thales_tui.engine.recorder import Recorder
from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.text import quoted
from thales_tui.tools.attachments import FOLDER

OWN_TARGETS = ("thales", "debug", "reason")


def check_targets(project: Path, targets: Sequence[str]) -> None:
    for target in targets:
        if target not in OWN_TARGETS:
            from thales_tui.threads.config.library import load

            if target not in (known := load(project)).templates:
                listed = ", ".join([*OWN_TARGETS, *known.templates])
                raise UserError(
                    known.errors.get(target) or f"{target!r} is not an option or a chain target. The targets: {listed}."
                )


def task_and_answer(run: Run[Any]) -> tuple[str, str]:
    """What a run was asked, and the text that it arrived at."""
    state = run.state
    if isinstance(state, Debate) and state.last_decided:
        return state.setup.task, state.last_decided.winner.text
    if getattr(state, "deliveries", None):
        return state.task, state.deliveries[-1].result.answer
    if not run.result:
        raise UserError(f"{run.name or 'That run'} has no result to start from yet.")
    return run.title, run.result


def with_answer(task: str, answer: str) -> str:
    return f"{task}\n\nEarlier work arrived at this. Start from it; evidence outranks it.\n\n{quoted(answer)}"


def next_in_chain(folder: RunFolder, options: launch.Options) -> RunFolder | None:
    """What is to run after a debate, or after a link of its chain, created if need be. None once all have ended."""
    if folder.is_read_only:
        return None
    run = catalog.load(folder)[0]
    if run.status not in ("completed", "aborted"):
        return None
    if isinstance(run.state, Debate) and run.state.setup.chain:
        return _next_link(folder, options, resuming=True)
    if run.link is None:
        return None
    for other in library.folders(folder.project):
        if other.id == run.link.debate and not other.is_read_only:
            return _next_link(other, options, resuming=False)
    return None


def _next_link(debate: RunFolder, options: launch.Options, resuming: bool) -> RunFolder | None:
    """Only `resuming` the debate itself takes up a link that the user has left parked."""
    run, known = catalog.load(debate)[0], {each.id: each for each in library.folders(debate.project)}
    if not isinstance(run.state, Debate) or run.status != "completed":
        return None
    for link in run.state.chained:
        if link.run in known and not catalog.load(known[link.run])[0].ended:
            return known[link.run] if resuming else None
    if (place := len(run.state.chained)) >= len(run.state.setup.chain):
        return None
    with launch.ready(debate, options) as (recorder, _):
        if len(recorder.run.state.chained) > place:  # another process got here first
            return None
        target = (targets := run.state.setup.chain)[place]
        words = f"Link {place + 1} of {len(targets)}, {target}: from the winner of the debate {debate.id}."
        origin = Linked(text=words, debate=debate.id, place=place + 1, target=target)
        started = _started_before(recorder, origin) or _start(recorder, origin, options.trust)
        recorder.record(Chained(target=target, run=started.id))
        return started


def _started_before(debate: Recorder[Debate], origin: Linked) -> RunFolder | None:
    """A run that was created just before a kill, which the debate never got to record."""
    for told in library.summaries(debate.folder.project):
        with suppress(ValueError, TypeError):
            is_new = datetime.fromisoformat(told["created"]) >= debate.run.began
            if is_new and (told["parent"], told.get("link")) == (origin.debate, origin.place):
                return RunFolder(Path(told["path"]))
    return None


def _start(debate: Recorder[Debate], origin: Linked, trusted: bool) -> RunFolder:
    run, project, target = debate.run, debate.folder.project, origin.target
    task, winner = task_and_answer(run)
    attached = [debate.folder.path / FOLDER / name for name in run.lab.attachments]
    options = launch.Options(run.settings.model_dump(), trusted, attached)
    if target == "reason":
        from thales_tui.debate.protocol import PROTOCOL, opening

        setup = run.state.setup.model_copy(update={"draft": winner, "chain": []})
        return launch.create(project, options, PROTOCOL, task, opening(setup, secrets.randbits(48)), origin)
    message = with_answer(task, winner)
    if target in OWN_TARGETS:
        from thales_tui.investigation import protocol

        first = protocol.opening(message, kind="coding" if target == "debug" else None)
        return launch.create(project, options, protocol.PROTOCOL, task, first, origin)
    from thales_tui.catalog.threads import start_thread

    return start_thread(project, options, target, message, title=task, notices=[origin])
