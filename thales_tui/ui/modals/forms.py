"""Modals that send a command to a run. They stay open, with the text, until the run has taken it."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, cast

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Button, Static

from thales_tui.catalog import launch
from thales_tui.drafts import Draft
from thales_tui.engine.events import Answer, Command, QuestionOpened
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.ui.content import text
from thales_tui.ui.modals.dialog import Buttons, Dialog
from thales_tui.ui.widgets.document import Document, Markdown
from thales_tui.ui.widgets.rows import Rows
from thales_tui.ui.widgets.text_box import TextBox

if TYPE_CHECKING:
    from thales_tui.ui.app import ThalesApp


class Sender(Dialog[Command]):
    """Closes with the command that the run took."""

    BINDINGS = [Binding("ctrl+s", "submit", "Send", id="form.send")]

    def __init__(self, folder: RunFolder, title: str) -> None:
        super().__init__(title)
        self.folder = folder
        self._sending = False

    @property
    def _send_key(self) -> str:
        return cast("ThalesApp", self.app).key_for(self, "submit")

    def box(self, title: str, draft: str, **options: str) -> TextBox:
        return TextBox(title, draft=Draft(self.folder.path, draft), **options)

    def answered_elsewhere(self) -> None:
        """Closing under someone who is typing would turn their next letters into commands."""
        if self._sending:
            return
        if isinstance(self.focused, TextBox):
            self.complain("This question is no longer open. Your text is kept; esc closes.")
        else:
            self.dismiss()

    @work(group="send")
    async def send(self, command: Command) -> None:
        if self._sending:
            return
        self._sending = True
        try:
            with self.busy("sending"):
                await asyncio.to_thread(launch.send, self.folder, command)
        except (UserError, OSError) as refusal:
            self._sending = False
            self.complain(refusal)
        else:
            for box in self.query(TextBox):
                box.sent()
            if self.is_active:
                self.dismiss(command)


class Form(Sender):
    """Some fields and one button. `command` reads the fields when it is pressed."""

    closing = "close, keeping the draft"

    def __init__(
        self, folder: RunFolder, title: str, about: str, fields: Sequence[Widget], command: Callable[[], Command]
    ) -> None:
        super().__init__(folder, title)
        self._about, self._fields, self._command = about, fields, command

    def compose_body(self) -> ComposeResult:
        yield Static(text(self._about), classes="about")
        yield from self._fields
        yield Buttons({"send": "Send"})

    def hints(self) -> list[str]:
        return [f"{self._send_key} send"]

    @on(Rows.Selected)
    def _go_to_next_field(self) -> None:
        self.focus_next()

    @on(Button.Pressed)
    def action_submit(self) -> None:
        self.send(self._command())


class UnbiddenForm(Form):
    """A form that opens by itself. No field has the focus, so keys meant for something else go nowhere."""

    AUTO_FOCUS = ""


def text_form(folder: RunFolder, title: str, about: str, command: Callable[[str], Command], start: str = "") -> Form:
    box = TextBox(draft=Draft(folder.path, title), text=start)
    return Form(folder, title, about, [box], lambda: command(box.text))


class Asking(Sender):
    """Some text and a button for each answer. What is typed in its box goes with the answer `replying`."""

    AUTO_FOCUS = "Document"
    closing = "look around first"
    replying = "reply"

    def hints(self) -> list[str]:
        return [f"{self._send_key} {self.replying}"] * isinstance(self.focused, TextBox) + super().hints()

    def action_submit(self) -> None:
        if isinstance(self.focused, TextBox) and not self.is_deaf:
            self.query_one(f"#{self.replying}", Button).press()


class Question(Asking):
    """Any question that has no modal of its own."""

    def __init__(self, folder: RunFolder, question: QuestionOpened) -> None:
        super().__init__(folder, question.title)
        self.question = question

    def compose_body(self) -> ComposeResult:
        yield Document([Markdown(self.question.body)], classes="body")
        if "reply" in self.question.choices:
            yield self.box("Your reply", "reply")
        choices = [choice for choice in self.question.choices if choice.isidentifier() and choice.isascii()]
        yield Buttons({choice: choice.upper() for choice in choices})

    @on(Button.Pressed)
    def choose(self, pressed: Button.Pressed) -> None:
        reply = "".join(box.text for box in self.query(TextBox))
        self.send(Answer(question=self.question.id, choice=pressed.button.name or "", text=reply))
