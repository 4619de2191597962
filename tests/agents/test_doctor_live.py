import pytest

from thales_tui import scripted
from thales_tui.agents.models import describe
from thales_tui.scripted import Call, HttpError, Reply, Say, Think


def able(request):
    asked = request.role == "trial" and not request.turn
    return Reply(Think("Seven primes."), Call("submit_trial", {"total": 463})) if asked else Reply(Say("Done."))


def levels(out):
    return {topic: level for level, topic, *_ in map(str.split, out.splitlines())}


def test_it_tries_each_ability_and_says_what_that_cost(cli, harness):
    harness.script = able
    status, out, _ = cli("doctor", "--live")
    assert status == 0 and {levels(out)[topic] for topic in ("stream", "web", "tools", "thinking", "cache")} == {"ok"}
    first, second, _ = requests = harness.server.requests
    assert "web_search" in first.tool_names and "Seven primes" in str(second.body)
    cost = sum(describe("claude-opus-5-6").charge(request.usage).usd for request in requests)
    assert f"${cost:.4f} for 3 requests" in out and cost < 0.1


def test_refused_web_tools_and_a_missing_cache_are_notes(cli, harness):
    def plain(request):
        if "web_search" in request.tool_names:
            return HttpError(400, "invalid_request_error", "Server-side tool execution is not supported.")
        return Reply(*able(request).blocks, usage={"cache_read_input_tokens": 0})

    harness.script = plain
    status, out, _ = cli("doctor", "--live")
    assert (status, levels(out)["web"], levels(out)["cache"], levels(out)["tools"]) == (0, "note", "note", "ok")


@pytest.mark.parametrize(
    ("reply", "said"),
    [(Reply(Say("463")), "tool support"), (scripted.billing(), "used up"), (scripted.overloaded(), "overloaded")],
)
def test_what_would_stop_a_run_is_a_problem_and_ends_the_trial(cli, harness, reply, said):
    harness.script = lambda request: reply
    status, out, _ = cli("doctor", "--live")
    assert status == 1 and said in out and "for 1 request " in out
