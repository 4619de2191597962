"""Everything that tools returned: a list, and the chosen piece in full."""

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from thales_tui.tools.events import MEASURED, Evidence
from thales_tui.tools.evidence import as_shown
from thales_tui.ui.content import GAP, MUTED, line, spread, text
from thales_tui.ui.feed import AnyFeed
from thales_tui.ui.widgets.document import Part, Plain
from thales_tui.ui.widgets.page import Page
from thales_tui.ui.widgets.rows import Rows


class EvidenceView(Vertical):
    HELP = "What each tool returned, kept whole. Claims cite these ids, and `x` withdraws one that you do not trust."
    DEFAULT_CSS = "EvidenceView Rows { height: auto; max-height: 35%; }"

    def __init__(self, feed: AnyFeed) -> None:
        super().__init__()
        self._feed = feed
        self._rows = Rows(self._draw, empty="Nothing yet", follow=True, classes="pane")
        self._page = Page(empty="What agents read and run is kept here.")
        self._shown: object = None

    @property
    def current(self) -> Evidence | None:
        current: Evidence | None = self._rows.current
        return current

    def compose(self) -> ComposeResult:
        yield self._rows
        yield self._page

    def update(self) -> None:
        self._rows.show(list(self._feed.run.lab.evidence.values()))
        self._show_current()

    def pick(self, name: str) -> None:
        self.update()
        self._rows.move_to(list(self._feed.run.lab.evidence).index(name))
        self._show_current()

    def _draw(self, evidence: Evidence, width: int) -> list[Content]:
        struck = evidence.id in self._feed.run.lab.struck
        name = text(f"{evidence.id:<5}", "$reference") + line(evidence.title, f"strike {MUTED}" if struck else "")
        colour = "$evidence-measured" if evidence.kind in MEASURED else "$evidence-quoted"
        return [spread(name, text("struck", "$text-error") if struck else text(evidence.kind, colour), width)]

    @on(Rows.Selected)
    def _read(self, selected: Rows.Selected) -> None:
        selected.stop()
        self._page.focus()

    @on(Rows.Highlighted)
    def _show_current(self) -> None:
        lab, evidence = self._feed.run.lab, self.current
        struck = evidence and lab.struck.get(evidence.id)
        if (evidence, struck) == self._shown:
            return
        self._shown = evidence, struck
        parts: list[Part] = []
        if evidence:
            parts += [Plain(f"{evidence.id}  {evidence.title}", "bold")]
            parts += [Plain(f"Struck: {struck}", "$text-error")] * bool(struck)
            parts += [GAP, Plain(as_shown(lab.text_of(self._feed.journal, evidence.id), evidence))]
        self._page.sync(evidence, parts)
