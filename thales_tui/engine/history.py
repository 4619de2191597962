"""A run at any moment of its past, reached in a small fraction of the time that a whole fold takes."""

import copy
from array import array
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from thales_tui.agents.events import CallEvent, CallFinished, TextStored, TurnFinished
from thales_tui.engine.run import Protocol, Run, S
from thales_tui.runs.journal import Journal

MAX_SNAPSHOTS = 40
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Moment:
    """One of a call's records. If it is a turn, that began streaming `seconds` earlier."""

    seq: int
    offset: int
    time: datetime
    seconds: float | None

    @property
    def began(self) -> datetime:
        return self.time - timedelta(seconds=min(max(self.seconds or 0, 0), 86_400))


class History(Generic[S]):
    def __init__(self, protocol: Protocol[S], journal: Journal) -> None:
        """Folds the whole journal once, keeping evenly spaced snapshots."""
        self.journal = journal.from_the_start()
        self.last = Run.new(protocol)
        self.stops = array("q")  # the seq of each event that a person could notice
        self._offsets = array("q")
        self._moments: dict[str, list[Moment]] = defaultdict(list)
        self._snapshots, spacing = [Run.new(protocol)], 64
        for record in self.last.following(self.journal):
            event = record.event
            self._offsets.append(record.offset)
            if not isinstance(event, TextStored):
                self.stops.append(record.seq)
            if isinstance(event, CallEvent):
                seconds = event.turn.seconds if isinstance(event, TurnFinished | CallFinished) else None
                self._moments[event.key].append(Moment(record.seq, record.offset, record.time, seconds))
            if record.seq % spacing == 0:
                self._snapshots.append(copied(self.last))
                if len(self._snapshots) > MAX_SNAPSHOTS:
                    self._snapshots, spacing = self._snapshots[::2], spacing * 2

    def seek(self, seq: int, near: Run[S] | None = None) -> Run[S]:
        """The run just after an event. `near` is folded on, and so changed, if that is the shorter way."""
        snapshot = self._snapshots[bisect_right(self._snapshots, seq, key=lambda run: run.seq) - 1]
        run = near if near and snapshot.seq <= near.seq <= seq else copied(snapshot)
        for record in self.journal.read_at(self._offsets[run.seq : seq]):
            run.apply(record)
        return run

    def time_of(self, seq: int) -> datetime:
        return next(self.journal.read_at([self._offsets[seq - 1]])).time

    def coming_turn(self, key: str, seq: int) -> Moment | None:
        """The turn that a call finishes next after an event, unless something else happens to it first."""
        moments = self._moments[key]
        coming = moments[bisect_right(moments, seq, key=lambda moment: moment.seq) :][:1]
        return coming[0] if coming and coming[0].seconds is not None else None


def copied(value: T, seen: dict[int, Any] | None = None) -> T:
    """A deep copy of a run's state that shares whatever can no longer change.

    That is all but lists, sets, dicts and unfrozen dataclasses; and of those, any that says it is `settled`.
    """
    seen = {} if seen is None else seen
    if getattr(value, "settled", False) or not _can_change(value):
        return value
    if id(value) not in seen:
        new = seen[id(value)] = copy.copy(value)
        if isinstance(new, list | dict):
            for key, item in new.items() if isinstance(new, dict) else enumerate(new):
                if not _can_change(item):
                    break  # a collection holds one kind of thing
                new[key] = copied(item, seen)
        elif not isinstance(new, set):
            vars(new).update({name: copied(item, seen) for name, item in vars(new).items()})
    result: T = seen[id(value)]
    return result


def _can_change(value: object) -> bool:
    options = getattr(type(value), "__dataclass_params__", None)
    return not options.frozen if options else isinstance(value, list | dict | set)
