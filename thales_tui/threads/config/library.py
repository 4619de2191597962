"""All the agents and templates that a project can run, read again only when a file has changed."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from thales_tui.errors import UserError
from thales_tui.threads.config import shells, templates
from thales_tui.threads.config.agents import Agents, slot
from thales_tui.threads.config.definitions import Definitions, gather
from thales_tui.threads.config.document import near, parse, shown
from thales_tui.threads.config.files import Files, TooLarge
from thales_tui.threads.config.places import BUILT_IN, NAME, Origin, Place, locate
from thales_tui.threads.config.profiles import Profiles, read_profiles
from thales_tui.threads.config.prompts import Prompts
from thales_tui.threads.pipeline import Agent, Pipeline

VERBS = ("list", "agents", "templates", "add", "cancel", "check", "dispatch")
_REMEMBERED = 16


@dataclass
class Library:
    home: Path  # where hooks run and plugins resolve
    origin: Origin
    templates: dict[str, Pipeline] = field(default_factory=dict)
    agents: dict[str, Agent] = field(default_factory=dict)
    # By name. A shell is "shells/NAME", and an agent that shares a template's name is "agents/NAME".
    errors: dict[str, str] = field(default_factory=dict)
    profiles: dict[str, list[str]] = field(default_factory=dict)
    _general: list[str] = field(default_factory=list)
    _warnings: dict[str, list[str]] = field(default_factory=dict)  # keyed as `errors` is

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(warning for some in (self._general, *self._warnings.values()) for warning in some))

    def warnings_for(self, name: str) -> list[str]:
        return list(dict.fromkeys([*self._general, *self._warnings.get(slot(name), [])]))

    def pipeline(self, name: str) -> Pipeline:
        """A template, or else an agent on its own."""
        name = slot(name)
        if name in self.templates:
            return self.templates[name]
        if name in self.errors:
            raise UserError(self.errors[name])
        if name in self.agents:
            agent = self.agents[name]
            return Pipeline(description=agent.description, agents={name: agent}, entry=name, profiles=self.profiles)
        hint = near(name, {*self.templates, *self.agents, *self.errors})
        hint = hint or f" The templates are: {', '.join(sorted(self.templates))}."
        raise UserError(f"There is no template or agent {shown(name)}.{hint}")


_loaded: dict[tuple[object, ...], tuple[Files, Library]] = {}


def load(project: Path, config: Path | None = None) -> Library:
    """The same object for as long as the configuration is the same."""
    key = (project, config, Path.cwd(), *map(os.environ.get, ("HOME", "XDG_CONFIG_HOME", "CORTEX_HOME")))
    before = _loaded.get(key)
    if before and before[0].unchanged():
        return before[1]
    files = Files()
    place = locate(files, project, config)
    try:
        library = _read(files, place)
    except TooLarge as error:
        raise UserError(f"The configuration at {place.source} is too large: {error}.") from None
    if before and before[1] == library:
        library = before[1]
    if len(_loaded) >= _REMEMBERED:
        _loaded.clear()
    _loaded[key] = files, library
    return library


def _read(files: Files, place: Place) -> Library:
    library = Library(place.home, place.origin)
    definitions = gather(files, BUILT_IN / f"{NAME}.json", None, library._general)
    if place.source:
        own = gather(files, place.source, place.fence, library._general)
        for name in own["agents"]:  # a template beats an agent, but ours must not hide the user's
            definitions["templates"].pop(name, None)
        for name in VERBS:
            if name in own["templates"] or name in own["agents"]:
                library._general.append(f"{shown(name)} is a verb of thales-tui thread, which cannot start it by name.")
        definitions = {section: entries | own[section] for section, entries in definitions.items()}
    agents = Agents(definitions["agents"], Prompts(files, place), _profiles(files, place, library))
    library.profiles = agents.profiles.models
    for name in definitions["agents"]:
        key = f"agents/{name}" if name in definitions["templates"] else name
        try:
            library.agents[name] = agents.named(name, library._warnings.setdefault(key, []))
        except UserError as error:
            library.errors[key] = str(error)
    for name, shell in definitions["shells"].items():
        if isinstance(shell, UserError):
            library.errors[f"shells/{name}"] = str(shell)
    for name in definitions["templates"]:
        try:
            library.templates[name] = _template(name, definitions, agents, library._warnings.setdefault(name, []))
        except UserError as error:
            library.errors[name] = str(error)
    return library


def _template(name: str, definitions: Definitions, agents: Agents, warnings: list[str]) -> Pipeline:
    if isinstance(node := definitions["templates"][name], UserError):
        raise node
    if from_shell := node["shell"].given:
        node = shells.expand(node, definitions["shells"], agents, warnings)
    return templates.build(name, node, agents, warnings, from_shell=from_shell)


def _profiles(files: Files, place: Place, library: Library) -> Profiles:
    for folder in (place.home / "config", place.home) if place.source else ():
        if files.exists(path := folder / "profiles.json"):
            try:
                profiles = read_profiles(parse(files.read(path, place.fence), path))
            except UserError as error:
                library.errors[path.name] = str(error)
                library._general.append(f"No profile applies, so the default model is used. {error}")
                break
            library._warnings[path.name] = [note for notes in profiles.notes.values() for note in notes]
            return profiles
    return Profiles()
