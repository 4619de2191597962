"""The form that starts a run."""

import asyncio
from pathlib import Path

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, HorizontalGroup, VerticalScroll
from textual.widgets import Button, Input, Static

from thales_tui.agents import credentials, models
from thales_tui.catalog import launch
from thales_tui.config import Settings
from thales_tui.drafts import Draft
from thales_tui.errors import UserError
from thales_tui.trust import Untrusted
from thales_tui.ui.content import MUTED, text
from thales_tui.ui.screens.base import ThalesScreen
from thales_tui.ui.widgets.bar import Bar
from thales_tui.ui.widgets.keys import Keys
from thales_tui.ui.widgets.model_fields import ModelFields
from thales_tui.ui.widgets.text_box import TextBox
from thales_tui.ui.widgets.tick import Tick

# A guess at a cycle of two or three agents, for the estimate: uncached input, and output.
CYCLE_TOKENS = (45_000, 14_000)
NO_MODEL = (
    "No model is set up. Export ANTHROPIC_API_KEY with a key from platform.claude.com (billed apart from any "
    "Claude subscription) and start again, or put a local server's address under Server. Your text is kept. "
    "With no model, F2 runs the demo, and the library has samples to replay."
)


class NewRun(ThalesScreen):
    CSS_PATH = "new_run.tcss"
    AUTO_FOCUS = "#task"
    HELP = "Say what you have tried and what you suspect. What you type is kept until the run starts."
    BINDINGS = [
        Binding("ctrl+s", "start", "Start", tooltip="Start the run", id="new.start"),
        Binding(
            "f2", "app.demo", "Demo", tooltip="Watch a scripted run; no key needed", id="new.demo"
        ),
        Binding("escape", "dismiss", "Back", tooltip="Leave the form; your text is kept", id="new.back"),
    ]

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._starting = False

    def _box(self, name: str, title: str, placeholder: str) -> TextBox:
        return TextBox(title, draft=Draft(self.thales.project, name), placeholder=placeholder, id=name)

    def compose(self) -> ComposeResult:
        where = text(f"  in {self.thales.project.name}", MUTED)
        yield Bar(lambda width: text("New investigation", "bold $text-primary") + where, id="headline")
        with VerticalScroll(id="form", can_focus=False):
            yield self._box("task", "Task", "The hard question, in your words: what you see, and what you have tried.")
            with Horizontal(id="lists"):
                yield self._box(
                    "criteria", "Criteria, one a line", "What an answer must show. Empty: some are proposed."
                )
                yield self._box("options", "Options, one a line", "Only for a choice between named things.")
            with Horizontal(id="extras"):
                yield self._box("attach", "Attachments, one a line", "Paths of text files or PDFs.")
                yield self._box("check", "Your check", "A command that a fix must pass.")
            yield ModelFields(self._settings)
            with HorizontalGroup(id="last"):
                yield Tick("Web", self._settings.web, id="web", tooltip="Let agents search the web")
                yield Tick("Coding task", id="coding", tooltip="Start by attacking your own diagnosis")
                yield Static(id="estimate")
                yield Button("Start", id="start", compact=True)
            yield Static(id="error")
        yield Keys()

    def _has_model(self) -> bool:
        address = self.query_one(ModelFields).flags["base_url"]
        has_own = address in self._settings.api_keys or not credentials.is_default_server(address)
        return has_own or credentials.credential_source() is not None

    @on(Input.Changed)
    @work(group="estimate", exclusive=True)
    async def estimate(self) -> None:
        self._complain("" if self._has_model() else NO_MODEL)
        flags = self.query_one(ModelFields).flags
        name = flags["model"] or self._settings.model
        rates = (await asyncio.to_thread(models.describe, name, None, self._settings.prices.get(name))).rates
        words = f"price unknown: capped at {self._settings.token_cap:,} tokens"
        if rates:
            cycle = CYCLE_TOKENS[0] * rates.input + CYCLE_TOKENS[1] * rates.output
            words = f"roughly ${6 * cycle:.2f} for 6 cycles"
        self.query_one("#estimate", Static).update(text(words, MUTED))

    def _complain(self, error: object) -> None:
        shown = self.query_one("#error", Static)
        shown.update(text(str(error)))
        shown.display = bool(str(error))
        shown.scroll_visible(animate=False)

    @on(Button.Pressed, "#start")
    @work(group="start")
    async def action_start(self) -> None:
        if self._starting:
            return
        self._starting = True
        try:
            await self._start()
        except Untrusted as asked:
            if await self.thales.ask_trust(asked):
                self.call_later(self.action_start)
        except (UserError, OSError) as error:
            self._complain(error)
        finally:
            self._starting = False

    async def _start(self) -> None:
        task, criteria, options, attach, check = boxes = list(self.query(TextBox))
        if task.text.strip() and not self._has_model():
            raise UserError(NO_MODEL)
        flags = self.query_one(ModelFields).flags | {"web": self.query_one("#web", Tick).value}
        folder = await asyncio.to_thread(
            launch.start_investigation,
            self.thales.project,
            launch.Options(
                flags, attach=[self.thales.project / Path(name.strip("'\"")).expanduser() for name in attach.items]
            ),
            task.text,
            criteria=criteria.items,
            options=options.items,
            kind="coding" if self.query_one("#coding", Tick).value else None,
            check=check.text.strip(),
            confirm=True,
        )
        for box in boxes:
            box.sent()
        self.thales.drive(folder)
        self.thales.open_run(folder)
        self.dismiss()
