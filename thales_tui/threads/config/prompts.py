"""The text that an agent's fields point to: prompt files, Claude's agent and style files, and skills."""

import os
import re
from pathlib import Path

from thales_tui.errors import UserError
from thales_tui.text import one_line, printable
from thales_tui.threads.config.document import Node, shown
from thales_tui.threads.config.files import Files, real
from thales_tui.threads.config.places import BUILT_IN, Place, expanded
from thales_tui.threads.config.resolver import front_matter, resolve, unquoted
from thales_tui.threads.pipeline import Skill

MAX_PLUGINS = 50  # for one agent
_FOLDERS = {"directive": "directives", "systemPrompt": "systemPrompts", "promptTemplate": "promptTemplates"}
_CLAUDE_CODE_STYLES = ("default", "explanatory", "learning")


def setting(head: str, key: str) -> str:
    """A value in YAML front matter, which may go on over indented lines."""
    found = re.search(rf"^{key}:[ \t]*(?:[>|][+-]?)?(.*(?:\n[ \t-].*)*)", head, re.MULTILINE)
    return unquoted(one_line(found[1])) if found else ""


class Prompts:
    def __init__(self, files: Files, place: Place) -> None:
        self._files, self._place = files, place
        self._resolved: dict[tuple[Path, str], str] = {}
        self._plugins: dict[str, tuple[list[Skill], list[str]]] = {}

    def text(self, field: Node) -> str:
        if not field.text().startswith("file:"):
            return field.text()
        name = field.text().removeprefix("file:").strip()
        if field.file.is_relative_to(BUILT_IN):
            folder = bounds = BUILT_IN / "prompts" / _FOLDERS[field.key]
        else:
            folder = self._root() / _FOLDERS[field.key]
            bounds = self._place.bounds(folder)

        def read(path: Path) -> str:
            if "\0" in str(path):
                raise UserError("the name of its base holds a null character.")
            return self._files.read(folder / path, bounds)

        try:
            if (folder, name) not in self._resolved:
                self._resolved[folder, name] = resolve(Path(name), read)
        except UserError as error:
            raise field.error(f"{field.key} {shown(field.text())} cannot be used: {error}") from None
        return self._resolved[folder, name]

    def _root(self) -> Path:
        """In Cortex's own repository, prompts/ is beside agent-server/."""
        home = self._place.home
        beside = home.name == "agent-server" and not self._files.is_folder(home / "prompts")
        return (
            home.parent / "prompts" if beside and self._files.is_folder(home.parent / "prompts") else home / "prompts"
        )

    def claude_file(self, field: Node, kind: str, warnings: list[str]) -> tuple[str, str]:
        """The front matter and the body of .claude/KIND/NAME.md."""
        if not (name := field.text()):
            return "", ""
        place = self._place
        ours = place.project / ".claude" / kind
        homes = [place.home] if place.fence else [place.home, Path.home()]
        others = [home / ".claude" / kind for home in homes]
        for folder in (ours, *others):
            if self._files.exists(path := folder / f"{name}.md"):
                try:
                    head, body = front_matter(self._files.read(path, ours if folder == ours else place.bounds(folder)))
                except UserError as error:
                    raise field.error(f"{field.key} {shown(name)} cannot be used: {error}") from None
                return head or "", body
        if field.key == "outputStyle" and name.lower() in _CLAUDE_CODE_STYLES:
            warnings.append(field.says(f"the style {shown(name)} is part of Claude Code, and is left out."))
            return "", ""
        raise field.error(f"{field.key} {shown(name)} has no file in {ours} or {others[0]}.")

    def skills(self, field: Node, warnings: list[str]) -> list[Skill]:
        if len(field.items()) > MAX_PLUGINS:
            raise field.error(f"an agent may have at most {MAX_PLUGINS} plugin folders.")
        skills: dict[str, Skill] = {}
        for written in dict.fromkeys(item.required_text() for item in field.items()):
            if written not in self._plugins:
                self._plugins[written] = self._plugin(Path(os.path.normpath(self._place.home / expanded(written))))
            found, problems = self._plugins[written]
            warnings += map(printable, problems)
            for skill in found:
                skills.setdefault(skill.name, skill)
        return list(skills.values())

    def _plugin(self, folder: Path) -> tuple[list[Skill], list[str]]:
        if self._place.fence and not real(folder).is_relative_to(self._place.fence):
            return [], [f"The plugin folder {folder} is outside the project, so its skills are left out."]
        if not self._files.is_folder(folder):
            return [], [f"The plugin folder {folder} does not exist, so its skills are left out."]
        try:
            holders = [folder, *self._files.listing(folder / "skills"), *self._files.listing(folder)]
        except UserError as error:
            return [], [f"{error} Its skills are left out."]
        skills, problems = [], []
        for holder in holders:
            if self._files.exists(path := holder / "SKILL.md"):
                try:
                    # A project's link could name an ignored file of the user's, such as .env.
                    within = real(folder) / path.relative_to(folder) if self._place.fence else real(folder)
                    head, body = front_matter(self._files.read(path, within))
                except UserError as error:
                    problems.append(f"A skill is left out: {error}")
                    continue
                name = setting(head or "", "name") or printable(holder.name)
                skills.append(Skill(name=name, description=setting(head or "", "description"), text=body.strip()))
        return skills, problems
