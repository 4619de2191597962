"""What a protocol's `decide` can ask of the engine."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from thales_tui.agents.call import AgentCall
from thales_tui.runs.events import Event
from thales_tui.tools.base import Context


@dataclass(frozen=True)
class Emit:
    """Journal an event, then decide again: a plan, a gate's result, a question, `Parked`, `Ended`."""

    event: Event
    after_files: bool = False  # it rests on something that must first be in the run's files


@dataclass(frozen=True)
class Perform:
    """Do something in the world, and journal the event that tells how it went.

    It is done again if the run stops first. An action that is not safe to repeat must see to that itself.
    """

    key: str
    action: Callable[[Context], Awaitable[Event]]
    workspace: str | None = None
    only_waits: bool = False  # so nothing is lost by stopping it


Work = AgentCall | Perform
Step = Work | Emit
