"""Looking at the project's other threads."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from thales_tui.engine.run import Protocol, Run
from thales_tui.errors import UserError
from thales_tui.runs.folder import HOMES, JOURNAL, SUMMARY, RunFolder
from thales_tui.threads.events import TaskRef
from thales_tui.threads.state import Thread

UNFINISHED = ("running", "parked")


def folders(project: Path) -> Iterator[RunFolder]:
    """Not links, by which a stranger's project could bring in a thread from elsewhere."""
    paths = (journal.parent for journal in (project / HOMES["thread"]).glob(f"*/{JOURNAL}"))
    return (RunFolder(path) for path in paths if not path.is_symlink())


def find(project: Path, protocol: Protocol[Thread], key: str, values: Sequence[str]) -> list[Run[Thread]]:
    """Those whose summary has one of `values` at `key`, oldest first. A damaged one is passed over."""
    found = []
    for folder in folders(project):
        with suppress(UserError, OSError):
            if ((told := _stored(folder)) is None or told.get(key) in values) and folder.protocol() == "thread":
                run = protocol.load(folder)[0]
                found += [run] * ((run.summary() | {"id": folder.id})[key] in values)
    return sorted(found, key=lambda run: run.began)


def on_task(project: Path, protocol: Protocol[Thread], task: TaskRef) -> list[Run[Thread]]:
    return [run for run in find(project, protocol, "task", [task.id]) if run.state.task == task]


def unfinished(project: Path, names: Sequence[str]) -> list[RunFolder]:
    """By their summaries alone, so that it can be asked often."""
    named = (folder for folder in (folders(project) if names else ()) if folder.id in names)
    return [folder for folder in named if (_stored(folder) or {}).get("state", "parked") in UNFINISHED]


def _stored(folder: RunFolder) -> dict[str, Any] | None:
    path = folder.path / SUMMARY
    with suppress(OSError, ValueError, TypeError, RecursionError):
        if path.is_file() and not path.is_symlink():
            return dict(json.loads(path.read_bytes()), id=folder.id)
    return None
