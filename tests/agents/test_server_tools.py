"""Turns in which the API runs tools of its own."""

import pytest

from tests.support.agents import submit
from tests.support.probe import PROBER, READ_CART, events, one_cycle
from thales_tui.agents.events import RequestFailed, SourceSaved
from thales_tui.scripted import Dropped, Reply, Say, Search, message

PAGE = ("A page", "https://example.org")
FOUND = Search("flaky", [PAGE])


def kinds(sent):
    return [block["type"] for block in sent["content"]]


@pytest.fixture
def deferred(monkeypatch):
    """As the API plays a search beside a client's tool: its call in one reply, and its result in the next."""
    halves, hosted = [], message._hosted

    def in_halves(name, arguments, outcome):
        if arguments != {"query": "later"}:
            return hosted(name, arguments, outcome)
        halves[:] = halves or hosted(name, arguments, outcome)
        return [halves.pop(0)]

    monkeypatch.setattr(message, "_hosted", in_halves)
    return Search("later", [PAGE])


def test_only_tool_results_follow_a_search_that_has_not_run_yet(harness, deferred):
    run = one_cycle(harness, Reply(FOUND, deferred, *READ_CART.blocks), Reply(deferred, *READ_CART.blocks), max_turns=3)
    assert not run.failures
    _, second, third = (request.body["messages"][-1] for request in harness.requests("prober"))
    assert kinds(second) == ["tool_result"] and "text" in kinds(third)
    assert [saved.evidence.title for saved in events(harness, SourceSaved)][1] == "search for “later”"


def test_a_reply_that_is_discarded_after_a_pause_brings_no_nudge(harness):
    one_cycle(harness, Reply(FOUND, stop_reason="pause_turn"), Reply(Say("Half"), stop_reason="max_tokens"))
    _, second, third = harness.requests("prober")
    assert third.body["messages"] == second.body["messages"]


def test_callers_citations_and_results_go_back_as_they_came(harness, monkeypatch):
    render, sent = message._render, []

    def with_callers(*arguments):
        for content in (contents := render(*arguments)):
            content.block.update({"caller": {"type": "direct"}} if "tool" in content.block["type"] else {})
        sent.extend(content.block for content in contents)
        return contents

    monkeypatch.setattr(message, "_render", with_callers)
    one_cycle(harness, Reply(FOUND, Say("It says so.", [(None, PAGE[1], "So.")]), *READ_CART.blocks))
    returned = harness.requests("prober")[1].body["messages"][1]["content"]
    assert len(returned) == 4 and all(block in sent for block in returned)


def test_the_summed_usage_of_several_searches_is_not_taken_for_a_full_window(harness):
    one_cycle(harness, Reply(*[FOUND] * 4, *READ_CART.blocks, usage={"cache_read_input_tokens": 900_000}))
    assert "out of room" not in str(harness.requests("prober")[1].body)


def test_the_searches_of_a_broken_stream_are_paid_for(harness):
    one_cycle(harness, Dropped(Reply(FOUND, FOUND)), prices={"claude-opus-5-6": {"input": 0, "output": 0}})
    assert [failed.charge.usd for failed in events(harness, RequestFailed)] == [0.02]


def test_a_tool_call_in_a_turn_that_did_not_stop_for_it_is_asked_for_again(harness):
    run = one_cycle(harness, Reply(*submit("prober", findings="Unfinished.").blocks, stop_reason="end_turn"))
    assert run.calls.by_key[PROBER].status == "finished" and "Unfinished." not in harness.read("journal.jsonl")
