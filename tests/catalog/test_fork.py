import json

import pytest

from tests.support.agents import CONVERGED, CONVERGING, cycle_of, story
from tests.ui.test_library import fingerprint
from thales_tui import catalog
from thales_tui.catalog import launch, library
from thales_tui.catalog.fork import fork_run
from thales_tui.errors import UserError
from thales_tui.scripted import Call, Reply


def test_a_checkpoint_is_answered_differently_and_the_shared_history_costs_nothing(harness):
    harness.script = story({3: {"status": "stalled"}, 6: CONVERGING, 9: CONVERGED})
    harness.drive()
    harness.answer("abort")
    harness.drive()
    parent, before, asked = harness.folder, fingerprint(harness.folder), len(harness.server.requests)

    harness.folder = fork_run(harness.project, parent, launch.Options(), cycle=3)
    assert len(harness.server.requests) == asked and library.summary(harness.folder)["cost_usd"] == 0
    assert not (harness.folder.path / "delivery.md").exists()
    harness.answer("approve")
    assert harness.drive().status == "completed"
    assert min(filter(None, map(cycle_of, harness.server.requests[asked:]))) == 4
    assert fingerprint(parent) == before


def test_a_fork_gets_the_workspaces_as_they_were(harness):
    def prober(request):
        if request.turn == 0 and "taking branch-1" in request.instructions:
            return Reply(
                Call("read", {"path": "notes.txt"}),
                Call("write", {"path": "notes.txt", "content": f"cycle {cycle_of(request)}"}),
            )
        return None

    harness.script = story(prober=prober)
    assert "+cycle 5" in harness.drive().lab.patch_of("branch-1")
    harness.folder, asked = (
        fork_run(harness.project, harness.folder, launch.Options(), cycle=2),
        len(harness.server.requests),
    )
    assert "+cycle 2" in harness.read("patches/branch-1.patch")
    harness.drive()
    reads = [
        result.text
        for request in harness.server.requests[asked:]
        for result in request.results
        if result.name == "read"
    ]
    assert reads[0].endswith("cycle 2")


def test_a_cycle_that_has_not_ended_is_refused(harness):
    harness.drive()
    with pytest.raises(UserError, match="0 to 6"):
        fork_run(harness.project, harness.folder, launch.Options(), cycle=7)
    assert len(library.folders(harness.project)) == 1


def test_a_sample_is_never_written_and_its_fork_goes_on(cli, harness):
    refused = cli("answer", "sample-flaky-test", "redirect", "Elsewhere")
    assert refused.status == 2 and "thales-tui fork sample-flaky-test" in refused.err
    forked = cli("fork", "sample-flaky-test", "--cycle", "3").out.strip()
    cli("answer", forked, "abort")
    assert "Delivered on ABORT" in cli("resume", forked).out
    assert not harness.server.requests


def test_the_skills_ledger_is_listed_and_resumed_as_a_copy(cli, harness):
    harness.script = story({3: {"status": "stalled"}})
    harness.drive()
    harness.folder.journal.unlink()
    harness.folder.path.rename(original := harness.project / "_scratch/thales")
    skill = library.find(harness.project, "thales")
    before = fingerprint(skill)
    told = json.loads(cli("status", "thales", "--json").out)
    assert (told["cycle"], told["phase"], len(told["branches"])) == (3, "explore", 2)

    harness.script = story({6: CONVERGING, 9: CONVERGED})
    assert cli("resume", str(original)).status == 0
    assert catalog.load(library.find(harness.project, "last"))[0].state.cycle == 9
    assert fingerprint(skill) == before
