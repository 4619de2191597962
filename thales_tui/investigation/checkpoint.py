"""What the user is shown at a checkpoint."""

from dataclasses import dataclass

from thales_tui.engine.events import QuestionOpened
from thales_tui.engine.run import Run
from thales_tui.investigation.ledger.wording import aim, bullets
from thales_tui.investigation.planner import plan
from thales_tui.investigation.state import Investigation
from thales_tui.investigation.steering import CHOICES
from thales_tui.text import one_line

RECENT_CYCLES = 3


@dataclass(frozen=True)
class Overview:
    asked: str  # the Judge's question, if it has one
    direction: str
    confidence: str
    branches: list[str]
    pivots: list[str]
    questions: list[str]
    next_plan: str


def overview(run: Run[Investigation]) -> Overview:
    state = run.state
    front, verdict = state.front_runner, state.verdict
    direction, confidence = "No branch is active.", "low: there is no direction yet"
    if front:
        direction = f"{front.id}, {front.name}. {front.claim}"
        reasons = [ruled.reason for ruled in (verdict.branches if verdict else []) if ruled.branch == front.id]
        confidence = f"{front.confidence}: {one_line(reasons[0]) if reasons else front.record}"
    pressing = sorted(state.questions.values(), key=lambda question: question.blocking)[::-1]
    return Overview(
        asked=one_line(state.judges_question),
        direction=direction,
        confidence=confidence,
        branches=[f"{branch.id}: {branch.name} ({branch.confidence}, {branch.record})" for branch in state.active],
        pivots=[text for cycle, text in state.pivots[-12:] if cycle > state.cycle - RECENT_CYCLES],
        questions=[one_line(question.question) for question in pressing[:3]],
        next_plan=_next_plan(run),
    )


def _next_plan(run: Run[Investigation]) -> str:
    cycle = run.state.open_cycle
    spawns = [spawn for spawn in cycle.spawns if spawn.key not in cycle.outcomes] if cycle else plan(run.state)
    recent = (run.calls.by_key.get(spawn.key) for past in run.state.cycles[-6:] for spawn in past.spawns)
    costs = [call.usd for call in recent if call and call.usd]
    estimate = f" · about ${len(spawns) * sum(costs) / len(costs):.2f}" if costs else ""
    return ", ".join(map(aim, spawns)) + estimate


def question(run: Run[Investigation]) -> QuestionOpened:
    state, seen = run.state, overview(run)
    body = [
        f"**The Judge asks:** {seen.asked}\n" if seen.asked else "",
        f"**Current best direction:** {seen.direction}\n**Confidence:** {seen.confidence}\n",
        f"**Active branches:**\n{bullets(seen.branches)}\n",
        f"**Recent pivots:** {'; '.join(seen.pivots) or 'none'}",
        f"**Open questions:**\n{bullets(seen.questions)}\n",
        f"**If you approve:** {seen.next_plan}",
    ]
    return QuestionOpened(
        id=f"checkpoint-{len(state.checkpoints) + 1}",
        kind="checkpoint",
        title=f"Thales Checkpoint — Cycle {state.cycle} · {state.checkpoint_due}",
        body="\n".join(filter(None, body)),
        choices=CHOICES,
    )
