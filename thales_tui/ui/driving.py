"""Engines in threads, each on a loop of its own, so that a stalled terminal never stalls a run."""

import asyncio
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thales_tui.agents.events import Fragment
from thales_tui.catalog import library
from thales_tui.catalog.chain import next_in_chain
from thales_tui.catalog.launch import Options, ready
from thales_tui.engine.driver import Engine
from thales_tui.engine.events import QuestionOpened
from thales_tui.engine.notify import notify
from thales_tui.engine.run import Run
from thales_tui.runs.events import Record
from thales_tui.runs.folder import RunFolder, Unwritable

if TYPE_CHECKING:
    from thales_tui.catalog.dispatch import Dispatcher


class Job:
    def __init__(self) -> None:
        self.error: Exception | None = None
        self.done = threading.Event()
        self._begun = self._stopping = False
        self._task: asyncio.Task[None] | None = None

    def work(self) -> None:
        """The thread's whole life."""
        self._begun = True
        try:
            self._work()
        except Exception as error:
            self.error = error
        finally:
            self.done.set()

    def _work(self) -> None:
        raise NotImplementedError

    def see_off(self, in_background: bool) -> tuple[str, bool]:
        """What became of it when the screen closed, and whether it is parked."""
        raise NotImplementedError

    async def _until_stopped(self, begin: Callable[[], Awaitable[object]]) -> None:
        self._task = asyncio.current_task()
        if not self._stopping:
            with suppress(asyncio.CancelledError):
                await begin()

    def stop(self) -> None:
        """Park now. Cancelling the worker would not stop its thread, so this cancels the engine's task."""
        again, self._stopping = self._stopping, True
        if self._task and not again:
            with suppress(RuntimeError):  # its loop has closed already
                self._task.get_loop().call_soon_threadsafe(self._task.cancel)

    def leave_unattended(self) -> None:
        """Go on until the user is next needed."""
        raise NotImplementedError

    def wind_down(self) -> None:
        """Stop once the turns under way have finished."""
        raise NotImplementedError

    def join(self) -> None:
        """A worker that the app's exit cancelled early never gets its thread."""
        if self._begun:
            self.done.wait()


@dataclass
class Stream:
    """The turn that a call is streaming, which began after the call's first `after` records."""

    after: int
    fragments: list[Fragment] = field(default_factory=list)


class Driver(Job):
    """One run. The engine never calls into the screen: it leaves fragments here, and events in the journal."""

    def __init__(self, folder: RunFolder, options: Options, asides_only: bool = False) -> None:
        super().__init__()
        self.folder, self.asides_only, self._options = folder, asides_only, options
        self.streams: dict[str, Stream] = {}
        self.chained: RunFolder | None = None  # the run that this one handed on to
        self._engine: Engine | None = None
        self._unattended = self._was_pausing = False

    def _work(self) -> None:
        try:
            with ready(self.folder, replace(self._options, paced=True)) as (recorder, settings):

                def on_record(record: Record) -> None:
                    self.streams.pop(getattr(record.event, "key", ""), None)
                    if isinstance(record.event, QuestionOpened):
                        notify(settings, self.folder, record.event)

                recorder.listener = on_record
                self._engine = Engine(
                    recorder,
                    settings,
                    asides_only=self.asides_only,
                    stream=lambda fragment: self._keep(recorder.run, fragment),
                )
                self._engine.wait = not self._unattended  # the terminal may have gone while it was being built
                asyncio.run(self._until_stopped(self._engine.drive))
            if not (self._stopping or self.asides_only):
                self.chained = next_in_chain(self.folder, self._options)
        except OSError as error:
            raise Unwritable(self.folder, error) from error

    def _keep(self, run: Run[Any], fragment: Fragment) -> None:
        if fragment.key not in self.streams:
            self.streams[fragment.key] = Stream(len(run.calls.by_key[fragment.key].offsets))
        self.streams[fragment.key].fragments.append(fragment)

    def leave_unattended(self) -> None:
        self._unattended = True
        if self._engine:
            self._engine.wait = False

    def wind_down(self) -> None:
        self._unattended = True
        self._was_pausing = bool(self._engine and self._engine.run.pause)
        (self._engine.wind_down if self._engine else self.stop)()

    def see_off(self, in_background: bool) -> tuple[str, bool]:
        folder = self.chained or self.folder
        state = (told := library.summary(folder))["state"]
        # A question on the side is no reason to start a run that the user had parked.
        stays = self.asides_only or self._was_pausing or told.get("awaiting")
        has_more = not stays if state == "parked" else self._stopping
        is_due = self.chained or not (self._begun or self.asides_only)
        hands_on = is_due and self._unattended and not self._stopping  # after a hang-up too
        if not self.error and (hands_on or (in_background and has_more)):
            _in_background(None, "resume", str(folder.path), "--headless")
            state = "running"
        news = {
            "running": "goes on in the background. See it with: thales-tui status",
            "parked": "is parked. To go on: thales-tui resume",
        }.get(state, f"has ended ({state}). See it with: thales-tui open")
        return f"The run {news} {folder.handle}", state == "parked"


class Dispatch(Job):
    """A task file. Its threads are followed and answered as those of another process are."""

    def __init__(self, dispatcher: "Dispatcher") -> None:
        super().__init__()
        self.dispatcher = dispatcher

    def _work(self) -> None:
        asyncio.run(self._until_stopped(self.dispatcher.dispatch))

    @property
    def outcome(self) -> str:
        name, runs = self.dispatcher.path.name, self.dispatcher.runs.values()
        states = Counter("cut short" if run.protocol.describe(run).get("cut_short") else run.status for run in runs)
        if not states:
            return f"No task of {name} can start. Check, in the form, says why."
        counts = ", ".join(f"{count} {state}" for state, count in states.items())
        return f"The threads of {name}: {counts}." + " Dispatch it again to go on." * ("parked" in states)

    def leave_unattended(self) -> None:
        self.dispatcher.leave_unattended()

    def wind_down(self) -> None:
        self.dispatcher.wind_down()

    def see_off(self, in_background: bool) -> tuple[str, bool]:
        own = self.dispatcher
        if self.error or not in_background:
            return f"The dispatch has stopped. To go on: thales-tui thread dispatch {own.path}", True
        given = {**own.options.flags, "config": own.config, "at_once": own.at_once, "web": None}
        flags = [
            f"--{name.replace('_', '-')}={each}"
            for name, value in given.items()
            for each in (value if isinstance(value, list) else [value])
            if each is not None
        ]
        flags += ["--in-place"] * own.in_place + ["--no-web"] * (own.options.flags.get("web") is False)
        _in_background(own.project, "thread", "dispatch", str(own.path), *flags)
        return f"{own.path.name} goes on in the background. See it with: thales-tui thread list", False


def _in_background(cwd: Path | None, *words: str) -> None:
    subprocess.Popen(
        [sys.executable, "-P", "-m", "thales_tui", *words],
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
