"""The user's commands to a run, and the run's questions to the user."""

import asyncio
from collections.abc import Callable
from typing import Any, Generic

from textual import work

from thales_tui.catalog import launch
from thales_tui.engine import events
from thales_tui.engine.run import S
from thales_tui.errors import UserError
from thales_tui.tools.patches import apply_patch
from thales_tui.ui.changes import patch_parts
from thales_tui.ui.feed import Feed
from thales_tui.ui.modals.forms import Question, Sender, text_form
from thales_tui.ui.modals.limits import Limits
from thales_tui.ui.screens.tabbed import TabbedScreen

SCRIPTED_PATCH = (
    "Nothing was changed: this patch is for the script's own project, and does not fit yours. To see one applied, "
    "run the demo (D in the library)."
)


class SteeringScreen(TabbedScreen, Generic[S]):
    def __init__(self, feed: Feed[S]) -> None:
        super().__init__()
        self.feed = feed
        self._announced: set[str] = set()
        self._put: set[str] = set()  # the questions that the user has been shown
        self._asking: tuple[str, Sender] | None = None

    def question_modal(self, question: events.QuestionOpened) -> Sender:
        return Question(self.feed.folder, question)

    def put_question(self) -> None:
        """Open a waiting question once, and never over something that the user is writing."""
        questions = self.feed.run.questions
        if self._asking and self._asking[0] not in questions and self._asking[1].is_active:
            self._asking[1].answered_elsewhere()
        if not (question := next(iter(questions), None)):
            return
        if question not in self._announced:
            self._announced.add(question)
            self.app.bell()
        if question not in self._put and self.is_active and not self.is_typing:
            self.action_answer(unbidden=True)

    def action_answer(self, unbidden: bool = False) -> None:
        question = next(iter(self.feed.run.questions.values()))
        self._put.add(question.id)
        modal = self.question_modal(question)
        self._asking = question.id, modal
        self.app.push_screen(modal.unbidden() if unbidden else modal, self.go_on_after)

    def go_on_after(self, command: events.Command | None) -> None:
        """An answer to a parked run means that the user wants it to go on."""
        self._asking = None
        self.acknowledge(command)
        if command:
            self.thales.drive(self.feed.folder)

    def acknowledge(self, command: events.Command | None) -> None:
        """For those whose effect may be some time in showing."""
        match command:
            case events.Note():
                self.thales.tell("Noted. Agents get it with their next briefs.")
            case events.Strike():
                self.thales.tell(f"{command.evidence} is struck.")
            case events.Answer(choice="redirect" | "prune" | "escalate" | "abort"):
                self.thales.tell(f"{command.choice.upper()} {command.target or ''}".strip() + " is recorded.")

    def action_note(self) -> None:
        edits = self.feed.run.edits
        offered = edits[-1].added if edits and edits[-1].kept_as not in self._put else ""
        self._put.update(edit.kept_as for edit in edits)
        about = "Agents get this with their next briefs."
        form = text_form(self.feed.folder, "Note", about, lambda words: events.Note(text=words), offered)
        self.app.push_screen(form, self.acknowledge)

    def action_pause(self) -> None:
        self.send(events.Pause(now=self.feed.run.pause is not None))

    def action_resume(self) -> None:
        if self.feed.run.out_of_budget:
            self.action_limits()
        elif self.feed.folder.is_read_only:
            self.thales.resume(self.feed.folder)
        else:
            self.thales.drive(self.feed.folder)

    def action_limits(self) -> None:
        def resume(flags: dict[str, Any] | None) -> None:
            if flags is not None:
                self.thales.drive(self.feed.folder, launch.Options(flags))

        self.app.push_screen(Limits(self.feed.run), resume)

    @work(group="command")
    async def action_cancel(self) -> None:
        about = "It ends with no further call, and no delivery. Its ledger is kept."
        if await self.thales.confirm("Cancel the run?", "Cancel it", about):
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

    @work(group="command", description="offer a patch")
    async def offer_patch(self, owner: str, patch: str, then: events.Command | None = None) -> None:
        project = self.feed.folder.project
        if not await self.thales.confirm(f"Apply the patch of {owner}?", "Apply", *patch_parts(f"To {project}", patch)):
            return
        try:
            changed = await asyncio.to_thread(apply_patch, project, patch)
        except UserError as error:
            self.thales.complain(SCRIPTED_PATCH if self.feed.run.script and self.feed.run.forked else error)
        else:
            self.thales.tell("The patch is applied." if changed else "The project already has this patch.")
            if then:
                self.send(then)
