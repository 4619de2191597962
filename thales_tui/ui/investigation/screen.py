"""An investigation: its branches, verdicts and cycles at a glance, and any of them in the large pane."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import TabbedContent, TabPane

from thales_tui import catalog
from thales_tui.catalog.evidence import Verification, chosen_patch
from thales_tui.drafts import Draft
from thales_tui.engine.events import QuestionOpened, Strike
from thales_tui.errors import UserError
from thales_tui.investigation.events import CheckpointRequested, DeliveryRequested, FollowUpAsked
from thales_tui.investigation.references import REFERENCE
from thales_tui.investigation.state import Branch, Criterion, Cycle, Investigation, Verdict
from thales_tui.text import one_line
from thales_tui.trust import Untrusted
from thales_tui.ui.content import MUTED, dotted, text
from thales_tui.ui.investigation import rows
from thales_tui.ui.investigation.checkpoint import Checkpoint, criteria_form
from thales_tui.ui.investigation.shelves import Shelves
from thales_tui.ui.modals.forms import Sender, text_form
from thales_tui.ui.modals.verify import Verify
from thales_tui.ui.screens.run import STEERING, RunScreen
from thales_tui.ui.screens.tabbed import ROOMY
from thales_tui.ui.widgets.document import Code, Document
from thales_tui.ui.widgets.evidence import EvidenceView
from thales_tui.ui.widgets.rows import Rows
from thales_tui.ui.widgets.shelf import Shelf
from thales_tui.ui.widgets.text_box import TextBox


class InvestigationScreen(RunScreen[Investigation]):
    HELP = """
    Branches are hypotheses: ★ leads, ● is active, ✗ is archived. In the cycle log ● is an evidence cycle,
    ◆ the Judge's, and ⚑ a checkpoint. A Prober says how sure it is, and the Judge sets a branch's confidence.
    Select anything to read it, and click any reference to follow it.
    """
    BINDINGS = [
        Binding("c", "checkpoint", "Checkpoint", tooltip="Stop for your decision", id="investigation.checkpoint"),
        Binding("s", "steer", "Steer", tooltip="Redirect, prune, escalate or abort", id="investigation.steer"),
        Binding("d", "deliver", "Deliver", tooltip="Get the best answer so far", id="investigation.deliver"),
        Binding("a", "ask", "Ask", tooltip="Put a question to the ledger", show=False, id="investigation.ask"),
        Binding("ctrl+s", "send_question", "Send", id="investigation.send_question"),
        Binding("v", "verify", "Verify", tooltip="Check the delivery again, with no model", id="investigation.verify"),
        Binding("A", "apply", "Apply", tooltip="Apply a branch's patch to the project", id="investigation.apply"),
        Binding("x", "strike", "Strike", tooltip="Withdraw this piece of evidence", id="investigation.strike"),
    ]
    result_tab = "delivery"
    links = REFERENCE
    steering = STEERING | {"checkpoint", "steer", "deliver", "ask", "apply", "strike"}
    _tabs: TabbedContent | None = None  # footers ask about keys before it is there, and while it is taken down

    def compose_body(self) -> ComposeResult:
        self.shelves = Shelves(self.feed)
        with Horizontal(id="body"):
            yield Vertical(*self._lists(), id="side")
            with Vertical(id="main"):
                self._tabs = TabbedContent(initial="delivery" if self.feed.run.ended and self.results() else "agents")
                with self._tabs:
                    with TabPane("Overview", id="overview"):
                        branches, *others = self._lists()
                        yield Horizontal(branches, Vertical(*others))
                        yield self._log()
                    for title, body in self.shelves.tabs():
                        with TabPane(title, body, id=title.lower()):
                            if title == "Delivery" and self.feed.can_steer:
                                draft = Draft(self.feed.folder.path, "question")
                                yield TextBox("Ask a follow-up (a, then ctrl+s)", draft=draft, id="question")
                yield self._log(id="log")

    def _lists(self) -> Iterator[Rows]:
        yield Rows(
            lambda branch, width: rows.branch_lines(self.state, branch, width),
            title="Branches",
            empty="None yet",
            row_height=2,
            detail=lambda branch: branch.claim,
            classes="pane branches",
        )
        yield Rows(rows.criterion_lines, title="Criteria", empty="Being proposed", classes="pane criteria")
        yield Rows(
            rows.verdict_lines,
            title="Verdicts",
            empty="The Judge rules in cycle 3",
            detail=lambda verdict: verdict.ruling.reasoning,
            classes="pane verdicts",
        )

    def _log(self, id: str | None = None) -> Rows:
        def draw(cycle: Cycle, width: int) -> list[Content]:
            return rows.cycle_lines(self.feed.run, cycle, width)

        return Rows(draw, title="Cycle log", empty="No cycle yet", follow=True, id=id, classes="pane cycles")

    def stage(self) -> Content:
        state, cycle = self.state, self.state.open_cycle
        if not state.cycles:
            return text("intake", MUTED)
        kind = cycle and self.size.width >= ROOMY[0] and ("judge" if cycle.is_judge else "evidence")
        colour = "$text-accent" if state.phase == "exploit" else "$text-primary"
        return dotted(text(f"cycle {state.cycle}"), kind or None, text(state.phase.upper(), f"bold {colour}"))

    def timeline(self, width: int) -> Content:
        return rows.timeline(self.feed.run, width)

    def update_panes(self) -> None:
        state = self.state
        listed = {
            "branches": sorted(state.branches.values(), key=lambda branch: bool(branch.archived)),
            "criteria": state.criteria,
            "verdicts": state.verdicts[::-1],
            "cycles": state.cycles,
        }
        for kind, items in listed.items():
            for each in self.query(f".{kind}").results(Rows):
                each.show(items)  # type: ignore[arg-type]

    def results(self) -> int:
        return len(self.state.deliveries)

    @on(Rows.Selected)
    def open_item(self, selected: Rows.Selected) -> None:
        match selected.item:
            case Branch() as branch:
                self.open_tab("branch", branch.id)
            case Verdict() as verdict:
                self.open_tab("verdicts", f"cycle {verdict.cycle}")
            case Cycle() as cycle:
                self.open_tab("agents", f"cycle {cycle.number}")
            case Criterion() as criterion:
                self.follow(next(iter(REFERENCE.findall(" ".join(criterion.references))), "task.md"))

    @on(Document.Followed)
    def _follow_link(self, followed: Document.Followed) -> None:
        self.follow(followed.reference)

    def follow(self, reference: str) -> None:
        if (place := self.shelves.locate(reference)) is None:
            return self.thales.tell(f"There is no {reference} in this run at this point.")
        self.open_tab(place.tab, place.item)
        if place.text:
            self.call_after_refresh(self.tabs.get_pane(place.tab).query_one(Document).find, place.text)
        return None

    def question_modal(self, question: QuestionOpened) -> Sender:
        modals: dict[str, Callable[[QuestionOpened], Sender]] = {
            "checkpoint": partial(Checkpoint, self.feed),
            "criteria": partial(criteria_form, self.feed),
        }
        return modals.get(question.kind, super().question_modal)(question)

    def possible(self) -> dict[str, bool]:
        started = bool(self.state.cycles)
        tab, lab = self._tabs and self._tabs.active, self.feed.run.lab
        return {
            "checkpoint": not self.feed.run.ended,
            "deliver": started and not self.feed.run.ended,
            "ask": started,
            "send_question": isinstance(self.focused, TextBox),
            "verify": tab == "delivery" and bool(self.state.deliveries) and not self.feed.is_replay,
            "apply": tab in ("patch", "delivery") and any(map(lab.patch_of, lab.kept)),
            "strike": tab == "evidence" and bool(lab.evidence),
        }

    def action_checkpoint(self) -> None:
        if self.feed.run.questions:
            return self.action_answer()
        if self.feed.run.in_flight:
            self.thales.tell("A checkpoint opens when the agents in flight have returned.")
        self.send(CheckpointRequested(), then=partial(self.thales.drive, self.feed.folder))
        return None

    def action_steer(self) -> None:
        waiting = next((q for q in self.feed.run.questions.values() if q.kind == "checkpoint"), None)
        self.app.push_screen(Checkpoint(self.feed, waiting), self.go_on_after)

    def action_deliver(self) -> None:
        self.open_tab("delivery")
        if self.state.undelivered_results or not self.state.deliveries:
            self.send(DeliveryRequested(), then=self._serve_aside)

    def action_ask(self) -> None:
        self.open_tab("delivery")
        self.call_after_refresh(self.query_one("#question").focus)

    def action_send_question(self) -> None:
        box = self.query_one("#question", TextBox)

        def asked() -> None:
            box.sent()
            self.focus_tab()
            self._serve_aside()

        self.send(FollowUpAsked(text=box.text), then=asked)

    def action_strike(self) -> None:
        if evidence := self.query_one(EvidenceView).current:
            about = f"{one_line(evidence.title, 120)}\nWhat rests on it is marked stale, and looked at again. Say why:"
            form = text_form(
                self.feed.folder, f"Strike {evidence.id}", about, lambda why: Strike(evidence=evidence.id, reason=why)
            )
            self.app.push_screen(form, self.acknowledge)

    def action_apply(self) -> None:
        shown = self.tabs.get_pane("patch").query_one(Shelf).current if self.tabs.active == "patch" else None
        try:
            self.offer_patch(*chosen_patch(self.feed.run, shown))
        except UserError as error:
            self.thales.complain(error)

    @work(group="command")
    async def action_verify(self) -> None:
        folder = self.feed.folder
        try:
            verification = await asyncio.to_thread(
                lambda: Verification(folder, *catalog.load(folder), self.thales.settings())
            )
        except Untrusted as asked:
            if await self.thales.ask_trust(asked):
                self.action_verify()
            return None
        except (UserError, OSError) as error:
            return self.thales.complain(error)
        if commands := verification.unsandboxed_commands():
            about = "There is no sandbox here, so these would run with your own rights:"
            if not await self.thales.confirm("Run them?", "Run", about, Code("\n".join(commands), "sh")):
                return None
        self.app.push_screen(Verify(verification))
        return None

    def _serve_aside(self) -> None:
        self.thales.drive(self.feed.folder, asides_only=True)
