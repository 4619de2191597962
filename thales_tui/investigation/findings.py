"""What each role's result does to the investigation. Each function returns its outcome in a few words."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from thales_tui.investigation import results
from thales_tui.investigation.clerk import Clerk
from thales_tui.investigation.events import Spawn
from thales_tui.investigation.ledger import wording
from thales_tui.investigation.ledger.book import DEAD_ENDS, QUESTIONS, RULED_OUT
from thales_tui.investigation.state import Branch, Criterion, Flaw, Verdict
from thales_tui.text import one_line, plural
from thales_tui.tools.evidence import cited_ids

GIST = 160  # characters of a finding that the cycle's summary carries


def take_result(clerk: Clerk, spawn: Spawn, result: Any, invoked: datetime) -> str:
    state = clerk.state
    state.asked.add(spawn.question)
    state.served.add(spawn.serves)
    state.undelivered_results += 1
    if isinstance(result, results.Judge):
        return _judge(clerk, spawn, result, invoked)
    return _BY_ROLE[spawn.role](clerk, spawn, result)


def _summarise(clerk: Clerk, subject: str, text: str) -> None:
    clerk.state.cycles[-1].summary.append(f"{subject}: {text}")


def _opened(clerk: Clerk, spawn: Spawn, result: results.Opener, level: results.Level = "low") -> Branch:
    assert spawn.opens
    branch = clerk.open_branch(spawn.opens, result.branch_name, result.branch_claim, spawn.role, level)
    body = clerk.sections(spawn.role, result)
    clerk.add_evidence(branch, f"- Creator: thales-{spawn.role}\n- Findings:\n\n{body}")
    _summarise(clerk, branch.id, f"opened; {one_line(branch.claim, GIST)}")
    return branch


def _prober(clerk: Clerk, spawn: Spawn, result: results.Prober) -> str:
    state = clerk.state
    if spawn.target:
        branch = state.branches[spawn.target]
        clerk.add_evidence(branch, f"- Prober on this branch:\n\n{clerk.sections('prober', result)}")
        _summarise(clerk, branch.id, f"probed, {result.confidence}; {one_line(result.findings, GIST)}")
    else:
        branch = _opened(clerk, spawn, result, "low" if result.confidence == "low" else "med")
    state.moved |= result.confidence != branch.prober_confidence
    branch.probed_in, branch.prober_confidence = state.cycle, result.confidence
    branch.worth_probing = result.should_branch_further
    branch.sub_questions = [one_line(question.question) for question in result.open_sub_questions]
    state.cycles[-1].go_further.append(result.should_branch_further)
    for ruling in result.ruled_out:
        clerk.rule_out(RULED_OUT, ruling.claim, ruling.reason + wording.cited(ruling.citations), ruling.confidence)
    clerk.raise_questions(result.open_sub_questions, result.confidence)
    return result.confidence if spawn.target else f"opened {branch.id}"


def _challenger(clerk: Clerk, spawn: Spawn, result: results.Challenger) -> str:
    if not spawn.target:
        return f"opened {_opened(clerk, spawn, result).id}"
    branch = clerk.state.branches[spawn.target]
    body = clerk.sections("challenger", result)
    clerk.add_evidence(branch, f"- Challenger attacked:\n\n{body}\n\n- Verdict: {result.verdict}")
    branch.attacks.append((clerk.state.cycle, result.verdict))
    weakened = result.verdict == "weakened"
    branch.objection = one_line(result.strongest_objection) if weakened else ""
    branch.wounded_by = sorted({*branch.wounded_by, *cited_ids(result)}) if weakened else []
    clerk.state.moved |= weakened
    _summarise(clerk, branch.id, f"{result.verdict}; {one_line(result.strongest_objection, GIST)}")
    return result.verdict.partition("-")[0]


def _bridger(clerk: Clerk, spawn: Spawn, result: results.Bridger) -> str:
    branch = _opened(clerk, spawn, result)
    branch.sub_questions = [one_line(transfer) for transfer in result.testable_transfers]
    return f"opened {branch.id}"


def _reviver(clerk: Clerk, spawn: Spawn, result: results.Reviver) -> str:
    state = clerk.state
    assert spawn.target
    ruling, branch = state.rulings[spawn.target], state.branches.get(spawn.target)
    body = clerk.sections("reviver", result)
    if branch:
        clerk.add_evidence(branch, f"- Reviver re-examined:\n\n{body}")
    else:
        clerk.log(f"\n**Reviver on {ruling.id}:**\n\n{body}\n")
    _summarise(clerk, "reviver", f"{result.revised_verdict} on {ruling.id}")
    if result.revised_verdict != "FLIP":
        ruling.reaffirmed_in.append(state.cycle)
        return "reaffirmed"
    ruling.lifted = True
    outcome = "reopened" if branch else "lifted"
    clerk.list_entry(ruling.file, f"FLIP of {ruling.id}", f"{outcome}: {result.new_evidence}", "med")
    clerk.pivot(f"{ruling.id} {outcome}")
    if branch:
        branch.archived, branch.worth_probing, state.moved = "", True, True
    else:
        state.alternatives.append(f"Does “{ruling.subject}” hold after all?")
    return outcome


def _critic(clerk: Clerk, spawn: Spawn, result: results.Critic) -> str:
    state, raised = clerk.state, []
    for flaw in result.logical_flaws:
        if flaw.repeats:
            state.flaws[flaw.repeats].repeated_in = state.flaws[flaw.repeats].repeated_in or state.cycle
        else:
            raised.append(flaw_id := state.issue("F"))
            state.flaws[flaw_id] = Flaw(flaw_id, one_line(wording.item_text(flaw)), state.cycle)
    state.alternatives += [one_line(alternative) for alternative in result.missing_alternatives]
    state.criticised_in = state.cycle
    ids = f" new flaws, in order: {', '.join(raised)}" if raised else ""
    clerk.log(f"\n**Critic:**{ids}\n\n{clerk.sections('critic', result)}\n")
    _summarise(clerk, "critic", found := plural(len(result.logical_flaws), "flaw"))
    return found


def _synthesizer(clerk: Clerk, spawn: Spawn, result: results.Synthesizer) -> str:
    state, body = clerk.state, clerk.sections("synthesizer", result)
    clerk.raise_questions(result.new_open_questions, result.confidence or "med")
    if result.merge_impossible:
        state.cycles[-1].merge_impossible = True
        clerk.log(f"\n**Synthesizer:** MERGE_IMPOSSIBLE: keep {result.keep}\n\n{body}\n")
        _summarise(clerk, "synthesizer", f"MERGE_IMPOSSIBLE: keep {result.keep}")
        return "no merge"
    assert spawn.opens and result.confidence
    claim, parents = result.merged_direction, spawn.targets
    merged = clerk.open_branch(spawn.opens, result.branch_name, claim, "synthesizer", result.confidence)
    merged.sub_questions = [one_line(question.question) for question in result.new_open_questions]
    clerk.add_evidence(merged, f"- Creator: thales-synthesizer, from {', '.join(parents)}\n- Findings:\n\n{body}")
    for parent in parents:
        clerk.archive(state.branches[parent], "merged", f"merged into {merged.id}", "high")
    for discard in result.discarded_from_branches:
        clerk.rule_out(DEAD_ENDS, f"{discard.claim} (from {discard.branch})", discard.reason, result.confidence)
    _summarise(clerk, merged.id, f"opened by merging {' and '.join(parents)}")
    return f"opened {merged.id}"


def _judge(clerk: Clerk, spawn: Spawn, ruling: results.Judge, invoked: datetime) -> str:
    state = clerk.state
    file = f"verdicts/judge-{invoked:%Y%m%d-%H%M}-cycle{state.cycle}.md"
    state.book.append(file, state.cycle, wording.verdict_file(state.cycle, invoked, spawn.why, state.phase, ruling))
    state.verdicts.append(Verdict(cycle=state.cycle, file=file, ruling=ruling))
    state.signals = []
    leader = f", leader = {ruling.leader}" if ruling.leader else ""
    _summarise(clerk, "judge", f"status = {ruling.status}{leader} ({file})")
    for ruled in ruling.branches:
        branch = state.branches[ruled.branch]
        if ruled.confidence != branch.confidence:
            _summarise(clerk, branch.id, f"confidence {branch.confidence} to {ruled.confidence}")
            clerk.set_confidence(branch, ruled.confidence, f"Judge: {ruled.reason}")
        if ruled.archive:
            _summarise(clerk, branch.id, "archived")
            clerk.archive(branch, "judged", ruled.reason, ruling.confidence)
    if ruling.leader or state.phase == "explore":
        clerk.set_leader(ruling.leader or None)
    state.criteria = [Criterion(criterion.text) for criterion in state.criteria]
    for found in ruling.criteria:
        criterion = state.criteria[found.criterion - 1]
        criterion.standing, criterion.references = found.state, found.references
    for settled in ruling.resolved:
        state.flaws.pop(settled, None)
        if question := state.questions.pop(settled, None):
            state.asked.add(one_line(question.question))
            clerk.list_entry(QUESTIONS, question.question, f"resolved: see {file} ({settled})", ruling.confidence)
    return ruling.status + (f", leader {ruling.leader}" if ruling.leader else "")


_BY_ROLE: dict[str, Callable[[Clerk, Spawn, Any], str]] = {
    "prober": _prober,
    "challenger": _challenger,
    "bridger": _bridger,
    "reviver": _reviver,
    "critic": _critic,
    "synthesizer": _synthesizer,
}
