"""How long a cycle takes when every agent takes the same time.

The engine and the SDK are real. The scripted server shares their process, so its work counts against us.
"""

import statistics
from collections.abc import Iterator
from itertools import pairwise

import anthropic  # noqa: F401 - loaded once a process, so it is no part of a cycle

from benchmarks.support import Row, sealed
from tests.support.agents import story
from tests.support.harness import Harness
from thales_tui.investigation.events import CycleClosed, CyclePlanned
from thales_tui.investigation.protocol import PROTOCOL
from thales_tui.runs.journal import Journal
from thales_tui.scripted import Reply, Request

SECONDS = 2


def measure() -> Iterator[Row]:
    usual = story()

    def slow(request: Request) -> Reply:
        return Reply(*usual(request).blocks, delay=SECONDS)

    with sealed() as project, Harness(project) as harness:
        harness.script = slow
        folder = harness.create(options=["Shared state", "The clock", "The network"])
        run = harness.drive()
        requests = len(harness.server.requests)
        records = list(Journal(folder.journal, PROTOCOL.vocabulary).read_on())
    # Each cycle is timed up to the next one's start, so that nothing between them goes uncounted.
    marks = [record.time for record in records if isinstance(record.event, CyclePlanned)]
    marks.append(max(record.time for record in records if isinstance(record.event, CycleClosed)))
    times = [(end - start).total_seconds() for start, end in pairwise(marks)]
    assert requests == sum(len(cycle.spawns) for cycle in run.state.cycles) + len(run.state.deliveries)
    yield Row("A cycle, with no call spent on orchestration", statistics.mean(times), "One agent", SECONDS, "s", 1.05)
