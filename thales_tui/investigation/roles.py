"""Each role as an agent call: its brief, its tools and the check on its result."""

from collections.abc import Callable
from functools import partial
from typing import Any

from thales_tui.agents.call import AgentCall, Brief
from thales_tui.agents.request import WEB_TOOLS
from thales_tui.engine.run import Run
from thales_tui.investigation.briefs import write_brief
from thales_tui.investigation.checks import check
from thales_tui.investigation.events import Spawn
from thales_tui.investigation.ledger.book import TASK, Entry, Selection
from thales_tui.investigation.ledger.files import task_statement
from thales_tui.investigation.results import BY_ROLE
from thales_tui.investigation.slices import Slice, reading_tool, slice_for
from thales_tui.investigation.state import Investigation, Trigger
from thales_tui.tools.attachments import ATTACHMENT_TOOLS
from thales_tui.tools.base import Tool
from thales_tui.tools.commands import MEASURE, RUN
from thales_tui.tools.evidence import opening_tool
from thales_tui.tools.files import EDIT, GLOB, GREP, READ, WRITE

INVESTIGATORS = ("prober", "challenger", "reviver")
EXPLORERS = (*INVESTIGATORS, "bridger")
# Roles that read the same slice are offered the same tools, so that they share one cache.
_CACHE_GROUPS = (INVESTIGATORS, ("judge", "deliverer", "follow_up"))


def intake(run: Run[Investigation]) -> AgentCall:
    return _call(run, "intake", "intake", "What would a complete, checkable answer to this task have to show?")


def spawned(run: Run[Investigation], spawn: Spawn) -> AgentCall:
    subject = " + ".join(spawn.targets)
    return _call(run, spawn.key, spawn.role, spawn.question, spawn, subject=subject, **_workspace(run, spawn))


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
            return Slice(
                "intake", Selection().add([Entry(TASK, 0, f"=== {TASK} ===\n{task_statement(state)}"), *notes])
            )
        return slice_for(state, role, spawn)

    def brief(room: int) -> Brief:
        return write_brief(role, question, ledger(), room, state=state, spawn=spawn, subject=options.get("subject"))

    return AgentCall(
        key,
        role,
        brief,
        question="" if spawn else question,  # the plan has recorded a spawn's
        result=BY_ROLE[role],
        check=partial(check, state, spawn),
        peers={peer: BY_ROLE[peer] for group in _CACHE_GROUPS if role in group for peer in group},
        tools=_tools(state, role, ledger),
        mcp=role in INVESTIGATORS,
        web=tuple(WEB_TOOLS) if role in EXPLORERS else (),
        **options,
    )


def _tools(state: Investigation, role: str, ledger: Callable[[], Slice]) -> list[Tool[Any]]:
    tools: list[Tool[Any]] = []
    if role in INVESTIGATORS:
        tools += [READ, GLOB, GREP, RUN, MEASURE, EDIT, WRITE]
    if role in EXPLORERS and state.lab.attachments:
        tools += ATTACHMENT_TOOLS
    if role not in ("intake", "bridger"):
        checks = [evidence.id for evidence in state.checks.values()]
        tools += [reading_tool(ledger), opening_tool(lambda name: name in checks or ledger().cites(name))]
    return tools


def _workspace(run: Run[Investigation], spawn: Spawn) -> dict[str, str]:
    """Whose copy of the project a spawn starts from, and which branch keeps its changes."""
    if spawn.role == "synthesizer":  # a merged branch takes over the first patch among its parents
        patched = (parent for parent in spawn.targets if run.lab.patch_of(parent))
        return {"workspace": next(patched, ""), "keep_as": f"branch-{spawn.opens}"}
    if spawn.role not in INVESTIGATORS:
        return {}
    keeper = (spawn.target or f"branch-{spawn.opens}") if spawn.role == "prober" else ""
    return {"workspace": spawn.target or "", "keep_as": keeper}
