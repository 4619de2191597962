"""LangGraph on an investigation's schedule: python graph.py CYCLES DATABASE. Prints its CPU seconds.

A cycle is a plan, its agents in parallel (three, or one in every third cycle), and a collection. Each agent
appends a different 2 kB text to a `DeltaChannel`, and every step is saved to SQLite before the next begins.
"""

import asyncio
import random
import sys
import time
from pydoc_data import topics
from typing import Annotated, TypedDict

from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph

TEXT = " ".join(" ".join(topics.topics.values()).split())
AGENTS = ("first", "second", "third")


def extend(ledger: list[str], writes: list[list[str]]) -> list[str]:
    return [*ledger, *(text for write in writes for text in write)]


class State(TypedDict):
    cycle: int
    ledger: Annotated[list[str], DeltaChannel(extend)]


async def main(cycles: int, database: str) -> None:
    chance = random.Random(cycles)

    async def plan(state: State) -> dict[str, int]:
        return {"cycle": state["cycle"] + 1}

    async def agent(state: State) -> dict[str, list[str]]:
        start = chance.randrange(len(TEXT) - 2_048)
        return {"ledger": [TEXT[start : start + 2_048]]}

    async def collect(state: State) -> None:
        return None

    async def spawns(state: State) -> tuple[str, ...]:
        return AGENTS if state["cycle"] % 3 else AGENTS[:1]

    async def onward(state: State) -> str:
        return "plan" if state["cycle"] < cycles else END

    graph = StateGraph(State).add_node(plan).add_node(collect).add_edge(START, "plan")
    for name in AGENTS:
        graph.add_node(name, agent).add_edge(name, "collect")
    graph.add_conditional_edges("plan", spawns, list(AGENTS)).add_conditional_edges("collect", onward, ["plan", END])
    async with AsyncSqliteSaver.from_conn_string(database) as saver:
        compiled = graph.compile(checkpointer=saver)
        await saver.setup()
        began = time.process_time()
        config = {"configurable": {"thread_id": "run"}, "recursion_limit": 10 * cycles}
        final = await compiled.ainvoke({"cycle": 0, "ledger": []}, config, durability="sync")
        print(time.process_time() - began)
    assert len(final["ledger"]) == 3 * cycles - 2 * (cycles // 3)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]), sys.argv[2]))
