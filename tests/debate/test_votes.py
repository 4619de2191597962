from itertools import combinations_with_replacement, permutations

import pytest

from tests.support.debaters import column, debate, except_for, hold, shown
from thales_tui.debate import panel
from thales_tui.scripted import Call, Reply

every_panel = pytest.mark.parametrize("judges", [3, 5, 7])
every_field = pytest.mark.parametrize("names", [("A", "B"), ("A", "B", "AB")])


@every_panel
@every_field
def test_every_split_has_the_winner_that_the_rules_give(judges, names):
    for rankings in combinations_with_replacement(permutations(names), judges):
        firsts = {name: [ranking[0] for ranking in rankings].count(name) for name in names}
        ranks = {name: sum(ranking.index(name) for ranking in rankings) for name in names}
        merit = {name: (firsts[name], name == "AB", -ranks[name], name == "A") for name in names}
        winner = max(names, key=merit.get)
        assert panel.count(rankings) == (winner, list(firsts.values()).count(firsts[winner]) > 1), rankings


@every_panel
@every_field
def test_each_candidate_takes_each_place_as_evenly_as_can_be(judges, names):
    panels = [panel.orders(7, occasion, names, judges) for occasion in range(30)]
    for orders in panels:
        for place in zip(*orders, strict=True):
            counts = [place.count(name) for name in names]
            assert sum(counts) == judges and max(counts) - min(counts) <= 1
    assert {orders[0][0] for orders in panels} == set(names)


def first_label(request):
    return Reply(Call("submit_ballot", {"justification": "It came first.", "ranking": list(shown(request))}))


@pytest.mark.parametrize("mode", ["convergent", "debate"])
def test_a_panel_that_always_picks_the_first_label_is_reported(harness, mode):
    run = hold(harness, except_for("ballot", first_label, debate()), iterations=1, mode=mode, final_check=False)
    assert "followed position, not content:** 3 of 3 first places went to X" in run.result
    if mode == "convergent":
        assert column(harness, "candidate_label") + column(harness, "judge_verdict") == ["Candidate-AB", "tie_1_of_3"]
        assert "1 round was decided by a tie" in run.result and "1 of 3 votes, 33.3%" in run.result


def test_a_panel_that_reads_is_not(harness):
    run = hold(harness, iterations=1, judges=7)
    assert "followed position" not in run.result and "7 of 7 votes, 100.0%" in run.result
