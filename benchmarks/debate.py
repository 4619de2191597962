"""What a larger panel adds to a round when every agent takes the same time.

The engine and the SDK are real. The scripted server shares their process, so its work counts against us.
"""

import asyncio
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support import Row, in_turns, sealed
from tests.support.debaters import debate
from thales_tui.catalog import launch
from thales_tui.debate.setup import Setup
from thales_tui.engine.driver import Engine
from thales_tui.scripted import Reply, ScriptedServer

AGENT_SECONDS = 0.5  # far quicker than a model, which makes the goal harder to meet


def one_round(project: Path, judges: int) -> float:
    script = debate()
    setup = Setup(task="Which queue?", judges=judges, iterations=1, final_check=False)
    with ScriptedServer(lambda request: Reply(*script(request).blocks, delay=AGENT_SECONDS)) as server:
        folder = launch.start_debate(project, launch.Options({"base_url": server.url}), setup)
        with launch.ready(folder, launch.Options()) as (recorder, settings):
            began = time.perf_counter()
            asyncio.run(Engine(recorder, settings).drive())
            seconds = time.perf_counter() - began
    assert len(recorder.run.state.rounds[0].ballots) == judges
    return seconds


def measure() -> Iterator[Row]:
    with sealed() as project:
        seven, one = in_turns(lambda: one_round(project, 7), lambda: one_round(project, 1), rounds=3)
    yield Row(f"A debate round with 7 judges, at {AGENT_SECONDS} s an agent", seven, "with 1 judge", one, "s", 1.1)
