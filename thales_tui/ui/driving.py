"""An engine in a thread, on a loop of its own, so that a stalled terminal never stalls a run."""

import asyncio
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from thales_tui.agents.events import Fragment
from thales_tui.catalog.chain import next_in_chain
from thales_tui.catalog.launch import Options, ready
from thales_tui.engine.driver import Engine
from thales_tui.engine.events import QuestionOpened
from thales_tui.engine.notify import notify
from thales_tui.engine.run import Run
from thales_tui.runs.events import Record
from thales_tui.runs.folder import RunFolder, Unwritable


@dataclass
class Stream:
    """The turn that a call is streaming, which began after the call's first `after` records."""

    after: int
    fragments: list[Fragment] = field(default_factory=list)


class Driver:
    """The engine never calls into the screen. It leaves fragments here, and events in the journal."""

    def __init__(self, folder: RunFolder, options: Options, asides_only: bool = False) -> None:
        self.folder, self.asides_only, self._options = folder, asides_only, options
        self.streams: dict[str, Stream] = {}
        self.error: Exception | None = None
        self.chained: RunFolder | None = None  # the run that this one handed on to
        self.done = threading.Event()
        self._begun = self._stopping = self._unattended = False
        self._engine: Engine | None = None
        self._task: asyncio.Task[None] | None = None

    def work(self) -> None:
        """The thread's whole life."""
        self._begun = True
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
                asyncio.run(self._drive(self._engine))
            if not (self._stopping or self._unattended):
                self.chained = next_in_chain(self.folder, self._options)
        except OSError as error:
            self.error = Unwritable(self.folder, error)
        except Exception as error:
            self.error = error
        finally:
            self.done.set()

    async def _drive(self, engine: Engine) -> None:
        self._task = asyncio.current_task()
        engine.wait = not self._unattended  # the terminal may have gone while it was being built
        if not self._stopping:
            with suppress(asyncio.CancelledError):
                await engine.drive()

    def _keep(self, run: Run[Any], fragment: Fragment) -> None:
        if fragment.key not in self.streams:
            self.streams[fragment.key] = Stream(len(run.calls.by_key[fragment.key].offsets))
        self.streams[fragment.key].fragments.append(fragment)

    def stop(self) -> None:
        """Park now. Cancelling the worker would not stop its thread, so this cancels the engine's task."""
        again, self._stopping = self._stopping, True
        if self._task and not again:
            with suppress(RuntimeError):  # its loop has closed already
                self._task.get_loop().call_soon_threadsafe(self._task.cancel)

    def join(self) -> None:
        """A worker that the app's exit cancelled early never gets its thread."""
        if self._begun:
            self.done.wait()

    def leave_unattended(self) -> None:
        """Go on until the user is next needed."""
        self._unattended = True
        if self._engine:
            self._engine.wait = False


def go_on_in_background(folder: RunFolder) -> None:
    subprocess.Popen(
        [sys.executable, "-P", "-m", "thales_tui", "resume", str(folder.path), "--headless"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
