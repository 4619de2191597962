import json
import signal
import subprocess
import sys

import pytest

from tests.support.agents import story
from tests.support.live import Gate

COMMAND = [sys.executable, "-c", "from thales_tui.cli import main; main()"]


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 3), (signal.SIGTERM, 3), (signal.SIGKILL, -9)])
def test_a_signal_leaves_a_parked_run_that_resumes_where_it_was(cli, harness, stop, status):
    harness.script = story(judge=(gate := Gate()))
    harness.create()
    with subprocess.Popen([*COMMAND, "resume", "last"], stderr=subprocess.PIPE, text=True) as process:
        try:
            gate.wait()
        finally:
            process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    gate.open()
    assert process.returncode == status
    assert json.loads(cli("status", "last", "--json").out)["state"] == "parked"
    before = len(harness.server.requests)
    assert cli("resume", "last").status == 0
    assert harness.server.requests[before].role == "judge"
    assert not harness.run.edits


def test_listing_runs_loads_neither_the_sdk_nor_the_screen(harness):
    harness.create()
    listed = subprocess.run([COMMAND[0], "-X", "importtime", *COMMAND[1:], "list"], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in listed.stderr.splitlines()}
    assert harness.folder.id in listed.stdout
    assert "typer" in imported and not imported & {"anthropic", "textual"}
