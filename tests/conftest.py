import io
import os
import subprocess
import sys
from collections import namedtuple

import pytest
from hypothesis import HealthCheck, settings

from tests.support.harness import Harness
from thales_tui.cli import main

Outcome = namedtuple("Outcome", "status out err")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty home and no key, so that no test can reach a real model or the user's own files."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "THALES_", "XDG_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("THALES_RETRY_DELAY", "0")
    return home


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A small git repository, as the current folder."""
    root = tmp_path / "project"
    root.mkdir()
    (root / "cart.py").write_text("ITEMS = []\n\n\ndef total():\n    return sum(ITEMS)\n")
    (root / ".gitignore").write_text("secret.txt\n")
    (root / "secret.txt").write_text("made-up-secret\n")
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def harness(project):
    with Harness(project) as harness:
        yield harness


@pytest.fixture
def cli(harness, monkeypatch, capsys):
    """Runs a command line in this process, with the scripted server as the default one."""
    monkeypatch.setenv("ANTHROPIC_BASE_URL", harness.server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")

    def call(*arguments, stdin=b"", typed=False):
        monkeypatch.setattr(sys, "argv", ["thales-tui", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        sys.stdin.isatty = lambda: typed
        with pytest.raises(SystemExit) as ended:
            main()
        outcome = Outcome(ended.value.code, *capsys.readouterr())
        assert "made-up-key" not in outcome.out + outcome.err
        return outcome

    return call
