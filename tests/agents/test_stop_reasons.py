import pytest

from tests.support.agents import RESULTS, submit
from tests.support.probe import PROBER, READ_CART, events, one_cycle
from thales_tui.agents.events import ToolStarted
from thales_tui.scripted import Call, Reply, Say, Search, Think

READ = READ_CART.blocks[0]


def finished(run):
    return run.calls.by_key[PROBER].status == "finished"


def last_words(request):
    return request.body["messages"][-1]["content"][-1]["text"]


@pytest.mark.parametrize(
    "reply",
    [Reply(Say("Done.")), Reply(), Reply(Say(" ")), Reply(Say("Done."), stop_reason="stop_sequence")],
    ids=["prose", "empty", "blank", "stop_sequence"],
)
def test_a_turn_that_ends_without_a_result_gets_a_reminder_and_runs_no_tool(harness, reply):
    assert finished(one_cycle(harness, reply))
    assert "submit_prober" in last_words(harness.requests("prober")[1])
    assert not events(harness, ToolStarted)


def test_an_agent_that_never_submits_fails_and_leaves_no_finding(harness):
    run = one_cycle(harness, *[Reply(Say("Confidence: high."))] * 9)
    assert "never called submit_prober" in run.failures[PROBER]
    assert len(harness.requests("prober")) == 3
    assert "branch-1" not in run.state.branches


def test_a_paused_turn_is_sent_back_with_nothing_after_it(harness):
    paused = Reply(Think("Look."), Search("flaky", [("A page", "https://example.org")]), stop_reason="pause_turn")
    assert finished(one_cycle(harness, paused))
    last = harness.requests("prober")[1].body["messages"][-1]
    assert [block["type"] for block in last["content"]] == ["thinking", "server_tool_use", "web_search_tool_result"]


def test_pauses_count_towards_the_turn_cap(harness):
    run = one_cycle(harness, *[Reply(Search("more", []), stop_reason="pause_turn")] * 9, max_turns=3)
    assert "all 3 turns" in run.failures[PROBER]


def test_a_result_cut_off_at_the_output_limit_is_discarded_though_it_looks_whole(harness):
    cut = Reply(Call("submit_prober", RESULTS["prober"] | {"findings": "Half of"}), stop_reason="max_tokens")
    assert finished(one_cycle(harness, cut))
    assert "output limit" in last_words(harness.requests("prober")[1])
    assert "Half of" not in harness.read("journal.jsonl")


@pytest.mark.parametrize(
    "arguments",
    ['{"path": "car', "[1]", '{"path": NaN}', "[" * 5000, '{"path":' + "[" * 400 + "]" * 400 + "}"],
    ids=["cut", "list", "nan", "endless", "deep"],
)
def test_a_malformed_tool_call_is_not_run(harness, monkeypatch, arguments):
    monkeypatch.setattr("thales_tui.scripted.message._parsed_or_empty", lambda text: {})
    assert finished(one_cycle(harness, Reply(Call("read", arguments))))
    assert "not valid JSON" in last_words(harness.requests("prober")[1])
    assert not events(harness, ToolStarted)


@pytest.mark.parametrize(
    ("ending", "said"),
    [({"refusal_category": "cyber"}, "cyber"), ({"stop_reason": "model_context_window_exceeded"}, "window")],
)
def test_a_refusal_or_a_full_window_fails_the_call_and_is_still_paid_for(harness, ending, said):
    run = one_cycle(harness, Reply(*submit("prober").blocks, **ending))
    assert said in run.failures[PROBER]
    assert len(harness.requests("prober")) == 1
    assert "branch-1" not in run.state.branches
    assert run.calls.by_key[PROBER].usd > 0


@pytest.mark.parametrize("reason", ["schema_enforcement_failed", "compaction", "server_timeout", "not_invented_yet"])
def test_any_other_stop_reason_discards_the_reply_and_tries_again(harness, reason):
    assert finished(one_cycle(harness, Reply(READ, stop_reason=reason)))
    first, second = harness.requests("prober")
    assert second.body["messages"] == first.body["messages"]
    assert not events(harness, ToolStarted)
