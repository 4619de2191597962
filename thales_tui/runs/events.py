"""Events, and the envelope that makes one a line of the journal."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from types import ModuleType
from typing import ClassVar

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, from_json

from thales_tui.text import encodable


class Frozen(BaseModel, frozen=True, defer_build=True):
    """Data that never changes, so copies of a run's state can share it."""


class Event(Frozen):
    """Something that happened. `tag` is its `type` in the journal, and part of the file format."""

    tag: ClassVar[str]


@dataclass(frozen=True, slots=True)
class Record:
    """An event in its envelope. `offset` is where its line starts, for reading it again later."""

    seq: int
    time: datetime
    event: Event
    offset: int = 0

    def line(self) -> bytes:
        event = self.event
        try:
            data = event.__pydantic_serializer__.to_json(event, exclude_defaults=True)
        except PydanticSerializationError:  # a lone surrogate, which UTF-8 cannot hold
            data = encodable(json.dumps(event.model_dump(exclude_defaults=True), ensure_ascii=False)).encode()
        time = self.time.isoformat(timespec="milliseconds")
        return f'{{"seq":{self.seq},"time":"{time}","type":"{event.tag}","data":'.encode() + data + b"}\n"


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
