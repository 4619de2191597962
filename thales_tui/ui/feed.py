"""What a run screen shows: the run's state at one moment, and the turns being streamed at it."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, Generic

from thales_tui.agents.events import Fragment
from thales_tui.engine.recorder import now
from thales_tui.engine.run import Run, S
from thales_tui.runs.folder import RunFolder
from thales_tui.runs.journal import Journal
from thales_tui.ui.driving import Stream


class Feed(Generic[S]):
    """Follows the journal, whether this process is writing it or another is."""

    is_replay = False

    def __init__(self, folder: RunFolder, run: Run[S], journal: Journal) -> None:
        self.folder, self.run, self.journal = folder, run, journal
        self.streams: Callable[[], Mapping[str, Stream]] = dict  # those of our own engine, if it drives the run
        self.is_live = folder.is_live()
        self.can_steer = not folder.is_read_only

    def advance(self) -> bool:
        """Catch up. True if anything but the streams has changed."""
        before = self.run.seq, self.is_live
        # In this order: a run that has just let go of its lock has written its last event by then.
        self.is_live = self.folder.is_live()
        if self.journal.has_grown():
            self.run.follow(self.journal)
        return (self.run.seq, self.is_live) != before

    @property
    def status(self) -> str:
        return "parked" if self.run.status == "running" and not self.is_live else self.run.status

    def now(self) -> datetime:
        return now() if self.is_live else self.run.time

    def fragments(self, key: str) -> Sequence[Fragment]:
        stream = self.streams().get(key)
        current = stream and stream.after == len(self.run.calls.by_key[key].offsets)
        return stream.fragments if stream and current else ()


AnyFeed = Feed[Any]
