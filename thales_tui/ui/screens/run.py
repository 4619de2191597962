"""A run on screen: live, finished or in replay."""

import re
from functools import partial
from pathlib import Path

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import TabPane

from thales_tui.catalog.chain import task_and_answer, with_answer
from thales_tui.debate.setup import Setup
from thales_tui.engine.run import S
from thales_tui.errors import UserError
from thales_tui.ui.feed import Feed
from thales_tui.ui.modals.reader import Reader
from thales_tui.ui.replay import Replay
from thales_tui.ui.screens.steering import SteeringScreen
from thales_tui.ui.widgets.agents import Agents
from thales_tui.ui.widgets.bar import Bar
from thales_tui.ui.widgets.document import Markdown
from thales_tui.ui.widgets.keys import Keys
from thales_tui.ui.widgets.line_box import LineBox
from thales_tui.ui.widgets.run_status import Banner, headline
from thales_tui.ui.widgets.scrubber import Scrubber

FRAMES_A_SECOND, IDLE_FRAMES_A_SECOND = 10, 4
STEERING = {"answer", "note", "pause", "limits", "cancel"}
_REPLAYING = {"play", "step_event", "step_cycle", "speed", "go_to", "fork", "read_question"}
_EVENTS, _CYCLES, _SPEED = Binding.Group("Event", True), Binding.Group("Cycle", True), Binding.Group("Speed", True)


class RunScreen(SteeringScreen[S]):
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
        Binding("space", "play", "Play/pause", tooltip="Start or stop the replay", id="replay.play"),
        Binding(
            "less_than_sign",
            "step_cycle(-1)",
            "Cycle back",
            tooltip="One cycle back",
            group=_CYCLES,
            id="replay.cycle_back",
        ),
        Binding(
            "greater_than_sign",
            "step_cycle(1)",
            "Cycle on",
            tooltip="One cycle on",
            group=_CYCLES,
            id="replay.cycle_on",
        ),
        Binding("f", "fork", "Fork here", tooltip="Start a new run from this moment", id="replay.fork"),
        Binding("comma", "step_event(-1)", "Event back", tooltip="One event back", group=_EVENTS, id="replay.back"),
        Binding("full_stop", "step_event(1)", "Event on", tooltip="One event on", group=_EVENTS, id="replay.on"),
        Binding("minus", "speed(-1)", "Slower", tooltip="Play more slowly", group=_SPEED, id="replay.slower"),
        Binding("plus,equals_sign", "speed(1)", "Faster", tooltip="Play faster", group=_SPEED, id="replay.faster"),
        Binding("left_curly_bracket", "go_to(0)", "Start", tooltip="Go to the start", show=False, id="replay.start"),
        Binding("right_curly_bracket", "go_to(1)", "End", tooltip="Go to the end", show=False, id="replay.end"),
        Binding("C", "read_question", "Checkpoint", tooltip="Read what was asked", show=False, id="replay.question"),
        Binding("r", "replay", "Replay", tooltip="Play this run back", id="run.replay"),
        Binding(
            "N",
            "build_on",
            "Build on it",
            tooltip="Debate this result, or investigate it",
            show=False,
            id="run.build_on",
        ),
        Binding("e", "export", "Export", tooltip="Save as HTML, Markdown or JSON", show=False, id="run.export"),
        Binding("slash", "search", "Search", tooltip="Find text in the large pane", show=False, id="run.search"),
        Binding("m", "maximize", "Maximize", tooltip="Give the focused pane the screen", show=False, id="run.maximize"),
        Binding("B", "limits", "Budget", tooltip="Change the budget or model, and resume", show=False, id="run.limits"),
        Binding("X", "cancel", "Cancel the run", tooltip="End it with no further call", show=False, id="run.cancel"),
        Binding("escape", "back", "Back", tooltip="Leave this run; it goes on", id="run.back"),
        *(Binding(str(n), f"tab({n})", "Go to a tab", show=False, id=f"run.tab{n}") for n in range(8)),
    ]
    steering = STEERING
    result_tab: str
    links: re.Pattern[str] | None = None

    def __init__(self, feed: Feed[S]) -> None:
        super().__init__(feed)
        self._notices = len(feed.run.notices) if feed.run.marks and not feed.folder.foreign_protocol else 0
        self._bindings_state: object = None
        self._quiet_ticks = 0
        self._results = self.results()

    @property
    def state(self) -> S:
        return self.feed.run.state

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def stage(self) -> Content:
        """Where the run is, in a few words."""
        raise NotImplementedError

    def timeline(self, width: int) -> Content:
        raise NotImplementedError

    def chain(self) -> str:
        link = self.feed.run.link
        return link.text if link else ""

    def update_panes(self) -> None:
        """Bring up to date whatever is not on a shelf."""

    def results(self) -> int:
        """How many the run has. Each new one brings up `result_tab`."""
        raise NotImplementedError

    def possible(self) -> dict[str, bool]:
        """Which of the subclass's own actions make sense now."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Bar(lambda width: headline(self.feed, self.stage(), width), id="headline")
        yield Bar(self.timeline, id="timeline")
        yield Banner(self.feed, partial(self.thales.key_for, self), self.chain)
        yield from self.compose_body()
        yield LineBox(placeholder="Find… (enter: next, esc: close)", id="search", compact=True)
        if isinstance(self.feed, Replay):
            yield Scrubber(self.feed)
        yield Keys()

    def on_mount(self) -> None:
        self._bars, self._agents = list(self.query(Bar).exclude(".strip")), list(self.query(Agents))
        for pane in self.query(TabPane):
            pane.disable_messages(TabPane.Focused)  # a late one would switch back to the tab just left
        self._timer = self.set_interval(1 / FRAMES_A_SECOND, self.tick)
        self._slow_timer = self.set_interval(1 / IDLE_FRAMES_A_SECOND, self.tick, pause=True)
        self.call_after_refresh(self.update)
        self.call_after_refresh(self.focus_tab)

    @on(events.Key)
    @on(events.Click)
    @on(events.ScreenResume)
    def _wake(self) -> None:
        self._pace(quiet_ticks=0)

    def _pace(self, quiet_ticks: int) -> None:
        """After a second with nothing to show, look less often."""
        was_idle, self._quiet_ticks = self._quiet_ticks >= FRAMES_A_SECOND, quiet_ticks
        if was_idle != (quiet_ticks >= FRAMES_A_SECOND):
            (self._slow_timer if was_idle else self._timer).pause()
            (self._timer if was_idle else self._slow_timer).resume()

    def tick(self) -> None:
        feed = self.feed
        try:
            changed = feed.advance()
        except (UserError, OSError) as error:
            self._timer.stop()
            self._slow_timer.stop()
            return self.thales.complain(f"This run can no longer be followed. {error}")
        self._pace(0 if changed or feed.run.calls.running or feed.is_replay else self._quiet_ticks + 1)
        if changed:
            self.update()
        elif feed.run.calls.running:
            for agents in self._agents:
                if agents.is_on_screen:
                    agents.stream()
            self._bars[0].redraw()
        return self.put_question() if feed.can_steer else None

    def update(self) -> None:
        feed, run = self.feed, self.feed.run
        for bar in self._bars:
            bar.redraw()
        self.query_one(Banner).redraw()
        self.update_panes()
        self.update_tab()
        before, self._results = self._results, self.results()
        if self._results > before:
            self.bring_up(self.result_tab)
        state = feed.status, bool(run.questions), run.pause, run.result, self.possible()
        if state != self._bindings_state:
            self._bindings_state = state
            self.refresh_bindings()
            self.thales.retitle(run.title, waiting=bool(run.questions) and feed.can_steer)
        for notice in () if isinstance(feed, Replay) else run.notices[self._notices :][:5]:
            self.thales.tell(notice, "warning")
        self._notices = len(run.notices)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        feed, replaying = self.feed, isinstance(self.feed, Replay)
        if action in _REPLAYING:
            return replaying and (action != "read_question" or bool(feed.run.questions))
        if action in self.steering and not feed.can_steer:
            return False
        return {
            "answer": bool(feed.run.questions),
            "note": not feed.run.ended,
            "pause": feed.status == "running",
            "resume": feed.status == "parked" and not replaying,
            "limits": feed.status == "parked",
            "cancel": not feed.run.ended,
            "replay": not replaying,
            "build_on": bool(feed.run.result),
            **self.possible(),
        }.get(action, True)

    def action_replay(self) -> None:
        self.thales.open_run(self.feed.folder, replay=True)

    def action_build_on(self) -> None:
        task, answer = task_and_answer(self.feed.run)
        is_debate = self.feed.run.protocol.name == "debate"
        self.thales.new_run(with_answer(task, answer) if is_debate else Setup(task=task, draft=answer))

    def action_export(self) -> None:
        self.thales.export(self.feed.folder)

    @property
    def replay(self) -> Replay[S]:
        assert isinstance(self.feed, Replay)
        return self.feed

    def action_play(self) -> None:
        self.replay.toggle()

    def action_step_event(self, step: int) -> None:
        self.replay.step_event(step)

    def action_step_cycle(self, step: int) -> None:
        self.replay.step_cycle(step)

    def action_speed(self, step: int) -> None:
        self.replay.change_speed(step)

    def action_go_to(self, share: int) -> None:
        self.replay.seek(share * self.replay.history.last.seq)

    def action_fork(self) -> None:
        self.replay.playing = False
        self.thales.fork(self.feed.folder, seq=self.feed.run.seq)

    def action_read_question(self) -> None:
        self.replay.playing = False
        question = next(iter(self.feed.run.questions.values()))
        self.app.push_screen(Reader(question.title, [Markdown(question.body)], self.links))
