import io
import sys
from collections import namedtuple

import pytest

from tests.support.agents import CONVERGED, CONVERGING, story
from thales_tui.cli import main

Outcome = namedtuple("Outcome", "status out err")


@pytest.fixture
def cli(harness, monkeypatch, capsys):
    """Runs a command line in this process, with the scripted server as the default one."""
    monkeypatch.setenv("ANTHROPIC_BASE_URL", harness.server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")

    def call(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["thales-tui", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ended:
            main()
        outcome = Outcome(ended.value.code, *capsys.readouterr())
        assert "made-up-key" not in outcome.out + outcome.err
        return outcome

    return call


@pytest.fixture
def waiting(harness):
    """A run parked at the checkpoint of cycle 3."""
    harness.script = story({3: {"status": "stalled"}, 6: CONVERGING, 9: CONVERGED})
    assert harness.drive().questions
    return harness.folder
