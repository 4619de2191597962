"""Running the eligible tasks of a task file, several at once, until none is left that can go on."""

import asyncio
import fcntl
import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from thales_tui import catalog
from thales_tui.catalog import launch, library
from thales_tui.catalog.threads import start_thread
from thales_tui.engine.driver import Engine
from thales_tui.engine.recorder import now
from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.paths import state_folder
from thales_tui.runs.folder import HOMES, Busy, RunFolder
from thales_tui.threads.config.library import load
from thales_tui.threads.events import TaskRef
from thales_tui.threads.state import Thread
from thales_tui.threads.tasks.file import TaskFile
from thales_tui.threads.tasks.task import Task, as_input, eligible

MANAGER = "manager"
STARTING = "dispatch"  # the claim on a task until its thread has an id
AT_ONCE = max(4, (os.cpu_count() or 0) - 2)
MAX_THREADS = 100  # that one dispatch starts, since agents can add tasks without end
POLL_SECONDS = 0.2


@dataclass
class Dispatcher:
    project: Path
    path: Path
    options: launch.Options
    say: Callable[[str], None]
    config: Path | None = None
    at_once: int = AT_ONCE
    wait: bool = False
    runs: dict[str, Run[Thread]] = field(default_factory=dict)  # each thread that it drove, as last seen
    _driving: dict[asyncio.Task[None], RunFolder] = field(default_factory=dict)

    async def dispatch(self) -> None:
        with _only_dispatcher(self.path):
            try:
                for folder in self._claimed_threads():
                    self._drive(folder)
                while self._fill() or self._driving:
                    done, _ = await asyncio.wait(
                        self._driving, timeout=POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED
                    )
                    for task in done:
                        task.result()
                        self._review(self._driving.pop(task))
            finally:
                for task in self._driving:
                    task.cancel()
                await asyncio.gather(*self._driving, return_exceptions=True)

    @property
    def _file(self) -> TaskFile:
        return TaskFile(self.path)

    def _folder(self, thread: str) -> RunFolder:
        return RunFolder(self.project / HOMES["thread"] / thread)

    def _claimed_threads(self) -> Iterator[RunFolder]:
        """Take up what an earlier dispatch left, and free the tasks whose threads are gone."""
        for task in self._file.read():
            if task.claimed_by != STARTING and not task.claimed_by.startswith("thr_"):
                continue
            folder = self._folder(Path(task.claimed_by).name)
            state = library.summary(folder)["state"] if folder.journal.exists() else "gone"
            if state == "parked":
                yield folder
            elif state == "cancelled":
                self._file.block(task.id, f"{folder.id} was cancelled")
            elif state != "running":
                self._file.release(task.id)

    def _fill(self) -> bool:
        """Wake each parent whose children have ended, then start what there is room for."""
        try:
            tasks, templates = (
                _read(self.path, (status := self.path.stat()).st_mtime_ns, status.st_ino, status.st_size),
                load(self.project, self.config).templates,
            )
        except (UserError, OSError):
            if self._driving:  # it may be half saved, and running threads need not suffer for that
                return False
            raise
        over = {task.id for task in tasks if task.status == "done" or task.blocked_by}
        over |= {name for name, run in self.runs.items() if run.ended}
        busy = {folder.id for folder in self._driving.values()}
        # A task is settled before its last hook, which may still change files; and a manager may yet take it up.
        setups = [run.state.setup for name, run in self.runs.items() if name in busy]
        over -= {setup.task.id for setup in setups if setup and setup.task}
        for name, run in self.runs.items():
            awaited = run.state.awaiting
            if (
                name not in busy
                and not run.ended
                and awaited
                and run.state.agenda[0] == "wait"
                and {*awaited.tasks, *awaited.threads} <= over
            ):
                self._drive(self._folder(name))
        if not self._is_held_up():
            for task in eligible(tasks, templates, now())[: max(0, self.at_once - len(self._driving))]:
                self._start(task, task.template)
        return bool(self._driving)

    def _is_held_up(self) -> bool:
        """A bad key or a spent quota would stop every further thread in the same way."""
        return len(self.runs) >= MAX_THREADS or any(run.halted for run in self.runs.values())

    def _start(self, task: Task, template: str, remark: str = "") -> None:
        task = self._file.claim(task, STARTING)
        reference = TaskRef(file=os.path.relpath(self.path, self.project), id=task.id)
        message = as_input(task, self.project.name) + remark
        try:
            folder = start_thread(
                self.project, self.options, template, message, config=self.config, task=reference, title=task.text
            )
        finally:
            self._file.release(task.id)
        self._file.claim(task, folder.id)
        self.say(f"{folder.id}: started on task {task.id}, {task.text}")
        self._drive(folder)

    def _drive(self, folder: RunFolder) -> None:
        async def drive() -> None:
            with suppress(Busy), launch.ready(folder, self.options) as (recorder, settings):
                self.runs[folder.id], printed = recorder.run, len(recorder.run.progress)

                def report(record: object) -> None:
                    nonlocal printed
                    for line in recorder.run.progress[printed:]:
                        self.say(f"{folder.id}: {line}")
                    printed = len(recorder.run.progress)

                recorder.listener = report
                await Engine(recorder, settings, wait=self.wait).drive()

        self._driving[asyncio.create_task(drive())] = folder

    def _review(self, folder: RunFolder) -> None:
        """A task that was too big or ill set goes to a manager, once. Any other stays blocked for the user."""
        run = self.runs[folder.id] = catalog.load(folder)[0]
        self.say(f"{folder.id}: {run.status}. {run.reason}")
        control, reference = run.state.control, run.state.setup and run.state.setup.task
        if run.status == "cancelled" and reference:
            self._file.block(reference.id, f"{folder.id} was cancelled")
        if not (run.status == "aborted" and control and reference) or control.kind == "blocked-external":
            return
        if run.state.pipeline.name != MANAGER and MANAGER in load(self.project, self.config).templates:
            for task in [task for task in self._file.read() if task.id == reference.id]:
                self._start(task, MANAGER, f"\n\nA worker gave this task up as {control.kind}: {control.diagnosis}")


@lru_cache(maxsize=1)
def _read(path: Path, *version: int) -> list[Task]:
    """The file is looked at five times a second, and parsed only when it may have changed."""
    return TaskFile(path).read()


@contextmanager
def _only_dispatcher(path: Path) -> Iterator[None]:
    lock = state_folder() / "locks" / hashlib.sha256(bytes(path.resolve())).hexdigest()
    lock.parent.mkdir(parents=True, exist_ok=True)
    with lock.open("w") as held:
        try:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"Another dispatcher holds {path}. It will pick up new tasks by itself.") from None
        yield
