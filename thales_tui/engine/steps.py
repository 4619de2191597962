"""What a protocol's `decide` can ask of the engine."""

from dataclasses import dataclass

from thales_tui.agents.call import AgentCall
from thales_tui.runs.events import Event


@dataclass(frozen=True)
class Emit:
    """Journal an event, then decide again: a plan, a gate's result, a question, `Parked`, `Ended`."""

    event: Event


Step = AgentCall | Emit
