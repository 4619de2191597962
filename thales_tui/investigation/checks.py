"""Whether a well-formed result makes sense in this investigation. If not, it goes back with the reasons."""

import re
from collections.abc import Iterator

from thales_tui.agents.call import Rejected
from thales_tui.agents.results import Result
from thales_tui.investigation import references, results
from thales_tui.investigation.events import Spawn
from thales_tui.investigation.state import Investigation


def check(state: Investigation, spawn: Spawn | None, result: Result) -> None:
    if faults := list(_faults(state, spawn, result)):
        raise Rejected("; ".join(faults))


def _faults(state: Investigation, spawn: Spawn | None, result: Result) -> Iterator[str]:
    match result:
        case results.Opener() if spawn and spawn.opens:
            if not (result.branch_name.strip() and result.branch_claim.strip()):
                yield "you are opening a branch, so give its branch_name and branch_claim"
        case results.Critic():
            for flaw in result.logical_flaws:
                if flaw.repeats and flaw.repeats not in state.flaws:
                    yield f"repeats: {flaw.repeats} is not an open flaw; use null for a new one"
        case results.Synthesizer() if spawn:
            yield from _synthesizer(spawn, result)
        case results.Judge():
            yield from _judge(state, result)
            yield from _judge_requests(state, result)
        case results.Deliverer():
            yield from _dangling(state, [name for anchor in result.evidence_anchors for name in anchor.references])


def _dangling(state: Investigation, names: list[str]) -> Iterator[str]:
    for name in references.unresolved(state, names):
        yield f"the reference {name!r} names nothing in the ledger, or was struck; write one such as E1 or branch-1"


def _synthesizer(spawn: Spawn, result: results.Synthesizer) -> Iterator[str]:
    parents = spawn.targets
    if result.merge_impossible and result.keep not in parents:
        yield f"keep must be one of {parents}"
    if not result.merge_impossible and not (result.branch_name.strip() and result.confidence):
        yield "give the merged branch's branch_name and confidence"
    for part in (*result.preserved_from_branches, *result.discarded_from_branches):
        if part.branch not in parents:
            yield f"{part.branch} is not one of the branches being merged"


def _judge(state: Investigation, verdict: results.Judge) -> Iterator[str]:
    ruled = [ruling.branch for ruling in verdict.branches]
    archiving = {ruling.branch for ruling in verdict.branches if ruling.archive}
    for branch in dict.fromkeys(ruled):
        if not state.is_active(branch):
            yield f"branches: {branch} is not an active branch"
        elif ruled.count(branch) > 1:
            yield f"branches: {branch} is ruled on twice"
    if verdict.leader and (verdict.leader in archiving or not state.is_active(verdict.leader)):
        yield f"leader: {verdict.leader} is archived or unknown; name an active branch, or null"
    if verdict.status == "needs_human" and not verdict.question.strip():
        yield "needs_human needs a question for the user"
    numbers = [ruling.criterion for ruling in verdict.criteria]
    if len(set(numbers)) < len(numbers) or not all(1 <= n <= len(state.criteria) for n in numbers):
        yield f"criteria: rule once on each, numbered 1 to {len(state.criteria)}"
    yield from _dangling(state, [name for ruling in verdict.criteria for name in ruling.references])
    for name in verdict.resolved:
        if not re.fullmatch("[QF][1-9][0-9]*", name) or references.unresolved(state, [name]):
            yield f"resolved: {name} is not the id of a question or a flaw"


def _judge_requests(state: Investigation, verdict: results.Judge) -> Iterator[str]:
    """A request whose target has been archived is skipped later. One that names nothing is a mistake."""
    for request in verdict.next_spawns:
        known = state.branches.keys() | (state.rulings.keys() if request.role == "reviver" else set())
        for name in filter(None, [request.target, *request.merge_with]):
            if name not in known:
                yield f"next_spawns: a {request.role} cannot take {name!r}, which names no target of its kind"
        if request.role == "synthesizer" and not (request.target and set(request.merge_with) - {request.target}):
            yield "next_spawns: a synthesizer needs a target, and other branches in merge_with"
        if request.role == "reviver" and not request.target:
            yield "next_spawns: a reviver needs a target"
