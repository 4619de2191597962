import threading
from concurrent.futures import ThreadPoolExecutor

import anthropic
import pytest

from tests.scripted.calls import agree, assistant, call, create, result, stream, text, tool, user
from thales_tui.scripted import overloaded

THOUSAND = "x" * 3500
TEN = "y" * 35
LEDGER = user(text(THOUSAND, "5m"), TEN)
AUTOMATIC = {"type": "ephemeral"}


def read(client, *messages, **fields):
    return stream(client, *messages, **fields).usage.cache_read_input_tokens


def test_a_prewarm_writes_what_the_next_request_reads(serve):
    server, client = serve()
    warmed = create(client, user(text(THOUSAND, "1h"), "placeholder"), max_tokens=0)
    assert (warmed.content, warmed.stop_reason, warmed.usage.output_tokens) == ([], "max_tokens", 0)
    assert server.requests[0].prewarm

    usage = stream(client, user(THOUSAND, text(TEN * 3, "1h"), text(TEN * 2, "5m"), TEN)).usage
    assert (usage.cache_read_input_tokens, usage.cache_creation_input_tokens, usage.input_tokens) == (
        1000,
        50,
        10,
    )
    assert usage.cache_creation.to_dict() == {
        "ephemeral_1h_input_tokens": 30,
        "ephemeral_5m_input_tokens": 20,
    }


@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param(user(text(TEN, "5m")), user(text(TEN, "5m")), id="below the minimum"),
        pytest.param(LEDGER, user(text(THOUSAND + TEN, "5m")), id="a block that grows"),
        pytest.param(user(THOUSAND, text(TEN, "5m")), LEDGER, id="not at a breakpoint"),
        pytest.param(LEDGER, user(THOUSAND), id="no breakpoint to read from"),
    ],
)
def test_misses(serve, first, second):
    _, client = serve()
    assert (read(client, first), read(client, second)) == (0, 0)


@pytest.mark.parametrize(("added", "expected"), [(19, 1000), (20, 0)])
def test_a_breakpoint_looks_back_twenty_positions(serve, added, expected):
    _, client = serve()
    read(client, LEDGER)
    assert read(client, user(THOUSAND, *[TEN] * added), cache_control=AUTOMATIC) == expected


def test_parallel_calls_are_one_position(serve):
    _, client = serve()
    ids = [str(number) for number in range(30)]
    read(client, user(THOUSAND), cache_control=AUTOMATIC)
    turns = user(THOUSAND), assistant(*map(call, ids)), user(*map(result, ids))
    assert read(client, *turns, cache_control=AUTOMATIC) == 1000


@pytest.mark.parametrize(("ttl", "seconds"), [("5m", 300), ("1h", 3600)])
def test_an_entry_expires_unless_a_read_renews_it(serve, ttl, seconds):
    times = iter([0, seconds - 1, 2 * seconds - 2, 3 * seconds])
    _, client = serve(clock=lambda: next(times))
    assert [read(client, user(text(THOUSAND, ttl))) for _ in range(4)] == [0, 1000, 1000, 0]


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        ({"max_tokens": 9}, 2),
        ({"output_config": {"effort": "low"}}, 1),
        ({"tool_choice": {"type": "none"}}, 1),
        ({"speed": "fast"}, 0),
        ({"tools": [tool()]}, 0),
        ({"model": "claude-sonnet-5-6"}, 0),
    ],
)
def test_what_a_change_invalidates(serve, change, kept):
    _, client = serve()
    system = [text(THOUSAND, "5m")]
    read(client, LEDGER, system=system)
    assert read(client, LEDGER, system=system, **change) == kept * 1000


def test_requests_launched_together_each_pay_for_the_write(serve):
    together = threading.Barrier(3, timeout=30)

    def script(request):
        together.wait()
        return agree(request)

    _, client = serve(script)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: read(client, LEDGER), range(3))) == [0, 0, 0]


def test_a_failed_request_writes_nothing(serve):
    scripts = iter([lambda request: overloaded(), agree])
    _, client = serve(lambda request: next(scripts)(request))
    with pytest.raises(anthropic.OverloadedError):
        read(client, LEDGER)
    assert read(client, LEDGER) == 0
