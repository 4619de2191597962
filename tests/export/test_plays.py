"""The samples' plays: as written, and in forks that are answered differently."""

import asyncio

import pytest

from thales_tui import catalog
from thales_tui.catalog import launch
from thales_tui.catalog.fork import fork_run
from thales_tui.engine.driver import Engine
from thales_tui.engine.events import Answer
from thales_tui.paths import shipped
from thales_tui.runs.folder import RunFolder
from thales_tui.scripted.plays.off_script import MARK

BREAD, TIE = "sample-dense-bread", "sample-reminder-tie"


def sample(name):
    return RunFolder(shipped("sample_ledgers") / name)


def drive_fork(project, name, cycle, **answer):
    folder = fork_run(project, sample(name), launch.Options(), cycle=cycle)
    if answer:
        launch.send(folder, Answer(question=next(iter(catalog.load(folder)[0].questions), None), **answer))
    with launch.ready(folder, launch.Options(trust=True)) as (recorder, settings):
        asyncio.run(Engine(recorder, settings).drive())
    assert not recorder.run.state.failed_spawns
    return recorder.run


def test_the_samples_show_what_they_promise():
    bread, tie = (catalog.load(sample(name))[0].state for name in (BREAD, TIE))
    assert [verdict.ruling.status for verdict in bread.verdicts] == ["stalled", "exploring", "converging", "converged"]
    assert bread.redirects and bread.leader.creator == "synthesizer"
    assert any("FLIP of branch-2" in entry.block for entry in bread.book.entries)
    assert tie.deliveries[-1].result.outcome == "tie"
    assert not any(MARK in entry.block for state in (bread, tie) for entry in state.book.entries)


def test_a_fork_that_is_left_alone_stays_on_script(project):
    assert "Texts and calls are tied" in drive_fork(project, TIE, 4).result


@pytest.mark.parametrize(
    ("name", "cycle", "answer"),
    [
        (BREAD, 3, {"choice": "approve"}),
        (BREAD, 3, {"choice": "redirect", "text": "Look at the oven."}),
        (TIE, 3, {"choice": "prune", "target": "2", "text": "No time for calls."}),
        (TIE, 2, {"choice": "abort"}),
    ],
)
def test_a_fork_that_leaves_the_script_says_so_and_delivers(project, name, cycle, answer):
    run = drive_fork(project, name, cycle, **answer)
    assert run.ended and MARK in run.result
    assert run.state.deliveries[-1].result.evidence_anchors
