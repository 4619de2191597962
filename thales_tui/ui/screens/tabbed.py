"""A screen with a large tabbed pane, which can be searched and maximized."""

from textual import events, on
from textual.binding import Binding
from textual.widgets import Input, TabbedContent, TabPane

from thales_tui.ui.content import text
from thales_tui.ui.screens.base import ThalesScreen
from thales_tui.ui.widgets.document import Document
from thales_tui.ui.widgets.evidence import EvidenceView
from thales_tui.ui.widgets.shelf import Shelf
from thales_tui.ui.widgets.text_box import TextBox

ROOMY = (100, 28)  # below this, the lists at the side move into a tab of their own


class TabbedScreen(ThalesScreen):
    BINDINGS = [Binding("up", "find_previous", "Previous match", show=False, id="run.previous_match")]
    _searched: Document | None = None

    @property
    def tabs(self) -> TabbedContent:
        return self.query_one(TabbedContent)

    @property
    def is_typing(self) -> bool:
        """Then nothing may move the focus, or the next letters would be taken for commands."""
        return isinstance(self.focused, Input | TextBox)

    @property
    def _numbered(self) -> dict[int, str]:
        """Overview comes and goes with the size, so it is 0, and the others keep their numbers."""
        names = [pane.id or "" for pane in self.tabs.query(TabPane)]
        return dict(enumerate(names, start="overview" not in names))

    def on_mount(self) -> None:
        for number, name in self._numbered.items():
            tab = self.tabs.get_tab(name)
            tab.label = text(f"{number} ", "$text-accent") + tab.label

    @on(TabbedContent.TabActivated)
    def update_tab(self) -> None:
        if pane := self.tabs.active_pane:
            for body in pane.children:
                if isinstance(body, Shelf | EvidenceView):
                    body.update()

    @on(TabbedContent.TabActivated)
    def _update_keys(self) -> None:
        self.refresh_bindings()

    def on_resize(self, event: events.Resize) -> None:
        cramped = event.size.width < ROOMY[0] or event.size.height < ROOMY[1]
        self.set_class(cramped, "cramped")
        if not (tabs := self.tabs).query("TabPane#overview"):
            return
        if not cramped and tabs.active == "overview":
            self.bring_up("agents")
        (tabs.show_tab if cramped else tabs.hide_tab)("overview")

    def open_tab(self, tab: str, item: str | None = None) -> None:
        """All at once, since each step that waits for a message costs a frame."""
        self.tabs.active = tab
        if item and isinstance(body := self.tabs.get_pane(tab).children[0], Shelf | EvidenceView):
            body.pick(item)
        self.update_tab()
        self.focus_tab()
        self.refresh(layout=True, repaint=False)
        self.call_after_refresh(self.focus_tab)  # for panes that are being mounted

    def bring_up(self, tab: str) -> None:
        """Open a tab that the user did not ask for."""
        if not self.is_typing:
            self.open_tab(tab)

    def focus_tab(self) -> None:
        pane = self.tabs.active_pane
        self.set_focus(next((widget for widget in self.focus_chain if pane in widget.ancestors), None))

    def action_tab(self, number: int) -> None:
        if (name := self._numbered.get(number)) == "overview" and not self.has_class("cramped"):
            self.query("#side Rows").focus()
        elif name:
            self.open_tab(name)

    def action_maximize(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused:
            self.maximize(self.focused, container=False)

    def action_search(self) -> None:
        pane = self.tabs.active_pane
        documents = [
            each for each in (self.focused, *(pane.query(Document) if pane else ())) if isinstance(each, Document)
        ]
        self._searched = next((document for document in documents if document.display), None)
        search = self.query_one("#search", Input)
        search.display = True
        search.focus()

    @on(Input.Changed, "#search")
    def _find(self, changed: Input.Changed) -> None:
        if self._searched:
            self._searched.find(changed.value)

    @on(Document.Searched)
    def _show_outcome(self, searched: Document.Searched) -> None:
        for outcome in ("searching", "missing"):
            self.query_one("#search").set_class(searched.outcome == outcome, outcome)

    @on(Input.Submitted, "#search")
    def _find_next(self) -> None:
        if self._searched:
            self._searched.find_next()

    def action_find_previous(self) -> None:
        if self._searched and self.query_one("#search").has_focus:
            self._searched.find_previous()

    def action_back(self) -> None:
        search = self.query_one("#search", Input)
        if search.display:
            search.display, search.value = False, ""
            self.set_focus(self._searched)
        elif isinstance(self.focused, TextBox):
            self.focus_tab()
        else:
            self.dismiss()
