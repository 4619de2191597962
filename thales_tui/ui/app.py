"""The application: it moves between screens."""

import asyncio
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import events, work
from textual.app import SystemCommand
from textual.binding import Binding, InvalidBinding
from textual.errors import NoWidget
from textual.screen import Screen
from textual.widgets import Input, TextArea

from thales_tui.config_files import theme_name
from thales_tui.errors import UserError
from thales_tui.paths import config_folder
from thales_tui.runs.folder import RunFolder
from thales_tui.text import one_line, printable
from thales_tui.trust import Untrusted
from thales_tui.ui.collector import AWAY_SECONDS, Collector
from thales_tui.ui.content import message, text
from thales_tui.ui.host import Host
from thales_tui.ui.keymap import bindings_of, vetted
from thales_tui.ui.modals.dialog import Dialog
from thales_tui.ui.screens import feed_for, screen_for
from thales_tui.ui.screens.library import Library
from thales_tui.ui.themes import DEFAULT_THEME, load_themes, variable_defaults

if TYPE_CHECKING:
    from thales_tui.catalog.launch import Options
    from thales_tui.config import Settings
    from thales_tui.debate.setup import Setup


class ThalesApp(Host):
    TITLE = "thales-tui"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (112, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]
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
        super().__init__()
        self.project, self._opening, self._drive, self._replay = project, opening, drive, replay
        self._form = form
        self.collector = Collector()
        self.animation_level = "none"

    def show(self) -> int:
        if self._drive:
            self.settings()  # a bad settings file is one message, before there is a screen
        sys.setswitchinterval(0.001)  # a key passes through three threads, and each waits for the engine's
        with self.collector.in_charge():
            return super().show()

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
        self.collector.user_is_here |= isinstance(event, events.InputEvent)
        if isinstance(event, events.Paste) and isinstance(self.focused, Input):
            # Left alone, it keeps only the first line, control characters and all.
            event.text = printable(one_line(event.text, 20_000))
        if isinstance(event, events.MouseDown):
            if isinstance(self.screen, Dialog) and self.screen.ignores_input():
                return  # and with no press, the release is no click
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
        self.set_interval(AWAY_SECONDS, self.collector.thaw_if_away)
        self._library = Library()
        self.push_screen(self._library)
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
            keymap, problems = await asyncio.to_thread(lambda: vetted(self.settings().keys))
            self.set_keymap(keymap)
        except (UserError, InvalidBinding) as error:
            self.complain(error)
        else:
            for problem in problems:
                self.tell(problem, "warning")

    def key_for(self, screen: Screen[Any], action: str) -> str:
        """As it is shown, and as the user has bound it."""
        binding = next(each for each in bindings_of(type(screen)) if each.action == action)
        key = self._keymap.get(binding.id or "", binding.key).split(",")[0]
        return self.get_key_display(binding.with_key(key)).replace("^", "ctrl+")

    def search_themes(self) -> None:
        from thales_tui.ui.modals.palette import choose_theme

        self.push_screen(choose_theme())

    def new_run(self, start: "str | Setup" = "", options: "Options | None" = None) -> None:
        from thales_tui.catalog.launch import Options
        from thales_tui.ui.screens.new_run import NewRun

        try:
            self.push_screen(
                NewRun(options.settings(self.project) if options else self.settings(), options or Options(), start)
            )
        except UserError as error:
            self.complain(error)

    @contextmanager
    def _saying_if_slow(self, doing: str) -> Iterator[None]:
        slow = self.set_timer(0.4, lambda: self.tell(doing))
        try:
            yield
        finally:
            slow.stop()
            self.call_later(self._unsay, doing)  # after the message that would show it

    def _unsay(self, news: str) -> None:
        for shown in [each for each in self._notifications if each.message == message(news).plain]:
            self._unnotify(shown)

    @work(group="open", exclusive=True)
    async def open_run(self, folder: RunFolder, replay: bool = False) -> None:
        try:
            with self._saying_if_slow(f"Reading {folder.id}…"):
                feed = await asyncio.to_thread(feed_for, folder, replay)
        except (UserError, OSError) as error:
            return self.complain(error)
        feed.streams = lambda: driver.streams if (driver := self.drivers.get(folder)) else {}
        self._library.opened = str(folder.path)
        self.push_screen(screen_for(feed), lambda _: self.retitle())
        return None

    def resume(self, folder: RunFolder) -> None:
        if folder.is_read_only:
            self.fork(folder)
        else:
            self.drive(folder)
            self.open_run(folder)

    @work(group="fork")
    async def fork(
        self, parent: RunFolder, cycle: int | None = None, options: "Options | None" = None, seq: int | None = None
    ) -> None:
        from thales_tui.catalog.fork import fork_run
        from thales_tui.catalog.launch import Options

        try:
            with self._saying_if_slow(f"Forking {parent.id}…"):
                fork = await asyncio.to_thread(
                    fork_run, self.project, parent, options or Options(), cycle=cycle, seq=seq
                )
            self.open_run(fork)
        except Untrusted as asked:
            if await self.ask_trust(asked):
                self.fork(parent, cycle, options, seq)
        except (UserError, OSError) as error:
            self.complain(error)

    def export(self, folder: RunFolder) -> None:
        from thales_tui.ui.modals.copies import Export

        def saved(path: Path | None) -> None:
            if path:
                self.tell(f"Saved {path.name if path.parent == self.project else path}")

        self.push_screen(Export(folder, self.project), saved)

    def chained_to(self, folder: RunFolder) -> None:
        if isinstance(self.focused, Input | TextArea):
            self.tell(f"{folder.id} has started. It is in the library.")
        else:
            self.open_run(folder)

    def dispatch_changed(self) -> None:
        self._library.refresh_if_shown()

    def retitle(self, subject: str = "", waiting: bool = False) -> None:
        """Set the terminal's own title, which shows while the user is in another window."""
        title = " — ".join(filter(None, ["⚑ Needs you" * waiting, one_line(subject, 60), self.TITLE]))
        if self._driver and not self.is_headless:
            self._driver.write(f"\x1b]2;{printable(title)}\x07")

    def get_key_display(self, binding: Binding) -> str:
        """A project's settings can name any text as a key."""
        return printable(one_line(super().get_key_display(binding), 20))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """The palette offers what the keys do here and now, so one table feeds both."""
        offered = {
            active.binding.action: active for active in screen.active_bindings.values() if active.binding.tooltip
        }
        for node, binding, *_ in offered.values():
            if binding.action not in ("quit", "command_palette") and not binding.system:
                tip: Any = text(f"{binding.tooltip} ({self.get_key_display(binding)})")  # a str would be markup
                yield SystemCommand(binding.description, tip, lambda b=binding, n=node: self.run_action(b.action, n))
        yield from (command for command in super().get_system_commands(screen) if command.title != "Keys")

    @work(group="demo", exclusive=True)
    async def action_demo(self) -> None:
        from thales_tui.catalog.demo import start_demo

        about = f"It copies a small project into a new folder in {self.project}, and needs no key or network."
        if not await self.confirm("Run the demo?", "Run it", about):
            return
        try:
            folder = await asyncio.to_thread(start_demo, self.project)
        except (UserError, OSError) as error:
            self.complain(error)
        else:
            self.drive(folder)
            self.open_run(folder)

    def action_help(self) -> None:
        from thales_tui.ui.modals.help import Help

        self.push_screen(Help(self.screen))
