"""The user's `[keys]`. Left alone, Textual drops any action whose key another one takes or leaves."""

from collections.abc import Iterator, Mapping

from textual.binding import Binding
from textual.keys import _normalize_key_list

Keys = dict[str, list[str]]  # by binding id
_RESERVED = ["ctrl+p", "ctrl+c", "tab", "shift+tab"]


def bindings_of(*kinds: type) -> Iterator[Binding]:
    for base in (base for kind in kinds for base in kind.__mro__):
        yield from (each for each in vars(base).get("BINDINGS", ()) if isinstance(each, Binding))


def vetted(wanted: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """A keymap under which every action keeps a key, and a line for each entry that had to go."""
    keymap = {name: _normalize_key_list(keys).split(",") for name, keys in wanted.items()}
    screens, problems = list(_screens()) if keymap else [], []
    while clash := next((clash for usual in screens for clash in _clashes(keymap, usual)), None):
        name, other = clash
        del keymap[name]
        problems.append(f'In [keys], "{name}" = "{wanted[name]}" is ignored: {other} has that key. Choose another.')
    for usual in screens:
        left = {key for name in keymap for key in usual.get(name, ())}
        keymap |= {name: keys for name, keys in usual.items() if name not in keymap and left.intersection(keys)}
    return {name: ",".join(keys) for name, keys in keymap.items()}, problems


def _clashes(keymap: Keys, usual: Keys) -> Iterator[tuple[str, str]]:
    """Actions that usually share a key are never possible together, so they may share another."""
    for name in filter(usual.__contains__, keymap):
        for other, keys in usual.items():
            if set(keymap[name]) & set(keymap.get(other, keys)) and not set(usual[name]) & set(keys):
                yield name, other


def _screens() -> Iterator[Keys]:
    """The usual keys of each screen, with those of its panes."""
    from thales_tui.ui.app import ThalesApp
    from thales_tui.ui.debate.screen import DebateScreen
    from thales_tui.ui.investigation.screen import InvestigationScreen
    from thales_tui.ui.modals.forms import Form
    from thales_tui.ui.screens.library import Library
    from thales_tui.ui.screens.new_run import NewRun
    from thales_tui.ui.thread.screen import ThreadScreen
    from thales_tui.ui.widgets.agents import AgentPane
    from thales_tui.ui.widgets.page import Page
    from thales_tui.ui.widgets.rows import Rows
    from thales_tui.ui.widgets.shelf import Shelf

    runs = [(screen, ThalesApp, Rows, Shelf, AgentPane) for screen in (InvestigationScreen, DebateScreen, ThreadScreen)]
    for kinds in (*runs, (Library, ThalesApp, Rows, Page), (NewRun, ThalesApp), (Form, Rows)):
        named = {each.id: each.key.split(",") for each in bindings_of(*kinds) if each.id}
        yield named | {"the app itself": _RESERVED}
