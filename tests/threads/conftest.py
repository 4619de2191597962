import pytest

from tests.threads.stage import Stage


@pytest.fixture
def stage(harness, home, monkeypatch):
    monkeypatch.delenv("CORTEX_HOME", raising=False)
    return Stage(harness, home / ".cortex")
