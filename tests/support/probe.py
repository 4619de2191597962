"""A run of one cycle, for tests about what happens to a single agent."""

import pytest

from tests.support.agents import story
from thales_tui.engine.events import Parked
from thales_tui.engine.steps import Emit
from thales_tui.investigation.protocol import PROTOCOL
from thales_tui.runs.journal import Journal
from thales_tui.scripted import Call, Reply

CYCLE_OVER = "The first cycle is over."
PROBER = "1.1.prober"
READ_CART = Reply(Call("read", {"path": "cart.py"}))


def in_order(*replies):
    """A role's script: these replies, then the usual."""
    left = list(replies)
    return lambda request: left.pop(0) if left else None


def one_cycle(harness, *replies, **flags):
    """Drive the first cycle, in which the Prober's requests get `replies`, and park."""
    harness.folder = harness.folder or harness.create()
    harness.script = story(prober=in_order(*replies))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(vars(PROTOCOL), "decide", _parking_after_a_cycle(PROTOCOL.decide))
        return harness.drive(**flags)


def _parking_after_a_cycle(decide):
    def decide_or_park(run):
        done = run.state.cycles and run.state.cycles[0].closed
        return [Emit(Parked(reason=CYCLE_OVER))] if done else decide(run)

    return decide_or_park


def events(harness, kind):
    records = Journal(harness.folder.journal, PROTOCOL.vocabulary).read_on()
    return [record.event for record in records if isinstance(record.event, kind)]
