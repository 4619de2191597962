import anthropic
import pytest

from tests.scripted.calls import create, parameters, stream
from thales_tui import scripted
from thales_tui.scripted import Dropped, Reply, Say, Stall, StreamError, Truncated

HALF = Reply(Say("Half a"))


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (scripted.throttled(), anthropic.RateLimitError),
        (scripted.overloaded(), anthropic.OverloadedError),
        (scripted.spend_limit(), anthropic.RateLimitError),
        (scripted.own_limit(), anthropic.BadRequestError),
        (scripted.billing(), anthropic.PaymentRequiredError),
        (scripted.prompt_too_long(), anthropic.BadRequestError),
    ],
)
def test_http_errors_reach_the_sdk(serve, fault, raised):
    server, client = serve(lambda request: fault)
    with pytest.raises(raised) as caught:
        stream(client)
    error = caught.value
    assert (error.type, error.api_message, error.error_code) == (fault.type, fault.message, fault.error_code)
    assert server.requests[0].status == fault.status


def test_throttling_can_name_its_wait(serve):
    _, client = serve(lambda request: scripted.throttled(retry_after=3))
    with pytest.raises(anthropic.RateLimitError) as caught:
        stream(client)
    assert caught.value.response.headers["retry-after"] == "3"


def test_an_error_event_comes_inside_a_200(serve):
    _, client = serve(lambda request: StreamError(HALF))
    with pytest.raises(anthropic.APIStatusError) as caught:
        stream(client)
    assert (caught.value.status_code, caught.value.type) == (200, "overloaded_error")


@pytest.mark.parametrize("send", [create, stream])
@pytest.mark.parametrize(
    ("fault", "timeout", "raised"),
    [(Dropped, 30, anthropic.APIConnectionError), (Stall, 0.05, anthropic.APITimeoutError)],
)
def test_a_broken_connection_raises(serve, send, fault, timeout, raised):
    _, client = serve(lambda request: fault(HALF))
    with pytest.raises(raised):
        send(client, timeout=timeout)


def test_a_truncated_stream_ends_without_complaint(serve):
    _, client = serve(lambda request: Truncated(HALF))
    events = list(client.messages.create(**parameters(stream=True)))
    assert events[-1].type == "content_block_stop"
