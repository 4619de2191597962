"""How branches, criteria, verdicts and cycles read in a list. A mark always repeats what a colour says."""

from textual.content import Content

from thales_tui.engine.run import Run
from thales_tui.investigation.events import Spawn
from thales_tui.investigation.planner import next_is_judge
from thales_tui.investigation.state import (
    CHECKPOINT_EVERY,
    JUDGE_EVERY,
    Branch,
    Criterion,
    Cycle,
    Investigation,
    Verdict,
)
from thales_tui.ui.content import MUTED, dotted, line, role_style, spread, text

_BARS = {"low": "▂", "med": "▄", "high": "█"}
_STANDINGS = {"open": ("○", MUTED), "met": ("✓", "$text-success"), "tied": ("=", "$text-warning")}
_STALLS = {1: "nothing moved", 2: "no merge", 3: "no lead left", 4: "a flaw again", 5: "reaffirmed twice"}
SPARK_CYCLES = 6


def verdict_style(status: str) -> str:
    return f"$verdict-{status.replace('_', '-')}"


def branch_lines(state: Investigation, branch: Branch, width: int) -> list[Content]:
    if branch.archived:
        name = text(f"✗ {branch.number} ", MUTED) + line(branch.name, f"strike {MUTED}")
        return [name, text(f"    {branch.record}", MUTED)]
    leads = branch.id == state.leader_id
    mark = text("★", "$text-warning") if leads else text("●", "$text-primary")
    name = mark + text(f" {branch.number} ", MUTED) + line(branch.name, "bold" if leads else "")
    record = text(f" {branch.record}{' ↑' * bool(branch.escalated)}", "$text-error" if branch.objection else MUTED)
    level = text(branch.confidence, f"$confidence-{branch.confidence}")
    return [spread(name, level, width), Content("    ") + _sparkline(branch, state.cycle) + record]


def _sparkline(branch: Branch, now: int) -> Content:
    cycles = range(max(branch.trajectory[0][0], now - SPARK_CYCLES + 1), now + 1)
    levels = [next(level for at, level, _ in reversed(branch.trajectory) if at <= cycle) for cycle in cycles]
    return Content.assemble(*(text(_BARS[level], f"$confidence-{level}") for level in levels))


def criterion_lines(criterion: Criterion, width: int) -> list[Content]:
    mark, style = _STANDINGS.get(criterion.standing, ("?", "$text-warning"))
    return [text(f"{mark} ", style) + line(criterion.text)]


def verdict_lines(verdict: Verdict, width: int) -> list[Content]:
    ruling = verdict.ruling
    left = text(f"{verdict.cycle:>2} ◆ ", MUTED) + text(ruling.status, verdict_style(ruling.status))
    return [spread(left, text(ruling.confidence, f"$confidence-{ruling.confidence}"), width)]


def cycle_lines(run: Run[Investigation], cycle: Cycle, width: int) -> list[Content]:
    facts = [_spawn(run, cycle, spawn) for spawn in cycle.spawns]
    if cycle.closed is None:
        facts.append(text(f"why: {cycle.spawns[0].why}", MUTED))
    else:
        if cycle.closed.phase:
            facts.append(text(f"now {cycle.closed.phase}", "bold $text-accent"))
        if causes := dict.fromkeys(_STALLS.get(signal.number, signal.cause) for signal in cycle.closed.signals):
            facts.append(line(f"stall: {', '.join(causes)}", "$verdict-stalled"))
    for number, question in run.state.checkpoints:
        if number == cycle.number:
            answer = run.answers.get(question)
            facts.append(text(f"⚑ {answer.choice.upper() if answer else 'checkpoint'}", "$text-accent"))
    if cycle.closed and cycle.closed.unmet:  # last, as it is long
        facts.append(line(f"but {'; '.join(cycle.closed.unmet)}", "$text-warning"))
    usd = sum(call.usd for spawn in cycle.spawns if (call := run.calls.by_key.get(spawn.key)))
    left = text(f"{cycle.number:>2} ", MUTED) + _mark(cycle) + " " + dotted(*facts)
    return [spread(left, text(f"${usd:.2f}" if usd and not run.script else "", MUTED), width)]


def _spawn(run: Run[Investigation], cycle: Cycle, spawn: Spawn) -> Content:
    who = line(spawn.role, role_style(spawn.role))
    if spawn.target:
        who += line("→ " + "+".join([spawn.target, *spawn.merge_with]).replace("branch-", "")).pad_left(1)
    if spawn.key in (cycle.closed.failed if cycle.closed else run.failures):
        return who + text(" failed", "$text-error")
    outcome = cycle.outcomes.get(spawn.key, "")
    if outcome in _BARS:  # its own view: a branch's confidence is the Judge's to set
        outcome = f"says {outcome}"
    style = verdict_style(outcome.partition(",")[0]) if outcome and spawn.role == "judge" else ""
    return who + text(f" {outcome}".rstrip(), "$text-error" if outcome == "weakened" else style)


def _mark(cycle: Cycle) -> Content:
    if cycle.closed is None:
        return text("◐", "bold $state-running")
    return text("◆", "$role-judge") if cycle.is_judge else text("●", "$role-prober")


def timeline(run: Run[Investigation], width: int) -> Content:
    """The cycles up to the next scheduled checkpoint, past and to come."""
    state = run.state
    checkpoint = (max(0, state.cycle - 1) // CHECKPOINT_EVERY + 1) * CHECKPOINT_EVERY
    last = state.cycle if run.ended else checkpoint
    judge = 1 if next_is_judge(state) else JUDGE_EVERY - state.cycle % JUDGE_EVERY
    ahead = dotted(f"judge in {judge}", f"checkpoint in {last - state.cycle}" if last > state.cycle else None)
    ahead = Content() if run.ended or state.ending else ahead
    fits = max(1, (width - ahead.cell_length - 2) // (len(str(last)) + 2))
    first = max(1, min(last - fits + 1, state.cycle - fits // 2))
    marks = []
    for number in range(first, min(last, first + fits - 1) + 1):
        if number <= state.cycle:
            marks.append(
                text(str(number), "bold" if number == state.cycle else MUTED) + _mark(state.cycles[number - 1])
            )
        else:
            marks.append(text(f"{number}{'⚑' if number == last else '·' if number % JUDGE_EVERY else '◇'}", MUTED))
    return spread(Content(" ").join(marks), ahead, width)
