"""The five stall signals, read at the end of a cycle. Any of them makes the next cycle the Judge's."""

from collections.abc import Iterator

from thales_tui.investigation.events import Signal
from thales_tui.investigation.state import Investigation

STILL_LIMIT = 2


def still_cycles(state: Investigation, some_failed: bool) -> int:
    """Evidence cycles in a row without movement, counting the one that is ending."""
    if state.moved:
        return 0
    return state.still_cycles + (not state.cycles[-1].is_judge and not some_failed)


def signals(state: Investigation, some_failed: bool) -> list[Signal]:
    return [Signal(number=number, cause=cause) for number, cause in _causes(state, some_failed)]


def _causes(state: Investigation, some_failed: bool) -> Iterator[tuple[int, str]]:
    cycle = state.cycles[-1]
    if still_cycles(state, some_failed) >= STILL_LIMIT:
        yield 1, "two evidence cycles in a row moved nothing"
    if cycle.merge_impossible:
        yield 2, "the Synthesizer could not merge"
    if cycle.go_further and not any(cycle.go_further):
        yield 3, "no Prober sees a reason to go further"
    for flaw in state.flaws.values():
        if flaw.repeated_in == cycle.number:
            yield 4, f"the Critic raised {flaw.id} again"
    for spawn in cycle.spawns:
        if spawn.role == "reviver" and state.rulings[spawn.target or ""].reaffirmed_in[1:] == [cycle.number]:
            yield 5, f"{spawn.target} was reaffirmed twice"
