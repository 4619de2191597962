"""Whether a thread's steps grow slower as it grows longer."""

import asyncio
import json
import random
import statistics
import time
from collections.abc import Iterator
from itertools import count, pairwise
from pathlib import Path
from unittest.mock import patch

from benchmarks.support import Row, prose, sealed
from thales_tui.agents.events import Charge, Turn
from thales_tui.agents.service import Service
from thales_tui.catalog import launch
from thales_tui.catalog.threads import start_thread
from thales_tui.engine.driver import Engine
from thales_tui.runs.events import Record
from thales_tui.threads.events import StepPlanned

STEPS = 200
SAMPLE = 9  # steps at each end
THREADS = 5


def configuration(persists: bool) -> str:
    loop = {"type": "convergence", "marker": "[DONE]", "maxIterations": 1_000}
    return json.dumps(
        {
            "agents": {"doer": {"persistSession": persists, "promptTemplate": "{{input}}\n\n{{previousOutput}}"}},
            "templates": {
                "loop": {
                    "agents": ["doer"],
                    "transitions": [{"from": "doer", "to": "doer", "condition": loop}],
                    "maxTotalSteps": STEPS + 1,
                }
            },
        }
    )


def step_times(project: Path, persists: bool) -> list[float]:
    """Milliseconds from each step to the next. In each, an instant agent adds 2 KB to the artifact and replies."""
    (config := project / "thread-templates.json").write_text(configuration(persists))
    folder = start_thread(project, launch.Options({"budget": 100_000}), "loop", "Go on", config=config)
    artifact, paragraph, turns, began = str(folder.path / "artifact.md"), prose(random.Random(0)), count(), []

    async def turn(self: Service, call: object, model: object, conversation: object) -> Turn:
        step, replying = divmod(next(turns), 2)
        charge = Charge(fresh=1000, output=500, usd=0.01)
        if replying:
            return Turn(content=[{"type": "text", "text": "Added."}], stop_reason="end_turn", seconds=1, charge=charge)
        text = f"{paragraph}\nEnd of {step + 1}."
        name, given = (
            ("edit", {"old": f"End of {step}.", "new": f"End of {step}.\n{text}"})
            if step
            else ("write", {"content": text})
        )
        use = {"type": "tool_use", "id": f"use-{step}", "name": name, "input": {"path": artifact, **given}}
        return Turn(content=[use], stop_reason="tool_use", seconds=1, charge=charge)

    def clock(record: Record) -> None:
        if isinstance(record.event, StepPlanned):
            began.append(time.perf_counter())

    with patch.object(Service, "turn", turn), launch.ready(folder, launch.Options()) as (recorder, settings):
        recorder.listener = clock
        asyncio.run(Engine(recorder, settings).drive())
    assert recorder.run.state.artifact.count(paragraph) == STEPS + 1
    return [1000 * (later - earlier) for earlier, later in pairwise(began)]


def measure() -> Iterator[Row]:
    for persists, agent in ((False, "a fresh agent"), (True, "a persistent agent")):
        early, late = [], []
        for _ in range(THREADS):
            with sealed() as project:
                times = step_times(project, persists)
            early += times[1 : 1 + SAMPLE]
            late += times[-SAMPLE:]
        what = f"A thread's step {STEPS}, with {agent}"
        yield Row(what, statistics.median(late), "its step 2", statistics.median(early), "ms", 1.5)
