"""A thread: its pipeline and steps at a glance; its agents, its artifact and its changes in the large pane."""

from collections.abc import Iterator

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import TabbedContent, TabPane

from thales_tui.catalog.threads import library_of
from thales_tui.drafts import Draft
from thales_tui.errors import UserError
from thales_tui.text import plural
from thales_tui.threads.events import AgentAdded, PatchTaken
from thales_tui.threads.pipeline import Agent
from thales_tui.threads.report import lifecycle
from thales_tui.threads.state import WORKSPACE, Step, Thread
from thales_tui.ui.changes import patch_parts
from thales_tui.ui.content import MUTED, clock, dotted, line, role_style, spread, text
from thales_tui.ui.modals.forms import Form
from thales_tui.ui.screens.run import STEERING, RunScreen
from thales_tui.ui.thread.graph import Graph, mark_of
from thales_tui.ui.widgets.agents import Agents
from thales_tui.ui.widgets.document import Markdown, Plain
from thales_tui.ui.widgets.page import Page
from thales_tui.ui.widgets.rows import Rows
from thales_tui.ui.widgets.shelf import Shelf
from thales_tui.ui.widgets.text_box import TextBox

ROOM_FOR_BOTH = 130  # columns, for the artifact to stand beside the agent


def _name(step: Step) -> str:
    return f"{step.index + 1} {step.label}"


class ThreadScreen(RunScreen[Thread]):
    HELP = "Agents take turns by the template's rules, and share the artifact. A note is queued for the next step."
    BINDINGS = [
        Binding("a", "add", "Add agent", tooltip="Run one more agent on this thread", id="thread.add"),
        Binding("A", "apply", "Apply", tooltip="Apply the changes that were kept back", id="thread.apply"),
    ]
    DEFAULT_CSS = """
    ThreadScreen #agents { layout: horizontal; }
    ThreadScreen #beside { width: 45%; height: 1fr; }
    """
    result_tab = "artifact"
    steering = STEERING | {"add", "apply"}

    def compose_body(self) -> ComposeResult:
        self._beside = Page(empty="Empty so far.", follow=True, id="beside", classes="pane")
        self._beside.border_title = "Artifact"
        with Horizontal(id="body"):
            yield Vertical(*self._lists(), id="side")
            with TabbedContent(initial="artifact" if self.results() else "agents"):
                yield TabPane("Overview", Horizontal(*self._lists()), id="overview")
                with TabPane("Agents", id="agents"):
                    yield Shelf(Agents(self.feed), self._step_names, self._fill_agents)
                    yield self._beside
                for title, empty, fill in (
                    ("Artifact", "The artifact is empty.", self._fill_artifact),
                    ("Changes", "No file has changed.", self._fill_changes),
                    ("Log", "Nothing yet.", self._fill_log),
                ):
                    yield TabPane(title, Shelf(Page(empty=empty), list, fill), id=title.lower())

    def on_resize(self, event: events.Resize) -> None:
        self._beside.display = event.size.width >= ROOM_FOR_BOTH

    def _lists(self) -> Iterator[Graph | Rows]:
        yield Graph(self.feed)
        yield Rows(self._draw_step, title="Steps", empty="None yet", row_height=2, follow=True, classes="pane steps")

    def _draw_step(self, step: Step, width: int) -> list[Content]:
        name = line(step.label, role_style(step.agent.name))
        facts = dotted(
            "hook" * bool(step.plan.hook),
            clock((step.ended - step.began).total_seconds()) if step.ended else None,
            plural(step.turns, "turn"),
            f"${step.usd:.2f}" if step.usd and not self.feed.run.script else None,
        )
        return [text(f"{step.index + 1:>2} {mark_of(step, self.feed)} ", MUTED) + name, facts.pad_left(5)]

    def _step_names(self) -> list[str]:
        return [_name(step) for step in self.state.steps]

    def _fill_agents(self, agents: Agents, name: str | None) -> None:
        step = self.state.steps[int(name.split()[0]) - 1] if name else None
        helpers = [each.key for each in self.state.delegations.values()][-1:] if step and not step.ended else []
        agents.show([step.key, *helpers] if step else [])

    def _fill_artifact(self, page: Page, name: str | None) -> None:
        shown = self.state.artifact or self.feed.run.result
        page.sync("artifact", [Markdown(shown)] if shown else [])

    def _fill_changes(self, page: Page, name: str | None) -> None:
        in_place = self.state.setup and self.state.setup.in_place
        own = "In the project" if in_place else "Kept back" if self.feed.run.ended else "Not applied yet"
        parts = patch_parts(own, self.feed.run.lab.patch_of(WORKSPACE))
        for patch in self.state.applied:
            parts += patch_parts("Applied to the project", patch)
        page.sync("changes", parts)

    def _fill_log(self, page: Page, name: str | None) -> None:
        progress = self.feed.run.progress
        page.sync("log", [Plain(entry, "$text-warning" * entry.startswith("Note:")) for entry in progress])

    def stage(self) -> Content:
        limit = self.state.pipeline.max_steps
        waiting = text("waiting", "$text-accent") if lifecycle(self.feed.run) == "waiting" else None
        return dotted(text(f"step {len(self.state.steps)}{f' of at most {limit}' if limit else ''}"), waiting)

    def timeline(self, width: int) -> Content:
        state = self.state
        queued = text(f"{plural(len(state.queue), 'message')} queued", "$text-accent") if state.queue else None
        kept = text("changes kept back", "$text-warning") if self._holds_changes_back else None
        name = dotted(text(state.pipeline.name or "ad hoc", "$foreground"), line(state.pipeline.description, MUTED))
        return spread(name, dotted(queued, kept), width)

    def update_panes(self) -> None:
        state = self.state
        self._beside.sync("artifact", [Markdown(state.artifact)] if state.artifact else [])
        for graph in self.query(Graph):
            graph.redraw()
        for steps in self.query(".steps").results(Rows):
            steps.show(state.steps)

    def results(self) -> int:
        return self.feed.run.ended

    @on(Rows.Selected)
    def open_step(self, selected: Rows.Selected) -> None:
        self.open_tab("agents", _name(selected.item))

    @property
    def _holds_changes_back(self) -> bool:
        run, setup = self.feed.run, self.state.setup
        return run.ended and bool(run.lab.patch_of(WORKSPACE)) and not (setup and setup.in_place)

    def possible(self) -> dict[str, bool]:
        return {"add": self.feed.run.ended or bool(self.state.awaiting), "apply": self._holds_changes_back}

    def action_apply(self) -> None:
        self.offer_patch("this thread", self.feed.run.lab.patch_of(WORKSPACE), then=PatchTaken())

    def action_add(self) -> None:
        def draw(agent: Agent, width: int) -> list[Content]:
            return [line(agent.name, role_style(agent.name)) + line(agent.description, MUTED).pad_left(2)]

        folder, agents = self.feed.folder, Rows(draw, title="Agent", classes="pane")
        try:
            agents.show(list(library_of(folder, self.feed.run).agents.values()))
        except UserError as error:
            return self.thales.complain(error)
        message = TextBox("A new message (optional)", draft=Draft(folder.path, "add"), id="reason")
        about = "It runs once, with the same artifact."
        form = Form(
            folder,
            "Add an agent",
            about,
            [agents, message],
            lambda: AgentAdded(agent=agents.current, message=message.text),
        )
        self.app.push_screen(form, self.go_on_after)
        return None
