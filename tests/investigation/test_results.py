import pytest

from tests.investigation.offline import FAILS, Offline, archive, ask, flaw, question
from thales_tui.agents.call import Rejected
from thales_tui.engine.events import Resumed

MERGE = {"next_spawns": [ask("synthesizer", "branch-1", merge_with=["branch-2"])]}


@pytest.mark.parametrize("said, start", [("low", "low"), ("med", "med"), ("high", "med")])
def test_branches_are_numbered_in_plan_order_and_start_no_higher_than_med(said, start):
    play = Offline()
    play.advance()
    play.finish("1.2.challenger", {"verdict": "weakened"})
    play.through(1, prober={"confidence": said})
    assert [(b.creator, b.confidence, b.attacks) for b in play.state.active] == [
        ("prober", start, []),
        ("challenger", "low", []),
    ]


def test_a_merge_runs_last_makes_a_branch_and_archives_its_parents():
    discarded = [{"branch": "branch-2", "claim": "Midnight", "reason": "Fails at noon too."}]
    play = Offline().through(3, judge=MERGE)
    play.through(4, synthesizer={"discarded_from_branches": discarded, "confidence": "high"})
    assert [(branch.id, branch.confidence) for branch in play.state.active] == [("branch-3", "high")]
    assert "Challenger attacked" in play.briefs["4.3.synthesizer"]
    assert play.files["dead_ends.md"].count("merged into branch-3") == 2
    assert "Midnight (from branch-2) — Fails at noon too." in play.files["dead_ends.md"]
    assert not play.state.is_revivable("branch-1")


def test_flip_reopens_a_branch_and_erases_nothing():
    play = Offline().through(3, judge={"branches": [archive("branch-2")], "next_spawns": [ask("reviver", "branch-2")]})
    before = play.files["dead_ends.md"]
    play.through(4, reviver={"revised_verdict": "flip"})
    assert "**Status:** active" in play.files["branches/branch-2.md"]
    assert play.files["dead_ends.md"].startswith(before) and "FLIP of branch-2" in play.files["dead_ends.md"]


def test_flip_lifts_a_ruling():
    play = Offline().through(1, prober={"ruled_out": [{"claim": "DNS", "reason": "Mocked.", "confidence": "high"}]})
    play.through(4, judge={"next_spawns": [ask("reviver", "R1")]}, reviver={"revised_verdict": "FLIP"})
    first, second = play.files["ruled_out.md"].splitlines()[2:]
    assert "DNS — Mocked. (R1)" in first and "FLIP of R1 — lifted" in second


def test_a_question_is_raised_once_and_resolved_by_a_new_line():
    play = Offline().through(3, prober={"open_sub_questions": [question("Why?", True)] * 2}, judge={"resolved": ["q1"]})
    raised, resolved = play.files["open_questions.md"].splitlines()[2:]
    assert "Why? — blocking: " in raised and "Why? — resolved: " in resolved and not play.state.questions


@pytest.mark.parametrize(
    "role, changes, reason",
    [
        ("prober", {"branch_name": " "}, "branch_name"),
        ("judge", {"leader": "branch-9"}, "archived or unknown"),
        ("judge", {"leader": "branch-1", "branches": [archive("branch-1")]}, "archived or unknown"),
        ("judge", {"branches": [archive("branch-1")] * 2}, "twice"),
        ("judge", {"status": "needs_human"}, "needs a question"),
        ("judge", {"criteria": [{"criterion": 2, "state": "met"}]}, "numbered 1 to 1"),
        ("judge", {"criteria": [{"criterion": 1, "state": "met", "references": ["cycle 9"]}]}, "names nothing"),
        ("judge", {"resolved": ["Q1 and more"]}, "not the id"),
        ("judge", {"next_spawns": [ask("synthesizer", "branch-1")]}, "merge_with"),
        ("judge", {"next_spawns": [ask("reviver")]}, "needs a target"),
        ("critic", {"logical_flaws": [flaw("F7")]}, "not an open flaw"),
        ("synthesizer", {"merge_impossible": True}, "keep must be"),
    ],
)
def test_a_result_that_makes_no_sense_is_rejected(role, changes, reason):
    usual = {"judge": MERGE, "prober": {"open_sub_questions": [question("Why?")]}}
    with pytest.raises(Rejected, match=reason):
        Offline().through(4, **usual | {role: changes})


def test_a_failed_spawn_is_logged_and_its_siblings_result_is_kept():
    play = Offline().through(1, prober=FAILS)
    assert "prober -> new angle: FAILED, no finding (it broke)" in play.files["ledger.md"]
    assert list(play.state.branches) == ["branch-2"]


@pytest.mark.parametrize("cycle", [2, 3])
def test_a_cycle_with_no_result_parks_and_is_tried_again_on_resume(cycle):
    play = Offline().through(cycle - 1)
    play.cycle(prober=FAILS, judge=FAILS)
    assert play.run.status == "parked" and f"No agent of cycle {cycle}" in play.run.reason
    play.record(Resumed())
    assert not play.through(cycle).closed.failed
