"""What each of the large pane's tabs holds, and where a reference leads."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from textual.widget import Widget

from thales_tui.investigation.ledger import files
from thales_tui.investigation.ledger.book import DEAD_ENDS, LOG, QUESTIONS, RULED_OUT, TASK
from thales_tui.investigation.references import REFERENCE
from thales_tui.investigation.state import Investigation
from thales_tui.tools.patches import changed_tests
from thales_tui.ui.changes import patch_parts
from thales_tui.ui.content import GAP, MUTED, text
from thales_tui.ui.feed import Feed
from thales_tui.ui.widgets.agents import Agents
from thales_tui.ui.widgets.document import Markdown, Part, Plain
from thales_tui.ui.widgets.evidence import EvidenceView
from thales_tui.ui.widgets.page import Page
from thales_tui.ui.widgets.shelf import Shelf


@dataclass(frozen=True)
class Place:
    tab: str
    item: str
    text: str = ""  # to find there


class Shelves:
    def __init__(self, feed: Feed[Investigation]) -> None:
        self._feed = feed

    @property
    def _state(self) -> Investigation:
        return self._feed.run.state

    def tabs(self) -> Iterator[tuple[str, Widget]]:
        def page(empty: str) -> Page:
            return Page(links=REFERENCE, empty=empty)

        yield "Agents", Shelf(Agents(self._feed, REFERENCE), self._turns, self._fill_agents, self._busy_turn)
        yield "Branch", Shelf(page("No branch yet."), self._branches, self._fill_branch, self._front_runner)
        yield "Verdicts", Shelf(page("The Judge rules every third cycle."), self._verdicts, self._fill_verdict)
        yield "Ledger", Shelf(page(""), self._ledger_files, self._fill_file, lambda: LOG)
        yield "Evidence", EvidenceView(self._feed)
        yield "Patch", Shelf(page("No branch has changed a file."), self._patched, self._fill_patch, self._best_patch)
        hint = "The answer comes here." + " Press d for the best one so far." * self._feed.can_steer
        yield "Delivery", Shelf(page(hint), self._deliveries, self._fill_delivery)

    def locate(self, reference: str) -> Place | None:
        state, name = self._state, re.sub("^(branch|cycle)[- ]", r"\1-", reference.lower())
        number = name.rpartition("-")[2]
        if reference in self._feed.run.lab.evidence:
            return Place("evidence", reference)
        if name in state.branches:
            return Place("branch", name)
        if name.startswith("cycle-") and 1 <= int(number) <= state.cycle:
            return Place("ledger", LOG, f"Cycle {number} —")
        if verdict := next((each for each in state.verdicts if each.file.endswith(f"/{name}")), None):
            return Place("verdicts", f"cycle {verdict.cycle}")
        if reference in state.rulings:
            return Place("ledger", state.rulings[reference].file, f"({reference})")
        if reference[0] in "QF" and int(reference[1:]) <= state.issued.get(reference[0], 0):
            return (
                Place("ledger", QUESTIONS, f"({reference})") if reference[0] == "Q" else Place("ledger", LOG, reference)
            )
        return Place("ledger", TASK) if reference == TASK else None

    def _turns(self) -> list[str]:
        """Who has held the floor: intake, each cycle, and the calls that came after."""
        calls = self._feed.run.calls.by_key
        cycles = [f"cycle {number}" for number in range(1, self._state.cycle + 1)]
        return ["intake"] * ("intake" in calls) + cycles + ["delivery"] * bool(self._closing_calls())

    def _closing_calls(self) -> list[str]:
        return [key for key in self._feed.run.calls.by_key if key.startswith(("delivery-", "ask-"))][-1:]

    def _busy_turn(self) -> str | None:
        closing = self._state.ending or set(self._closing_calls()) & self._feed.run.calls.running.keys()
        return None if closing or not self._state.cycles else f"cycle {self._state.cycle}"

    def _fill_agents(self, agents: Agents, turn: str | None) -> None:
        if turn and turn.startswith("cycle"):
            asked = {spawn.key: spawn.question for spawn in self._state.cycles[int(turn.split()[1]) - 1].spawns}
            agents.show(asked, questions=asked)
        else:
            agents.show(self._closing_calls() if turn == "delivery" else ["intake"])

    def _branches(self) -> list[str]:
        return list(self._state.branches)

    def _front_runner(self) -> str | None:
        return front.id if (front := self._state.front_runner) else None

    def _fill_branch(self, page: Page, branch: str | None) -> None:
        self._fill_file(page, branch and self._state.branches[branch].file)

    def _patched(self) -> list[str]:
        return [name for name in self._state.branches if self._feed.run.lab.patch_of(name)]

    def _best_patch(self) -> str | None:
        return front if (front := self._front_runner()) in self._patched() else None

    def _fill_patch(self, page: Page, name: str | None) -> None:
        parts: list[Part] = []
        if name:
            branch, patch = self._state.branches[name], self._feed.run.lab.patch_of(name)
            parts = [Plain(f"It changes a test: {test}", "$text-warning") for test in changed_tests(patch)]
            parts += patch_parts(f"{name} · {branch.name} · {branch.record}", patch)
        page.sync(name, parts)

    def _verdicts(self) -> list[str]:
        return [f"cycle {verdict.cycle}" for verdict in self._state.verdicts]

    def _fill_verdict(self, page: Page, name: str | None) -> None:
        self._fill_file(page, name and self._state.verdicts[self._verdicts().index(name)].file)

    def _ledger_files(self) -> list[str]:
        return [
            LOG,
            TASK,
            RULED_OUT,
            DEAD_ENDS,
            QUESTIONS,
            *(name for name in self._state.book.pieces if name.startswith("imported/")),
        ]

    def _fill_file(self, page: Page, name: str | None) -> None:
        pieces = files.pieces(self._state, name) if name and self._state.book.pieces else ()
        page.sync(name, [Markdown(piece) for piece in pieces])

    def _deliveries(self) -> list[str]:
        return [f"{number}: cycle {each.cycle}" for number, each in enumerate(self._state.deliveries, 1)]

    def _fill_delivery(self, page: Page, name: str | None) -> None:
        state = self._state
        parts: list[Part] = [Markdown(state.deliveries[self._deliveries().index(name)].text)] if name else []
        if state.delivery_requested or (state.ending and not state.ending_delivered):
            parts[:0] = [text("◐ The Deliverer has been asked. Watch it in the Agents tab.", "$state-running"), GAP]
        elif state.delivery_failure:
            parts[:0] = [Plain(f"✗ The Deliverer failed: {state.delivery_failure}.", "$text-error"), GAP]
        for asked in state.follow_ups.values():
            waiting = Plain(f"✗ {asked.failure}." if asked.failure else "◐ Being answered…", MUTED)
            answer = Markdown(asked.answer) if asked.answer else waiting
            parts += [GAP, text("You asked", "bold $text-primary"), Plain(asked.question, "bold"), GAP, answer]
        said = sum(1 + bool(asked.answer) for asked in state.follow_ups.values())  # an answer needs room too
        said_more, self._follow_ups = said > self._follow_ups, said
        page.sync(name, parts)
        if said_more:
            page.scroll_to_part(len(parts) - 4)

    _follow_ups = 1 << 30  # so that questions asked before the screen opened do not scroll it
