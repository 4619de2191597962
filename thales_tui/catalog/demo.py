"""Setting up the demo: a copy of a small project, and a run on it that follows a script."""

import shutil
from itertools import count
from pathlib import Path

from thales_tui.catalog.launch import Options, start_investigation
from thales_tui.catalog.library import DEMO_FOLDER
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.scripted.plays import demo, demo_explorers


def start_demo(parent: Path, project: Path | None = None) -> RunFolder:
    """The project goes into `project`, else into `parent` if that is empty, else into a new folder there."""
    if project is None and not any(parent.iterdir()):
        project = parent
    if project is None:
        names = (parent / (DEMO_FOLDER + f"-{number}" * (number > 1)) for number in count(1))
        project = next(path for path in names if not path.exists())
    if project.exists() and (not project.is_dir() or any(project.iterdir())):
        raise UserError(f"{project} is not an empty folder. Name a new one.")
    shutil.copytree(
        demo.PROJECT,
        project,
        ignore=shutil.ignore_patterns("__pycache__"),
        dirs_exist_ok=True,
        copy_function=shutil.copyfile,
    )
    project.chmod(project.stat().st_mode | 0o700)
    # Where there is no sandbox, the script's own commands are the only ones that run unasked.
    options = Options({"allow": demo_explorers.COMMANDS, "web": False}, script="demo")
    return start_investigation(project.resolve(), options, demo.TASK, criteria=demo.CRITERIA, check=demo.CHECK)
