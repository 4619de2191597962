"""The budget holds when each request costs all that it can."""

import json
import threading

import pytest

from tests.support import debaters
from tests.support.agents import submit
from thales_tui.agents.request import WEB_TOKENS, WEB_USES
from thales_tui.scripted import Dropped, Reply, Search

OPTIONS = ["Shared state", "The clock", "The network"]


def dearest(request, reply, **usage):
    """All the output allowed, and the prompt written to the cache for an hour, at a token a byte beyond ASCII."""
    text = json.dumps([request.body[part] for part in ("system", "tools", "messages")], ensure_ascii=False)
    plain = len(text.encode("ascii", "ignore"))
    written = int(plain / 3.5) + len(text.encode()) - plain + usage.pop("pages", 0)
    usage = {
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


@pytest.mark.parametrize("budget", [2, 3])
def test_dense_text_cannot_pass_the_budget_and_still_gets_its_delivery(harness, budget):
    harness.script = lambda request: dearest(request, submit(request.role))
    harness.create("鬱蒼たる靄" * 5000, {"budget": budget, "web": False}, options=OPTIONS)
    run = harness.drive()
    assert run.state.deliveries and run.calls.spent.usd <= budget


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
