"""Where a replay is, with its cycles, verdicts and checkpoints marked. Click or drag to go elsewhere."""

import math
from typing import Any

from textual import events
from textual.content import Content

from thales_tui.ui.content import MUTED, text
from thales_tui.ui.replay import Replay
from thales_tui.ui.widgets.bar import Bar

_MARKS = {"cycle": ("", ""), "verdict": ("◆", "$role-judge"), "question": ("⚑", "$text-accent")}
_BUTTON = 9  # cells


class Scrubber(Bar):
    DEFAULT_CSS = "Scrubber { background: $panel; }"

    def __init__(self, replay: Replay[Any]) -> None:
        super().__init__(self._track)
        self._replay = replay
        self._dragging = False

    def _length(self, width: int) -> int:
        return max(2, width - _BUTTON - 2 * len(str(self._replay.history.last.seq)) - 2)

    def _track(self, width: int) -> Content:
        replay, length = self._replay, self._length(width)
        total = replay.history.last.seq

        def cell_of(seq: int) -> int:
            return (seq - 1) * (length - 1) // max(1, total - 1)

        head = cell_of(replay.run.seq)
        cells = [("━", "$primary") if cell < head else ("─", MUTED) for cell in range(length)]
        for kind, (glyph, style) in _MARKS.items():
            for cell in {cell_of(mark.seq) for mark in replay.history.last.marks if mark.kind == kind}:
                cells[cell] = ("┯" if cell < head else "┬", cells[cell][1]) if kind == "cycle" else (glyph, style)
        cells[head] = ("●", "bold $foreground")
        button = text(f"{'▶' if replay.playing else '‖'} {replay.speed:g}×".ljust(_BUTTON), "bold $text-primary")
        count = f" {replay.run.seq:>{len(str(total))}}/{total}"
        return Content.assemble(button, *cells, text(count, MUTED))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.x <= _BUTTON:
            self._replay.toggle()
        else:
            self._dragging = True
            self.capture_mouse()
            self._go(event.x)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._dragging:
            self._go(event.x)

    def on_mouse_up(self) -> None:
        self._dragging = False
        self.release_mouse()

    def _go(self, x: int) -> None:
        share = (x - 1 - _BUTTON) / (self._length(self.content_size.width) - 1)
        self._replay.seek(1 + math.ceil(share * (self._replay.history.last.seq - 1)))
