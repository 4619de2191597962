"""Agents at work, each in its own pane."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from textual.binding import Binding
from textual.containers import Grid
from textual.content import Content

from thales_tui.engine.briefs import read_opening
from thales_tui.engine.calls import Call
from thales_tui.text import plural
from thales_tui.ui import transcript
from thales_tui.ui.content import GAP, MUTED, clock, dotted, line, role_style, text
from thales_tui.ui.feed import AnyFeed
from thales_tui.ui.modals.reader import Reader
from thales_tui.ui.widgets.document import Part, Plain
from thales_tui.ui.widgets.page import Page

NARROWEST = 34
_MARKS = {"running": "◐", "finished": "✓", "failed": "✗", "stopped": "‖"}


class AgentPane(Page):
    HELP = "An agent's thinking, tool calls and result, as they arrive. Scroll up to stay put; End follows again."
    BINDINGS = [Binding("b", "brief", "Brief", tooltip="Show exactly what this agent was sent", id="agent.brief")]

    def __init__(self, feed: AnyFeed, links: re.Pattern[str] | None) -> None:
        super().__init__(links=links, follow=True, classes="pane")
        self._feed = feed
        self.key = ""
        self._read: list[int] = []  # the offsets behind `_settled`
        self._settled = transcript.Transcript()
        self._streamed = 0
        self._labels: tuple[Content, Content] | None = None

    def update(self, key: str, title: str = "", question: str = "") -> None:
        call, fragments = self._feed.run.calls.by_key[key], self._feed.fragments(key)
        self._label(call, title)
        if key != self.key:
            self.follow = call.status == "running"  # finished work is read from the top
        if (key, call.offsets, len(fragments)) == (self.key, self._read, self._streamed):
            return
        if key != self.key or call.offsets[: len(self._read)] != self._read:
            self._read, self._settled = [], transcript.Transcript(question)
        for record in self._feed.journal.read_at(call.offsets[len(self._read) :]):
            self._settled.add(record.event)
        self.key, self._read, self._streamed = key, list(call.offsets), len(fragments)
        parts = list(self._settled.parts)
        for (_, kind, tool), pieces in groupby(fragments[: self._streamed], lambda f: (f.block, f.kind, f.tool)):
            so_far = "".join(piece.text for piece in pieces)
            parts += transcript.block_parts(transcript.streamed_block(kind, tool, so_far))
        self.sync(call.offsets[0], parts[:-1] if parts and parts[-1] is GAP else parts)
        if call.status == "finished" and self.following and self._settled.result_at < self.part_count:
            self.follow = False
            self.scroll_to_part(self._settled.result_at)

    def _label(self, call: Call, name: str) -> None:
        start, now = call.start, self._feed.now()
        status = "stopped" if call.status == "running" and not self._feed.is_live else call.status
        title = line(
            f"{_MARKS[status]} {name or start.role.replace('_', '-').upper()}", f"bold {role_style(start.role)}"
        )
        title += line(f"→ {start.subject}", "$foreground").pad_left(1) if start.subject else Content()
        if call.retry and call.retry.wait is not None and status == "running":
            left = call.retry.wait - (now - call.latest).total_seconds()
            facts = line(f"retry in {left:.0f} s: {call.retry.cause}" if left > 0 else "retrying", "$text-warning")
        else:
            facts = dotted(
                clock(((now if status == "running" else call.latest) - call.began).total_seconds()),
                plural(call.tools_used, "tool") if call.tools_used else None,
                f"${call.usd:.2f}" if call.usd and not self._feed.run.script else None,
            )
        if (title, facts) != self._labels:
            self.border_title, self.border_subtitle = self._labels = title, facts

    def action_brief(self) -> None:
        opening = read_opening(self._feed.journal, self._feed.run.calls, self.key)
        parts: list[Part] = []
        sections = {"System": [opening.system], "Message": [*opening.shared, *opening.own], "Tools": [opening.tools]}
        for heading, blocks in sections.items():
            parts.append(text(heading, "bold $text-primary"))
            for block in blocks:
                parts += [Plain(block, MUTED if heading == "Tools" else ""), GAP]
        self.app.push_screen(Reader(f"The brief of the {self._feed.run.calls.by_key[self.key].start.role}", parts))


class Agents(Grid):
    DEFAULT_CSS = "Agents { grid-rows: 1fr; grid-columns: 1fr; }"

    def __init__(self, feed: AnyFeed, links: re.Pattern[str] | None = None) -> None:
        self._idle = Page(empty="Agents appear here as they start.")
        super().__init__(self._idle)
        self._feed, self._links = feed, links
        self._panes: list[AgentPane] = []
        self._keys: Sequence[str] = ()
        self._titles: Mapping[str, str] = {}
        self._questions: Mapping[str, str] = {}

    def show(
        self, keys: Iterable[str], titles: Mapping[str, str] | None = None, questions: Mapping[str, str] | None = None
    ) -> None:
        self._titles, self._questions = titles or {}, questions or {}
        keys = [key for key in keys if key in self._feed.run.calls.by_key]
        rearranged, self._keys = len(keys) != len(self._keys), keys
        while len(self._panes) < len(keys):
            self._panes.append(AgentPane(self._feed, self._links))
            self.mount(self._panes[-1])
        self.stream()
        if rearranged:
            had_focus = self.has_focus_within
            self._idle.display = not keys
            for index, pane in enumerate(self._panes):
                pane.display = index < len(keys)
            self.on_resize()
            if had_focus and not (self.screen.focused and self.screen.focused.display):
                self.call_after_refresh((self._panes[0] if keys else self._idle).focus)

    def stream(self) -> None:
        for pane, key in zip(self._panes, self._keys, strict=False):
            pane.update(key, self._titles.get(key, ""), self._questions.get(key, ""))

    def on_resize(self) -> None:
        count = max(1, len(self._keys))
        columns = max(1, min(count, self.size.width // NARROWEST))
        # Three agents in two columns, or four in three, would leave holes.
        self.styles.grid_size_columns = {(3, 2): 1, (4, 3): 2}.get((count, columns), columns)
