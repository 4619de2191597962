"""The input bill of a run, simulated by the documented cache rules, against automatic caching alone.

The prompts are real: the engine and the SDK send them to the scripted server. They are then priced twice, with
a clock on which a cycle takes four minutes. Agents that start together cannot read one another's entries.
"""

import random
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from benchmarks.support import Row, drive_for, instant_result, prose, sealed, start_long_run
from thales_tui.agents.models import describe
from thales_tui.scripted import Call, Reply, Request, ScriptedServer, rules
from thales_tui.scripted.cache import PromptCache
from thales_tui.scripted.models import MODELS

MODEL = "claude-opus-5-6"
CYCLE_SECONDS, TURN_SECONDS = 240, 60
GOALS = {6: 1, 15: 2 / 3, 45: 1 / 3}
Timed = tuple[int, int, dict[str, Any]]  # cycle, turn, request


def requests_of(project: Path, cycles: int, reads: int) -> list[Timed]:
    """Each Prober and Challenger reads that many 4 kB files, one a turn, and every agent hands in 2 kB."""
    chance, cycle = random.Random(0), 0
    sent: list[Timed] = []
    for number in range(reads):
        (project / f"{number}.txt").write_text(prose(chance, 4_096))

    def script(request: Request) -> Reply:
        sent.append((cycle, request.turn, request.body))
        if request.role in ("prober", "challenger") and request.turn < reads:
            return Reply(Call("read", {"path": f"{request.turn}.txt"}))
        return Reply(Call(f"submit_{request.role}", instant_result(request.role, chance)))

    def count(record: Any) -> None:
        nonlocal cycle
        cycle += record.event.tag == "cycle_planned"

    with ScriptedServer(script, keep_requests=False) as server:
        drive_for(start_long_run(project, base_url=server.url), cycles, count)
    return sorted(sent, key=lambda timed: timed[:2])


def without_breakpoints(body: dict[str, Any]) -> dict[str, Any]:
    def bare(blocks: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [{name: value for name, value in block.items() if name != "cache_control"} for block in blocks]

    messages = [message | {"content": bare(message["content"])} for message in body["messages"]]
    return body | {"system": bare(body["system"]), "messages": messages}


def bill(sent: list[Timed]) -> float:
    seconds, usd = 0, 0.0
    cache = PromptCache(lambda: seconds)
    for (cycle, turn), together in groupby(sent, key=lambda timed: timed[:2]):
        seconds = cycle * CYCLE_SECONDS + turn * TURN_SECONDS
        parts = [(body, rules.check_prompt(body, MODELS[MODEL], rules.MESSAGE_FIELDS)) for _, _, body in together]
        for lookup in [cache.look_up(body, each, MODELS[MODEL]) for body, each in parts]:
            cache.store(lookup)
            usd += describe(MODEL).charge(lookup.usage).usd or 0
    return usd


def measure() -> Iterator[Row]:
    for reads, agents in ((0, "one-turn agents"), (2, "explorers that read 2 files")):
        with sealed() as project:
            sent = requests_of(project, max(GOALS), reads)
        for cycles, goal in GOALS.items():
            ours = [timed for timed in sent if timed[0] <= cycles]
            automatic = [(cycle, turn, without_breakpoints(body)) for cycle, turn, body in ours]
            what = f"Input bill, simulated, of {cycles} cycles with {agents}"
            yield Row(what, bill(ours), "Automatic caching alone", bill(automatic), "USD", goal)
