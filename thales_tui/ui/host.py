"""The application as the host of engines: it starts them, asks what they need, and sees them off when it ends."""

import asyncio
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

from rich.text import Text
from textual import work
from textual.app import App
from textual.notifications import SeverityLevel
from textual.worker import WorkerCancelled

from thales_tui.runs.folder import Busy, RunFolder
from thales_tui.text import printable
from thales_tui.trust import Untrusted, trust
from thales_tui.ui import terminal
from thales_tui.ui.content import message
from thales_tui.ui.modals.dialog import Choice
from thales_tui.ui.screens import blame_on_stranger
from thales_tui.ui.widgets.document import Part, Plain

if TYPE_CHECKING:
    from thales_tui.catalog.dispatch import Dispatcher
    from thales_tui.catalog.launch import Options
    from thales_tui.ui.driving import Dispatch, Driver, Job

MAX_THREADS = 256  # each live run holds one, and Python's default is six on a small machine


class Host(App[None]):
    def __init__(self) -> None:
        super().__init__(driver_class=terminal.Terminal)
        self.drivers: dict[RunFolder, Driver] = {}
        self.dispatches: list[Dispatch] = []
        self._queued: dict[RunFolder, Driver] = {}  # behind one that serves a call on the side
        self._in_background = self._hung_up = False
        self._left_running: dict[Job, None] = {}

    def show(self) -> int:
        """Run until the user leaves, and return the exit status."""
        self.run()
        parked = False
        for job in self._left_running:
            job.join()
            news, is_parked = job.see_off(self._in_background)
            parked |= is_parked
            with suppress(OSError):
                print(printable(str(job.error or news)), file=sys.stderr)
        return self.return_code or (3 if parked else 0)

    def on_mount(self) -> None:
        if not self.is_headless:
            loop = asyncio.get_running_loop()
            loop.set_default_executor(ThreadPoolExecutor(MAX_THREADS))
            # Not the loop's handlers: after a hang-up, runs outlive the loop.
            for stop in (signal.SIGTERM, signal.SIGINT):
                signal.signal(stop, lambda *_: self._interrupt(loop))
            signal.signal(signal.SIGHUP, lambda *_: self._hang_up(loop))
            self.set_interval(1, lambda: self._hang_up(loop) if terminal.is_gone() else None)

    def tell(self, news: object, severity: SeverityLevel = "information") -> None:
        timeout = 5 if severity == "information" else 15
        self.notify(message(news).plain, severity=severity, markup=False, timeout=timeout)

    def complain(self, error: object) -> None:
        self.tell(error, "error")

    async def confirm(self, title: str, yes: str, *about: Part | str, unbidden: bool = False) -> bool:
        """For a worker, which can wait."""
        asking = Choice(title, about, {"no": "Go back", "yes": yes})
        return await self.push_screen_wait(asking.unbidden() if unbidden else asking) == "yes"

    async def ask_trust(self, asked: Untrusted) -> bool:
        grants = (Plain(f"• {grant}", "bold") for grant in asked.grants)
        agreed = await self.confirm("Trust it?", "Trust", f"{asked.source} wants to:", *grants, unbidden=True)
        trust(asked.grants if agreed else ())
        return agreed

    @work(group="engine", description="drive a run")
    async def drive(self, folder: RunFolder, options: "Options | None" = None, asides_only: bool = False) -> None:
        """Bring up an engine for a run, unless one is already at work on it."""
        from thales_tui.catalog.launch import Options
        from thales_tui.ui.driving import Driver

        driver = Driver(folder, options or Options(), asides_only)
        while (earlier := self.drivers.get(folder)) and not earlier.done.is_set():
            if earlier.asides_only and not asides_only:
                self._queued[folder] = driver
            # It may be on its way out, and then would not see what the user has just sent.
            await asyncio.sleep(0.3)
            if not earlier.done.is_set() and (asides_only or not earlier.asides_only):
                return
        if self._in_background:
            return
        self._queued.pop(folder, None)
        self.drivers[folder] = driver
        if await self._needs_another_try(driver):
            self.drive(folder, options, asides_only)
        elif driver.chained and not self._in_background:
            self.drive(driver.chained)
            self.chained_to(driver.chained)

    def chained_to(self, folder: RunFolder) -> None:
        """A run has ended by starting this one."""

    @work(group="engine", description="dispatch a task file")
    async def dispatch_tasks(self, dispatcher: "Dispatcher") -> None:
        from thales_tui.ui.driving import Dispatch

        self.dispatches.append(job := Dispatch(dispatcher))
        self.set_timer(0.7, self.dispatch_changed)  # by when its first threads exist
        if await self._needs_another_try(job):
            self.dispatch_tasks(dispatcher)
        elif job.done.is_set() and not job.error:
            self.tell(job.outcome)
            self.dispatch_changed()

    def dispatch_changed(self) -> None:
        """Threads have started or ended."""

    async def _needs_another_try(self, job: "Job") -> bool:
        """Do the job. True if it stopped for trust, which the user then gave."""
        with suppress(WorkerCancelled):  # by the app's exit
            await self.run_worker(job.work, thread=True, group="engine", description="a job").wait()
        if isinstance(job.error, Untrusted):
            return await self.ask_trust(job.error)
        if job.error and not isinstance(job.error, Busy):
            self.complain(job.error)
        return False

    @property
    def at_work(self) -> list["Job"]:
        return [job for job in (*self.drivers.values(), *self.dispatches) if not job.done.is_set()]

    async def action_quit(self) -> None:
        if self._in_background or not self.at_work:
            self.exit()
        elif self.screen.id != "quit":
            about = (
                "Work is under way. Parking keeps every finished turn, and drops those that are streaming. In the "
                "background, a run goes on until it needs you."
            )
            choices = {"park": "Park and quit", "background": "Go on in the background", "stay": "Stay"}
            asking = Choice("Quit?", [about], choices)
            asking.id = "quit"
            self.push_screen(asking, self._leave)

    def _leave(self, choice: str | None) -> None:
        if choice == "park":
            self.exit()
        elif choice == "background":
            self._hand_over()

    @work(group="quit")
    async def _hand_over(self) -> None:
        """Another process cannot take up a stream, so what is streaming finishes here."""
        self._in_background = True
        for job in (*self.at_work, *self._queued.values()):
            self._left_running[job] = None
            job.wind_down()
        about = "The turns that are streaming finish here first. If you leave now, they are paid for again."
        waiting = Choice("Going to the background…", [about], {"now": "Leave now"})
        waiting.closing = "leave now"
        self.push_screen(waiting, lambda _: self.exit())
        while self.at_work:
            await asyncio.sleep(0.1)
        self.exit()

    def _interrupt(self, loop: asyncio.AbstractEventLoop) -> None:
        self._in_background = False
        self._let_go(park=True)
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(self.exit)

    def _hang_up(self, loop: asyncio.AbstractEventLoop) -> None:
        """The terminal has gone. Runs go on until they need the user, and the screen writes to nowhere."""
        self._hung_up = True
        terminal.write_to_nowhere()
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(self.exit)

    def on_unmount(self) -> None:
        """However the screen ends, by an error in its own code too."""
        if not self.is_headless and terminal.is_gone():  # reading from it may fail before the signal comes
            self._hang_up(asyncio.get_running_loop())
        self._let_go(park=not self._hung_up)

    def _let_go(self, park: bool) -> None:
        between_links = [each for each in self.drivers.values() if each.chained and each.chained not in self.drivers]
        for job in (*self.at_work, *between_links):
            self._left_running[job] = None
            (job.stop if park else job.leave_unattended)()

    def _handle_exception(self, error: Exception) -> None:
        # Once told to exit, Textual mounts nothing more, but still runs the handlers of what is half built.
        if self.is_running and not self._exit:
            super()._handle_exception(error)

    def _fatal_error(self) -> None:
        assert self._exception
        self.panic(
            Text(blame_on_stranger(self.screen_stack, self._exception) or terminal.crash_report(self._exception))
        )
