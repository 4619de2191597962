import pytest

from tests.support.agents import story, submit
from tests.support.probe import PROBER, one_cycle
from thales_tui.engine.events import Note
from thales_tui.scripted import Reply, Search


def test_requests_share_one_system_text_and_end_with_the_roles_instructions(harness):
    assert harness.drive().status == "completed"
    requests = harness.server.requests
    assert {request.status for request in requests} == {200}
    assert len({str(request.body["system"]) for request in requests}) == 1
    assert all(f"submit_{request.role}" in request.tool_names for request in requests)
    assert not any({"tool_choice", "temperature"} & request.body.keys() for request in requests)
    assert harness.requests("prober")[0].body["tools"] == harness.requests("challenger")[0].body["tools"]


def test_the_ledger_is_read_from_the_cache_in_the_next_cycle(harness):
    harness.create("Why is it flaky? " * 500)
    harness.drive()
    first, second = harness.requests("judge")
    assert second.usage["cache_read_input_tokens"] >= first.usage["cache_creation"]["ephemeral_1h_input_tokens"] > 2000


def test_agents_that_start_together_all_mark_where_the_cached_ledger_ended(harness):
    harness.script = story({3: {"status": "stalled"}, 6: {"status": "stalled"}})
    harness.drive()
    before = len(harness.server.requests)
    for number in range(25):  # more blocks than the server looks back over
        harness.send(Note(text=f"Note {number}."))
    harness.answer("escalate", target="1")
    harness.drive()
    prober, challenger = (
        next(request for request in harness.server.requests[before:] if request.role == role)
        for role in ("prober", "challenger")
    )

    def marks(request):
        return [index for index, block in enumerate(request.body["messages"][0]["content"]) if "cache_control" in block]

    assert marks(prober) == marks(challenger) and len(marks(prober)) == 2


@pytest.mark.parametrize(
    "model", ["claude-sonnet-5-6", "claude-fable-5-2", "claude-haiku-5-5", "claude-opus-4-6", "claude-haiku-4-5"]
)
def test_each_model_is_sent_only_what_it_accepts(harness, model):
    run = one_cycle(harness, model=model, effort="high")
    assert {(request.body["model"], request.status) for request in harness.server.requests} == {(model, 200)}
    assert ("thinking" in harness.server.requests[0].body) == (model != "claude-haiku-4-5")
    assert run.calls.spent.usd > 0


def test_a_role_can_have_its_own_model_and_effort(harness):
    one_cycle(harness, effort="low", roles={"Prober": {"model": "claude-sonnet-5-6", "effort": "MAX"}})
    sent = {r.role: (r.body["model"], r.body["output_config"]["effort"]) for r in harness.server.requests}
    assert sent == {"prober": ("claude-sonnet-5-6", "max"), "challenger": ("claude-opus-5-6", "low")}


@pytest.mark.parametrize("web", [True, False])
def test_web_tools_are_offered_unless_turned_off(harness, web):
    one_cycle(harness, web=web)
    assert ("web_search" in harness.requests("prober")[0].tool_names) == web


def test_cost_counts_each_kind_of_token_and_searches(harness):
    usage = {
        "input_tokens": 1000,
        "cache_read_input_tokens": 10_000,
        "cache_creation_input_tokens": 5000,
        "cache_creation": {"ephemeral_5m_input_tokens": 2000, "ephemeral_1h_input_tokens": 3000},
        "output_tokens": 500,
    }
    run = one_cycle(harness, Reply(Search("flaky", []), *submit("prober").blocks, usage=usage))
    tokens = 1000 * 4 + 10_000 * 0.2 + 2000 * 5 + 3000 * 8 + 500 * 20
    assert run.calls.by_key[PROBER].usd == pytest.approx(tokens / 1e6 + 0.01)


def test_the_users_price_outranks_the_listed_one(harness):
    spent = one_cycle(harness, prices={"claude-opus-5-6": {"input": 1, "output": 0}}).calls.spent
    assert spent.usd == pytest.approx(spent.prompt_tokens / 1e6)
