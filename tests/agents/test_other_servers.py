"""Servers that speak the Messages API, but not quite as Anthropic's does."""

import asyncio
import json

import pytest

from tests.support.agents import submit
from tests.support.probe import CYCLE_OVER
from tests.support.probe import _parking_after_a_cycle as parking
from tests.threads.stage import Stage
from thales_tui.catalog import launch
from thales_tui.engine.driver import Engine
from thales_tui.investigation.protocol import PROTOCOL
from thales_tui.scripted import Call, HttpError, Reply, Say, ScriptedServer
from thales_tui.scripted.message import Message

LONG_TASK = "Why does the checkout fail? " * 2000
CLAUDE = "claude-opus-5-6"


def tokens(*parts):
    return len(json.dumps(parts)) // 4


def whole(request):
    return tokens(*(request.body.get(part) for part in ("system", "tools", "messages")))


def counting(count):
    def script(request):
        usage = {"input_tokens": count(request), "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0}
        return Reply(*submit(request.role).blocks if request.role else [Say("OK")], usage=usage)

    return script


@pytest.fixture
def first_cycle(harness, monkeypatch):
    monkeypatch.setitem(vars(PROTOCOL), "decide", parking(PROTOCOL.decide))

    def drive(script, task=LONG_TASK, model="local", **flags):
        server = harness.enter_context(ScriptedServer(script, models=[model]))
        harness.create(task, {"base_url": server.url, "model": model})
        return harness.drive(context_window=100_000, **flags)

    return drive


@pytest.mark.parametrize("model", ["local", CLAUDE])
def test_a_server_that_silently_cuts_prompts_is_found_out(first_cycle, model):
    run = first_cycle(counting(lambda request: min(whole(request), 4096)), model=model)
    assert "cuts prompts short: it read only 4,096 tokens" in run.reason
    assert not run.state.branches and run.calls.spent.prompt_tokens > 8000


def test_winding_down_keeps_a_turn_that_has_still_to_be_checked(harness):
    reply = counting(lambda request: 300 if request.role else whole(request))
    server = harness.enter_context(ScriptedServer(lambda asked: engine.wind_down() or reply(asked), models=["local"]))
    harness.create(LONG_TASK, {"base_url": server.url, "model": "local"})
    with launch.ready(harness.folder, launch.Options({"context_window": 100_000})) as (recorder, settings):
        asyncio.run((engine := Engine(recorder, settings)).drive())
    assert recorder.run.status == "parked" and recorder.run.state.branches


def test_so_is_one_that_cuts_only_a_little(first_cycle):
    run = first_cycle(counting(lambda request: min(whole(request), 16_383)))
    assert "cuts prompts short: it read only 16,383 tokens" in run.reason and not run.state.branches


def test_a_reply_that_never_ends_fails_its_agent(first_cycle, monkeypatch):
    monkeypatch.setattr("thales_tui.agents.stream.MAX_CHARACTERS", 10_000)
    run = first_cycle(lambda request: Reply(Say("again " * 5000)))
    assert "the server ignores max_tokens" in str(run.failures) and not run.state.branches


def test_so_is_one_whose_limit_a_conversation_passes_only_as_it_grows(first_cycle, project):
    (project / "long.txt").write_text("A line of a long file, with many words.\n" * 500)
    capped = counting(lambda request: min(whole(request), 6000))

    def script(request):
        reply = capped(request)
        return Reply(Call("read", {"path": "long.txt"}), usage=reply.usage) if request.role else reply

    assert "cuts prompts short" in first_cycle(script, "Why?").reason


def test_a_server_that_drops_the_tools_is_found_out_before_a_step_passes_for_done(harness, home):
    stage = Stage(harness, home / ".cortex")
    stage.configure()
    harness.script = counting(lambda request: tokens(request.body["system"], request.body["messages"]))
    run = stage.run(message="Mend the cart. " * 100)
    assert run.status == "parked" and "drops the tools" in run.reason


@pytest.mark.parametrize(
    "count",
    [lambda request: 10, lambda request: 1000, lambda request: 300 if request.role else whole(request)],
    ids=["tiny", "made up", "all but what it had cached"],
)
def test_a_server_that_only_reports_little_is_not_accused(first_cycle, count):
    run = first_cycle(counting(count))
    assert run.reason == CYCLE_OVER and len(run.state.branches) == 2


@pytest.mark.parametrize("usage", [None, {"input_tokens": 0, "output_tokens": 0}])
def test_a_server_that_reports_no_usage_is_still_held_to_the_cap(harness, monkeypatch, usage):
    opening, closing = Message.opening_event, Message.closing_events
    monkeypatch.setattr(Message, "opening_event", lambda it: opening(it) | {"message": {"usage": usage}})
    monkeypatch.setattr(Message, "closing_events", lambda it: (event | {"usage": usage} for event in closing(it)))
    server = harness.enter_context(ScriptedServer(lambda request: submit(request.role), models=["local"]))
    run = harness.drive(base_url=server.url, model="local", token_cap=50_000)
    assert run.state.branches and "--token-cap" in run.reason
    assert sum(request.usage["output_tokens"] + whole(request) for request in server.requests) < 50_000


def test_a_model_that_cannot_search_is_not_offered_to_and_the_user_is_told(first_cycle):
    assert "local has no web search" in str(first_cycle(lambda request: submit(request.role)).notices)


@pytest.mark.parametrize(
    "answer",
    [
        HttpError(400, "invalid_request_error", "Web search is not enabled for this organization."),
        Reply(Call("web_search", {"query": "flaky"})),
    ],
    ids=["refuses", "hands the search back"],
)
def test_a_server_that_cannot_search_under_a_claude_name_is_named_and_agents_go_on(first_cycle, answer):
    def script(request):
        return answer if "web_search" in request.tool_names and not request.turn else submit(request.role)

    run = first_cycle(script, model=CLAUDE)
    assert "cannot search the web" in str(run.notices) and len(run.state.branches) == 2


@pytest.mark.parametrize("spare", [CLAUDE, "claude-opus-8"])
def test_a_threads_fallback_is_tried_when_the_server_lacks_its_first_model(harness, home, spare):
    stage = Stage(harness, home / ".cortex")
    stage.configure(agents={"doer": {"profile": "deep"}})
    profile = {"model": "claude-opus-9", "fallback": [{"model": spare}]}
    (stage.home / "profiles.json").write_text(json.dumps({"profiles": {"deep": profile}}))
    run = stage.run()
    assert [request.body["model"] for request in harness.server.requests] == ["claude-opus-9", spare]
    assert run.status == "completed" if spare == CLAUDE else f"no model named {spare}" in run.reason
