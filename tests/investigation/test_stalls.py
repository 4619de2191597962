import pytest

from tests.investigation.offline import FAILS, Offline, archive, ask, flaw
from tests.support.agents import CONVERGING


def signals(play):
    return [(cycle.number, signal.number) for cycle in play.state.cycles for signal in cycle.closed.signals]


def test_two_still_cycles_raise_a_signal_and_the_count_restarts():
    assert signals(Offline().through(9)) == [(5, 1), (8, 1)]


@pytest.mark.parametrize(
    "fifth", [{"prober": {"confidence": "high"}}, {"challenger": {"verdict": "weakened"}}, {"challenger": FAILS}]
)
def test_movement_or_a_failed_spawn_keeps_a_cycle_from_counting_as_still(fifth):
    assert signals(Offline().through(4, judge=CONVERGING).through(5)) == [(5, 1)]
    assert signals(Offline().through(4, judge=CONVERGING).through(5, **fifth)) == []


@pytest.mark.parametrize("verdict, expected", [({}, [(7, 1)]), (CONVERGING, [])])
def test_stillness_spans_a_verdict_unless_that_moved_something(verdict, expected):
    assert signals(Offline().through(4, challenger={"verdict": "weakened"}).through(7, judge=verdict)) == expected


def test_an_impossible_merge_calls_the_judge_early_and_once():
    play = Offline().through(3, judge={"next_spawns": [ask("synthesizer", "branch-1", merge_with=["branch-2"])]})
    play.cycle(synthesizer={"merge_impossible": True, "keep": "branch-1"})
    assert len(play.state.active) == 2 and "MERGE_IMPOSSIBLE: keep branch-1" in play.files["ledger.md"]
    assert play.cycle() == [("judge", None)]
    assert "signal-2" in play.briefs["5.judge"]
    assert "**Trigger:** stall-signal-2" in play.files[play.state.verdicts[-1].file]
    assert signals(play) == [(4, 2)] and not play.state.signals


def test_probers_who_all_see_no_further_raise_a_signal():
    assert signals(Offline().through(3, prober={"should_branch_further": False})) == [(1, 3)]


def test_one_prober_who_would_go_on_prevents_it():
    play = Offline().through(1)
    play.advance()
    play.finish("2.1.prober", {"should_branch_further": False})
    assert signals(play.through(2)) == []


def test_a_failed_prober_raises_nothing():
    assert signals(Offline().through(1, prober=FAILS)) == []


def test_a_repeated_flaw_raises_a_signal_once():
    critic = {"next_spawns": [ask("critic")]}
    play = Offline().through(4, critic={"logical_flaws": [flaw()]})
    play.through(12, judge=critic, critic={"logical_flaws": [flaw("f1")]})
    assert [signal for signal in signals(play) if signal[1] == 4] == [(7, 4)]


def test_an_entry_reaffirmed_twice_raises_a_signal_and_is_left_alone():
    revive = {"next_spawns": [ask("reviver", "branch-2")]}
    play = Offline().through(4, judge=revive | {"branches": [archive("branch-2")]})
    play.through(12, judge=revive, reviver={"revised_verdict": "REAFFIRM_WITH_CAVEAT"})
    assert [signal for signal in signals(play) if signal[1] == 5] == [(7, 5)]
    assert sum(key.endswith("reviver") for key in play.briefs) == 2
