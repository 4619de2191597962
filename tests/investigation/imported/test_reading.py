"""What is read from a ledger, however it was typed."""

import os
import re

import pytest
from pydantic import ValidationError

from tests.investigation.imported.ledgers import KILN, Imported, edited, entry, write
from thales_tui.errors import UserError
from thales_tui.investigation.events import ImportedText
from thales_tui.investigation.imported import tree
from thales_tui.investigation.imported.read import read_ledger

ONE = "branches/branch-1.md"
TODAY = (
    4,
    "exploit",
    [
        ("branch-1", "Fast cooling", "leading", "high"),
        ("branch-2", "Damp clay", "archived", "low"),
        ("branch-3", "Tight glaze", "active", "med"),
    ],
)


def facts(play):
    state = play.state
    return (
        play.standing,
        [criterion.text for criterion in state.criteria],
        [(bool(cycle.closed), [(spawn.role, spawn.target) for spawn in cycle.spawns]) for cycle in state.cycles],
        [[move[:2] for move in branch.trajectory] + branch.attacks for branch in state.branches.values()],
        [(verdict.cycle, verdict.ruling.status) for verdict in state.verdicts],
        [ruling.subject for ruling in state.rulings.values()],
        {name: question.blocking for name, question in state.questions.items()},
        play.run.notices,
    )


def test_a_tidy_ledger_says_what_its_files_say(tmp_path):
    play = Imported(tmp_path, KILN)
    assert (play.reading.title, play.reading.started) == ("Why do the mugs crack?", True)
    assert facts(play) == (
        TODAY,
        ["Name the cause", "Give a test"],
        [
            (True, [("prober", None), ("prober", None)]),
            (True, [("challenger", "branch-1"), ("prober", None)]),
            (True, [("judge", None)]),
            (False, [("prober", "branch-1")]),
        ],
        [[(1, "med"), (3, "high"), (2, "unchanged")], [(1, "low")], [(2, "med")]],
        [(3, "converging")],
        ["Rough handling", "branch-2 (Damp clay)"],
        {"Q1": True, "Q2": False},
        [],
    )
    assert [mark.kind for mark in play.run.marks if mark.cycle >= 3] == ["cycle", "verdict", "end", "cycle"]


def test_a_prefix_knows_nothing_of_later_cycles(tmp_path):
    play = Imported(tmp_path, KILN, until=1)
    branches = [("branch-1", "Fast cooling", "active", "med"), ("branch-2", "Damp clay", "active", "low")]
    assert play.standing == (1, "explore", branches)
    assert (list(play.state.questions), play.state.rulings, play.state.verdicts) == (["Q1"], {}, [])
    assert not re.search("glaze|thick mugs|Rough|converging|rented", "".join(play.files.values()))


DRIFTS = {
    "windows": (r"\A|\n", lambda found: "\r\n" if found[0] else "\ufeff"),
    "deeper headings": (r"(?m)^#", "##"),
    "flat headings": (r"(?m)^#+", "#"),
    "bold headings": (r"(?m)^#+ (.*)", r"**\1**"),
    "bold in headings": (r"(?m)^(#+) (.*)", r"\1 **\2**"),
    "capitals": (r"(?m)^\*\*.*|^#+ (?!Branch).*", lambda found: found[0].upper()),
    "colon outside bold": (r":\*\*", "**:"),
    "underscores": (r"\*\*", "__"),
    "no bold": (r"\*\*", ""),
    "bulleted fields and entries": (r"(?m)^(\*\*|\[)", r"- \1"),
    "fields as headings": (r"(?m)^\*\*([\w ]+):\*\* ?", r"### \1\n"),
    "fields in a table": (r"(?m)^\*\*(Creat\w+|Current confidence|Status):\*\* (.*)", r"| \1 | \2 |"),
    "fields on one line": (r"\n(\*\*(Creator|Current confidence|Status):)", r" | \1"),
    "numbered bullets": (r"(?m)^- ", "1. "),
    "terminal litter": (r"\A.*", "\x1b[1m\\g<0>\x1b[0m\0"),
    "hyphens": ("—", "-"),
    "odd spaces": (r"(?m)(?<=:\*\*) |(?<=Cycle) |$", "\xa0 "),
    "arrows": (" -> ", " → "),
    "medium": (r"\bmed\b", "Medium"),
    "remarks": (r"(?m)(?<=\*\* )(high|low|med|leading|active)$", r"\1 (not archived; was low until cycle 2)"),
    "changes": (r"(?m)(?<=\*\* )high$|to high", "med -> high"),
    "code spans": (r"(?m)(high|leading|exploit|converging)$", r"`\1`"),
    "one open fence": ("- branch-2: opened\n|- Findings:\n", "\\g<0>```python\n"),
    "many open fences": (r"\*\*Stall signals:\*\* none\n", "\\g<0>```\n"),
    "two open fences": (r"- branch-(2: opened|1: unchanged)\n", "\\g<0>```\n"),
    "pasted headings": ("- branch-1: unchanged\n", "\\g<0>\n## Cycle 1 in review\n## Cycle 9 will tell\n"),
}


@pytest.mark.parametrize("drift", DRIFTS)
def test_drift_changes_nothing(tmp_path, drift):
    drifted = {name: re.sub(*DRIFTS[drift], text) for name, text in KILN.items()}
    assert drifted != KILN
    assert facts(Imported(tmp_path / "drifted", drifted)) == facts(Imported(tmp_path / "tidy", KILN))


def test_file_names_may_be_spelt_otherwise(tmp_path):
    names = {
        "ledger.md": "LEDGER.md",
        "ruled_out.md": "Ruled-Out.md",
        ONE: "Branches/Branch_01-fast-cooling.md",
        "branches/archived_branch-2.md": "branches/archived/branch 2.md",
        "verdicts/judge-20250203-1305-cycle3.md": "verdicts/Judge 1305.md",
    }
    renamed = {names.get(name, name): text for name, text in KILN.items()}
    assert facts(Imported(tmp_path / "renamed", renamed)) == facts(Imported(tmp_path / "tidy", KILN))


def test_an_archived_name_beats_a_stale_status_and_a_stale_twin(tmp_path):
    play = Imported(tmp_path, KILN | {"branches/archived_branch-3.md": KILN["branches/branch-3.md"]})
    assert play.state.branches["branch-3"].archived
    assert "Tight glaze" in play.files["imported/branches-branch-3.md"]
    assert "branch-3 has 2 files" in play.run.notices[0]


@pytest.mark.parametrize("name", KILN)
def test_no_line_is_dropped_wherever_it_stands(tmp_path, name):
    lines = KILN[name].splitlines()
    files = KILN | {name: "".join(f"aside{at}x\n{line}\n" for at, line in enumerate([*lines, ""]))}
    kept = "".join(Imported(tmp_path, files).files.values())
    assert [at for at in range(len(lines) + 1) if f"aside{at}x" not in kept] == []


def test_stray_files_are_kept_under_safe_names(tmp_path):
    strays = {"My Notes.md": "one", "my-notes.md": "two", "_quarantine/journal.jsonl": "three", "branches/.gitkeep": ""}
    play = Imported(tmp_path, KILN | strays)
    kept = [text.strip("`\n") for name, text in play.files.items() if name.startswith("imported/")]
    assert (sorted(kept), play.run.notices) == (["one", "three", "two"], [])


@pytest.mark.parametrize("name", ["task.md", "ledger.md", "dead_ends.md", ONE])
def test_a_missing_file_is_named_and_the_run_can_go_on(tmp_path, name):
    play = Imported(tmp_path, KILN | {name: None})
    assert any(name.removeprefix("branches/").removesuffix(".md") in notice for notice in play.run.notices)
    assert play.state.branches["branch-2"].archived
    assert play.through(5).state.cycles[4].outcomes


def test_a_gap_in_the_numbers_keeps_each_cycle_in_its_place(tmp_path):
    play = Imported(tmp_path, KILN | {"ledger.md": KILN["ledger.md"] + entry(7, "exploit", ["critic"], ["critic: ok"])})
    assert [(cycle.number, len(cycle.spawns)) for cycle in play.state.cycles[3:]] == [(4, 1), (5, 0), (6, 0), (7, 1)]
    assert not any(cycle.is_judge for cycle in play.state.cycles[3:])
    assert play.run.notices == ["ledger.md has no entry for cycle 5, 6."]


def test_a_question_can_be_resolved_by_a_later_line(tmp_path):
    later = "[2025-02-03 13:10 | iter-3 | confidence: high] When is the lid opened? — RESOLVED: at noon\n"
    files = KILN | {"open_questions.md": KILN["open_questions.md"] + later}
    assert list(Imported(tmp_path, files, until=2).state.questions) == ["Q1", "Q2"]
    assert list(Imported(tmp_path).state.questions) == ["Q2"]


def test_a_scaffold_was_never_started(tmp_path):
    task = "# Task\n\n<Write the verbatim task.>\n\n# Acceptance criteria\n\n- <criterion 1>\n\n# Phase\n\nexplore\n"
    play = Imported(tmp_path, {"task.md": task, "ledger.md": KILN["ledger.md"].partition("## Cycle 1")[0]})
    assert (play.reading.started, play.standing, play.state.criteria) == (False, (0, "explore", []), [])


def test_links_and_pipes_are_not_read_and_nothing_is_written(tmp_path):
    folder = write(tmp_path / "ledger", KILN)
    write(tmp_path, {"outside/private.md": "a secret"})
    (folder / "file.md").symlink_to(tmp_path / "outside/private.md")
    (folder / "folder").symlink_to(tmp_path / "outside")
    os.mkfifo(folder / "pipe")
    before = {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")}
    play = Imported(folder)
    assert "a secret" not in "".join(play.files.values()) and len(play.run.notices) == 3
    assert {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")} == before


@pytest.mark.parametrize(("limit", "cause"), [("MAX_FILES", "5 files"), ("MAX_BYTES", "MB"), ("MAX_LINES", "5 lines")])
def test_a_folder_past_a_limit_is_refused(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(tree, limit, 5)
    with pytest.raises(UserError, match=cause):
        read_ledger(write(tmp_path, KILN))


def test_an_absurd_cycle_number_is_refused(tmp_path):
    with pytest.raises(UserError, match="at most 10,000 cycles"):
        read_ledger(write(tmp_path, edited("ledger.md", "Cycle 4", "Cycle 400000000")))


@pytest.mark.parametrize(
    "name", ["journal.jsonl", "../ledger.md", "/ledger.md", "imported/..", "imported/a/../../x", "ledger.md\n"]
)
def test_a_journal_cannot_name_a_file_outside_the_ledger(name):
    with pytest.raises(ValidationError):
        ImportedText(file=name, text="")
