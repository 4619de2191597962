"""Where a configuration is, and how far its references may reach."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from thales_tui.errors import UserError
from thales_tui.paths import config_folder
from thales_tui.threads.config.files import Files, real

Origin = Literal["given", "project", "user", "built-in"]
SECTIONS = ("agents", "templates", "shells")
BUILT_IN = Path(__file__).resolve().parent / "builtin"
NAME = "thread-templates"


@dataclass(frozen=True)
class Place:
    project: Path
    origin: Origin
    source: Path | None  # the single file, or the folder of the directory form

    @property
    def home(self) -> Path:
        if self.source is None:
            return self.project
        parent = self.source.parent
        return parent.parent if parent.name == "config" else parent

    def bounds(self, folder: Path) -> Path:
        """What files named from `folder` must stay in. A user may link the folder elsewhere; a project may not."""
        return folder if self.origin == "project" else real(folder)

    @property
    def fence(self) -> Path | None:
        return self.project if self.origin == "project" else None


def expanded(written: str | Path) -> Path:
    return Path(os.path.expanduser(written))  # noqa: PTH111 (Path's own raises for an unknown user)


def locate(files: Files, project: Path, config: Path | None) -> Place:
    project = real(project)
    if config is not None:
        return Place(project, "given", _given(files, Path(os.path.normpath(expanded(config).absolute()))))
    homes: list[tuple[Origin, Path]] = [
        ("project", project / ".thales"),
        ("project", project / "agent-server"),
        ("user", config_folder()),
        ("user", expanded(os.environ.get("CORTEX_HOME") or "~/.cortex").absolute()),
    ]
    for origin, home in homes:
        if source := _source_in(files, home):
            return Place(project, origin, source)
    return Place(project, "built-in", None)


def _given(files: Files, path: Path) -> Path:
    if not files.is_folder(path):
        return path
    if source := _source_in(files, path):
        return source
    if _is_directory_form(files, path):
        return path
    raise UserError(f"{path} holds neither {NAME}.json nor a {NAME} folder, in itself or in config/.")


def _source_in(files: Files, home: Path) -> Path | None:
    if not files.is_folder(home):
        return None
    folders = (home / "config", home)
    for folder in folders:
        if _is_directory_form(files, folder / NAME):
            return folder / NAME
    return next((path for folder in folders if files.exists(path := folder / f"{NAME}.json")), None)


def _is_directory_form(files: Files, folder: Path) -> bool:
    return files.is_folder(folder) and any(files.is_folder(folder / section) for section in SECTIONS)
