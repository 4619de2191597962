"""A debate in words, for people: its lineage and its summary."""

from thales_tui.debate import panel
from thales_tui.debate.results import LABELS
from thales_tui.debate.state import Debate, Round
from thales_tui.engine.run import SCRIPTED, Run
from thales_tui.text import one_line, plural, quoted

TABLE_ROUNDS = 100  # the summary's table shows the latest; the TSV has them all


def outcome(state: Debate, current: Round) -> str:
    decided = current.decided
    assert decided
    votes = (
        f"{current.votes_for(decided.winner)} of {len(current.ballots)} votes{', decided by a tie' * decided.by_tie}"
    )
    target = "" if state.setup.mode == "creative" else f" of {state.setup.convergence}"
    return f"{decided.winner} wins with {votes}; streak {decided.streak}{target}."


def lineage_opening(run: Run[Debate]) -> str:
    setup = run.state.setup
    facts = {
        "Domain": f"{setup.domain} ({', '.join(setup.criteria)})",
        "Mode": setup.mode + ", with no synthesis" * (not setup.synthesises),
        "Blind judges": f"{setup.judges}{one_line(': ' + ', '.join(setup.personas)) * bool(setup.personas)}",
        "Convergence": setup.convergence,
        "Maximum rounds": setup.iterations or "unlimited",
        "Seed of the label orders": run.state.seed,
    } | ({"Scripted": SCRIPTED} if run.script else {})
    listed = "\n".join(f"- {name}: {value}" for name, value in facts.items())
    return f"# Reason lineage\n\n## Configuration\n\n{listed}\n\n### Task\n\n{quoted(setup.task)}\n"


def lineage_round(state: Debate, current: Round) -> str:
    assert current.critique
    critique = current.critique
    weaknesses = "\n".join(
        f"- WEAKNESS-{number} [{each.severity}]: “{one_line(each.quotation)}” — {one_line(each.objection)}"
        for number, each in enumerate(critique.weaknesses, 1)
    )
    first = (
        quoted(current.candidates["A"].text) if current.number == 1 else f"The winner of round {current.number - 1}."
    )
    parts = [
        f"\n## Round {current.number}",
        f"### Candidate A\n\n{first}",
        f"### Critique, rating {critique.rating} of 10\n\n{weaknesses}\n\n{quoted(critique.superior_candidate)}",
        *(f"### Candidate {name}\n\n{quoted(each.text)}" for name, each in current.candidates.items() if name != "A"),
        f"### Blind verdict\n\n{ballots(state, current)}\n\n**Decoded:** {outcome(state, current)}\n",
    ]
    return "\n\n".join(parts)


def ballots(state: Debate, current: Round) -> str:
    """Each judge's ranks, by label and then decoded, and its reasons."""
    places = ("1st", "2nd", "3rd")[: len(current.orders[0])]
    rows = [f"| Judge | {' | '.join(places)} |", "|---" * (len(places) + 1) + "|"]
    reasons = []
    for seat, ranking in current.rankings.items():
        ballot, persona = current.ballots[seat], one_line(state.setup.persona(seat))
        rows.append(
            f"| {seat + 1} | {' | '.join(f'{x} = {name}' for x, name in zip(ballot.ranking, ranking, strict=True))} |"
        )
        key = ", ".join(f"{label} = {name}" for label, name in zip(LABELS, current.orders[seat], strict=False))
        reasons.append(
            f"Judge {seat + 1}{f', as {persona}' * bool(persona)} ({key}):\n\n{quoted(ballot.justification)}"
        )
    return "\n\n".join(["\n".join(rows), *reasons])


def lineage_final_check(state: Debate, check: Round) -> str:
    return f"\n## Final check\n\nHere A is round 1's candidate A, and B is the winner.\n\n{ballots(state, check)}\n"


def _final_check(state: Debate) -> str:
    check = state.final_check
    if check and len(check.ballots) == len(check.orders):
        won, cast = check.votes_for("B"), len(check.ballots)
        lost = " **Refinement did not improve on it.**" * (won * 2 < cast)
        return f"{won} of {cast} fresh blind judges prefer the winner to round 1's candidate A.{lost}"
    if not state.drifted:
        return "not needed: the winner is round 1's candidate A."
    pending = state.setup.final_check and not (state.aborted or state.interruption)
    return "still to come." if pending else "not run."


def table_row(current: Round) -> str:
    decided = current.decided
    assert decided
    votes = f"{current.votes_for(decided.winner)} of {len(current.ballots)}" + " (tie)" * decided.by_tie
    return f"| {current.number} | {decided.winner} | {votes} | {decided.streak} | {current.winner.words} |"


def summary(run: Run[Debate]) -> str:
    state, decided = run.state, run.state.decided
    status = state.status or state.interruption or "RUNNING"
    why = f" {one_line(run.reason)}" * (status == "ERROR")
    lines = [f"# Reason summary\n\n**Status:** {status}, after {plural(len(decided), 'round')}.{why}"]
    lines += [SCRIPTED] * bool(run.script)
    if not decided:
        return "\n\n".join([*lines, "No round was finished, so there is no winner.\n"])
    won, cast = state.votes_for_winners, state.first_places.total()
    lengths = f"{decided[-1].winner.words:,} words, from {decided[0].candidates['A'].words:,} in the first draft."
    insights = [
        f"Judge agreement: {won} of {cast} votes, {won / cast:.1%}.",
        f"Final check: {_final_check(state)}",
        f"Length: {lengths}",
    ]
    if state.ties:
        insights.append(f"{plural(state.ties, 'round was', 'rounds were')} decided by a tie.")
    if bias := panel.favoured_position(state.first_places, len(decided[0].orders[0])):
        insights.append(
            f"**The judges followed position, not content:** {bias[1]} of {bias[2]} first places went to {bias[0]}."
        )
    if state.warned:
        insights.append("The incumbent oscillated, so the winner may be no better than its rivals.")
    if (last := decided[-1]).critique and last.decided and last.decided.winner == "A":
        insights.append(f"The strongest objection that it outlived: {one_line(last.critique.weaknesses[0].objection)}")
    table = ["| Round | Winner | Votes | Streak | Words |", "|---|---|---|---|---|", *state.table[-TABLE_ROUNDS:]]
    lines.insert(1, f"**{'Winner' if state.status else 'Incumbent'}:** {one_line(last.winner.description, 500)}")
    lines += ["## Key insights", "\n".join(f"- {insight}" for insight in insights), "## Trajectory", "\n".join(table)]
    return "\n\n".join([*lines, "## Winner", decided[-1].winner.text.strip() + "\n"])


def imported_rounds(state: Debate) -> str:
    """Stands in for the summary of another tool's debate that has none."""
    return "\n".join(f"- {' · '.join(map(one_line, row.values()))}" for row in state.imported_rows)
