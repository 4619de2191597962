import pytest

from tests.support.agents import CONVERGED, CONVERGING, story
from tests.support.probe import in_order
from tests.tools.using import FIX, call
from thales_tui.investigation.gates import CHECK_FAILS
from thales_tui.scripted import Reply

CHECK = "grep -q 'ITEMS, 0' cart.py"


@pytest.mark.parametrize("command", ["no-such-program", "python3 -m no_such_module"])
def test_a_check_that_cannot_run_is_found_before_any_call(harness, command):
    harness.create(check=command, criteria=[])
    assert "Your check cannot run" in harness.drive().reason and not harness.server.requests


def test_a_failing_check_holds_back_convergence(harness):
    harness.script = story({3: CONVERGING, 6: CONVERGED, 9: {"status": "stalled"}})
    harness.create(check=CHECK)
    assert harness.drive().status == "parked"
    assert CHECK_FAILS in harness.requests("judge")[-1].brief


def test_a_passing_check_lets_it_converge_and_changed_tests_are_pointed_out(harness):
    harness.script = story(prober=in_order(Reply(FIX, call("write", path="tests/test_cart.py", content="pass\n"))))
    harness.create(check=CHECK)
    run = harness.drive()
    assert run.status == "completed" and [check.exit_status for check in run.state.checks.values()] == [1, 0]
    assert "changes tests (tests/test_cart.py)" in run.result
