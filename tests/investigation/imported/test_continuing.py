"""An imported ledger goes on under our rules."""

import pytest

from tests.investigation.imported.ledgers import KILN, Imported, edited
from tests.investigation.offline import ask, question

PLANNED = '- thales-prober -> branch-1 (sub-question: "Does slow cooling help?")\n'


def test_the_unfinished_cycle_runs_with_the_old_text_quoted(tmp_path):
    play = Imported(tmp_path, KILN)
    assert play.cycle() == [("prober", "branch-1")] and play.state.cycles[3].closed
    brief = play.briefs["4.1.prober"]
    assert "Does slow cooling help?" in brief and "\n> **Status:** archived" in brief and "no chips (R1)" in brief
    assert "\n**Status:** archived" not in brief


@pytest.mark.parametrize(
    ("planned", "runs"),
    [
        (["prober -> branch-1", "judge"], [("judge", None)]),
        (["prober -> branch-2"], [("judge", None)]),
        (["reviver", "synthesizer -> branch-1", "challenger -> branch-9"], [("challenger", None)]),
        (
            ["critic", "critic", "reviver -> branch-2", "bridger", "prober -> branch-3"],
            [("critic", None), ("reviver", "branch-2"), ("bridger", None)],
        ),
    ],
)
def test_its_plan_is_cut_to_the_rules(tmp_path, planned, runs):
    play = Imported(tmp_path, edited("ledger.md", PLANNED, "".join(f"- thales-{each}\n" for each in planned)))
    assert play.cycle() == runs and len(play.state.cycles[3].outcomes) == len(runs)


def test_an_old_verdict_ends_nothing(tmp_path):
    files = edited("verdicts/judge-20250203-1305-cycle3.md", "converging", "converged")
    play = Imported(tmp_path, files, until=3)
    assert play.cycle()[0] == ("prober", "branch-1") and not play.state.ending


def test_exploit_with_no_leader_probes_the_branches(tmp_path):
    play = Imported(tmp_path, edited("branches/branch-1.md", "leading", "active")).through(4)
    assert play.run.notices == ["The phase is exploit, with no branch leading."]
    assert ("prober", "branch-3") in play.cycle()


@pytest.mark.parametrize(("reason", "revived"), [("dry ones crack too", True), ("pruned by the user", False)])
def test_a_dead_end_can_be_revived_unless_it_was_pruned(tmp_path, reason, revived):
    play = Imported(tmp_path, edited("dead_ends.md", "dry ones crack too", reason))
    play.through(7, judge={"next_spawns": [ask("reviver", "branch-2")]}, reviver={"revised_verdict": "FLIP"})
    assert play.state.is_active("branch-2") == revived


def test_ids_go_on_from_the_imported_ones(tmp_path):
    play = Imported(tmp_path, KILN)
    play.through(6, prober={"open_sub_questions": [question("How hot?")]}, judge={"resolved": ["Q1"]})
    assert list(play.state.questions) == ["Q2", "Q3"] and play.state.is_revivable("R1")


def test_branches_with_no_file_are_rebuilt_from_the_ledger_and_go_on(tmp_path):
    files = edited("ledger.md", PLANNED, "- thales-bridger -> new angle\n- thales-prober -> branch-3\n")
    play = Imported(tmp_path, files | {"branches/archived_branch-2.md": None, "branches/branch-3.md": None})
    assert play.standing[2][1:] == [
        ("branch-2", "Damp clay", "archived", "low"),
        ("branch-3", "Branch 3", "active", "low"),
    ]
    assert "branch-3 has no file, so it was rebuilt from the ledger." in play.run.notices
    assert "RECONSTRUCTED FROM LEDGER" in play.files["branches/branch-3.md"] and play.state.is_revivable("branch-2")
    assert play.cycle() == [("bridger", None), ("prober", "branch-3")] and "branch-4" in play.state.branches
