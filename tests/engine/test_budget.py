import threading

import pytest

from tests.support.agents import story, submit
from tests.support.probe import CYCLE_OVER, one_cycle
from thales_tui.scripted import Reply, ScriptedServer

THREE_AGENTS = {"options": ["Shared state", "The clock", "The network"]}


def greedy(request):
    """Uses all the output that the request allows."""
    return Reply(*submit(request.role).blocks, usage={"output_tokens": request.body["max_tokens"]})


def test_three_agents_in_flight_cannot_pass_the_budget(harness):
    together = threading.Barrier(3)

    def prober(request):
        if len(harness.server.requests) <= 3:
            together.wait(20)
        return greedy(request)

    harness.script = story(prober=prober, judge=greedy, deliverer=greedy)
    harness.create(flags={"budget": 2, "web": False}, **THREE_AGENTS)
    run = harness.drive()
    assert 1.5 < run.calls.spent.usd <= 2
    assert run.status == "parked" and "--budget" in run.reason


@pytest.mark.parametrize("budget", [0.6, 1, 1.5])
def test_the_reserve_pays_for_a_delivery(harness, budget):
    harness.script = greedy
    harness.create(flags={"budget": budget, "web": False}, **THREE_AGENTS)
    run = harness.drive()
    assert [delivery.trigger for delivery in run.state.deliveries] == ["budget"]
    assert run.calls.spent.usd <= budget


def test_resume_with_more_money_finishes_the_cycle_that_was_cut_short(harness):
    harness.script = greedy
    harness.create(flags={"budget": 0.6, "web": False}, **THREE_AGENTS)
    assert len(harness.drive().state.cycles[0].outcomes) == 1
    run = one_cycle(harness, budget=5)
    assert run.reason == CYCLE_OVER and len(run.state.cycles[0].outcomes) == 3
    assert len(harness.requests("prober")) == 3


def test_a_budget_too_small_for_any_call_sends_nothing(harness):
    assert "$0.00 of $0.01" in harness.drive(budget=0.01).reason
    assert not harness.server.requests


@pytest.mark.parametrize("cap", [1000, 60_000])
def test_a_model_with_no_known_price_is_capped_in_tokens(harness, cap):
    server = harness.enter_context(ScriptedServer(greedy, models=["local"]))
    run = harness.drive(base_url=server.url, model="local", token_cap=cap)
    assert "--token-cap" in run.reason
    assert run.calls.spent.usd == 0 and run.calls.spent.unpriced_tokens <= cap
    assert bool(server.requests) == (cap > 1000)
    assert any("price of local is unknown" in notice for notice in run.notices)
