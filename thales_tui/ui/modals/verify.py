"""The delivery's claims, checked again one by one."""

from contextlib import aclosing

from textual import work
from textual.app import ComposeResult

from thales_tui.catalog.evidence import Verification
from thales_tui.ui.content import MUTED, line, text
from thales_tui.ui.modals.dialog import Dialog
from thales_tui.ui.widgets.document import Document, Plain

_MARKS = {
    "holds": ("✓", "success"),
    "stale": ("~", "warning"),
    "broken": ("✗", "error"),
    "unsupported": ("?", "warning"),
}


class Verify(Dialog[None]):
    def __init__(self, verification: Verification) -> None:
        super().__init__("Verify, with no model")
        self._verification = verification

    def compose_body(self) -> ComposeResult:
        yield Document(follow=True, classes="body")

    @work(group="verify")
    async def on_mount(self) -> None:
        page, held, total = self.query_one(Document), 0, len(self._verification.claims)
        page.append(text(f"◐ Checking 1 of {total}…", MUTED))
        async with aclosing(self._verification.findings()) as findings:
            async for claim, finding in findings:
                mark, colour = _MARKS[finding.standing]
                held += finding.standing == "holds"
                heading = text(f"{mark} {finding.standing}  ", f"bold $text-{colour}") + line(claim.claim)
                waiting = text(f"◐ Checking {page.part_count // 2 + 2} of {total}…", MUTED)
                page.replace_from(page.part_count - 1, [heading, Plain(f"  {finding.why}", MUTED), waiting])
        page.replace_from(page.part_count - 1, [text(""), text(f"{held} of {total} claims hold.", "bold")])
