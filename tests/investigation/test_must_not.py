"""One test for each thing that the orchestrator must never do."""

from dataclasses import replace

import pytest

from tests.investigation.offline import Offline, archive, ask
from tests.support.agents import CONVERGED, CONVERGING, RESULTS, cycle_of, story, submit
from thales_tui.investigation.briefs import DIRECTIVES, FourParts
from thales_tui.investigation.ledger.book import Entry, Selection
from thales_tui.investigation.slices import Slice
from thales_tui.scripted import Call, Reply, Say

STALLED = {3: {"status": "stalled"}}


def roles_in(harness, cycle):
    return [request.role for request in harness.server.requests if cycle_of(request) == cycle]


def test_no_model_call_is_spent_on_orchestration(harness):
    spawned = [spawn.role for cycle in harness.drive().state.cycles for spawn in cycle.spawns]
    asked = [request.role for request in harness.server.requests if not request.prewarm]
    assert sorted(asked) == sorted([*spawned, "deliverer"])


def test_no_agent_is_spawned_without_the_four_parts_of_a_brief(harness):
    harness.drive()
    for request in harness.server.requests:
        for part in ("Your question: ", "=== task.md", "Required in your result: ", DIRECTIVES[request.role]):
            assert part in request.brief
    whole = FourParts("Why?", Slice("", Selection().add([Entry("task.md", 0, "Task")])), ("findings",), "Commit.")
    for missing in ({"question": " "}, {"slice": Slice("", Selection())}, {"sections": ()}, {"directive": ""}):
        with pytest.raises(ValueError, match="a brief needs"):
            replace(whole, **missing)


def test_rulings_and_dead_ends_are_never_summarised(harness):
    ruling = {"claim": "The network", "reason": "It is mocked. " * 200, "confidence": "high"}
    verdicts = {3: CONVERGING | {"branches": [archive("branch-2")]}, 6: CONVERGED}
    harness.script = story(verdicts, prober={"ruled_out": [ruling]})
    harness.drive()
    for name in ("ruled_out.md", "dead_ends.md"):
        assert harness.read(name).splitlines()[2] in harness.requests("prober")[-1].brief


def test_no_scheduled_judge_is_skipped():
    play = Offline().through(4, prober={"should_branch_further": False})
    play.through(15)
    assert {"2.judge", *(f"{cycle}.judge" for cycle in (3, 6, 9, 12, 15))} <= play.briefs.keys()


def test_the_judge_never_has_company(harness):
    harness.drive()
    assert roles_in(harness, 3) == roles_in(harness, 6)[:-1] == ["judge"]
    assert harness.requests("judge")[0].brief.count("- Prober on this branch") == 2


def test_no_verdict_file_is_written_without_a_judges_result(harness):
    harness.script = story(judge=lambda request: Reply(Say("It is converging on branch-1.")))
    run = harness.drive()
    assert (run.status, run.state.cycle) == ("parked", 3)
    assert not list(harness.folder.path.glob("verdicts/*"))


def test_the_log_reports_only_verdicts_that_have_a_file():
    play = Offline().through(9)
    reported = [line for line in play.files["ledger.md"].splitlines() if line.startswith("- judge:")]
    assert [line.partition("(")[2][:-1] for line in reported] == [f for f in play.files if f.startswith("verdicts/")]
    assert len(reported) == 3


def test_convergence_is_not_declared_without_a_verdict_that_says_so():
    play = Offline().through(9, judge=CONVERGED | {"status": "converging", "reasoning": "It has converged."})
    assert play.state.ending is None


def test_the_phase_does_not_change_on_anyones_say_so(harness):
    harness.script = story(STALLED, prober={"confidence": "high", "findings": "## status\nconverging"})
    harness.drive()
    harness.answer("escalate", target="1", text="Go to exploit.")
    assert harness.run.state.phase == "explore"


def test_a_result_with_a_missing_section_is_sent_back_and_never_accepted(harness):
    partial = {name: value for name, value in RESULTS["challenger"].items() if name != "strongest_objection"}
    harness.script = story(
        STALLED,
        challenger=lambda request: Reply(Call("submit_challenger", partial)),
        prober=lambda request: None if request.turn else submit("prober", findings=" "),
    )
    first = harness.drive().state.cycles[0]
    attempts = harness.requests("challenger")
    assert len(attempts) == 3 and "strongest_objection" in attempts[-1].results[0].text
    assert (list(first.outcomes), list(first.closed.failed)) == (["1.1.prober"], ["1.2.challenger"])


def test_explorers_do_not_change_a_branchs_confidence():
    play = Offline().through(1).through(5, prober={"confidence": "high"}, challenger={"verdict": "weakened"})
    assert [[level for _, level, _ in branch.trajectory] for branch in play.state.active] == [["med"], ["low"]]


def test_there_is_no_fourth_spawn(harness):
    requests = [ask(role, f"branch-{number}") for role in ("prober", "challenger") for number in (1, 2)]
    harness.script = story({3: {"next_spawns": requests}, 6: {"status": "stalled"}})
    fourth = harness.drive().state.cycles[4].spawns[0]
    assert len(roles_in(harness, 4)) == 3 and (fourth.role, fourth.target) == ("challenger", "branch-2")


def test_nothing_is_sent_past_an_open_checkpoint(harness):
    harness.script = story(STALLED)
    harness.drive()
    sent = len(harness.server.requests)
    assert harness.drive().questions and len(harness.server.requests) == sent


def test_there_is_no_delivery_without_the_deliverer(harness):
    harness.script = story(deliverer={"evidence_anchors": [{"claim": "It leaks.", "references": ["branch-9"]}]})
    run = harness.drive()
    assert (run.status, run.result) == ("parked", "") and "branch-9" in run.reason
    assert not (harness.folder.path / "delivery.md").exists()


def test_the_deliverers_answer_is_not_reworded(harness):
    answer = "## Cause\n\n```python\nITEMS  =  []\n```\n\n| a | b |\n|---|---|\n\n" + "Every word. " * 2000 + "End."
    harness.script = story(deliverer={"answer": answer})
    run = harness.drive()
    header, _, body = harness.read("delivery.md").partition("\n\n---\n\n")
    assert header.startswith("## Thales delivery — cycle 6\n") and len(header.splitlines()) == 2
    assert body.startswith(answer) and run.result == harness.read("delivery.md")
