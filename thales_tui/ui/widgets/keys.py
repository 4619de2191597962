"""The footer, as one line of text. Textual's makes a widget for each key on every change of focus."""

from itertools import groupby

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.style import Style

from thales_tui.ui.content import MUTED, spread, text
from thales_tui.ui.widgets.bar import Bar

ALWAYS_SHOWN = 2  # the last ones: help and quit


class Keys(Bar):
    DEFAULT_CSS = "Keys { dock: bottom; background: $surface; }"

    def __init__(self) -> None:
        super().__init__(self._draw_keys)

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda screen: self.redraw())

    def _draw_keys(self, width: int) -> Content:
        shown: dict[str, Binding] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled:
                shown.setdefault(binding.action, binding)
        items: list[Content] = []
        droppable = []
        for _, together in groupby(shown.values(), lambda binding: binding.group or binding.action):
            bindings = list(together)
            label = bindings[0].group.description if bindings[0].group else bindings[0].description
            keys = [_pressing(text(self.app.get_key_display(each), "bold $text-accent"), each.key) for each in bindings]
            droppable += [len(items)] * (bindings[0].key != "escape")  # the way back always shows
            items.append(Content("").join(keys) + _pressing(text(f" {label}"), bindings[-1].key))
        while len(droppable) > ALWAYS_SHOWN and sum(item.cell_length + 2 for item in items) - 2 > width:
            del items[droppable.pop(-ALWAYS_SHOWN - 1)]
        keys_line, palette = Content("  ").join(items), text("^p", "bold $text-accent") + text(" palette", MUTED)
        fits = keys_line.cell_length + palette.cell_length + 2 <= width
        return spread(keys_line, _pressing(palette, "ctrl+p"), width) if fits else keys_line

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)


def _pressing(label: Content, key: str) -> Content:
    return label.stylize(Style.from_meta({"key": key}))
