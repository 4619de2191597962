import pytest

from tests.investigation.offline import Offline, archive
from tests.support.agents import CONVERGED, CONVERGING
from thales_tui.investigation import gates


def exploiting(**by_role):
    return Offline().through(5, judge=CONVERGING, **by_role)


@pytest.mark.parametrize("verdict", [CONVERGING, CONVERGED])
def test_a_converging_verdict_with_a_leader_opens_exploit(verdict):
    play = Offline().through(3, judge=verdict)
    assert (play.state.phase, play.state.ending) == ("exploit", None)
    assert f"gated by {play.state.verdicts[0].file}" in play.files["ledger.md"]


def test_a_verdict_without_a_leader_is_kept_and_the_next_judge_learns_why_it_did_nothing():
    play = Offline().through(3, judge={"status": "converging"})
    assert (play.state.phase, play.state.verdict.status) == ("explore", "converging")
    assert "**Gate not met:** the verdict names no active leader" in play.files["ledger.md"]
    assert "because:\n- the verdict names no active leader" in play.through(6).briefs["6.judge"]


@pytest.mark.parametrize(
    "verdict",
    [{"status": "exploring"}, {"status": "diverging"}, {"status": "stalled", "branches": [archive("branch-1")]}],
)
def test_exploit_falls_back_to_explore(verdict):
    play = exploiting().through(6, judge=verdict)
    assert (play.state.phase, play.state.leader) == ("explore", None)


def test_a_stall_alone_does_not_end_exploit():
    assert exploiting().through(6, judge={"status": "stalled"}).state.phase == "exploit"


@pytest.mark.parametrize("choice", ["prune", "redirect"])
def test_the_user_can_overtake_a_verdict_that_is_being_written(choice):
    play = exploiting()
    play.advance()
    play.steer(choice, target="1", text="Wrong.")
    play.cycle(judge=CONVERGED)
    assert (play.state.phase, play.state.ending) == ("explore", None)


@pytest.mark.parametrize("state", ["met", "tied", "unanswerable"])
def test_it_converges_once_no_criterion_is_open(state):
    criteria = [{"criterion": 1, "state": state, "references": ["cycle 4"]}]
    assert exploiting().through(6, judge=CONVERGED | {"criteria": criteria}).closed.converged


@pytest.mark.parametrize(
    "verdict, attack, unmet",
    [
        ({"leader": "branch-2"}, "unchanged", [gates.NOT_IN_EXPLOIT, gates.NOT_ATTACKED]),
        ({}, "weakened", [gates.NOT_ATTACKED]),
        ({"criteria": []}, "unchanged", ["criterion 1 is open"]),
        ({"criteria": [{"criterion": 1, "state": "met"}]}, "unchanged", ["criterion 1 has no standing reference"]),
    ],
)
def test_each_condition_of_convergence_holds_it_back(verdict, attack, unmet):
    play = Offline().through(4, judge=CONVERGING).through(6, challenger={"verdict": attack}, judge=CONVERGED | verdict)
    assert (play.closed.unmet, play.state.ending) == (unmet, None)
