"""`decide`: the phases of a round, and when a debate ends."""

from thales_tui.debate import panel, roles
from thales_tui.debate.events import FinalCheckOpened, RoundDecided, RoundOpened, Status
from thales_tui.debate.state import NAMES, OSCILLATION_CHANGES, OSCILLATION_ROUNDS, Debate, Round
from thales_tui.engine.events import Ended, QuestionOpened, QuestionWithdrawn
from thales_tui.engine.run import Run
from thales_tui.engine.steps import Emit, Step

ADVICE = (
    f"The incumbent changed at least {OSCILLATION_CHANGES} times in the last {OSCILLATION_ROUNDS} rounds, so the "
    "debate is not converging. Consider stopping, and narrowing the task."
)


def decide(run: Run[Debate]) -> list[Step]:
    state = run.state
    if state.seed is None:
        return [Emit(Ended(state="failed", reason="Its journal stops before the task. Start a new debate."))]
    if state.status:
        return _wind_up(run)
    if state.rounds and not state.rounds[-1].decided:
        return _play(run, state.rounds[-1])
    if state.question_due:
        body = f"{ADVICE}\n\nAPPROVE goes on. ABORT stops here, with the present incumbent."
        title = f"The debate oscillates — round {len(state.rounds)}"
        return [
            Emit(
                QuestionOpened(
                    id="oscillation", kind="oscillation", title=title, body=body, choices=["approve", "abort"]
                )
            )
        ]
    if run.questions or run.pause:
        return []
    names = NAMES if state.setup.synthesises else NAMES[:2]
    return [Emit(RoundOpened(orders=panel.orders(state.seed, len(state.rounds) + 1, names, state.setup.judges)))]


def _play(run: Run[Debate], current: Round) -> list[Step]:
    state = run.state
    if "A" not in current.candidates:
        return [run.or_park(roles.writer(state, current, "A"))]
    if current.critique is None:
        return [run.or_park(roles.critic(state, current))]
    if unwritten := current.unwritten:
        return [run.or_park(roles.writer(state, current, unwritten[0]))]
    return _judges(run, current) or [Emit(_outcome(state, current))]


def _judges(run: Run[Debate], current: Round) -> list[Step]:
    """All at once. One that fails parks the run when the others are done, and is never a vote."""
    seats = (seat for seat in range(len(current.orders)) if seat not in current.ballots)
    return [run.or_park(roles.judge(run.state, current, seat)) for seat in seats]


def _outcome(state: Debate, current: Round) -> RoundDecided:
    setup = state.setup
    winner, by_tie = panel.count(list(current.rankings.values()))
    survived = current.number > 1 and current.candidates[winner].text.split() == current.candidates["A"].text.split()
    streak = state.streak + 1 if survived else 1
    status: Status | None = None
    if setup.mode != "creative" and streak >= setup.convergence:
        status = "CONVERGED"
    elif setup.iterations and current.number >= setup.iterations:
        status = "COMPLETE" if setup.mode == "creative" else "BOUNDED"
    changes = sum(each.changed_incumbent for each in state.rounds[-OSCILLATION_ROUNDS:-1])
    changes += current.number > 1 and not survived
    return RoundDecided(
        winner=winner, by_tie=by_tie, streak=streak, status=status, oscillating=changes >= OSCILLATION_CHANGES
    )


def _wind_up(run: Run[Debate]) -> list[Step]:
    state = run.state
    if run.questions:
        return [Emit(QuestionWithdrawn(id=next(iter(run.questions))))]
    if state.aborted:
        return [Emit(Ended(state="aborted", reason="You stopped it."))]
    if state.setup.final_check and state.drifted and not state.final_check:
        return [Emit(FinalCheckOpened(orders=panel.orders(state.seed or 0, 0, NAMES[:2], state.setup.judges)))]
    waiting = _judges(run, state.final_check) if state.final_check else []
    return waiting or [Emit(Ended(state="completed", reason=f"{state.status}."))]
