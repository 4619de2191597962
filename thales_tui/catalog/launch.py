"""Creating a run, and readying one to be driven."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thales_tui import catalog, trust
from thales_tui.agents.events import Noticed
from thales_tui.config import RunSettings, Settings, load_settings
from thales_tui.engine import commands
from thales_tui.engine.events import Command, RunStarted, SettingsChanged
from thales_tui.engine.recorder import Recorder, now
from thales_tui.engine.run import Protocol, Run
from thales_tui.errors import UserError
from thales_tui.runs.events import Event
from thales_tui.runs.fingerprints import Fingerprints
from thales_tui.runs.folder import FORMAT, HOMES, JOURNAL, SUMMARY, RunFolder
from thales_tui.runs.journal import lines_of
from thales_tui.text import one_line, slug
from thales_tui.tools.attachments import FOLDER, MAX_TOTAL_CHARACTERS, read_attachments
from thales_tui.tools.trees import Trees

if TYPE_CHECKING:
    from thales_tui.debate.setup import Setup
    from thales_tui.scripted.plays.stage import Play

MAX_INLINED = 1_000_000  # characters of a debate's attachments, which go whole into each prompt
_PRIVATE = "\n".join([".gitignore", JOURNAL, SUMMARY, f".{SUMMARY}", "inbox/", "_edited/", f"{FOLDER}/"])


@dataclass(frozen=True)
class Options:
    """What the user gave for this command: settings as flags, and whether to trust what asks for it."""

    flags: Mapping[str, Any] = field(default_factory=dict)
    trust: bool = False
    attach: Sequence[Path] = ()
    script: str = ""  # the play that stands in for a model in a new run
    paced: bool = False  # a play speaks at a model's speed

    def settings(self, project: Path) -> Settings:
        return load_settings(project, self.flags, agreed=self.trust)

    def over(self, remembered: RunSettings, checked: Settings) -> RunSettings:
        """What a run remembers, but for the flags that were given, whose values are in `checked`."""
        given = [name for name, value in self.flags.items() if value is not None and name in RunSettings.model_fields]
        return remembered.model_copy(update={name: getattr(checked, name) for name in given})


def start_investigation(project: Path, options: Options, task: str, /, **framing: Any) -> RunFolder:
    from thales_tui.investigation.protocol import PROTOCOL, opening

    first = opening(task, **framing)
    return create(project, options, PROTOCOL, task, first)


def start_debate(project: Path, options: Options, setup: "Setup") -> RunFolder:
    from thales_tui.catalog.chain import check_targets
    from thales_tui.debate.protocol import PROTOCOL, opening

    check_targets(project, setup.chain)
    return create(project, options, PROTOCOL, setup.task, opening(setup, seed=secrets.randbits(48)))


def new_run(
    project: Path, protocol: Protocol[Any], title: str, journal: bytes, attached: dict[str, bytes], copied: int = 0
) -> RunFolder:
    """A run appears whole or not at all, whenever we are killed. We vouch for all but its `copied` first lines."""
    name, ignore = f"{now():%Y%m%d-%H%M}-{slug(title)}", "*"
    if protocol.name == "thread":
        name = f"thr_{secrets.token_hex(4)}"
    elif protocol.name == "debate":  # people commit its reports
        name, ignore = f"reason-{now():%y%m%d-%H%M}", _PRIVATE
    files = {f"{FOLDER}/{each}": data for each, data in attached.items()}
    lines = journal.splitlines(keepends=True)
    with closing(Fingerprints(lines[0])) as fingerprints:
        fingerprints.add(lines[copied:])
    folder = RunFolder.create(project / HOMES[protocol.name], name, journal, files, ignore)
    with Recorder(folder, protocol):  # which writes its readable files and its summary
        return folder


def create(project: Path, options: Options, protocol: Protocol[Any], title: str, *first: Event) -> RunFolder:
    settings = RunSettings(**options.flags) if options.script else options.settings(project).for_run()
    attachments = read_attachments(options.attach, MAX_INLINED if protocol.name == "debate" else MAX_TOTAL_CHARACTERS)
    trust.trust(settings.grants())
    attached = [each.event for each in attachments] + [
        Noticed(text=each.warning) for each in attachments if each.warning
    ]
    started = RunStarted(
        format=FORMAT,
        protocol=protocol.name,
        title=one_line(title, 200),
        nonce=secrets.token_hex(16),
        script=options.script,
        settings=settings,
    )
    journal = lines_of([started, *attached, *first], now())
    return new_run(project, protocol, title, journal, {each.event.name: each.data for each in attachments})


def is_own(folder: RunFolder) -> bool:
    """This machine wrote every line of its journal."""
    return not folder.foreign_protocol and not Fingerprints(folder.first_line()).of_strangers(folder.journal)


@contextmanager
def ready(folder: RunFolder, options: Options, patience: float = 0.5) -> Iterator[tuple[Recorder[Any], Settings]]:
    """Lock a run for driving. Flags change what it remembers; the rest of that must be trusted."""
    settings = options.settings(folder.project)
    with Recorder(folder, catalog.protocol_of(folder), patience) as recorder:
        recorder.take_commands()  # a stranger may have left one, which must count before trust is weighed
        wanted = options.over(recorder.run.settings, settings)
        trust.trust(settings.for_run().grants())
        run, grants = recorder.run, wanted.grants()
        if (risks := run.risks()) and (theirs := recorder.fingerprints.of_strangers(folder.journal)):
            grants += [f"{risk} (in {folder.path}, version {theirs})" for risk in risks]
        trust.require(f"The run {folder.id}", grants, agreed=options.trust)
        if wanted != recorder.run.settings:
            recorder.record(SettingsChanged(settings=wanted))
        with _server(run, options.paced) as address:
            yield recorder, settings.model_copy(update={"base_url": address})


@contextmanager
def _server(run: Run[Any], paced: bool) -> Iterator[str | None]:
    """The address of a run's model. A scripted run gets a server of its own for as long as it is driven."""
    if not run.script:
        yield run.settings.base_url
        return
    from thales_tui.scripted import ScriptedServer

    play = stage_play(run.script)
    try:
        with ScriptedServer(partial(play.reply, paced=paced), keep_requests=False) as server:
            yield server.url
    except ValueError as error:
        raise UserError(f"The script cannot go on from here: {error}") from None


def stage_play(name: str) -> "Play":
    """Save the files that it is played on, so that a sample and its forks find them on any machine."""
    from thales_tui.scripted.plays import play_named

    if project := (play := play_named(name)).project:
        Trees().save(project, [path.name for path in project.iterdir() if path.is_file()])
    return play


def send(folder: RunFolder, command: Command) -> Run[Any]:
    return commands.send(folder, catalog.protocol_of(folder), command)
