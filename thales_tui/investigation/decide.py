"""`decide`: what should be under way, given only the state."""

from thales_tui.engine.events import Ended, Parked, QuestionOpened, QuestionWithdrawn
from thales_tui.engine.run import Run
from thales_tui.engine.steps import Emit, Step
from thales_tui.investigation import checkpoint, gates, roles, stalls
from thales_tui.investigation.acceptance import check_step
from thales_tui.investigation.events import CycleClosed, CyclePlanned, Spawn
from thales_tui.investigation.ledger.wording import bullets
from thales_tui.investigation.planner import plan
from thales_tui.investigation.state import CHECKPOINT_EVERY, Cycle, Investigation

_CALL_THE_USER = ("stalled", "diverging", "needs_human")


def decide(run: Run[Investigation]) -> list[Step]:
    waiting = [key for key, asked in run.state.follow_ups.items() if asked.answer is asked.failure is None]
    return [*(roles.follow_up(run, key) for key in waiting), *_main_line(run)]


def _main_line(run: Run[Investigation]) -> list[Step]:
    """The first that applies: close the cycle, end, deliver, wait for the user, run the cycle, plan the next."""
    state = run.state
    if run.status != "running":
        return [roles.deliverer(run, "request")] if state.delivery_requested else []
    cycle = state.open_cycle
    spawns = _outstanding(run, cycle) if cycle else []
    if orphan := _orphaned_question(run, spawns):
        return [Emit(QuestionWithdrawn(id=orphan))]
    # An abort lets a finished cycle be logged, but is not held up by one that gave nothing.
    if cycle and not spawns and not run.in_flight and (cycle.outcomes or not state.ending):
        return [_close(run, cycle)]
    if state.ending:
        return [_end(run)]
    if state.delivery_requested and not run.in_flight:
        return [roles.deliverer(run, "request")]
    if run.out_of_budget and not any(key.startswith(f"{state.cycle}.") for key in run.in_flight):
        return [run.or_park(roles.deliverer(run, "budget"))] if state.undelivered_results else []
    if not run.in_flight:
        # An agent's own question, such as an approval, is put again by the agent.
        if run.pause or any(question.kind != "step" for question in run.questions.values()):
            return []
        if state.checkpoint_due and state.stage == "cycles":
            return [Emit(checkpoint.question(run))]
    if spawns:
        return [roles.spawned(run, spawn) for spawn in spawns]
    return [_begin(run)]


def _orphaned_question(run: Run[Investigation], spawns: list[Spawn]) -> str | None:
    """A question from an agent whose branch was pruned while the run was parked."""
    asking = tuple(f"{spawn.key}:" for spawn in spawns)
    orphans = (q.id for q in run.questions.values() if q.kind == "step" and not q.id.startswith(asking))
    return None if run.in_flight else next(orphans, None)


def _begin(run: Run[Investigation]) -> Step:
    state = run.state
    if state.check and not state.checks:
        return check_step(state)
    if state.stage == "intake":
        return run.or_park(roles.intake(run))
    if state.stage == "confirm":
        body = bullets([criterion.text for criterion in state.criteria])
        title = "Are these the right acceptance criteria?"
        return Emit(QuestionOpened(id="criteria", kind="criteria", title=title, body=body, choices=["approve"]))
    if state.stage == "unset":
        return Emit(Ended(state="failed", reason="Its journal stops before the task. Start a new run."))
    return Emit(CyclePlanned(number=state.cycle + 1, spawns=plan(state)))


def _outstanding(run: Run[Investigation], cycle: Cycle) -> list[Spawn]:
    """The spawns still to return. A Synthesizer waits for the others."""
    left = [
        spawn
        for spawn in cycle.spawns
        if spawn.key not in cycle.outcomes
        and spawn.key not in run.failures
        and run.state.can_run(spawn.role, spawn.target, spawn.merge_with)
    ]
    return [spawn for spawn in left if spawn.role != "synthesizer"] or left[:1]


def _close(run: Run[Investigation], cycle: Cycle) -> Step:
    state = run.state
    failed = {spawn.key: run.failures[spawn.key] for spawn in cycle.spawns if spawn.key in run.failures}
    if failed and not cycle.outcomes:
        why = "; ".join(f"{key.rpartition('.')[2]}: {reason}" for key, reason in failed.items())
        return Emit(Parked(reason=f"No agent of cycle {cycle.number} gave a result ({why})."))
    if cycle.is_judge:
        return _act_on_verdict(state, cycle)
    return Emit(CycleClosed(failed=failed, signals=stalls.signals(state, bool(failed))))


def _act_on_verdict(state: Investigation, cycle: Cycle) -> Step:
    status, converged, reason = state.verdicts[-1].ruling.status, gates.has_converged(state), ""
    if converged and state.check and cycle.number not in state.checks:
        return check_step(state)
    if status in _CALL_THE_USER:
        reason = f"the Judge says: {status}"
    elif cycle.number % CHECKPOINT_EVERY == 0 and not converged:
        reason = f"every {CHECKPOINT_EVERY}th cycle"
    phase = gates.phase_after_verdict(state)
    closed = CycleClosed(phase=phase, unmet=gates.unmet(state), converged=converged, checkpoint=reason)
    return Emit(closed, after_files=True)  # no gate opens on a verdict that is not on disk


def _end(run: Run[Investigation]) -> Step:
    state = run.state
    assert state.ending
    if run.questions:
        return Emit(QuestionWithdrawn(id=next(iter(run.questions))))
    if not state.ending_delivered:
        return run.or_park(roles.deliverer(run, state.ending))
    return Emit(Ended(state="completed" if state.ending == "converged" else "aborted"))
