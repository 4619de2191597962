"""The form that starts a run."""

import asyncio
from dataclasses import replace

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalScroll
from textual.widgets import Button, ContentSwitcher, Input, Static, Tab, Tabs

from thales_tui.agents import credentials, models
from thales_tui.catalog import launch
from thales_tui.config import Settings
from thales_tui.debate.setup import Setup
from thales_tui.drafts import Draft
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.trust import Untrusted
from thales_tui.ui.content import MUTED, text
from thales_tui.ui.screens.base import ThalesScreen
from thales_tui.ui.screens.forms import DebateFields, DispatchFields, Fields, InvestigationFields, ThreadFields, path_in
from thales_tui.ui.widgets.keys import Keys
from thales_tui.ui.widgets.model_fields import ModelFields
from thales_tui.ui.widgets.problem import Problem
from thales_tui.ui.widgets.text_box import TextBox
from thales_tui.ui.widgets.tick import Tick

NO_MODEL = (
    "No model is set up. Export ANTHROPIC_API_KEY (from platform.claude.com; billed apart from any Claude "
    "subscription) and start again, or give a local Server. Your text is kept. F2 plays the demo; esc has samples."
)


class NewRun(ThalesScreen):
    CSS_PATH = "new_run.tcss"
    AUTO_FOCUS = "#task"
    HELP = "Say what you have tried and what you suspect. What you type is kept until the run starts."
    BINDINGS = [
        Binding("ctrl+s", "start", "Start", tooltip="Start the run", id="new.start"),
        Binding(
            "ctrl+t",
            "next_protocol",
            "Kind of run",
            tooltip="Go to the next form",
            id="new.protocol",
        ),
        Binding("f2", "app.demo", "Demo", tooltip="Watch a scripted run; no key needed", id="new.demo"),
        Binding("escape", "dismiss", "Back", tooltip="Leave the form; your text is kept", id="new.back"),
    ]

    def __init__(self, settings: Settings, options: launch.Options, start: str | Setup = "") -> None:
        """`start` fills the form in: with a task to investigate, or with a debate's set-up."""
        super().__init__()
        self._settings, self._options, self._start_from = settings, options, start
        self._starting = False

    def compose(self) -> ComposeResult:
        project, start = self.thales.project, self._start_from
        first, setup = ("debate", start) if isinstance(start, Setup) else ("investigation", Setup(task=start))
        fields = [
            InvestigationFields(project, "investigation"),
            DebateFields(project, "debate", setup),
            ThreadFields(project, "thread"),
            DispatchFields(project, "dispatch"),
        ]
        yield Tabs(*(Tab(each.title, id=each.id) for each in fields), active=first)
        with VerticalScroll(id="form", can_focus=False):
            hint = "The hard question, in your words: what you see, and what you have tried."
            draft = None if setup.task else Draft(project, "task")  # a given task must not overwrite a typed one
            yield TextBox("Task", draft=draft, text=setup.task, placeholder=hint, id="task")
            yield ContentSwitcher(*fields, initial=first)
            attached = "\n".join(map(str, self._options.attach))
            hint, draft = "Paths of text files or PDFs.", Draft(project, "attach")
            attach = TextBox("Attachments, one a line", draft=draft, text=attached, placeholder=hint, id="attach")
            yield ModelFields(self._settings, attach)
        yield Problem(id="problem")
        with HorizontalGroup(id="last"):
            yield Tick("Web", self._settings.web, id="web", tooltip="Let agents search the web")
            yield Static(id="estimate")
            yield Button("Start", id="start", compact=True)
        yield Keys()

    @property
    def _fields(self) -> Fields:
        fields = self.query_one(ContentSwitcher).visible_content
        assert isinstance(fields, Fields)
        return fields

    def action_next_protocol(self) -> None:
        self.query_one(Tabs).action_next_tab()

    @on(Tabs.TabActivated)
    def _switch(self, activated: Tabs.TabActivated) -> None:
        self.query_one(ContentSwitcher).current = activated.tab.id
        self.set_class(activated.tab.id == "dispatch", "dispatching")
        if not (self.focused in self.focus_chain and self.focused):
            self.focus_next("TextBox, Input")
        self.estimate()

    def _has_model(self) -> bool:
        address = self.query_one(ModelFields).flags.get("base_url", self._settings.base_url)
        has_own = address in self._settings.api_keys or not credentials.is_default_server(address)
        return has_own or credentials.credential_source() is not None

    @on(Input.Changed, "ModelFields Input")
    @work(group="estimate", exclusive=True)
    async def estimate(self) -> None:
        self._complain("" if self._has_model() else NO_MODEL)
        name = self.query_one(ModelFields).flags.get("model", self._settings.model)
        rates = (await asyncio.to_thread(models.describe, name, None, self._settings.prices.get(name))).rates
        words = f"price unknown: capped at {self._settings.token_cap:,} tokens"
        if rates:
            what, read, written = self._fields.typical
            words = f"roughly ${read * rates.input + written * rates.output:.2f} for {what}"
        self.query_one("#estimate", Static).update(text(words, MUTED))

    def _complain(self, error: object) -> None:
        self.query_one("#problem", Problem).tell(error)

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
            self.query_one("#estimate", Static).update("")
        finally:
            self._starting = False

    async def _start(self) -> None:
        task, attach = self.query_one("#task", TextBox), self.query_one("#attach", TextBox)
        dispatching = isinstance(self._fields, DispatchFields)
        if (dispatching or task.text.strip()) and not self._has_model():
            raise UserError(NO_MODEL)
        flags = {**self._options.flags, **self.query_one(ModelFields).flags, "web": self.query_one("#web", Tick).value}
        paths = [] if dispatching else [path_in(self.thales.project, name) for name in attach.items]
        self.query_one("#estimate", Static).update(text("◐ starting…", "$state-running"))
        started = await asyncio.to_thread(
            self._fields.starter(task.text), replace(self._options, flags=flags, attach=paths)
        )
        if isinstance(started, RunFolder):
            for box in (task, attach, *self._fields.query(TextBox)):
                box.sent()
            self.thales.drive(started)
            self.thales.open_run(started)
        else:
            self.thales.dispatch_tasks(started)
        self.dismiss()
