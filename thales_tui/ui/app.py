"""The application: it owns the engines, and moves between screens."""

import asyncio
import signal
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual import events, work
from textual.app import App, SystemCommand
from textual.binding import Binding, InvalidBinding
from textual.errors import NoWidget
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.widgets import Input, TextArea
from textual.worker import WorkerCancelled

from thales_tui.catalog import library
from thales_tui.config_files import theme_name
from thales_tui.errors import UserError
from thales_tui.paths import config_folder
from thales_tui.runs.folder import Busy, RunFolder
from thales_tui.text import one_line, plural, printable
from thales_tui.trust import Untrusted, trust
from thales_tui.ui import terminal
from thales_tui.ui.modals.dialog import Choice
from thales_tui.ui.screens import blame_on_stranger, feed_for, screen_for
from thales_tui.ui.screens.library import Library
from thales_tui.ui.themes import DEFAULT_THEME, load_themes, variable_defaults
from thales_tui.ui.widgets.document import Plain

if TYPE_CHECKING:
    from thales_tui.catalog.launch import Options
    from thales_tui.config import Settings
    from thales_tui.debate.setup import Setup
    from thales_tui.ui.driving import Driver

MAX_THREADS = 256  # each live run holds one, and Python's default is six on a small machine


class ThalesApp(App[None]):
    TITLE = "thales-tui"
    CSS_PATH = "app.tcss"
    BINDING_GROUP_TITLE = "Everywhere"
    BINDINGS = [
        Binding("question_mark,f1", "help", "Help", key_display="?", tooltip="Help on the focused pane", id="app.help"),
        Binding("q", "quit", "Quit", tooltip="Leave thales-tui", id="app.quit"),
        Binding("ctrl+q", "quit", "Quit", show=False, priority=True, id="app.quit_anywhere"),
        Binding("ctrl+c", "quit", "Quit", show=False, system=True),
    ]

    def __init__(
        self,
        project: Path,
        opening: RunFolder | None = None,
        drive: "Options | None" = None,
        replay: bool = False,
        form: "Setup | None" = None,
    ) -> None:
        """With `opening` it starts on that run, and with `drive` it resumes it too."""
        super().__init__(driver_class=terminal.Terminal)
        self.project, self._opening, self._drive, self._replay = project, opening, drive, replay
        self._form = form
        self.drivers: dict[RunFolder, Driver] = {}
        self._in_background = self._hung_up = False
        self._left_running: dict[RunFolder, Driver] = {}
        self.animation_level = "none"

    def show(self) -> int:
        """Run until the user leaves, and return the exit status."""
        if self._drive:
            self.settings()  # a bad settings file is one message, before there is a screen
        self.run()
        parked = [self._see_off(driver) for driver in self._left_running.values()]
        return self.return_code or (3 if any(parked) else 0)

    def _see_off(self, driver: "Driver") -> bool:
        """Say what became of a run that was under way when the screen closed. True if it is parked."""
        from thales_tui.ui.driving import go_on_in_background

        driver.join()
        folder, state = driver.folder, library.summary(driver.folder)["state"]
        # A question on the side is no reason to start a run that the user had parked.
        if self._in_background and not (driver.error or (driver.asides_only and state == "parked")):
            go_on_in_background(folder)
            state = "running"
        news = {
            "running": "goes on in the background. See it with: thales-tui status",
            "parked": "is parked. To go on: thales-tui resume",
        }.get(state, f"has ended ({state}). See it with: thales-tui open")
        with suppress(OSError):
            print(printable(str(driver.error or f"{folder.id} {news} {folder.handle}")), file=sys.stderr)
        return bool(state == "parked")

    def _fatal_error(self) -> None:
        assert self._exception
        self.panic(
            Text(blame_on_stranger(self.screen_stack, self._exception) or terminal.crash_report(self._exception))
        )

    def settings(self) -> "Settings":
        """A project's file that is not trusted yet is asked about when a run needs it."""
        from thales_tui.config import load_settings

        try:
            return load_settings(self.project)
        except Untrusted:
            return load_settings(None)

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return variable_defaults(self.current_theme)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Paste) and isinstance(self.focused, Input):
            # Left alone, it keeps only the first line, control characters and all.
            event.text = printable(one_line(event.text, 20_000))
        if isinstance(event, events.MouseDown):
            with suppress(NoWidget):
                if self.get_widget_at(event.x, event.y)[0].parent is None:
                    return  # removed since it was painted, and Textual would fail to start a selection in it
        await super().on_event(event)

    def on_mount(self) -> None:
        themes, problems = load_themes(config_folder() / "themes")
        for theme in themes:
            self.register_theme(theme)
        wanted = theme_name(self.project) or DEFAULT_THEME
        if wanted not in self.available_themes:
            problems.append(f"There is no theme {wanted}. See the palette (ctrl+p) for those there are.")
        self.theme = wanted if wanted in self.available_themes else DEFAULT_THEME
        for problem in problems:
            self.tell(problem, "warning")
        if not self.is_headless:
            loop = asyncio.get_running_loop()
            loop.set_default_executor(ThreadPoolExecutor(MAX_THREADS))
            # Not the loop's handlers: after a hang-up, runs outlive the loop.
            for stop in (signal.SIGTERM, signal.SIGINT):
                signal.signal(stop, lambda *_: self._interrupt(loop))
            signal.signal(signal.SIGHUP, lambda *_: self._hang_up(loop))
            self.set_interval(1, lambda: self._hang_up(loop) if terminal.is_gone() else None)
        self.push_screen(Library())
        self.call_after_refresh(self._bind_keys)
        if self._form:
            self.new_run(self._form, self._drive)
        if self._opening:
            if self._drive:
                self.drive(self._opening, self._drive)
            self.open_run(self._opening, self._replay)

    @work(group="settings")
    async def _bind_keys(self) -> None:
        try:
            self.set_keymap((await asyncio.to_thread(self.settings)).keys)
        except (UserError, InvalidBinding) as error:
            self.complain(error)

    def new_run(self, start: "str | Setup" = "", options: "Options | None" = None) -> None:
        from thales_tui.catalog.launch import Options
        from thales_tui.ui.screens.new_run import NewRun

        try:
            self.push_screen(
                NewRun(options.settings(self.project) if options else self.settings(), options or Options(), start)
            )
        except UserError as error:
            self.complain(error)

    @work(group="open", exclusive=True)
    async def open_run(self, folder: RunFolder, replay: bool = False) -> None:
        slow = self.set_timer(0.5, lambda: self.tell(f"Reading {folder.id}…"))
        try:
            feed = await asyncio.to_thread(feed_for, folder, replay)
        except (UserError, OSError) as error:
            return self.complain(error)
        finally:
            slow.stop()
        feed.streams = lambda: driver.streams if (driver := self.drivers.get(folder)) else {}
        self.push_screen(screen_for(feed), lambda _: self.retitle())
        return None

    def resume(self, folder: RunFolder) -> None:
        if folder.is_read_only:
            self.fork(folder)
        else:
            self.drive(folder)
            self.open_run(folder)

    @work(group="fork")
    async def fork(self, parent: RunFolder, cycle: int | None = None, seq: int | None = None) -> None:
        from thales_tui.catalog.fork import fork_run
        from thales_tui.catalog.launch import Options

        try:
            self.open_run(await asyncio.to_thread(fork_run, self.project, parent, Options(), cycle=cycle, seq=seq))
        except Untrusted as asked:
            if await self.ask_trust(asked):
                self.fork(parent, cycle, seq)
        except (UserError, OSError) as error:
            self.complain(error)

    def export(self, folder: RunFolder) -> None:
        from thales_tui.ui.modals.copies import Export

        self.push_screen(Export(folder, self.project), lambda path: self.tell(f"Saved {path}") if path else None)

    @work(group="engine", description="drive a run")
    async def drive(self, folder: RunFolder, options: "Options | None" = None, asides_only: bool = False) -> None:
        """Bring up an engine for a run, unless one is already at work on it."""
        from thales_tui.catalog.launch import Options
        from thales_tui.ui.driving import Driver

        while (earlier := self.drivers.get(folder)) and not earlier.done.is_set():
            # It may be on its way out, and then would not see what the user has just sent.
            await asyncio.sleep(0.3)
            if not earlier.done.is_set() and (asides_only or not earlier.asides_only):
                return
        options = options or Options()
        driver = self.drivers[folder] = Driver(folder, options, asides_only)
        with suppress(WorkerCancelled):  # by the app's exit
            await self.run_worker(driver.work, thread=True, group="engine", description=folder.id).wait()
        if isinstance(driver.error, Untrusted):
            if await self.ask_trust(driver.error):
                self.drive(folder, options, asides_only)
        elif driver.error and not isinstance(driver.error, Busy):
            self.complain(driver.error)
        elif driver.chained:
            self.drive(driver.chained)
            if isinstance(self.focused, Input | TextArea):
                self.tell(f"{driver.chained.id} has started. It is in the library.")
            else:
                self.open_run(driver.chained)

    async def ask_trust(self, asked: Untrusted) -> bool:
        parts = [Plain(f"{asked.source} wants to:"), *(Plain(f"• {grant}", "bold") for grant in asked.grants)]
        asking = Choice("Trust it?", parts, {"no": "No", "yes": "Trust"}).unbidden()
        agreed = await self.push_screen_wait(asking) == "yes"
        trust(asked.grants if agreed else ())
        return agreed

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        timeout = 5 if severity == "information" else 15
        self.notify(printable(message[:1000]), severity=severity, markup=False, timeout=timeout)

    def complain(self, error: object) -> None:
        self.tell(str(error), "error")

    def retitle(self, subject: str = "", waiting: bool = False) -> None:
        """Set the terminal's own title, which shows while the user is in another window."""
        title = " — ".join(filter(None, ["⚑ Needs you" * waiting, one_line(subject, 60), self.TITLE]))
        if self._driver and not self.is_headless:
            self._driver.write(f"\x1b]2;{printable(title)}\x07")

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """The palette offers what the keys do here and now, so one table feeds both."""
        offered = {
            active.binding.action: active for active in screen.active_bindings.values() if active.binding.tooltip
        }
        for node, binding, *_ in offered.values():
            if node is not self and not binding.system:
                tip = f"{binding.tooltip} ({self.get_key_display(binding)})"
                yield SystemCommand(binding.description, tip, lambda b=binding, n=node: self.run_action(b.action, n))
        yield from super().get_system_commands(screen)

    @work(group="demo", exclusive=True)
    async def action_demo(self) -> None:
        from thales_tui.catalog.demo import start_demo

        about = Plain(f"It copies a small project into a new folder in {self.project}, and needs no key or network.")
        if await self.push_screen_wait(Choice("Run the demo?", [about], {"no": "Go back", "yes": "Run it"})) != "yes":
            return
        try:
            folder = await asyncio.to_thread(start_demo, self.project)
        except (UserError, OSError) as error:
            self.complain(error)
        else:
            self.drive(folder)
            self.open_run(folder)

    def action_help(self) -> None:
        (self.action_hide_help_panel if self.screen.query("HelpPanel") else self.action_show_help_panel)()

    def _at_work(self) -> list["Driver"]:
        return [driver for driver in self.drivers.values() if not driver.done.is_set()]

    async def action_quit(self) -> None:
        if not self._at_work():
            self.exit()
        elif self.screen.id != "quit":
            about = Plain(
                f"{plural(len(self._at_work()), 'run is', 'runs are')} under way. Either way, every finished turn is "
                "kept. In the background, a run goes on until it needs you."
            )
            choices = {"park": "Park and quit", "background": "Go on in the background", "stay": "Stay"}
            asking = Choice("Quit?", [about], choices)
            asking.id = "quit"
            self.push_screen(asking, self._leave)

    def _leave(self, choice: str | None) -> None:
        if choice in ("park", "background"):
            self._in_background = choice == "background"
            self.exit()

    def _interrupt(self, loop: asyncio.AbstractEventLoop) -> None:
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
        for driver in self._at_work():
            self._left_running[driver.folder] = driver
            (driver.stop if park else driver.leave_unattended)()
