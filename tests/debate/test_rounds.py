import threading

import pytest

from tests.support.debaters import column, debate, except_for, handoff, hold, newest, start
from tests.support.live import PATIENCE, live, until
from thales_tui.debate.decide import ADVICE
from thales_tui.debate.setup import Setup

QUICK = {"judges": 1, "synthesis": False, "final_check": False}


def test_the_count_rises_only_while_the_same_text_survives(harness):
    run = hold(harness, debate(lambda serial, kind: serial if serial <= 5 else 0), judges=1, iterations=4)
    assert column(harness, "candidate_label") == ["Candidate-AB", "Candidate-AB", "Candidate-A", "Candidate-A"]
    assert column(harness, "convergence_count") == ["1", "1", "2", "3"]
    assert handoff(harness)["status"] == "CONVERGED", "convergence is checked before the round limit"
    assert column(harness, "description")[-1] == "CONVERGED — The joined text 5"
    assert run.result == harness.read("summary.md") and run.result.endswith("The joined text 5: use a queue.\n")


@pytest.mark.parametrize(
    ("setup", "rounds", "status", "syntheses"),
    [
        ({"mode": "convergent"}, 2, "CONVERGED", 2),
        ({"mode": "creative", "iterations": 3}, 3, "COMPLETE", 3),
        ({"mode": "debate"}, 2, "CONVERGED", 0),
        ({"synthesis": False, "iterations": 1}, 1, "BOUNDED", 0),
        ({"synthesis": False, "iterations": None, "convergence": 9}, 9, "CONVERGED", 0),
    ],
)
def test_each_mode_ends_in_its_own_way(harness, setup, rounds, status, syntheses):
    run = hold(harness, **{"judges": 1, "convergence": 2} | setup)
    assert (run.status, len(run.state.rounds), handoff(harness)["status"]) == ("completed", rounds, status)
    assert len(harness.requests("synthesizer")) == syntheses


def test_the_judges_sit_at_once(harness):
    everyone = threading.Barrier(7, timeout=PATIENCE)

    def wait_for_the_others(request):
        everyone.wait()

    run = hold(harness, except_for("ballot", wait_for_the_others, debate()), judges=7, iterations=1)
    assert run.status == "completed" and not everyone.broken


def test_oscillation_asks_an_attending_user_once(harness):
    start(harness, debate(newest), **QUICK)
    with live(harness, wait=True) as ended:
        until(lambda: harness.run.questions)
        assert len(harness.run.state.rounds) == 6, "round 1 is no change of incumbent"
        harness.answer("approve")
    assert ended.result().state.status == "BOUNDED" and len(ended.result().answers) == 1


def test_headless_oscillation_gives_advice_and_goes_on_to_the_limit(harness):
    run = hold(harness, debate(newest), evals_interval=1, iterations=9, **QUICK)
    assert run.state.status == "BOUNDED" and run.progress.count(ADVICE) == 1 and "oscillated" in run.result
    advice = [checkpoint.splitlines()[2].partition(":")[0] for checkpoint in run.state.checkpoints[4:8]]
    assert advice == ["Continue", "Change strategy", "Change strategy", "Stop early"]


def test_headless_oscillation_parks_a_debate_with_no_limit(harness):
    run = hold(harness, debate(newest), iterations=None, **QUICK)
    assert (run.status, list(run.questions), len(run.state.rounds)) == ("parked", ["oscillation"], 6)
    harness.answer("abort")
    assert harness.drive().status == "aborted" and handoff(harness)["status"] == "USER_INTERRUPT"


@pytest.mark.parametrize(("iterations", "every"), [(1, 1), (8, 2), (10, 3), (None, 10)])
def test_evals_come_at_a_third_of_the_limit(iterations, every):
    assert Setup(evals=True, iterations=iterations).eval_every == every


def test_evals_come_at_each_interval_and_at_the_end(harness):
    first, last = (line for line in hold(harness, evals=True, **QUICK).progress if line.startswith("---"))
    assert first == (
        "--- Eval Checkpoint (rounds 1-2) ---\nIncumbent: Candidate-A | Convergence: 2/3 | Oscillations: 0\n"
        "Continue: the incumbent is holding.\n---"
    )
    assert "(rounds 3-3)" in last and "Stop" in last
    assert harness.read("evals-summary.md").startswith("## Evals Summary — reason (3 iterations)")


def test_the_final_check_is_reported_even_when_the_winner_loses_it(harness):
    def prefer(serial, kind):
        return serial if len(harness.requests("ballot")) == 1 else -serial

    run = hold(harness, debate(prefer), iterations=1, judges=1)
    assert "0 of 1 fresh blind judges" in run.result and "did not improve" in run.result
    assert "## Final check" in harness.read("lineage.md")


@pytest.mark.parametrize(
    ("script", "setup", "ballots", "told"),
    [
        (debate(newest), {}, 6, "3 of 3 fresh blind judges prefer the winner"),
        (debate(newest), {"final_check": False}, 3, "not run"),
        (debate(), {}, 3, "not needed"),
    ],
)
def test_the_final_check_runs_only_if_wanted_and_the_text_changed(harness, script, setup, ballots, told):
    assert f"Final check: {told}" in hold(harness, script, iterations=1, **setup).result
    assert len(harness.requests("ballot")) == ballots
