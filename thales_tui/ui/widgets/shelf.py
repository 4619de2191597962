"""Several things of a kind, one shown at a time, under a strip that names them."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rich.cells import cell_len
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from thales_tui.text import one_line
from thales_tui.ui.content import MUTED, text
from thales_tui.ui.widgets.bar import Bar

W = TypeVar("W", bound=Widget)


class Shelf(Vertical, Generic[W]):
    """Shows its `usual` item, such as the newest, until the user picks another."""

    BINDING_GROUP_TITLE = "Tab"
    BINDINGS = [
        Binding("left,h", "step(-1)", "Previous item", show=False, priority=True, id="shelf.previous"),
        Binding("right,l", "step(1)", "Next item", show=False, priority=True, id="shelf.next"),
    ]

    def __init__(
        self,
        body: W,
        names: Callable[[], Sequence[str]],
        fill: Callable[[W, str | None], None],
        usual: Callable[[], str | None] = lambda: None,
    ) -> None:
        super().__init__()
        self.body, self._names, self._fill, self._usual = body, names, fill, usual
        self._strip = Bar(self._draw_strip, classes="strip")
        self._picked: str | None = None
        self._listed: Sequence[str] = ()
        self.current: str | None = None

    def compose(self) -> ComposeResult:
        yield self._strip
        yield self.body

    def update(self) -> None:
        self._listed = names = self._names()
        self.current = self._picked if self._picked in names else self._default()
        self._strip.display = len(names) > 1
        self._strip.redraw()
        self._fill(self.body, self.current)

    def pick(self, name: str) -> None:
        self._listed = self._names()
        self._picked = None if name == self._default() else name
        self.update()

    def _default(self) -> str | None:
        return self._usual() or (self._listed[-1] if self._listed else None)

    def action_step(self, step: int) -> None:
        if self.current in self._listed and 0 <= (index := self._listed.index(self.current) + step) < len(self._listed):
            self.pick(self._listed[index])

    def on_click(self, event: events.Click) -> None:
        if name := event.style.meta.get("shelved"):
            self.pick(name)

    def _draw_strip(self, width: int) -> Content:
        names = self._listed
        if self.current is None or self.current not in names:
            return Content()
        first = last = names.index(self.current)
        room = width - cell_len(self.current) - 6
        while True:
            grew = False
            if last + 1 < len(names) and cell_len(names[last + 1]) + 2 <= room:
                last, room, grew = last + 1, room - cell_len(names[last + 1]) - 2, True
            if first and cell_len(names[first - 1]) + 2 <= room:
                first, room, grew = first - 1, room - cell_len(names[first - 1]) - 2, True
            if not grew:
                break
        labels = [self._label(f" {one_line(name, 400)} ", name) for name in names[first : last + 1]]
        before = self._label("‹", names[first - 1]) if first else text("‹", MUTED)
        after = self._label("›", names[last + 1]) if last + 1 < len(names) else text("›", MUTED)
        return Content.assemble(before, " ", *labels, " ", after)

    def _label(self, words: str, name: str) -> Content:
        style = "bold $text-primary on $primary 15%" if name == self.current else MUTED
        return text(words, style).stylize(Style.from_meta({"shelved": name}))
