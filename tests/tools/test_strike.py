from tests.support.agents import CONVERGED, CONVERGING, story, submit
from tests.support.probe import READ_CART, in_order
from tests.tools.using import citing

KILLED = {"branch": "branch-2", "confidence": "low", "archive": True, "reason": "No clock is read [E1]."}


def test_striking_what_killed_a_branch_brings_the_reviver_and_marks_what_cites_it(cli, harness):
    claim = citing(("E1", "ITEMS = []"))
    harness.script = story(
        {3: CONVERGING | {"branches": [*CONVERGING["branches"], KILLED]}, 6: CONVERGED},
        prober=in_order(READ_CART, submit("prober", claims=[claim])),
        deliverer={"evidence_anchors": [claim]},
    )
    assert harness.drive().status == "completed" and cli("verify", "last").status == 0
    assert "no evidence E9" in cli("strike", "last", "E9", "Wrong").err
    assert cli("strike", "last", "e1", "An", "old", "file").status == 0
    verified = cli("verify", "last")
    assert verified.status == 1 and "E1 was struck: An old file" in verified.out
    assert harness.run.status == "parked" and "**stale**" in harness.run.result

    before = len(harness.requests("reviver"))
    harness.script = story({9: {"status": "stalled"}}, reviver=in_order(submit("reviver", claims=[claim])))
    run = harness.drive()
    assert ("reviver", "branch-2") in [(spawn.role, spawn.target) for spawn in run.state.cycles[6].spawns]
    first, second, *_ = harness.requests("reviver")[before:]
    assert "An old file" in first.brief and "the user struck E1" in second.results[0].text
