import pytest

from tests.support.agents import story, submit
from tests.support.live import until
from tests.support.probe import PROBER, READ_CART, events, one_cycle
from thales_tui import scripted
from thales_tui.agents.events import RequestFailed, WindowLearned
from thales_tui.scripted import Dropped, HttpError, Reply, Stall, StreamError, Think, Truncated

UNFINISHED = submit("prober", findings="Never completed.")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (scripted.throttled(), "rate limited"),
        (HttpError(429, "rate_limit_error", "Too fast.", "ramp_limit_exceeded"), "rate limited"),
        (scripted.overloaded(), "overloaded"),
        (HttpError(500, "api_error", "Oops."), "error 500"),
        (StreamError(UNFINISHED), "overloaded"),
        (Dropped(UNFINISHED), "connection"),
        (Truncated(UNFINISHED), "before it was complete"),
        (Stall(UNFINISHED), "went silent"),
    ],
)
def test_a_passing_fault_is_reported_and_the_same_request_is_sent_again(harness, fault, cause):
    run = one_cycle(harness, fault, silence_limit=0.5 if isinstance(fault, Stall) else None)
    first, *_, last = harness.requests("prober")
    assert last.body["messages"] == first.body["messages"]
    assert any(cause in line for line in run.progress)
    assert run.calls.by_key[PROBER].status == "finished"
    assert "Never completed" not in harness.read("journal.jsonl")


def test_a_broken_stream_is_charged_for_what_arrived(harness):
    one_cycle(harness, Dropped(UNFINISHED))
    (failed,) = events(harness, RequestFailed)
    assert failed.charge.output > 1 and failed.charge.usd > 0


def test_the_servers_retry_after_outranks_our_backoff(harness):
    one_cycle(harness, scripted.throttled(0.02), retry_delay=50)
    assert [failed.wait for failed in events(harness, RequestFailed)] == [0.02]


def test_without_retry_after_the_wait_doubles(harness):
    one_cycle(harness, *[scripted.throttled()] * 3, retry_delay=0.01)
    waits = [failed.wait for failed in events(harness, RequestFailed)]
    assert waits == pytest.approx([0.00875, 0.0175, 0.035], rel=0.21)


def test_a_wait_of_hours_is_not_sat_out(harness):
    assert "rate limited" in one_cycle(harness, scripted.throttled(7200)).failures[PROBER]


def test_an_outage_parks_the_run_and_resume_does_the_same_cycle(harness):
    harness.script = lambda request: scripted.overloaded()
    run = harness.drive(retries=2)
    assert run.status == "parked" and "overloaded (tried 3 times)" in run.reason
    assert len(harness.requests("prober")) == 3
    assert len(one_cycle(harness).state.cycles[0].outcomes) == 2


@pytest.mark.parametrize(
    "quota",
    [
        scripted.spend_limit(),
        HttpError(429, "rate_limit_error", "Spent.", "contract_spend_limit_reached"),
        scripted.own_limit(),
        scripted.billing(),
        HttpError(400, "invalid_request_error", "Your credit balance is too low to access the API."),
    ],
)
def test_a_spent_quota_parks_the_run_and_starts_no_further_call(harness, quota):
    def prober(request):
        harness.server.wait_for(lambda requests: len(requests) == 2)
        return quota

    def challenger(request):
        until(lambda: harness.run.calls.by_key[PROBER].status == "stopped")
        return READ_CART

    harness.script = story(prober=prober, challenger=challenger)
    run = harness.drive()
    assert run.status == "parked" and "used up" in run.reason
    assert len(harness.server.requests) == 2
    assert not run.failures


def test_a_bad_request_is_not_retried(harness):
    run = one_cycle(harness, HttpError(400, "invalid_request_error", "No such field."))
    assert "No such field" in run.failures[PROBER]
    assert len(harness.requests("prober")) == 1


def test_a_prompt_that_can_never_fit_parks_the_run_with_advice(harness):
    harness.script = lambda request: scripted.prompt_too_long(9000, 2000)
    run = harness.drive()
    assert "window of 2,000" in run.reason and "--model" in run.reason


def test_a_brief_that_is_too_long_is_written_again_for_the_real_window(harness):
    harness.create()
    harness.script = story({3: {"reasoning": "Long thoughts. " * 9000}, 6: {"status": "stalled"}})
    usual = harness.script
    harness.script = lambda r: scripted.prompt_too_long(50_000, 30_000) if len(r.brief) > 90_000 else usual(r)
    run = harness.drive()
    assert {learned.tokens for learned in events(harness, WindowLearned)} == {30_000}
    assert run.questions and not run.failures


def test_a_conversation_that_outgrows_the_window_fails_alone(harness):
    run = one_cycle(harness, READ_CART, scripted.prompt_too_long())
    assert list(run.failures) == [PROBER] and "too long" in run.failures[PROBER]


def test_thinking_that_is_no_longer_accepted_is_dropped_for_good(harness):
    unbound = HttpError(400, "invalid_request_error", "This block is bound to a different conversation.")
    run = one_cycle(harness, Reply(Think("Old thought."), *READ_CART.blocks), unbound, READ_CART)
    assert ["Old thought" in str(r.body) for r in harness.requests("prober")] == [False, True, False, False]
    assert not run.failures


@pytest.mark.parametrize(("status", "advice", "requests"), [(400, "true", 2), (500, "false", 1)])
def test_the_servers_word_on_retrying_outranks_its_status(harness, status, advice, requests):
    one_cycle(harness, HttpError(status, "api_error", "Oops.", headers={"x-should-retry": advice}))
    assert len(harness.requests("prober")) == requests
