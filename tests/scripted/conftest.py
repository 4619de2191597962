import os
from contextlib import ExitStack

import anthropic
import pytest

from tests.scripted.calls import agree
from thales_tui.scripted import ScriptedServer


@pytest.fixture(autouse=True)
def no_anthropic_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def http_client():
    """Shared, because each new one spends a tenth of a second loading certificates."""
    with anthropic.DefaultHttpxClient(trust_env=False) as client:
        yield client


@pytest.fixture
def connect(http_client):
    return lambda server: anthropic.Anthropic(
        base_url=server.url, api_key="test-key", max_retries=0, http_client=http_client
    )


@pytest.fixture
def serve(connect):
    """Start a server, and return it with a client of its own."""
    with ExitStack() as servers:

        def start(script=agree, **options):
            server = servers.enter_context(ScriptedServer(script, **options))
            return server, connect(server)

        yield start
