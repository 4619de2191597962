import pytest

from tests.support.probe import one_cycle
from thales_tui.scripted import HttpError, overloaded

KEY = "made-up-key-123"


def everything_stored(harness):
    return "".join(path.read_text() for path in harness.folder.path.rglob("*") if path.is_file())


def test_the_environments_key_and_headers_go_to_the_environments_server(harness, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", harness.server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", f"X-Gateway: {KEY}")
    one_cycle(harness)
    headers = harness.server.requests[0].headers
    assert (headers["authorization"], headers["x-gateway"]) == (f"Bearer {KEY}", KEY)
    assert KEY not in everything_stored(harness)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("API_KEY", KEY),
        ("AUTH_TOKEN", KEY),
        ("CUSTOM_HEADERS", f"X-Gateway: {KEY}\n\nauthorization: Bearer {KEY}\n x-api-key : {KEY}"),
    ],
)
def test_no_secret_of_the_environment_goes_to_another_server(harness, monkeypatch, variable, value):
    monkeypatch.setenv(f"ANTHROPIC_{variable}", value)
    one_cycle(harness)
    assert [KEY in str(request.headers) for request in harness.server.requests] == [False, False]


def test_a_server_gets_the_key_configured_for_it_and_no_other(harness):
    one_cycle(harness, api_keys={f"{harness.server.url}/v1/": KEY, f"{harness.server.url}/other": "not-this"})
    assert harness.server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in everything_stored(harness)


def test_a_key_that_the_server_echoes_is_not_stored(harness):
    run = one_cycle(harness, HttpError(401, "authentication_error", f"Bad: {KEY}"), api_keys={harness.server.url: KEY})
    assert "[api_keys]" in run.reason
    assert KEY not in everything_stored(harness)


def test_a_password_in_the_environments_address_is_not_stored(harness, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", harness.server.url.replace("//", f"//me:{KEY}@"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another")
    harness.create(flags={"base_url": None})
    run = one_cycle(harness, overloaded(), HttpError(401, "authentication_error", "No."))
    assert harness.server.url in run.reason
    assert KEY not in everything_stored(harness)
