"""Running the eligible tasks of a task file, several at once, until none is left that can go on."""

import asyncio
import fcntl
import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from weakref import WeakSet

from thales_tui import catalog
from thales_tui.catalog import launch, library
from thales_tui.catalog.threads import start_thread
from thales_tui.engine.driver import Engine
from thales_tui.engine.events import QuestionOpened
from thales_tui.engine.notify import notify
from thales_tui.engine.recorder import now
from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.paths import state_folder
from thales_tui.runs.events import Record
from thales_tui.runs.folder import HOMES, Busy, RunFolder
from thales_tui.threads import others
from thales_tui.threads.config.library import load
from thales_tui.threads.dispatching import WORKER_ABORT
from thales_tui.threads.events import TaskRef
from thales_tui.threads.protocol import PROTOCOL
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
    in_place: bool = False
    runs: dict[str, Run[Thread]] = field(default_factory=dict)  # each thread that it took up, as last seen
    _driving: dict[asyncio.Task[None], str] = field(default_factory=dict)
    _engines: WeakSet[Engine] = field(default_factory=WeakSet)
    _remarks: dict[str, str] = field(default_factory=dict)  # to the manager, by task
    _winding_down: bool = False

    async def dispatch(self) -> None:
        with _only_dispatcher(self.path):
            try:
                self._take_up()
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
                self._driving.clear()  # it may be tried again, once the user has given trust

    def leave_unattended(self) -> None:
        """The terminal has closed, so a thread that asks something parks."""
        self.wait = False
        for engine in self._engines:
            engine.wait = False

    def wind_down(self) -> None:
        self._winding_down = True
        for engine in list(self._engines):
            engine.wind_down()

    @property
    def _file(self) -> TaskFile:
        return TaskFile(self.path)

    def _reference(self, task: str) -> TaskRef:
        file = os.path.relpath(self.path.parent.resolve() / self.path.name, self.project.resolve())
        return TaskRef(file=file, id=task)

    def _folder(self, thread: str) -> RunFolder:
        return RunFolder(self.project / HOMES["thread"] / Path(thread).name)

    def _take_up(self) -> None:
        """Go on with what an earlier dispatch left, wherever it was killed, and free the claims of no thread."""
        claims = {task.id: task.claimed_by for task in self._file.read() if task.id}
        for run in others.find(self.project, PROTOCOL, "state", others.UNFINISHED):
            state, task = run.state, run.state.task
            if not task or task != self._reference(task.id) or run.forked or self._folder(run.name).is_live():
                continue
            if claims.get(task.id) == STARTING and not state.steps:
                self._file.hand_over(task.id, run.name)
                claims[task.id] = run.name
            # One that has stopped may have given up its claim, and still have its last hook to run.
            if claims.get(task.id) == run.name or state.stopped or state.error:
                self.runs[run.name] = run
                if run.halted or not state.awaiting:
                    self._drive(run.name)
        for name, claim in claims.items():
            if claim == STARTING or (claim.startswith("thr_") and claim not in self.runs):
                folder = self._folder(claim)
                status = library.summary(folder)["state"] if folder.journal.exists() else "gone"
                if status == "cancelled":
                    self._file.block(name, f"{claim} was cancelled")
                elif status not in others.UNFINISHED:
                    self._file.release(name)

    def _fill(self) -> bool:
        """Wake each parent whose children have ended, then start what there is room for."""
        if self._winding_down:
            return False
        try:
            tasks, templates = self._file.read(), load(self.project, self.config).templates
        except UserError:
            if self._driving:  # it may be half saved, and running threads need not suffer for that
                return False
            raise
        # A task is settled before its thread's last hook, which may still change files.
        busy = set(self._driving.values())
        in_hand = {run.state.task.id for name, run in self.runs.items() if run.state.task and name in busy}
        if MANAGER in templates:
            tasks = [task if task.id in in_hand else self._escalated(task) for task in tasks]
        pending = in_hand | {task.id for task in tasks if not task.is_over}
        for name, run in self.runs.items():
            awaited = None if name in busy or run.ended or run.halted else run.state.awaiting
            if not awaited or not pending.isdisjoint(awaited.tasks):
                continue
            if not others.unfinished(self.project, PROTOCOL, awaited.threads):
                self._drive(name)
        if not self._is_held_up():
            in_hand |= {run.state.task.id for run in self.runs.values() if run.state.task and not run.ended}
            ready = [task for task in eligible(tasks, templates, now()) if task.id not in in_hand]
            for task in ready[: max(0, min(self.at_once - len(self._driving), MAX_THREADS - len(self.runs)))]:
                self._start(task, [each for each in tasks if task.id and each.parent == task.id])
        return bool(self._driving)

    def _is_held_up(self) -> bool:
        """A bad key or a spent quota would stop every further thread in the same way."""
        return any(run.halted for run in self.runs.values())

    def _escalated(self, task: Task) -> Task:
        """A task that was too big or ill set goes to a manager, once. Any other stays blocked for the user."""
        if not task.blocked_by.startswith(WORKER_ABORT):
            return task
        if task.id not in self._remarks:
            earlier = others.on_task(self.project, PROTOCOL, self._reference(task.id))
            control = earlier[-1].state.control if earlier and earlier[-1].status == "aborted" else None
            self._remarks[task.id] = ""
            managed = any(run.state.pipeline.name == MANAGER for run in earlier)
            if control and control.kind != "blocked-external" and not managed:
                self._remarks[task.id] = f"\n\nA worker gave this task up as {control.kind}: {control.diagnosis}"
        return replace(task, blocked_by="", template=MANAGER) if self._remarks[task.id] else task

    def _start(self, task: Task, children: list[Task]) -> None:
        template, task = task.template, self._file.claim(task, STARTING)
        message = as_input(task, self.project.name, children) + self._remarks.pop(task.id, "")
        how: dict[str, Any] = {"config": self.config, "in_place": self.in_place, "task": self._reference(task.id)}
        try:
            folder = start_thread(self.project, self.options, template, message, title=task.text, **how)
        except UserError:
            self._file.release(task.id)
            raise
        self._file.hand_over(task.id, folder.id)
        self.runs[folder.id] = run = catalog.load(folder)[0]
        for line in (f"started on task {task.id}, {task.text}", *run.progress):
            self.say(f"{folder.id}: {line}")
        self._drive(folder.id)

    def _drive(self, name: str) -> None:
        async def drive() -> None:
            with suppress(Busy), launch.ready(folder, self.options) as (recorder, settings):
                self.runs[name], printed = recorder.run, len(recorder.run.progress)

                def report(record: Record) -> None:
                    nonlocal printed
                    for line in recorder.run.progress[printed:]:
                        self.say(f"{name}: {line}")
                    printed = len(recorder.run.progress)
                    if isinstance(record.event, QuestionOpened):
                        self.say(f"{name}: {record.event.title}. To see it: thales-tui status {name}")
                        notify(settings, folder, record.event)

                recorder.listener = report
                self._engines.add(engine := Engine(recorder, settings, wait=self.wait))
                if not self._winding_down:
                    await engine.drive()

        if not (folder := self._folder(name)).is_live():
            self._driving[asyncio.create_task(drive())] = name

    def _review(self, name: str) -> None:
        run = self.runs[name] = catalog.load(self._folder(name))[0]
        self.say(f"{name}: {run.status}. {run.reason}")
        for task in self._file.read() if run.status == "cancelled" else ():
            if task.claimed_by == name:
                self._file.block(task.id, f"{name} was cancelled")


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
