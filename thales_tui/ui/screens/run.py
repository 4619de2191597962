"""What every run's screen has: the header, the tabs, the user's commands, and its questions."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, cast

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input, TabbedContent

from thales_tui.catalog import launch
from thales_tui.engine import events
from thales_tui.engine.run import S
from thales_tui.errors import UserError
from thales_tui.tools.patches import apply_patch
from thales_tui.ui.feed import Feed
from thales_tui.ui.modals.dialog import Choice
from thales_tui.ui.modals.forms import Question, Sender, text_form
from thales_tui.ui.modals.limits import Limits
from thales_tui.ui.widgets.agents import Agents
from thales_tui.ui.widgets.bar import Bar
from thales_tui.ui.widgets.document import Code, Document, Plain
from thales_tui.ui.widgets.evidence import EvidenceView
from thales_tui.ui.widgets.keys import Keys
from thales_tui.ui.widgets.run_status import Banner, headline
from thales_tui.ui.widgets.shelf import Shelf
from thales_tui.ui.widgets.text_box import TextBox

if TYPE_CHECKING:
    from thales_tui.ui.app import ThalesApp

FRAMES_A_SECOND = 10
STEERING = {"answer", "note", "pause", "limits", "cancel"}


class RunScreen(Screen[None], Generic[S]):
    """A subclass lays out its protocol's panes. Nothing repaints but on the timer, and only what changed."""

    CSS_PATH = Path(__file__).with_suffix(".tcss")
    SCOPED_CSS = False
    AUTO_FOCUS = ""
    BINDING_GROUP_TITLE = "Run"
    BINDINGS = [
        Binding("c", "answer", "Answer", tooltip="Show the question that is waiting", id="run.answer"),
        Binding("n", "note", "Note", tooltip="Add a note to the next briefs", id="run.note"),
        Binding("space", "pause", "Pause", tooltip="Park the run; again to stop its agents now", id="run.pause"),
        Binding("space", "resume", "Resume", tooltip="Go on with the run", id="run.resume"),
        Binding("slash", "search", "Search", tooltip="Find text in the large pane", show=False, id="run.search"),
        Binding("m", "maximize", "Maximize", tooltip="Give the focused pane the screen", show=False, id="run.maximize"),
        Binding(
            "B", "limits", "Budget", tooltip="Change the budget or the model, and resume", show=False, id="run.limits"
        ),
        Binding("X", "cancel", "Cancel the run", tooltip="End it with no further call", show=False, id="run.cancel"),
        Binding("escape", "back", "Back", tooltip="Leave this run; it goes on", show=False, id="run.back"),
        *(Binding(str(n), f"tab({n})", f"Tab {n}", show=False, id=f"run.tab{n}") for n in range(1, 9)),
    ]
    steering = STEERING

    def __init__(self, feed: Feed[S]) -> None:
        super().__init__()
        self.feed = feed
        self._announced: set[str] = set()
        self._put: set[str] = set()  # the questions that the user has been shown
        self._asking: tuple[str, Sender] | None = None
        self._notices = len(feed.run.notices)
        self._searched: Document | None = None
        self._bindings_state: object = None

    @property
    def thales(self) -> "ThalesApp":
        return cast("ThalesApp", self.app)

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def stage(self) -> Content:
        """Where the run is, in a few words."""
        raise NotImplementedError

    def timeline(self, width: int) -> Content:
        raise NotImplementedError

    def update_panes(self) -> None:
        """Bring up to date whatever is not on a shelf."""

    def question_modal(self, question: events.QuestionOpened) -> Sender:
        return Question(self.feed.folder, question)

    def compose(self) -> ComposeResult:
        yield Bar(lambda width: headline(self.feed, self.stage(), width), id="headline")
        yield Bar(self.timeline, id="timeline")
        yield Banner(self.feed)
        yield from self.compose_body()
        yield Input(placeholder="Find… (enter: next, esc: close)", id="search", compact=True)
        yield Keys()

    def on_mount(self) -> None:
        self.tabs = self.query_one(TabbedContent)
        self._bars, self._agents = list(self.query(Bar).exclude(".strip")), list(self.query(Agents))
        self._timer = self.set_interval(1 / FRAMES_A_SECOND, self.tick)
        self.call_after_refresh(self.update)
        self.call_after_refresh(self.focus_tab)

    def tick(self) -> None:
        feed = self.feed
        try:
            changed = feed.advance()
        except (UserError, OSError) as error:
            self._timer.stop()
            return self.thales.complain(f"This run can no longer be followed. {error}")
        if changed:
            self.update()
        elif feed.run.calls.running:
            for agents in self._agents:
                if agents.is_on_screen:
                    agents.stream()
            self._bars[0].redraw()
        return self._put_question() if feed.can_steer else None

    def update(self) -> None:
        feed, run = self.feed, self.feed.run
        for bar in self._bars:
            bar.redraw()
        self.query_one(Banner).redraw()
        self.update_panes()
        self._update_tab()
        if (state := (feed.status, bool(run.questions), run.pause, run.result)) != self._bindings_state:
            self._bindings_state = state
            self.refresh_bindings()
            self.thales.retitle(run.title, waiting=bool(run.questions) and feed.can_steer)
        for notice in run.notices[self._notices :] if feed.can_steer else ():
            self.thales.tell(notice, "warning")
        self._notices = len(run.notices)

    @on(TabbedContent.TabActivated)
    def _update_tab(self) -> None:
        if pane := self.query_one(TabbedContent).active_pane:
            for body in pane.children:
                if isinstance(body, Shelf | EvidenceView):
                    body.update()

    @on(TabbedContent.TabActivated)
    def _update_keys(self) -> None:
        self.refresh_bindings()

    def open_tab(self, tab: str, item: str | None = None) -> None:
        self.set_focus(None)
        self.tabs.active = tab
        if item and isinstance(body := self.tabs.get_pane(tab).children[0], Shelf | EvidenceView):
            body.pick(item)
        self.call_after_refresh(self.focus_tab)

    def focus_tab(self) -> None:
        pane = self.tabs.active_pane
        self.set_focus(next((widget for widget in self.focus_chain if pane in widget.ancestors), None))

    def action_tab(self, number: int) -> None:
        shown = [pane.id for pane in self.tabs.query("TabPane") if pane.id and self.tabs.get_tab(pane.id).display]
        if number <= len(shown):
            self.open_tab(shown[number - 1])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        feed = self.feed
        if not feed.can_steer:
            return action not in self.steering and action != "resume"
        return {
            "answer": bool(feed.run.questions),
            "note": not feed.run.ended,
            "pause": feed.status == "running",
            "resume": feed.status == "parked",
            "limits": feed.status == "parked",
            "cancel": not feed.run.ended,
        }.get(action, True)

    def _put_question(self) -> None:
        """Open a waiting question once, and never over something that the user is writing."""
        questions = self.feed.run.questions
        if self._asking and self._asking[0] not in questions and self._asking[1].is_active:
            self._asking[1].answered_elsewhere()
        if not (question := next(iter(questions), None)):
            return
        if question not in self._announced:
            self._announced.add(question)
            self.app.bell()
        if question not in self._put and self.is_active and not isinstance(self.focused, Input | TextBox):
            self.action_answer()

    def action_answer(self) -> None:
        question = next(iter(self.feed.run.questions.values()))
        self._put.add(question.id)
        self._asking = question.id, self.question_modal(question)
        self.app.push_screen(self._asking[1], self.go_on_after)

    def go_on_after(self, command: events.Command | None) -> None:
        """An answer to a parked run means that the user wants it to go on."""
        self._asking = None
        if command:
            self.thales.drive(self.feed.folder)

    @on(Banner.Pressed)
    async def _act_on_banner(self) -> None:
        await self.run_action("answer" if self.feed.run.questions else "resume")

    def action_note(self) -> None:
        edits = self.feed.run.edits
        offered = edits[-1].added if edits and edits[-1].kept_as not in self._put else ""
        self._put.update(edit.kept_as for edit in edits)
        about = "Every agent from now on reads this, in task.md."
        self.app.push_screen(text_form(self.feed.folder, "Note", about, lambda words: events.Note(text=words), offered))

    def action_pause(self) -> None:
        self.send(events.Pause(now=self.feed.run.pause is not None))

    def action_resume(self) -> None:
        if self.feed.run.out_of_budget:
            self.action_limits()
        else:
            self.thales.drive(self.feed.folder)

    def action_limits(self) -> None:
        def resume(flags: dict[str, Any] | None) -> None:
            if flags is not None:
                self.thales.drive(self.feed.folder, launch.Options(flags))

        self.app.push_screen(Limits(self.feed.run), resume)

    @work(group="command")
    async def action_cancel(self) -> None:
        about = Plain("It ends with no further call, and no delivery. Its ledger is kept.")
        if (
            await self.app.push_screen_wait(Choice("Cancel the run?", [about], {"no": "Go back", "yes": "Cancel it"}))
            == "yes"
        ):
            self.send(events.Cancel())

    @work(group="command")
    async def send(self, command: events.Command, then: Callable[[], object] | None = None) -> None:
        try:
            await asyncio.to_thread(launch.send, self.feed.folder, command)
        except (UserError, OSError) as refusal:
            self.thales.complain(refusal)
        else:
            if then:
                then()

    async def offer_patch(self, owner: str, patch: str) -> None:
        project = self.feed.folder.project
        asking = Choice(
            f"Apply the patch of {owner}?",
            [Plain(f"To {project}"), Code(patch.rstrip("\n"), "diff")],
            {"no": "No", "yes": "Apply"},
        )
        if await self.app.push_screen_wait(asking) == "yes":
            changed = await asyncio.to_thread(apply_patch, project, patch)
            self.thales.tell("The patch is applied." if changed else "The project already has this patch.")

    def action_maximize(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused:
            self.maximize(self.focused, container=False)

    def action_search(self) -> None:
        pane = self.tabs.active_pane
        documents = [
            each for each in (self.focused, *(pane.query(Document) if pane else ())) if isinstance(each, Document)
        ]
        self._searched = next((document for document in documents if document.display), None)
        search = self.query_one("#search", Input)
        search.display = True
        search.focus()

    @on(Input.Changed, "#search")
    def _find(self, changed: Input.Changed) -> None:
        found = self._searched is not None and self._searched.find(changed.value)
        changed.input.set_class(bool(changed.value) and not found, "missing")

    @on(Input.Submitted, "#search")
    def _find_next(self) -> None:
        if self._searched:
            self._searched.find_next()

    def action_back(self) -> None:
        search = self.query_one("#search", Input)
        if search.display:
            search.display, search.value = False, ""
            self.set_focus(self._searched)
        elif isinstance(self.focused, TextBox):
            self.focus_tab()
        else:
            self.thales.retitle()
            self.dismiss()
