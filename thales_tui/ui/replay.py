"""A feed from the past. The run's screen shows it with the code that shows the present."""

import json
import time
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import datetime, timedelta

from thales_tui.agents.events import CallFinished, Fragment, TurnFinished
from thales_tui.engine.history import History, Moment
from thales_tui.engine.run import S
from thales_tui.runs.folder import RunFolder
from thales_tui.ui.feed import Feed

SPEEDS = (0.5, 1, 2, 4, 8, 16, 64)
LONGEST_WAIT = timedelta(seconds=1)
DWELL_SECONDS = 2.5  # on a question, and on its answer
FRAGMENT = 6  # characters


class Replay(Feed[S]):
    is_replay = True

    def __init__(self, folder: RunFolder, history: History[S]) -> None:
        start = next((mark.seq for mark in history.last.marks if mark.kind == "cycle"), history.last.seq)
        super().__init__(folder, history.seek(start), history.journal)
        self.history, self.is_live, self.can_steer = history, True, False
        self.playing, self.speed = True, 1.0
        self._clock, self._ticked, self._dwell = self.run.time, time.monotonic(), 0.0
        self._changed = True
        self._turns: dict[str, tuple[Moment, list[Fragment]]] = {}

    def now(self) -> datetime:
        return self._clock

    def seek(self, seq: int) -> None:
        self.run = self.history.seek(max(1, min(seq, self.history.last.seq)), self.run)
        self._clock, self._dwell, self._changed = self.run.time, 0, True

    def step_event(self, step: int) -> None:
        self._step(self.history.stops, step)

    def step_cycle(self, step: int) -> None:
        ends = [mark.seq for mark in self.history.last.marks if mark.kind == "end"]
        self._step([1, *ends, self.history.last.seq], step)

    def _step(self, stops: Sequence[int], step: int) -> None:
        self.playing = False
        index = bisect_right(stops, self.run.seq) if step > 0 else bisect_left(stops, self.run.seq) - 1
        self.seek(stops[max(0, min(index, len(stops) - 1))])

    def toggle(self) -> None:
        self.playing, self._changed = not self.playing, True
        if self.playing and self.run.seq == self.history.last.seq:
            self.seek(1)

    def change_speed(self, step: int) -> None:
        self.speed = SPEEDS[max(0, min(SPEEDS.index(self.speed) + step, len(SPEEDS) - 1))]
        self._changed = True

    def advance(self) -> bool:
        elapsed, self._ticked = min(time.monotonic() - self._ticked, 0.5), time.monotonic()
        if self.playing:
            self.play(elapsed * self.speed)
        changed, self._changed = self._changed, False
        return changed

    def play(self, seconds: float) -> None:
        """Let recorded time pass. Events that came in a rush are spread out, so that each can be seen."""
        self._dwell -= seconds
        self._clock += timedelta(seconds=seconds)
        for _ in range(max(1, int(self.speed))):
            stops, run = self.history.stops, self.run
            if (index := bisect_right(stops, run.seq)) == len(stops):
                self.playing, self._clock, self._changed = False, run.time, True
                return
            due = self.history.time_of(stops[index])
            streams_from = (turn.began for key in run.calls.running if (turn := self.history.coming_turn(key, run.seq)))
            self._clock = min(due, max(self._clock, min([due, *streams_from]) - LONGEST_WAIT))
            if self._clock < due or self._dwell > 0:
                return
            asked, answered, cycles = len(run.questions), run.fresh_answer, len(run.marks)
            self.seek(stops[index])
            run = self.run
            is_news = len(run.questions) > asked or run.fresh_answer not in (None, answered)
            if is_news or (len(run.marks) > cycles and run.marks[-1].kind == "end" and not run.calls.by_key):
                self._dwell = DWELL_SECONDS
            self._clock = run.time + timedelta(seconds=seconds) / 2

    def fragments(self, key: str) -> Sequence[Fragment]:
        """As much of a call's coming turn as had streamed by now."""
        turn = self.history.coming_turn(key, self.run.seq)
        if not (turn and turn.seconds) or self._clock <= turn.began:
            return ()
        if key not in self._turns or self._turns[key][0] != turn:
            self._turns = {name: known for name, known in self._turns.items() if name in self.run.calls.running}
            self._turns[key] = turn, self._fragments_of(key, turn)
        fragments = self._turns[key][1]
        return fragments[: int(len(fragments) * (self._clock - turn.began).total_seconds() / turn.seconds)]

    def _fragments_of(self, key: str, turn: Moment) -> list[Fragment]:
        event = next(self.journal.read_at([turn.offset])).event
        assert isinstance(event, TurnFinished | CallFinished)
        blocks = list(event.turn.content)
        if isinstance(event, CallFinished) and event.result:
            blocks.append({"type": "tool_use", "name": "submit_", "input": event.result})
        fragments: list[Fragment] = []
        for index, block in enumerate(blocks):
            if (kind := block.get("type")) in ("thinking", "text", "tool_use"):
                whole = (
                    json.dumps(block.get("input"), ensure_ascii=False)
                    if kind == "tool_use"
                    else str(block.get(kind, ""))
                )
                pieces = (whole[at : at + FRAGMENT] for at in range(0, len(whole), FRAGMENT))
                fragments += [Fragment(key, index, kind, piece, str(block.get("name", ""))) for piece in pieces]
        return fragments
