import pytest

from tests.investigation.offline import START, Offline, archive, ask, question
from tests.support.agents import CONVERGED, CONVERGING, RESULTS
from thales_tui.investigation import gates, results
from thales_tui.investigation.events import CycleClosed, Spawn
from thales_tui.investigation.planner import plan
from thales_tui.investigation.state import Branch, Cycle, Investigation, Verdict
from thales_tui.investigation.sub_questions import sub_question


def quiet(*levels, cycle=4, verdict=None, **fields):
    """Just before `cycle`, with branches at those levels, and no rule of the table in force."""
    last = Cycle(cycle - 1, "explore", [Spawn(key="", role="critic", question="", why="")], closed=CycleClosed())
    state = Investigation(**{"stage": "cycles", "cycles": [last], "criticised_in": cycle - 1} | fields)
    for number, level in enumerate(levels, 1):
        branch = Branch(number, "Name", "It leaks.", "prober", START, [(1, level, "")], probed_in=1)
        branch.worth_probing, branch.attacks = False, [(2, "unchanged")]
        state.branches[branch.id] = branch
    if verdict:
        state.verdicts.append(Verdict(cycle=3, file="", ruling=results.Judge(**RESULTS["judge"] | verdict)))
    return state


def change(state, *numbers, **fields):
    for number in numbers:
        vars(state.branches[f"branch-{number}"]).update(fields)
    return state


def planned(state):
    return [f"{spawn.role} {spawn.target or ''}".strip() for spawn in plan(state)]


@pytest.mark.parametrize("kind, roles", [("research", ["bridger", "prober"]), ("coding", ["prober", "challenger"])])
def test_the_first_cycle_depends_on_the_kind_of_task(kind, roles):
    assert Offline(kind=kind).cycle() == [(role, None) for role in roles]


def test_named_options_start_as_branches_and_are_probed_first():
    play = Offline(options=["A", "B", "C", "D", "A"])
    assert [(branch.name, branch.confidence) for branch in play.state.active] == [(name, "low") for name in "ABCD"]
    assert play.cycle() == [("prober", f"branch-{number}") for number in (1, 2, 3)]
    assert play.cycle()[0] == ("prober", "branch-4")


def test_the_user_comes_before_the_judge_and_the_fourth_candidate_waits():
    state = quiet("med", "med", verdict={"next_spawns": [ask("critic")]}, redirects=["Elsewhere"])
    assert planned(change(state, 2, escalated=3)) == ["prober", "prober branch-2", "challenger branch-2"]


def test_the_judges_requests_run_once():
    play = Offline().through(3, judge={"next_spawns": [ask("bridger")]})
    assert play.cycle()[0] == ("bridger", None)
    assert ("bridger", None) not in play.cycle()


def test_archived_targets_and_doubles_are_skipped():
    requests = [ask("prober", "branch-3"), ask("prober", "branch-1"), ask("prober", "branch-1", "And?")]
    state = change(quiet("med", "med", "low", verdict={"next_spawns": requests}), 3, archived="judged")
    assert planned(state) == ["prober branch-1"]


def test_an_empty_target_means_a_new_branch():
    assert plan(quiet("med", "med", verdict={"next_spawns": [ask("prober", "")]}))[0].role == "prober"


def test_the_judge_may_put_one_question_to_several_agents():
    requests = [ask("prober", "branch-1", "Same?"), ask("synthesizer", "branch-1", "Same?", merge_with=["branch-2"])]
    assert [spawn.question for spawn in plan(quiet("med", "med", verdict={"next_spawns": requests}))] == ["Same?"] * 2


@pytest.mark.parametrize("cycle, attack", [(4, []), (5, ["challenger branch-2"])])
def test_exploit_probes_the_leader_and_attacks_it_on_odd_cycles(cycle, attack):
    state = change(quiet("med", "med", cycle=cycle, phase="exploit", leader_id="branch-2"), 1, worth_probing=True)
    assert planned(state) == ["prober branch-2", *attack]


@pytest.mark.parametrize("kind, role", [("research", "bridger"), ("coding", "prober")])
def test_a_lone_branch_or_an_empty_plan_calls_for_a_new_angle(kind, role):
    assert planned(change(quiet("med", kind=kind), 1, worth_probing=True)) == [role, "prober branch-1"]
    assert planned(quiet("med", "med", kind=kind)) == [role]


def test_the_oldest_weakest_of_three_close_branches_is_attacked_once():
    assert planned(change(quiet("med", "low", "low"), 2, 3, attacks=[])) == ["challenger branch-2"]
    assert planned(change(quiet("med", "low", "low"), 3, attacks=[])) == ["bridger"]
    assert planned(change(quiet("high", "low", "low"), 2, 3, attacks=[])) == ["bridger"]


@pytest.mark.parametrize("requests, target", [([], "branch-2"), ([ask("reviver", "branch-1")], "branch-1")])
def test_a_stalled_verdict_revives_one_dead_end(requests, target):
    dead = [archive("branch-1"), archive("branch-2")]
    play = Offline().through(3, judge={"status": "stalled", "branches": dead, "next_spawns": requests})
    play.answer("approve")
    assert [aim for role, aim in play.cycle() + play.cycle() if role == "reviver"] == [target]


def test_no_reviver_takes_a_pruned_branch():
    play = Offline().through(2)
    play.steer("prune", target="2", text="No.")
    play.cycle(judge={"status": "stalled", "next_spawns": [ask("reviver", "branch-2")]})
    play.answer("approve")
    assert "reviver" not in dict(play.cycle())


@pytest.mark.parametrize("attacks", [[], [(1, "unchanged"), (2, "weakened")]])
@pytest.mark.parametrize("leader, front", [(None, "branch-2"), ("branch-1", "branch-1")])
def test_a_front_runner_that_has_not_withstood_an_attack_gets_one(attacks, leader, front):
    assert planned(change(quiet("low", "high", leader_id=leader), 1, 2, attacks=attacks)) == [f"challenger {front}"]


@pytest.mark.parametrize("cycle, last, role", [(4, 0, "critic"), (10, 4, "bridger"), (11, 4, "critic")])
def test_a_critic_is_due_after_six_cycles_without(cycle, last, role):
    assert planned(quiet("med", "med", cycle=cycle, criticised_in=last)) == [role]


def test_nothing_is_attacked_or_criticised_in_cycle_two():
    assert planned(change(quiet("med", "low", "low", cycle=2, criticised_in=0), 1, 2, 3, attacks=[])) == ["bridger"]


def test_promising_branches_are_probed_least_recent_first():
    state = change(change(quiet("med", "med", "med"), 1, 3, worth_probing=True), 3, probed_in=0)
    assert planned(state) == ["prober branch-3", "prober branch-1"]


def test_sub_questions_are_taken_in_order_of_urgency():
    play = Offline().through(2, prober={"open_sub_questions": [question("Its own?")]})
    play.cycle(judge=CONVERGING | {"status": "converged"})
    state = change(play.state, 1, objection="It is luck")
    state.user_questions, state.alternatives, state.asked = {"branch-1": "The user's?"}, ["The Critic's?"], set()
    for expected in ("The user's?", "Name the cause", "The Judge's?", "It is luck", "Its own?", "Critic's", "one cart"):
        requested = "" if "The Judge's?" in state.asked else "The Judge's?"
        chosen = sub_question(state, "prober", "branch-1", requested, set())
        assert expected in chosen
        state.asked.add(chosen)


def test_an_unmet_gate_sets_the_challengers_question():
    play = Offline().through(3, judge=CONVERGED)
    assert gates.NOT_ATTACKED in play.closed.unmet
    assert any(spawn.question.startswith("Does branch-1 survive") for spawn in plan(play.state))
