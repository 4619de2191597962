"""Events, and the envelope that makes one a line of the journal."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from types import ModuleType
from typing import ClassVar, NamedTuple

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, from_json

from thales_tui.text import encodable

_SAFE_DEPTH = 150  # the reader stops at 200 levels of nesting


class Frozen(BaseModel, frozen=True, defer_build=True):
    """Data that never changes, so copies of a run's state can share it."""


class Event(Frozen):
    """Something that happened. `tag` is its `type` in the journal, and part of the file format."""

    tag: ClassVar[str]


class Record(NamedTuple):
    """An event in its envelope. `offset` is where its line starts, for reading it again later."""

    seq: int
    time: datetime
    event: Event
    offset: int = 0

    def line(self) -> bytes:
        return encode(self.seq, stamp(self.time), self.event)[0]


def stamp(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds")


def encode(seq: int, time: str, event: Event) -> tuple[bytes, bool]:
    """An event's line, and whether a reader is sure to get that very event back from it."""
    try:
        data = event.__pydantic_serializer__.to_json(event, exclude_defaults=True)
        faithful = data.count(b"{") + data.count(b"[") < _SAFE_DEPTH
    except PydanticSerializationError:  # a lone surrogate, which UTF-8 cannot hold
        data = encodable(json.dumps(event.model_dump(exclude_defaults=True), ensure_ascii=False)).encode()
        faithful = False
    return b'{"seq":%d,"time":"%b","type":"%b","data":%b}\n' % (seq, time.encode(), event.tag.encode(), data), faithful


@dataclass(frozen=True)
class Reading:
    """What stands in for the journal of a run that another tool wrote."""

    title: str
    events: list[tuple[datetime, Event]]
    started: bool = True


class Vocabulary:
    """The events that one kind of journal may hold: all those defined in some modules."""

    def __init__(self, modules: Iterable[ModuleType]) -> None:
        self._by_tag: dict[str, type[Event]] = {
            kind.tag: kind
            for module in modules
            for kind in vars(module).values()
            if isinstance(kind, type) and issubclass(kind, Event) and hasattr(kind, "tag")
        }

    def parse(self, line: bytes, offset: int = 0) -> Record:
        """Raises ValueError for anything but a whole, known event."""
        try:
            envelope = from_json(line)
            event = self._by_tag[envelope["type"]].model_validate(envelope["data"])
            return Record(envelope["seq"], datetime.fromisoformat(envelope["time"]), event, offset)
        except (KeyError, TypeError) as error:
            raise ValueError(f"not a known event: {error}") from None
