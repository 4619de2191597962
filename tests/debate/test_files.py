import json
import re
import subprocess

import pytest

from tests.support.debaters import TASK, debate, except_for, handoff, hold, start, table
from thales_tui import catalog
from thales_tui.catalog import launch, library
from thales_tui.catalog.export import export
from thales_tui.catalog.fork import fork_run
from thales_tui.debate.files import cell
from thales_tui.scripted import Call, Reply
from thales_tui.scripted.plays.receipts import PLAY

SAMPLE = "sample-receipts-debate"


def test_an_awkward_description_stays_one_cell_of_text(harness):
    awkward = {"text": "My text 0", "description": '\t=1+1\t"a\r\nb\u2028c\x85d'}
    hold(
        harness,
        except_for("author_a", lambda _: Reply(Call("submit_author_a", awkward)), debate()),
        iterations=2,
        judges=1,
    )
    header, *rows = harness.read("reason-results.tsv").splitlines()
    assert header == "round\ttimestamp\tcandidate_label\tjudge_verdict\tconvergence_count\tdescription"
    assert [row.count("\t") for row in rows] == [5, 5]
    assert table(harness)[0]["description"] == "'=1+1 ”a b c d"
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", table(harness)[0]["timestamp"])


@pytest.mark.parametrize("formula", ["=A1", "+1", "-1", "@SUM(A1)", "\n =A1"])
def test_no_cell_starts_a_formula(formula):
    assert cell(formula) == f"'{formula.strip()}"


def test_the_reports_hold_the_debate_and_git_sees_only_them(harness):
    hold(harness, iterations=1)
    told = handoff(harness)
    assert list(told) == ["version", "source", "timestamp", "status", "results_tsv", "findings", "config"]
    assert (told["version"], told["source"]) == ("2.1.0", "reason") and (harness.project / told["results_tsv"]).exists()
    assert told["findings"] == [{"id": "F1", "type": "recommendation", "summary": "The first text 1"}]
    assert told["config"] == {"task": TASK, "domain": "software", "mode": "convergent"}
    for words in ("first text 1", "WEAKNESS-3 [MAJOR]", "rewritten text 2", "joined text 3", "It is sounder."):
        assert words in harness.read("lineage.md")
    seen = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], cwd=harness.folder.path)
    assert seen.decode().split() == ["handoff.json", "lineage.md", "reason-results.tsv", "summary.md"]


def test_debates_in_one_minute_get_folders_of_their_own(harness):
    for _ in range(3):
        start(harness)
    names = [folder.id for folder in library.folders(harness.project)]
    assert len(names) == 3 and all(re.fullmatch(r"reason-\d{6}-\d{4}(-\d)?", name) for name in names)


def test_a_fork_pays_only_for_the_rounds_after_it(harness):
    hold(harness, convergence=2, judges=1)
    shared, before = table(harness)[0], len(harness.server.requests)
    harness.folder = fork_run(harness.project, harness.folder, launch.Options(), cycle=1)
    assert table(harness) == [shared]
    assert harness.drive().state.status == "CONVERGED" and len(harness.server.requests) == before + 4
    assert harness.folder.id in handoff(harness)["results_tsv"]


@pytest.mark.parametrize("format", ["md", "html", "json"])
def test_an_export_has_the_winner_and_a_full_one_the_critiques(project, format):
    sample = library.find(project, SAMPLE)
    assert "accept a rare duplicate" in export(sample, format, full=False)
    assert "leaves an order with no job" in export(sample, format, full=True)


def test_a_fork_of_the_sample_plays_to_the_same_end(harness):
    sample = library.find(harness.project, SAMPLE)
    harness.folder = fork_run(harness.project, sample, launch.Options(), cycle=1)
    assert harness.drive().result == catalog.load(sample)[0].result
    assert json.loads((sample.path / "handoff.json").read_text())["status"] == handoff(harness)["status"]


def test_the_samples_play_answers_briefs_that_it_has_no_lines_for(harness):
    run = hold(harness, PLAY.reply, draft="Print them.", judges=1, convergence=2)
    assert run.state.status == "CONVERGED" and all(request.turn == 0 for request in harness.server.requests)
