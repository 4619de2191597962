"""The budget holds when each request costs all that it can."""

import threading
from itertools import count
from types import SimpleNamespace

import pytest

from tests.support import debaters
from tests.support.agents import submit
from tests.support.probe import events, one_cycle
from thales_tui.agents.events import RequestFailed
from thales_tui.agents.request import WEB_TOKENS, WEB_USES
from thales_tui.agents.stream import THINKING_SPEED
from thales_tui.scripted import Dropped, HttpError, Reply, Search, Think, prompt
from thales_tui.scripted.faults import Rejected
from thales_tui.scripted.service import Service

OPTIONS = ["Shared state", "The clock", "The network"]


def dearest(request, reply, **usage):
    """All the output allowed, and the prompt written to the cache for an hour, at the price for the US alone."""
    written = prompt.flatten(request.body)[-1].tokens + usage.pop("pages", 0)
    usage = {
        "inference_geo": "us",
        "input_tokens": 0,
        "cache_read_input_tokens": 0,
        "cache_creation_input_tokens": written,
        "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": written},
        "output_tokens": request.body["max_tokens"],
    } | usage
    return Reply(*reply.blocks, usage=usage)


def test_seven_judges_in_flight_cannot_pass_the_budget(harness):
    usual, together = debaters.debate(), threading.Barrier(7)

    def judge(request):
        if len(harness.requests("ballot")) <= 7:
            together.wait(20)
        return dearest(request, usual(request))

    run = debaters.hold(harness, debaters.except_for("ballot", judge, usual), {"budget": 5}, judges=7)
    assert "--budget" in run.reason and 4 < run.calls.spent.usd <= 5


@pytest.mark.parametrize("counts", [True, False], ids=["a server that counts", "one that does not"])
@pytest.mark.parametrize("dense", ["鬱蒼たる靄" * 3000, "Zm9vYmFy9" * 5000], ids=["kanji", "base64"])
def test_a_token_for_every_byte_cannot_pass_the_budget(harness, monkeypatch, dense, counts):
    monkeypatch.setattr(prompt, "count_tokens", lambda text: len(text.encode()))
    if not counts:
        monkeypatch.setattr(Service, "count_tokens", lambda service, body: service.model("none"))
    harness.script = lambda request: dearest(request, submit(request.role))
    harness.create(dense, {"budget": 2.5, "web": False}, options=OPTIONS)
    run = harness.drive()
    assert 1.5 < run.calls.spent.usd <= 2.5 and "--budget" in run.reason
    assert run.state.deliveries


def test_plain_text_is_not_held_to_a_token_for_every_byte_though_counting_is_throttled(harness, monkeypatch):
    refusals, count_tokens = [Rejected(HttpError(429, "rate_limit_error", "Slow down."))], Service.count_tokens

    def throttled(service, body):
        if refusals:
            raise refusals.pop()
        return count_tokens(service, body)

    monkeypatch.setattr(Service, "count_tokens", throttled)
    harness.create("Why does the checkout fail? " * 7000, {"budget": 1.6, "web": False})
    run = harness.drive()  # at 196,000 tokens, one request would need $1.70
    assert run.state.branches and "rate limited" in str(run.progress)


def test_thinking_that_a_broken_stream_hid_is_counted_by_its_duration(harness, monkeypatch):
    clock = count(step=30)
    monkeypatch.setattr("thales_tui.agents.stream.time", SimpleNamespace(monotonic=lambda: next(clock)))
    one_cycle(harness, Dropped(Reply(Think("Hm."))))
    assert events(harness, RequestFailed)[0].charge.output > 30 * THINKING_SPEED


def test_searches_and_their_fees_cannot_pass_the_budget(harness):
    def searching(request):
        if "web_search" not in request.tool_names:
            return dearest(request, submit(request.role))
        reply = Reply(*[Search("flaky", [])] * WEB_USES, *submit(request.role).blocks)
        return dearest(request, reply, pages=WEB_TOKENS, cache_read_input_tokens=WEB_USES * WEB_TOKENS)

    harness.script = searching
    harness.create(flags={"budget": 1.3}, options=OPTIONS)
    run = harness.drive()
    assert run.state.deliveries and 1 < run.calls.spent.usd <= 1.3


def test_attempts_that_fail_draw_on_the_budget(harness):
    harness.script = lambda request: Dropped(dearest(request, submit(request.role)))
    run = harness.drive(budget=0.8, web=False, retries=1000)
    assert "--budget" in run.reason and 0.2 < run.calls.spent.usd <= 0.8


def test_a_server_whose_counting_is_down_is_used_all_the_same(harness, monkeypatch):
    def down(service, body):
        raise Rejected(HttpError(503, "api_error", "No upstream."))

    monkeypatch.setenv("THALES_RETRIES", "0")
    monkeypatch.setattr(Service, "count_tokens", down)
    assert harness.drive(budget=2).status == "completed"
