import sys
from pathlib import Path

import pytest

from tests.support.live import until
from tests.support.probe import CYCLE_OVER, one_cycle
from tests.tools.using import call, configure, count, unique_sleep, use

SERVER = Path(__file__).with_name("mcp_server.py")


def test_a_servers_replies_are_evidence_unless_empty_or_failed_and_its_daemon_ends_with_the_run(harness):
    nap = unique_sleep()
    start = f"(setsid {nap} >/dev/null &); exec {sys.executable} {SERVER}"
    configure(f"[mcp.tickets]\ncommand = 'sh'\nargs = ['-c', '{start}']\nenv.STATE = 'open'\n")
    found, empty, failed = use(harness, *(call("mcp_tickets_look_up", number=number) for number in (7, 0, "x")))
    assert "Ticket 7 is open." in found.text and empty.text == "It returned nothing." and failed.is_error
    assert [evidence.kind for evidence in harness.run.lab.evidence.values()] == ["tool"]
    until(lambda: not count(nap))


@pytest.mark.parametrize("command", ["no-such-program", "false"])
def test_a_server_that_does_not_start_is_reported_and_the_run_goes_on(harness, command):
    configure(f"[mcp.tickets]\ncommand = '{command}'\n")
    run = one_cycle(harness)
    assert run.reason == CYCLE_OVER and "The MCP server tickets is not available" in run.notices[0]
