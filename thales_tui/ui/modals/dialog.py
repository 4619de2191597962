"""The frame that every modal shares, and the plainest one: a choice."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Generic, Self, TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.style import Style
from textual.widgets import Button, Input, TextArea

from thales_tui.ui.content import line, text
from thales_tui.ui.widgets.document import Code, Document, Part, Plain
from thales_tui.ui.widgets.problem import Problem

R = TypeVar("R")
QUIET_SECONDS = 0.6  # longer than a gap between keystrokes, shorter than reading a question


class Buttons(HorizontalGroup):
    def __init__(self, labels: Mapping[str, str]) -> None:
        """`labels` maps each button's name to its text."""
        super().__init__(*(Button(text(label), name=name, id=name, compact=True) for name, label in labels.items()))


class Dialog(ModalScreen[R | None], Generic[R]):
    """Escape closes it with None."""

    BINDINGS = [
        Binding("escape", "dismiss", "Close", id="dialog.close"),
        Binding("right", "step_button(1)", "Next button", show=False, priority=True),
        Binding("left", "step_button(-1)", "Previous button", show=False, priority=True),
    ]
    closing = "close"  # what escape does
    entering = ""  # what enter does in a one-line field

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title
        self._deaf_until = 0.0
        self._doing = ""
        self._hinted = Content()

    def unbidden(self) -> Self:
        """For one that opens by itself: it takes no key or click until it is in sight and both have gone quiet."""
        self._deaf_until = math.inf
        return self

    @property
    def is_deaf(self) -> bool:
        return time.monotonic() < self._deaf_until

    def _wait_for_quiet(self) -> None:
        self._deaf_until = time.monotonic() + QUIET_SECONDS

    @on(events.Mount)
    def _count_from_first_sight(self) -> None:
        if self.is_deaf:
            self.call_after_refresh(self._wait_for_quiet)

    def ignores_input(self) -> bool:
        """Asked for each key and click. One that is ignored starts the wait again."""
        if (deaf := self.is_deaf) and self._deaf_until < math.inf:
            self._wait_for_quiet()
        return deaf

    def on_key(self, event: events.Key) -> None:
        if event.key != "escape" and self.ignores_input():
            event.stop().prevent_default()

    def compose(self) -> ComposeResult:
        with Vertical(id="frame") as self._frame:
            self._frame.border_title = line(self._heading)
            yield from self.compose_body()
            yield Problem()

    def hints(self) -> list[str]:
        """What the keys do, given where the focus is."""
        focused = self.focused
        if isinstance(focused, Button):
            return ["←→ choose", "enter confirm"]
        if isinstance(focused, Input):
            return [f"enter {self.entering}"]
        if isinstance(focused, TextArea):
            return ["tab next"]
        scrolls = isinstance(focused, Document) and focused.max_scroll_y > 0
        return ["↑↓ scroll"] * scrolls + ["←→ choose"] * bool(self.query(Button))

    @on(events.Mount)
    def _keep_hints_true(self) -> None:
        self.watch(self, "focused", self._show_hints)
        self.screen_layout_refresh_signal.subscribe(self, lambda screen: self._show_hints())

    def _show_hints(self) -> None:
        """The last one closes the dialog for someone with a mouse."""
        escape = text(f"esc {self.closing}", "underline").stylize(Style.from_meta({"closes": True}))
        hints = text(" · ").join([*map(text, self.hints()), escape])
        if (shown := text(f"◐ {self._doing}…", "$state-running") if self._doing else hints) != self._hinted:
            self._frame.border_subtitle = self._hinted = shown

    def on_document_followed(self, followed: Document.Followed) -> None:
        """A link leads into the screen below."""
        if self.is_active:
            self.app.screen_stack[-2].post_message(Document.Followed(followed.reference, followed.document))
            self.dismiss()

    def on_click(self, event: events.Click) -> None:
        if event.style.meta.get("closes") and self.is_active:
            self.dismiss()

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    @contextmanager
    def busy(self, doing: str) -> Iterator[None]:
        self._doing = doing
        self._show_hints()
        try:
            yield
        finally:
            self._doing = ""
            self._show_hints()

    def complain(self, error: object) -> None:
        self.query_one(Problem).tell(error)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "step_button" or not (self.is_deaf or isinstance(self.focused, Input | TextArea))

    def action_step_button(self, step: int) -> None:
        if buttons := [button for button in self.query(Button) if not button.disabled]:
            at = buttons.index(self.focused) + step if self.focused in buttons else min(step, 0)
            buttons[at % len(buttons)].focus()


class Choice(Dialog[str]):
    """No button has the focus at first, so a key that was meant for something else cannot answer it."""

    AUTO_FOCUS = "Document"

    def __init__(self, title: str, parts: Sequence[Part | str], choices: Mapping[str, str]) -> None:
        super().__init__(title)
        self._parts, self._choices = [Plain(part) if isinstance(part, str) else part for part in parts], choices
        self.set_class(any(isinstance(part, Code) for part in parts), "wide")

    def compose_body(self) -> ComposeResult:
        yield Document(self._parts, classes="body")
        yield Buttons(self._choices)

    @on(Button.Pressed)
    def choose(self, pressed: Button.Pressed) -> None:
        self.dismiss(pressed.button.name)
