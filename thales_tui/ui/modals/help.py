"""Help on a screen and its focused pane. Textual's panel cannot be scrolled by keyboard, and puts scrolling first."""

from collections.abc import Iterator
from typing import Any

from textual.binding import Binding
from textual.screen import Screen

from thales_tui.text import one_line
from thales_tui.ui.content import GAP, text
from thales_tui.ui.modals.reader import Reader
from thales_tui.ui.widgets.document import Part, Plain


class Help(Reader):
    BINDINGS = [Binding("question_mark,f1", "dismiss", "Close")]

    def __init__(self, screen: Screen[Any]) -> None:
        super().__init__("Help", list(_parts(screen))[:-1])


def _parts(screen: Screen[Any]) -> Iterator[Part]:
    for about in dict.fromkeys(node.HELP for node in (screen.focused or screen).ancestors_with_self if node.HELP):
        yield from (Plain(one_line(about)), GAP)
    groups: dict[str, dict[str, list[str]]] = {}
    active = screen.active_bindings.values()
    for node, binding, *_ in sorted(active, key=lambda each: each.node is not screen):
        if binding.id and binding.description:
            keys = groups.setdefault(node.BINDING_GROUP_TITLE or "Here", {})
            keys.setdefault(binding.tooltip or binding.description, []).append(screen.app.get_key_display(binding))
    groups.setdefault("Everywhere", {}).update({"The next pane": ["tab"], "Every command, by name": ["^p"]})
    for title, keys in groups.items():
        yield text(title, "bold $text-primary")
        for does, names in keys.items():
            shown = f"{names[0]}…{names[-1]}" if len(names) > 3 else " ".join(dict.fromkeys(names))
            yield text(f"{shown:>9}  ", "bold $text-accent") + text(does)
        yield GAP
