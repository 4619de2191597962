"""Each role as an agent call: its brief, its tools and the check on its result."""

from functools import partial
from typing import Any

from thales_tui.agents.call import AgentCall, Brief
from thales_tui.engine.run import Run
from thales_tui.investigation.briefs import write_brief
from thales_tui.investigation.checks import check
from thales_tui.investigation.events import Spawn
from thales_tui.investigation.ledger.book import TASK, Entry
from thales_tui.investigation.ledger.files import task_statement
from thales_tui.investigation.results import BY_ROLE
from thales_tui.investigation.slices import Slice, reading_tool, slice_for
from thales_tui.investigation.state import Investigation, Trigger
from thales_tui.tools.files import GLOB, GREP, READ

INVESTIGATORS = ("prober", "challenger", "reviver")
EXPLORERS = (*INVESTIGATORS, "bridger")
# Roles that read the same slice are offered the same tools, so that they share one cache.
_CACHE_GROUPS = (INVESTIGATORS, ("judge", "deliverer", "follow_up"))


def intake(run: Run[Investigation]) -> AgentCall:
    return _call(run, "intake", "intake", "What would a complete, checkable answer to this task have to show?")


def spawned(run: Run[Investigation], spawn: Spawn) -> AgentCall:
    subject = " + ".join(filter(None, [spawn.target, *spawn.merge_with]))
    return _call(run, spawn.key, spawn.role, spawn.question, spawn, subject=subject)


def deliverer(run: Run[Investigation], trigger: Trigger) -> AgentCall:
    key = f"delivery-{len(run.state.deliveries) + 1}.{run.state.cycle}.{trigger}"
    question = "What is the answer to the task, on the evidence in the ledger?"
    return _call(run, key, "deliverer", question, subject=trigger, uses_reserve=True, aside=trigger == "request")


def follow_up(run: Run[Investigation], key: str) -> AgentCall:
    return _call(run, key, "follow_up", run.state.follow_ups[key].question, uses_reserve=run.ended, aside=True)


def _call(
    run: Run[Investigation], key: str, role: str, question: str, spawn: Spawn | None = None, **options: Any
) -> AgentCall:
    state = run.state

    def ledger() -> Slice:
        if state.stage != "cycles":
            notes = [entry for entry in state.book.entries if entry.file == TASK]
            return Slice("intake", [Entry(TASK, 0, f"=== {TASK} ===\n{task_statement(state)}"), *notes])
        return slice_for(state, role, spawn)

    def brief(room: int) -> Brief:
        return write_brief(role, question, ledger(), room, state=state, spawn=spawn, subject=options.get("subject"))

    return AgentCall(
        key,
        role,
        brief,
        question=question,
        result=BY_ROLE[role],
        check=partial(check, state, spawn),
        peers={peer: BY_ROLE[peer] for group in _CACHE_GROUPS if role in group for peer in group},
        tools=[
            *(READ, GLOB, GREP) * (role in INVESTIGATORS),
            *[reading_tool(ledger)] * (role not in ("intake", "bridger")),
        ],
        web=role in EXPLORERS,
        **options,
    )
