"""The investigation's questions: the checkpoint with its five answers, and the proposed criteria."""

from functools import partial

from textual import on, work
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Button

from thales_tui.drafts import Draft
from thales_tui.engine.events import Answer, QuestionOpened
from thales_tui.investigation.checkpoint import overview
from thales_tui.investigation.events import Framing
from thales_tui.investigation.references import REFERENCE
from thales_tui.investigation.state import Investigation
from thales_tui.investigation.steering import CHOICES
from thales_tui.ui.content import MUTED, text
from thales_tui.ui.feed import Feed
from thales_tui.ui.investigation.rows import branch_lines
from thales_tui.ui.modals.dialog import Buttons, Choice
from thales_tui.ui.modals.forms import Asking, Form, UnbiddenForm
from thales_tui.ui.widgets.document import Document, labelled
from thales_tui.ui.widgets.rows import Rows
from thales_tui.ui.widgets.text_box import TextBox
from thales_tui.ui.widgets.tick import Tick

_TIPS = {
    "approve": "Go on with the plan shown",
    "redirect": "Give a new direction, which outranks the task",
    "prune": "Archive a branch for good",
    "escalate": "Probe and attack a branch for three cycles",
    "abort": "Stop, and get the best answer so far",
}


def _row(label: str, value: Content) -> Content:
    return labelled(text(label, MUTED), value, 24)


class Checkpoint(Asking):
    """With no question, it steers the run unasked, and there is nothing to approve."""

    replying = "approve"

    def __init__(self, feed: Feed[Investigation], question: QuestionOpened | None) -> None:
        super().__init__(feed.folder, question.title if question else f"Steer — Cycle {feed.run.state.cycle}")
        self.question, self._run = question, feed.run
        self._answer = partial(Answer, question=question.id if question else None)

    def compose_body(self) -> ComposeResult:
        seen = overview(self._run)
        level, _, why = seen.confidence.partition(":")
        rows = {
            "The Judge asks": text(seen.asked, "bold $verdict-needs-human"),
            "Current best direction": text(seen.direction),
            "Confidence": text(level, f"bold $confidence-{level}") + text(f":{why}"),
            "Active branches": text("\n".join(f"▸ {branch}" for branch in seen.branches)),
            "Recent pivots": text("; ".join(seen.pivots) or "none"),
            "Open questions": text("\n".join(f"? {question}" for question in seen.questions) or "none"),
        }
        yield Document([_row(*row) for row in rows.items() if row[1]], links=REFERENCE, classes="body")
        if self.question:
            # Outside what scrolls, so that nobody approves a plan unseen.
            plan = Document([_row("If you approve", text(seen.next_plan, "$text-primary"))], links=REFERENCE, id="plan")
            plan.can_focus = False
            yield plan
            yield self.box("", "reply", placeholder="A reply to go with APPROVE (optional)", id="reply")
        yield Buttons({choice: choice.upper() for choice in (CHOICES if self.question else CHOICES[1:])})

    def on_mount(self) -> None:
        for button in self.query(Button):
            button.tooltip = _TIPS[button.name or ""]
            needs_branch = button.name in ("prune", "escalate") and not self._run.state.active
            button.disabled = needs_branch or (self._run.ended and button.name != "redirect")

    @on(Button.Pressed, "#approve")
    def approve(self) -> None:
        self.send(self._answer(choice="approve", text=self.query_one(TextBox).text))

    @on(Button.Pressed, "#redirect")
    def redirect(self) -> None:
        direction = self.box("The new direction", "redirect")
        current = "\n".join(criterion.text for criterion in self._run.state.criteria)
        criteria = self.box("Criteria, one a line", "redirect-criteria", text=current, id="criteria")
        about = "This outranks the task. The run goes back to explore, and opens a branch for it."
        self._ask(
            Form(
                self.folder,
                "REDIRECT",
                about,
                [direction, criteria],
                lambda: self._answer(choice="redirect", text=direction.text, items=criteria.items or None),
            )
        )

    @on(Button.Pressed, "#prune, #escalate")
    def aim(self, pressed: Button.Pressed) -> None:
        choice, state = pressed.button.name or "", self._run.state
        branches = Rows(partial(branch_lines, state), title="Branch", row_height=2, classes="pane")
        branches.show(state.active)
        words = self.box("Reason" if choice == "prune" else "A question for it (optional)", choice, id="reason")
        self._ask(
            Form(
                self.folder,
                choice.upper(),
                f"{_TIPS[choice]}.",
                [branches, words],
                lambda: self._answer(choice=choice, target=branches.current.id, text=words.text),
            )
        )

    @work(group="ask")
    async def _ask(self, form: Form) -> None:
        self._sending = True  # or its own answer could pass for one from elsewhere, and close it twice
        if answer := await self.app.push_screen_wait(form):
            self.dismiss(answer)
        else:
            self._sending = False

    @on(Button.Pressed, "#abort")
    @work(group="ask")
    async def abort(self) -> None:
        about = "The Deliverer writes the best answer so far, marked as unresolved. A redirect can reopen the run."
        choices = {"no": "Go back", "yes": "ABORT"} | ({"now": "ABORT, stopping agents"} if self._run.in_flight else {})
        if (chosen := await self.app.push_screen_wait(Choice("Abort the run?", [about], choices))) in ("yes", "now"):
            self.send(self._answer(choice="abort", now=chosen == "now"))


def criteria_form(feed: Feed[Investigation], question: QuestionOpened) -> Form:
    state, path = feed.run.state, feed.folder.path
    proposed = "\n".join(criterion.text for criterion in state.criteria)
    criteria = TextBox("Criteria, one a line", draft=Draft(path, "criteria"), text=proposed)
    options = TextBox(
        "Options to compare, one a line", draft=Draft(path, "options"), text="\n".join(state.options), id="reason"
    )
    coding = Tick("Coding task", state.kind == "coding")
    return UnbiddenForm(
        feed.folder,
        question.title,
        "The Judge rules on each before the run can end. Tab to edit them, or send them as they are.",
        [criteria, options, coding],
        lambda: Framing(
            question=question.id,
            choice="approve",
            items=criteria.items,
            options=options.items,
            kind="coding" if coding.value else "research",
        ),
    )
