"""Starting a thread from the user's configuration, and checking that."""

import os
from collections.abc import Sequence
from pathlib import Path

from thales_tui import trust
from thales_tui.agents.events import Noticed
from thales_tui.catalog import launch
from thales_tui.engine.events import check_text
from thales_tui.engine.recorder import now
from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.threads import hooks
from thales_tui.threads.chores import own_library
from thales_tui.threads.config.library import Library, load
from thales_tui.threads.events import AgentAdded, TaskRef, ThreadSet
from thales_tui.threads.protocol import PROTOCOL
from thales_tui.threads.state import Thread
from thales_tui.threads.tasks import file as task_file
from thales_tui.threads.tasks.task import lint, obstacles


def start_thread(
    project: Path,
    options: launch.Options,
    name: str,
    message: str,
    *,
    config: Path | None = None,
    in_place: bool = False,
    task: TaskRef | None = None,
    title: str = "",
    notices: Sequence[Noticed] = (),
) -> RunFolder:
    library = load(project, config)
    pipeline = library.pipeline(name)
    check_text(message, "The message")
    # What the user keeps, or has just named, is theirs. What merely lies in the project needs their word.
    if library.origin != "project" or options.trust:
        trust.trust(hooks.grant(hook, library.home.resolve()) for hook in pipeline.hooks.values())
    first = ThreadSet(
        pipeline=pipeline,
        message=message,
        config=config and _from_project(config, project),
        home=_from_project(library.home, project),
        in_place=in_place,
        timezone=options.settings(project).timezone,
        task=task,
        model_named=bool(options.flags.get("model")),
    )
    warnings = [Noticed(text=warning) for warning in library.warnings_for(name)]
    return launch.create(project, options, PROTOCOL, f"{name}: {title or message}", first, *notices, *warnings)


def _from_project(path: Path, project: Path) -> str:
    """Relative if it lies in the project, so that the two can move together."""
    inside = path.resolve().is_relative_to(project.resolve())
    return os.path.relpath(path.resolve(), project.resolve()) if inside else str(path.resolve())


def library_of(folder: RunFolder, run: Run[Thread], config: Path | None = None, agreed: bool = False) -> Library:
    """The configuration that a thread was started with, unless another is named."""
    if config:
        return load(folder.project, config)
    if run.state.setup and (named := run.state.setup.config) and not launch.is_own(folder):
        trust.require(f"The run {folder.id}", [f"take agents from {folder.project / named}"], agreed=agreed)
    return own_library(run.state, folder.project)


def add_agent(
    folder: RunFolder, run: Run[Thread], name: str, message: str, config: Path | None = None, agreed: bool = False
) -> None:
    library = library_of(folder, run, config, agreed)
    if name not in library.agents:
        raise UserError(
            library.errors.get(name) or f"There is no agent {name!r}. There are: {', '.join(library.agents)}."
        )
    launch.send(folder, AgentAdded(agent=library.agents[name], message=message))


def check(project: Path, config: Path | None = None, named: str | Path | None = None) -> list[tuple[str, str]]:
    """What is wrong with the configuration and the task file, as "error" or "warning"; and what is "held"."""
    library = load(project, config)
    found = [("error", text) for text in dict.fromkeys(library.errors.values())]
    found += [("warning", text) for text in library.warnings]
    if named or task_file.present(project):
        tasks = task_file.TaskFile(path := task_file.find(project, named)).read()
        problems, held = lint(tasks, library.templates), obstacles(tasks, library.templates, now())
        found += [(each.level, f"{path.name}:{each.line}: {each.code}: {each.message}") for each in problems]
        found += [("held", f"{path.name}:{task.line}: {obstacle}") for task, obstacle in held if obstacle]
    return found
