"""How long a cycle takes when every agent takes the same time: python -m benchmarks.cycle [SECONDS]

The engine and the SDK are real. The scripted server shares their process, so its work counts against us.
"""

import os
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

import anthropic  # noqa: F401 - loaded once a process, so it is no part of a cycle

from tests.support.agents import story
from tests.support.harness import Harness
from thales_tui.investigation.events import CycleClosed, CyclePlanned
from thales_tui.investigation.protocol import PROTOCOL
from thales_tui.runs.journal import Journal
from thales_tui.scripted import Reply, Request

GOAL = 1.05


def measure(project: Path, seconds: float) -> bool:
    usual = story()

    def slow(request: Request) -> Reply:
        return Reply(*usual(request).blocks, delay=seconds)

    with Harness(project) as harness:
        harness.script = slow
        folder = harness.create(options=["Shared state", "The clock", "The network"])
        run = harness.drive()
        requests = len(harness.server.requests)

    records = list(Journal(folder.journal, PROTOCOL.vocabulary).read_on())
    # Each cycle is timed up to the next one's start, so that nothing between them goes uncounted.
    marks = [record.time for record in records if isinstance(record.event, CyclePlanned)]
    marks.append(max(record.time for record in records if isinstance(record.event, CycleClosed)))
    ratios = [(end - start).total_seconds() / seconds for start, end in pairwise(marks)]
    for cycle, ratio in zip(run.state.cycles, ratios, strict=True):
        print(f"cycle {cycle.number}: {len(cycle.spawns)} in flight, {ratio:.3f} times one agent")
    spare = requests - sum(len(cycle.spawns) for cycle in run.state.cycles) - len(run.state.deliveries)
    mean = sum(ratios) / len(ratios)
    print(f"mean {mean:.3f}, worst {max(ratios):.3f} (goal: {GOAL}); {spare} of {requests} calls on orchestration")
    return mean <= GOAL and spare == 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        # Keep the user's settings, keys and proxies out of it.
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=scratch, PATH=path)
        sys.exit(not measure(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 2))
