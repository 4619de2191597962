"""The start screen: every run of the project, and the samples."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.content import Content
from textual.widgets import Input

from thales_tui.catalog import library
from thales_tui.catalog.library import Summary
from thales_tui.runs.folder import RunFolder, is_readable
from thales_tui.text import one_line, plural
from thales_tui.ui.content import GAP, MUTED, UNITS, dotted, line, spread, text, without_flag
from thales_tui.ui.screens.base import ThalesScreen
from thales_tui.ui.widgets.bar import Bar
from thales_tui.ui.widgets.document import Markdown, Part, Plain
from thales_tui.ui.widgets.keys import Keys
from thales_tui.ui.widgets.line_box import LineBox
from thales_tui.ui.widgets.page import Page
from thales_tui.ui.widgets.rows import Rows

REFRESH_SECONDS = 3
PREVIEW_CHARACTERS = 60_000
_PREVIEWED = ("delivery.md", "summary.md", "artifact.md", "task.md", "overview.md")  # the first that a run has
_MARKS = {"running": "◐", "parked": "‖", "completed": "✓", "aborted": "■", "failed": "✗", "cancelled": "■"}


class Library(ThalesScreen):
    CSS_PATH = "library.tcss"
    AUTO_FOCUS = "Rows"
    HELP = """
    This project's runs, then the samples. Those that wait for you come first. Forks stand under their parent, and
    the links of a chain under their debate.
    """
    BINDING_GROUP_TITLE = "Library"
    BINDINGS = [
        Binding("n", "new", "New", tooltip="Start a run", id="library.new"),
        Binding("o", "open", "Open", tooltip="Show this run", key_display="⏎", id="library.open"),
        Binding("space", "resume", "Resume", tooltip="Go on with this run", id="library.resume"),
        Binding("r", "replay", "Replay", tooltip="Play this run back", id="library.replay"),
        Binding("f", "fork", "Fork", tooltip="Copy this run up to a cycle", id="library.fork"),
        Binding("e", "export", "Export", tooltip="Save this run as HTML, Markdown or JSON", id="library.export"),
        Binding("slash", "search", "Search", tooltip="Search every run's text", id="library.search"),
        Binding("D", "app.demo", "Demo", tooltip="Watch a scripted run; no key needed", show=False, id="library.demo"),
        Binding("H", "doctor", "Doctor", tooltip="Check the set-up", show=False, id="library.doctor"),
        Binding("escape", "end_search", "End the search", show=False, id="library.end_search"),
        Binding("down", "to_list", "To the list", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.opened = ""  # the path of the run to put the cursor on, when the user comes back
        self._runs: list[Summary] | None = None
        self._hits: dict[str, list[str]] | None = None  # by path, while there is a search
        self._rows = Rows(_row, title="Runs", empty="Looking…", row_height=2, click_selects=False, classes="pane")
        self._preview = Page(classes="pane")
        self._search = LineBox(placeholder="Search every run…", id="search", compact=True)
        self._headline = Bar(self._draw_headline, id="headline")

    def compose(self) -> ComposeResult:
        yield self._headline
        yield Bar(
            lambda width: text("No runs here yet. n starts one, D plays the demo, and r replays a sample."), id="hint"
        )
        yield self._search
        yield Container(self._rows, self._preview, id="shelves")
        yield Keys()

    def _draw_headline(self, width: int) -> Content:
        own = [told for told in self._runs or () if not told["sample"]]
        waiting = sum(bool(told["question"]) for told in own)
        busy = [job.dispatcher.path.name for job in self.thales.dispatches if not job.done.is_set()]
        facts = dotted(
            line(f"◐ dispatching {', '.join(busy)}", "$state-running") if busy else None,
            text(f"⚑ {waiting} waiting", "bold $text-accent") if waiting else None,
            plural(len(own), "run"),
        )
        return spread(
            text("Library", "bold $text-primary") + line(self.thales.project.name, MUTED).pad_left(2), facts, width
        )

    def on_mount(self) -> None:
        self.set_interval(REFRESH_SECONDS, self.refresh_if_shown)

    def refresh_if_shown(self) -> None:
        if self.is_active:
            self.reload()

    def on_screen_resume(self) -> None:
        self.reload()

    @work(group="reload", exclusive=True)
    async def reload(self) -> None:
        runs = await asyncio.to_thread(library.summaries, self.thales.project)
        self.call_later(self._headline.redraw)
        if self.is_active and (runs != self._runs or self.opened):
            self._runs = runs
            self.query_one("#hint").display = all(told["sample"] for told in runs)
            self._list()

    def _list(self) -> None:
        current = self._rows.current  # the first run of the user's own takes the cursor from the samples
        chosen = self.opened or (current and (self._rows.cursor or not current["sample"]) and current["path"])
        self.opened = ""
        shown = [told for told in self._runs or () if self._hits is None or told["path"] in self._hits]
        self._rows.empty = "Nothing here yet" if self._hits is None else "No run has all those words"
        self._rows.show(shown)
        self._rows.move_to(next((index for index, told in enumerate(shown) if told["path"] == chosen), 0))

    @on(Input.Changed)
    @work(group="search", exclusive=True)
    async def _find(self) -> None:
        query, runs = self._search.value.strip(), self._runs or []
        hits: dict[str, list[str]] = {}
        for start in range(0, len(runs) if query else 0, 50):  # in batches, so that the next key cancels it
            self._rows.border_subtitle = text(f"searching {start:,} of {len(runs):,}")
            batch = runs[start : start + 50]
            found = await asyncio.to_thread(list, (library.search(told, query) for told in batch))
            hits |= {told["path"]: lines for told, lines in zip(batch, found, strict=True) if lines is not None}
        self._hits = hits if query else None
        self._rows.border_subtitle = text(plural(len(hits), "match", "matches")) if query else None
        self._list()

    @on(Rows.Highlighted)
    @work(group="preview", exclusive=True)
    async def _show_preview(self) -> None:
        import aiofiles

        self.refresh_bindings()
        if not (told := self._rows.current):
            return self._preview.sync(None, [])
        hits, body = (self._hits or {}).get(told["path"]), ""
        if not hits and (path := next(filter(is_readable, (Path(told["path"], n) for n in _PREVIEWED)), None)):
            with suppress(OSError):
                async with aiofiles.open(path, encoding="utf-8-sig", errors="replace") as file:
                    body = await file.read(PREVIEW_CHARACTERS)
        parts = [*_standing(told, body), *(Plain(f"… {one_line(hit, 400)}") for hit in hits or ()), Markdown(body)]
        self._preview.border_title = line(told["id"])
        self._preview.sync((told["path"], bool(hits)), parts)
        self._preview.find(next(iter(self._search.value.split()), "") if hits else "")
        return None

    @property
    def _folder(self) -> RunFolder:
        return RunFolder(Path(self._rows.current["path"]))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        told = self._rows.current
        if action == "resume":
            return bool(told) and told["state"] == "parked"
        if action == "to_list":
            return self._search.has_focus
        return action not in ("open", "replay", "fork", "export") or (bool(told) and told["state"] != "damaged")

    def action_new(self) -> None:
        self.thales.new_run()

    @on(Rows.Selected)
    def action_open(self) -> None:
        self.thales.open_run(self._folder)

    def action_resume(self) -> None:
        self.thales.resume(self._folder)

    def action_replay(self) -> None:
        self.thales.open_run(self._folder, replay=True)

    def action_fork(self) -> None:
        from thales_tui.catalog.launch import Options
        from thales_tui.ui.modals.copies import Fork

        def fork(chosen: tuple[int, Options] | None) -> None:
            if chosen:
                self.thales.fork(folder, *chosen)

        folder = self._folder
        self.app.push_screen(Fork(folder, self._rows.current), fork)

    def action_export(self) -> None:
        self.thales.export(self._folder)

    def action_doctor(self) -> None:
        from thales_tui.ui.modals.findings import Doctor

        self.app.push_screen(Doctor(self.thales.project))

    def action_search(self) -> None:
        self._search.display = True
        self._search.focus()

    @on(Input.Submitted)
    def action_to_list(self) -> None:
        self._rows.focus()

    def action_end_search(self) -> None:
        self._search.display, self._search.value = False, ""
        self._rows.focus()


def _standing(told: Summary, body: str) -> Iterator[Part]:
    """What a preview says above the run's own text."""
    if one_line(told["title"])[:60] not in one_line(body, 100):
        yield from (Plain(one_line(told["title"]), "bold"), GAP)
    if note := told["question"] or without_flag(told["reason"]):
        yield from (Plain(note, "$text-error" if told["state"] == "damaged" else "$text-warning"), GAP)
    if told["state"] in ("running", "parked") and (branches := told.get("branches")):
        yield from (dotted(line(each["name"]), each["status"], each["confidence"]) for each in branches[-10:])
        yield GAP


def _row(told: Summary, width: int) -> list[Content]:
    state = told["state"]
    if told["question"]:
        mark, words, style = "⚑", "waiting for you", "bold $text-accent"
    elif state == "completed" and told.get("cut_short"):
        mark, words, style = "■", "cut short", "$text-warning"
    else:
        mark, words, style = _MARKS.get(state, "!"), state, f"$state-{state}" if state in _MARKS else "$text-error"
    indent = "  " * max(0, min(told["depth"], 4) - 1) + "└ " * bool(told["depth"])
    cycles = (
        plural(count, UNITS.get(told["protocol"], "cycle")) if isinstance(count := told.get("cycle"), int) else None
    )
    cost = "scripted" if told.get("scripted") else f"${told['cost_usd']:.2f}" if told["cost_usd"] else None
    facts = dotted(line(words, style), one_line(told["protocol"], 20), cycles, cost)
    title = text(indent, MUTED) + text(f"{mark} ", style) + dotted(_descent(told), line(told["title"]))
    age = text("sample" if told["sample"] else _age(told["updated"]), MUTED)
    return [title, spread(Content(" " * (len(indent) + 2)) + facts, age, width)]


def _descent(told: Summary) -> Content | None:
    """What sets a run apart from the parent whose title it has."""
    if "forked_at" in told:
        return line(f"fork at {UNITS.get(told['protocol'], 'cycle')} {told['forked_at']}", "$text-secondary")
    return line(f"link {told['link']}, {told.get('target')}", "$text-secondary") if "link" in told else None


def _age(updated: str) -> str:
    try:
        minutes = int((datetime.now(UTC) - datetime.fromisoformat(updated)).total_seconds() // 60)
    except (ValueError, TypeError):
        return ""
    units = (("d", 1440), ("h", 60), ("min", 1))
    return next((f"{minutes // size} {unit} ago" for unit, size in units if minutes >= size), "just now")
