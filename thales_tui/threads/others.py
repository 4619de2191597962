"""Looking at the project's other threads."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from thales_tui.engine.run import Protocol, Run
from thales_tui.errors import UserError
from thales_tui.runs.folder import HOMES, JOURNAL, RunFolder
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
            if ((told := folder.read_summary()) is None or told.get(key) in values) and folder.protocol() == "thread":
                run = protocol.load(folder)[0]
                found += [run] * ((run.summary() | {"id": folder.id})[key] in values)
    return sorted(found, key=lambda run: run.began)


def on_task(project: Path, protocol: Protocol[Thread], task: TaskRef) -> list[Run[Thread]]:
    return [run for run in find(project, protocol, "task", [task.id]) if run.state.task == task]


def unfinished(project: Path, protocol: Protocol[Thread], names: Sequence[str]) -> list[RunFolder]:
    """By their summaries where it can be, so that it can be asked often."""

    def has_ended(folder: RunFolder) -> bool:
        if told := folder.read_summary():
            return told.get("state", "parked") not in UNFINISHED
        with suppress(UserError, OSError):  # a kill can come between the end and its summary
            return not folder.is_live() and protocol.load(folder)[0].ended
        return False

    return [folder for folder in (folders(project) if names else ()) if folder.id in names and not has_ended(folder)]
