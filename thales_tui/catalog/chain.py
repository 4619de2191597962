"""One run's result as the start of another."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from thales_tui import catalog
from thales_tui.catalog import launch, library
from thales_tui.debate.events import Chained
from thales_tui.debate.state import Debate
from thales_tui.engine.recorder import Recorder
from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.text import quoted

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
    """The run that a finished debate hands on to next, created if need be. None once all have ended."""
    if folder.is_read_only or folder.protocol() != "debate":
        return None
    run = catalog.load(folder)[0]
    for link in run.state.chained:
        started = (each for each in library.folders(folder.project) if each.id == link.run)
        if (earlier := next(started, None)) and not catalog.load(earlier)[0].ended:
            return earlier
    if run.status != "completed" or len(run.state.chained) >= len(run.state.setup.chain):
        return None
    with launch.ready(folder, options) as (recorder, _):
        return _hand_on(recorder)


def _hand_on(recorder: Recorder[Debate]) -> RunFolder:
    run, project = recorder.run, recorder.folder.project
    setup, (task, winner) = run.state.setup, task_and_answer(run)
    target = setup.chain[len(run.state.chained)]
    attached = [recorder.folder.path / "attachments" / name for name in run.lab.attachments]
    options = launch.Options(run.settings.model_dump(), attach=attached)
    if target == "reason":
        started = launch.start_debate(project, options, setup.model_copy(update={"draft": winner, "chain": []}))
    elif target not in OWN_TARGETS:
        from thales_tui.catalog.threads import start_thread

        started = start_thread(project, options, target, with_answer(task, winner), title=task)
    else:
        kind = "coding" if target == "debug" else None
        started = launch.start_investigation(project, options, with_answer(task, winner), kind=kind)
    recorder.record(Chained(target=target, run=started.id))
    return started
