"""A debate: its rounds, and for any of them the candidates side by side, what changed, and the votes."""

from collections.abc import Callable, Sequence
from itertools import chain, repeat
from typing import TypeVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import TabbedContent, TabPane

from thales_tui.debate import reports
from thales_tui.debate.roles import WRITERS
from thales_tui.debate.state import Debate, Round
from thales_tui.engine.events import Answer
from thales_tui.text import plural
from thales_tui.ui.content import GAP, MUTED, dotted, line, role_style, spread, text
from thales_tui.ui.debate.diff import word_diff
from thales_tui.ui.modals.reader import Reader
from thales_tui.ui.screens.run import STEERING, RunScreen
from thales_tui.ui.widgets.agents import Agents
from thales_tui.ui.widgets.document import Code, Markdown, Part, Plain
from thales_tui.ui.widgets.page import Page
from thales_tui.ui.widgets.rows import Rows
from thales_tui.ui.widgets.shelf import Shelf

W = TypeVar("W", bound=Widget)
FINAL, CHECKPOINTS = "final check", "checkpoints"


def _checkpoint(report: str) -> list[Part]:
    """Without the dashes that set it off in a log."""
    heading, _, rest = report.strip("-\n ").partition("\n")
    return [line(heading.rstrip("- "), "bold $text-primary"), Plain(rest), GAP]


def _columns(tsv: str) -> list[Part]:
    """Tab stops would not line the cells up."""
    rows = [row.split("\t") for row in tsv.splitlines()]
    widths = [min(24, max(map(len, cells))) for cells in zip(*(row for row in rows if len(row) > 1), strict=False)]
    return [Plain("  ".join(map(str.ljust, row, chain(widths, repeat(0)))).rstrip() + "\n") for row in rows]


class DebateScreen(RunScreen[Debate]):
    HELP = """
    Each round a Critic attacks the incumbent (A), an author rewrites it (B), and a Synthesizer joins the two (AB).
    Judges rank them under shuffled labels. The debate converges when one text keeps winning.
    """
    BINDINGS = [Binding("s", "stop", "Stop", tooltip="End here, with the present incumbent", id="debate.stop")]
    DEFAULT_CSS = "DebateScreen.cramped .rounds.journaled { display: none; }"  # the timeline has the gist
    result_tab = "files"
    steering = STEERING | {"stop"}
    _files_at: tuple[int, dict[str, Sequence[str]]] = (-1, {})  # with the event that they are of
    _last_shelf: Shelf[Widget] | None = None

    def compose_body(self) -> ComposeResult:
        whole = self.replay.history.last if self.feed.is_replay else self.feed.run
        is_foreign = whole.state.seed is None  # as is a fork of one, though its folder is ours
        with Vertical(id="body"):
            with TabbedContent(initial="files" if is_foreign or self.results() else "round"):
                if not is_foreign:
                    yield TabPane("Round", self._by_round(Agents(self.feed), self._fill_round, final=False), id="round")
                    yield TabPane("Diff", self._by_round(Page(empty="No rival text yet."), self._fill_diff), id="diff")
                    yield TabPane("Judges", self._by_round(Agents(self.feed), self._fill_judges), id="judges")
                    yield TabPane("Votes", self._by_round(Page(empty="No ballot yet."), self._fill_votes), id="votes")
                files = Shelf(Page(empty="No report yet."), lambda: list(self._files()), self._fill_file, self._summary)
                yield TabPane("Reports", files, id="files")
            yield Rows(
                self._draw_round,
                title="Rounds",
                empty="No round yet",
                follow=True,
                classes="pane rounds" + " journaled" * (not is_foreign),
            )

    def _by_round(self, body: W, fill: Callable[[W, Round], None], final: bool = True) -> Shelf[W]:
        def names() -> list[str]:
            return [f"round {each.number}" for each in self.state.rounds] + [FINAL] * bool(
                final and self.state.final_check
            )

        def show(widget: W, name: str | None) -> None:
            chosen = self.state.rounds[int(name.split()[1]) - 1] if name and name != FINAL else self.state.final_check
            fill(widget, chosen or Round(0, []))

        return Shelf(body, names, show)

    def _fill_round(self, agents: Agents, current: Round) -> None:
        titles = {
            current.written_by.get("A") or current.key("author_a"): "A, the incumbent" if current.number > 1 else "A",
            current.key("critic"): "Critique of A",
            current.key("author_b"): "B",
            current.key("synthesizer"): "AB",
        }
        if current.decided:
            winner = current.written_by.get(current.decided.winner, "")
            titles = {key: title + " · wins" * (key == winner) for key, title in titles.items()}
        agents.show(list(titles), titles)

    def _fill_judges(self, agents: Agents, current: Round) -> None:
        titles = {current.key("judge", seat): f"Judge {seat + 1}" for seat in range(len(current.orders))}
        agents.show(list(titles), titles)

    def _fill_diff(self, page: Page, current: Round) -> None:
        parts: list[Part] = []
        for name, rival in current.candidates.items():
            if name != "A":
                words = f"{len(current.candidates['A'].text.split()):,} → {len(rival.text.split()):,} words"
                heading = f"{name} against A" if current.number else "The winner against round 1"
                parts += [text(heading, f"bold {role_style(WRITERS[name])}") + text(f"  {words}", MUTED), GAP]
                parts += [*word_diff(current.candidates["A"].text, rival.text), GAP]
        if not parts and "A" in current.candidates:
            parts = [text("A, with no rival yet", "bold"), GAP, Markdown(current.candidates["A"].text)]
        page.sync(current.number, parts)

    def _fill_votes(self, page: Page, current: Round) -> None:
        """Blind while the panel sits, and decoded once it has ruled."""
        parts: list[Part] = []
        if current.ballots and len(current.ballots) == len(current.orders):
            result = (
                reports.outcome(self.state, current) if current.decided else "A is round 1's text, and B the winner."
            )
            parts = [Plain(result, "bold"), GAP, Markdown(reports.ballots(self.state, current))]
        else:
            for seat, ballot in sorted(current.ballots.items()):
                parts.append(text(f"Judge {seat + 1}  ", "bold $role-judge") + text(" > ".join(ballot.ranking)))
        page.sync(current.number, parts)

    def _files(self) -> dict[str, Sequence[str]]:
        run = self.feed.run
        if self._files_at[0] != run.seq:
            files = {**run.files(0), CHECKPOINTS: self.state.checkpoints}
            self._files_at = run.seq, {name.removeprefix("imported/"): [*each] for name, each in files.items() if each}
        return self._files_at[1]

    def _summary(self) -> str | None:
        return next((name for name in ("summary.md", "overview.md", "lineage.md") if name in self._files()), None)

    def _fill_file(self, page: Page, name: str | None) -> None:
        pieces = self._files().get(name or "", [])
        if name == CHECKPOINTS:
            page.sync(name, [part for piece in pieces for part in _checkpoint(piece)])
        elif name and name.endswith(".tsv"):
            page.sync(name, _columns("".join(pieces)))
        else:
            page.sync(
                name, [Markdown(each) if name and name.endswith(".md") else Code(each, "json") for each in pieces]
            )

    def _draw_round(self, current: Round | dict[str, str], width: int) -> list[Content]:
        if isinstance(current, dict):
            return [dotted(*(line(value) for name, value in current.items() if name != "timestamp"))]
        number = text(f"{current.number:>2} ", MUTED)
        if not (decided := current.decided):
            return [number + self._phase(current)]
        winner = text(f"{decided.winner:<2}", f"bold {role_style(WRITERS[decided.winner])}")
        votes = f" {current.votes_for(decided.winner)}/{len(current.ballots)}{' tie' if decided.by_tie else '':<4} "
        words = text(f"{len(current.winner.text.split()):,} words", MUTED)
        return [
            spread(
                number + winner + text(votes) + self._streak(decided.streak) + " " + line(current.winner.description),
                words,
                width,
            )
        ]

    def _phase(self, current: Round) -> Content:
        if self.feed.run.status != "running":
            return text("‖ unfinished", MUTED)
        if not (unwritten := current.unwritten):
            doing = f"{'judging' if current.number else FINAL}, {len(current.ballots)} of {len(current.orders)} in"
        else:
            doing = f"writing {unwritten[0]}" if current.critique or unwritten[0] == "A" else "critique"
        return text(f"◐ {doing}", "$state-running")

    def _streak(self, streak: int) -> Content:
        target = self.state.setup.convergence
        if target > 5 or self.state.setup.mode == "creative":
            return text(f"×{streak}", "$text-success")
        return text("●" * streak, "$text-success") + text("○" * (target - streak), MUTED)

    def stage(self) -> Content:
        limit = self.state.setup.iterations if self.state.seed is not None else None
        count = len(self.state.rounds or self.state.imported_rows)
        return text(f"round {count}{f' of {limit}' if limit else ''}")

    def timeline(self, width: int) -> Content:
        state, setup = self.state, self.state.setup
        if state.seed is None:
            return Content()
        winners = [
            text(each.decided.winner, role_style(WRITERS[each.decided.winner]))
            for each in state.rounds[-max(2, (width - 56) // 5) :]
            if each.decided
        ]
        current = state.final_check or next(reversed(state.rounds), None)
        if current and not (current.decided or self.feed.run.ended):
            winners.append(self._phase(current))
        left = text("streak ", MUTED) + self._streak(state.streak) + "   " + text(" → ", MUTED).join(winners)
        return spread(left, dotted(setup.domain, setup.mode, plural(setup.judges, "judge")), width)

    def chain(self) -> str:
        targets, started = self.state.setup.chain, len(self.state.chained)
        if not targets or (self.feed.run.ended and self.feed.status != "completed"):
            return super().chain()
        links = " → ".join(target + " (started)" * (place < started) for place, target in enumerate(targets))
        return f"The winner goes on to {links}." + " See the library." * bool(started)

    def update_panes(self) -> None:
        self.query_one(".rounds", Rows).show(self.state.rounds or self.state.imported_rows)

    def results(self) -> int:
        return bool(self.feed.run.result)

    @on(TabbedContent.TabActivated)
    def keep_round(self, activated: TabbedContent.TabActivated) -> None:
        """The round that was being read in one tab is the one to read in the next."""
        if activated.pane.id != "files":
            last, self._last_shelf = self._last_shelf, activated.pane.query_one(Shelf)
            if last:
                last.update()
                self._last_shelf.pick(last.current or "")

    @on(Rows.Selected)
    def open_round(self, selected: Rows.Selected) -> None:
        if isinstance(selected.item, Round):
            for tab in ("diff", "judges", "votes", "round"):
                self.tabs.get_pane(tab).query_one(Shelf).pick(f"round {selected.item.number}")
            self.open_tab("round" if self.tabs.active == "files" else self.tabs.active)
        else:
            self.app.push_screen(
                Reader("A round", [Plain(f"{name}: {value}") for name, value in selected.item.items()])
            )

    def possible(self) -> dict[str, bool]:
        return {"stop": not self.feed.run.ended}

    @work(group="command")
    async def action_stop(self) -> None:
        about = "The last finished round's winner stands, and every report is written."
        if await self.thales.confirm("Stop the debate?", "Stop", about):
            self.send(Answer(choice="abort"), then=lambda: self.thales.drive(self.feed.folder))
