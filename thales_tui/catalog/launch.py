"""Creating a run, and readying one to be driven."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from thales_tui import catalog, trust
from thales_tui.config import RunSettings, Settings, load_settings
from thales_tui.engine import commands
from thales_tui.engine.events import Command, RunStarted, SettingsChanged
from thales_tui.engine.recorder import Recorder, now
from thales_tui.engine.run import Protocol, Run
from thales_tui.runs.events import Event
from thales_tui.runs.folder import FORMAT, HOMES, RunFolder
from thales_tui.text import one_line, slug


@dataclass(frozen=True)
class Options:
    """What the user gave for this command: settings as flags, and whether to trust what asks for it."""

    flags: Mapping[str, Any] = field(default_factory=dict)
    trust: bool = False

    def settings(self, project: Path) -> Settings:
        return load_settings(project, self.flags, agreed=self.trust)


def start_investigation(project: Path, options: Options, task: str, /, **framing: Any) -> RunFolder:
    from thales_tui.investigation.protocol import PROTOCOL, opening

    first = opening(task, **framing)
    return _create(project, options, PROTOCOL, f"{now():%Y%m%d-%H%M}-{slug(task)}", task, first)


def _create(
    project: Path, options: Options, protocol: Protocol[Any], name: str, title: str, *first: Event
) -> RunFolder:
    settings = options.settings(project).for_run()
    trust.trust(settings.grants())
    folder = RunFolder.create(project / HOMES[protocol.name], name)
    with Recorder(folder, protocol) as recorder:
        started = RunStarted(format=FORMAT, protocol=protocol.name, title=one_line(title, 200), settings=settings)
        recorder.record(started, *first)
    return folder


@contextmanager
def ready(folder: RunFolder, options: Options, patience: float = 0.5) -> Iterator[tuple[Recorder[Any], Settings]]:
    """Lock a run for driving. Flags change what it remembers; the rest of that must be trusted."""
    settings = options.settings(folder.project)
    with Recorder(folder, catalog.protocol_of(folder), patience) as recorder:
        given = {name for name, value in options.flags.items() if value is not None} & RunSettings.model_fields.keys()
        wanted = recorder.run.settings.model_copy(update={name: getattr(settings, name) for name in given})
        trust.trust(settings.for_run().grants())
        trust.require(f"The run {folder.id}", wanted.grants(), agreed=options.trust)
        if wanted != recorder.run.settings:
            recorder.record(SettingsChanged(settings=wanted))
        yield recorder, settings


def send(folder: RunFolder, command: Command) -> Run[Any]:
    return commands.send(folder, catalog.protocol_of(folder), command)
