import asyncio
from dataclasses import replace

from tests.support.agents import submit
from tests.support.probe import PROBER, READ_CART, one_cycle
from thales_tui.investigation import roles
from thales_tui.scripted import Call, Reply
from thales_tui.tools.base import Output


def test_a_turns_tools_run_together_and_are_answered_in_one_message(harness, monkeypatch):
    both = asyncio.Barrier(2)

    async def meet(arguments, context):
        await asyncio.wait_for(both.wait(), 10)
        return Output(arguments.path)

    monkeypatch.setattr(roles, "READ", replace(roles.READ, run=meet))
    one_cycle(harness, Reply(Call("read", {"path": "a"}), Call("read", {"path": "b"})))
    assert sorted(result.text for result in harness.requests("prober")[1].results) == ["a", "b"]


def test_another_roles_tool_is_refused_though_it_is_offered(harness):
    run = one_cycle(harness, submit("challenger"))
    first, second = harness.requests("prober")
    assert "submit_challenger" in first.tool_names
    assert second.results[0].is_error and "no tool named submit_challenger" in second.results[0].text
    assert not run.failures


def test_wrong_arguments_are_explained_to_the_agent(harness):
    one_cycle(harness, Reply(Call("read", {})))
    (result,) = harness.requests("prober")[1].results
    assert result.is_error and "path" in result.text


def test_an_invalid_result_is_sent_back_and_the_third_fails_the_call(harness):
    run = one_cycle(harness, *[submit("prober", confidence="certain")] * 9)
    assert len(harness.requests("prober")) == 3
    assert "confidence" in harness.requests("prober")[1].results[0].text
    assert "confidence" in run.failures[PROBER]


def test_a_result_beside_other_calls_waits_until_they_are_read(harness):
    one_cycle(harness, Reply(*submit("prober").blocks, *READ_CART.blocks))
    results = harness.requests("prober")[1].results
    assert {result.name: result.is_error for result in results} == {"submit_prober": True, "read": False}


def test_an_agent_is_warned_before_the_turn_cap_and_stopped_at_it(harness):
    run = one_cycle(harness, *[READ_CART] * 9, max_turns=4)
    warned = ["nearly out of room" in str(request.body) for request in harness.requests("prober")]
    assert warned == [False, False, True, True]
    assert "all 4 turns" in run.failures[PROBER]
