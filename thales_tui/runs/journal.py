"""The append-only file that is the run. Everything else is derived from it."""

import os
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from thales_tui.errors import UserError
from thales_tui.runs.events import Event, Record, Vocabulary, encode, stamp
from thales_tui.runs.folder import write_at
from thales_tui.text import one_line

MAX_LINE_BYTES = 64_000_000
_RECENT = 64


class Damaged(UserError):
    def __init__(self, path: Path, line: int, cause: object) -> None:
        super().__init__(
            f"{path} is damaged at line {line} ({one_line(str(cause), 160)}). It was left as it is. "
            "Restore it from a copy; or keep a copy, cut it off before that line, and resume from there."
        )


def lines_of(events: Iterable[Event], time: datetime, after: int = 0) -> bytes:
    """For a journal that is not on disk yet."""
    return b"".join(Record(seq, time, event).line() for seq, event in enumerate(events, after + 1))


class Journal:
    """Reads a journal from the start and follows it as it grows. The lock's holder may also append."""

    def __init__(self, path: Path, vocabulary: Vocabulary, data: bytes | None = None) -> None:
        """With `data`, the journal exists only in memory: it stands for a run that was written without one."""
        self.path = path
        self._data = data
        self.vocabulary = vocabulary
        self.seq = 0
        self.end = 0
        self._has_appended = False
        self._recent: dict[int, Event] = {}  # by offset

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self._data is None else BytesIO(self._data)

    def has_grown(self) -> bool:
        return self._data is None and self.path.stat().st_size > self.end

    def from_the_start(self) -> "Journal":
        return Journal(self.path, self.vocabulary, self._data)

    def read_on(self) -> Iterator[Record]:
        """The records since the last read. A last line without its line feed is not there yet."""
        with self.open() as file:
            file.seek(self.end)
            for line in iter(partial(file.readline, MAX_LINE_BYTES + 1), b""):
                if len(line) > MAX_LINE_BYTES:
                    raise Damaged(self.path, self.seq + 1, f"it is over {MAX_LINE_BYTES:,} bytes")
                if not line.endswith(b"\n"):
                    return
                try:
                    record = self.vocabulary.parse(line, self.end)
                except ValueError as error:
                    raise Damaged(self.path, self.seq + 1, error) from None
                if record.seq != self.seq + 1:
                    raise Damaged(self.path, self.seq + 1, f"it is numbered {record.seq}")
                self.seq, self.end = record.seq, self.end + len(line)
                yield record

    def read_at(self, offsets: Iterable[int]) -> Iterator[Record]:
        """Records seen before. State keeps offsets in place of long texts, which keeps memory flat."""
        with self.open() as file:
            for offset in offsets:
                file.seek(offset)
                yield self.vocabulary.parse(file.readline(), offset)

    def event_at(self, offset: int) -> Event:
        """One record's event. Those that were written or asked for lately are at hand."""
        event = self._recent.pop(offset, None) or next(self.read_at([offset])).event
        self._remember(offset, event)
        return event

    def _remember(self, offset: int, event: Event) -> None:
        self._recent[offset] = event
        if len(self._recent) > _RECENT:
            del self._recent[next(iter(self._recent))]

    def append(
        self, descriptor: int, events: Iterable[Event], time: datetime, witness: Callable[[list[bytes]], None]
    ) -> list[Record]:
        """Write the events, and return them as a later reader will see them. The caller syncs."""
        records: list[Record] = []
        lines, end, stamped = [], self.end, stamp(time)
        time = datetime.fromisoformat(stamped)
        for seq, event in enumerate(events, self.seq + 1):
            line, faithful = encode(seq, stamped, event)
            if len(line) > MAX_LINE_BYTES:  # no reader would take it
                raise UserError(f"An event ({event.tag}) is over {MAX_LINE_BYTES:,} bytes, too large to record.")
            records.append(Record(seq, time, event, end) if faithful else self.vocabulary.parse(line, end))
            if len(line) < 100_000:
                self._remember(end, records[-1].event)
            lines.append(line)
            end += len(line)
        witness(lines)
        # A crash or a full disk can leave half a line, which nothing has acted on.
        if not self._has_appended:
            self._has_appended = True
            os.ftruncate(descriptor, self.end)
        write_at(descriptor, b"".join(lines), self.end)
        self.seq, self.end = self.seq + len(records), end
        return records
