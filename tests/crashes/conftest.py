import pytest

from tests.crashes import short


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    """These tests resume hundreds of times. Most of that would go on syncing, and on certificates that none needs."""
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    monkeypatch.setattr("ssl.SSLContext.load_verify_locations", lambda *_, **__: None)


@pytest.fixture
def server(harness):
    harness.script = short.script
    return harness.server


@pytest.fixture(params=short.PROTOCOLS)
def fresh(request, project, server):
    """A run of each protocol, not yet begun."""
    return short.start(request.param, project, server.url)


@pytest.fixture
def whole(fresh):
    """A run of each protocol, ended."""
    assert short.finish(fresh).status in ("completed", "aborted")
    return fresh
