"""`--evals`: checkpoints on whether a debate is converging, and their summary."""

from thales_tui.debate.reports import TABLE_ROUNDS
from thales_tui.debate.state import NAMES, Debate
from thales_tui.text import one_line

OSCILLATING_CHECKPOINTS = 3
LISTED_CHECKPOINTS = 20


def _recommendation(state: Debate) -> str:
    if state.status == "CONVERGED":
        return "Stop: the judges keep the incumbent."
    if state.oscillating_checkpoints >= OSCILLATING_CHECKPOINTS:
        return f"Stop early: it was oscillating at {state.oscillating_checkpoints} checkpoints."
    if (last := state.last_decided) and last.decided and last.decided.oscillating:
        return "Change strategy: the incumbent keeps changing, so narrow the task or add judges."
    if len(state.decided) < 2:
        return "Continue: it is too early to tell."
    return "Continue: the incumbent is holding." if state.streak > 1 else "Continue: new candidates are still winning."


def checkpoint(state: Debate, first: int) -> str:
    last = state.rounds[-1]
    assert last.decided
    return (
        f"--- Eval Checkpoint (rounds {first}-{last.number}) ---\nIncumbent: Candidate-{last.decided.winner} | "
        f"Convergence: {state.streak}/{state.setup.convergence} | Oscillations: {state.recent_changes}\n"
        f"{_recommendation(state)}\n---"
    )


def summary(state: Debate) -> str:
    decided = state.decided
    outcomes = [each.decided for each in decided if each.decided]
    won, cast = state.votes_for_winners, state.first_places.total()
    wins = ", ".join(f"{name} {sum(each.winner == name for each in outcomes)}" for name in NAMES)
    recent = decided[-TABLE_ROUNDS:]
    sections = {
        "Key Metrics": [
            f"Rounds to convergence: {len(decided) if state.status == 'CONVERGED' else 'not converged'}",
            f"Changes of incumbent: {sum(each.changed_incumbent for each in decided)}",
            f"Votes for each round's winner: {won} of {cast}",
        ],
        "Trend Analysis": [
            f"Convergence count: {' → '.join(str(each.streak) for each in outcomes[-TABLE_ROUNDS:])}",
            f"Critic's rating of A: {' → '.join(str(each.critique.rating) for each in recent if each.critique)}",
            f"Winner's length in words: {' → '.join(str(each.winner.words) for each in recent)}",
            *(one_line(each.replace("---", "")) for each in state.checkpoints[-LISTED_CHECKPOINTS:]),
        ],
        "Patterns": [
            f"Rounds won: {wins}",
            f"Rounds decided by a tie: {state.ties}",
            f"Checkpoints with oscillation: {state.oscillating_checkpoints} of {len(state.checkpoints)}",
        ],
        "Recommendation": [_recommendation(state)],
    }
    body = "".join(f"\n### {title}\n\n" + "".join(f"- {line}\n" for line in lines) for title, lines in sections.items())
    return f"## Evals Summary — reason ({len(decided)} iterations)\n{body}"
