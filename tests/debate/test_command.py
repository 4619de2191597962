import pytest

from tests.support.agents import story
from tests.support.debaters import TASK, debate, hold
from thales_tui import catalog
from thales_tui.catalog import library
from thales_tui.catalog.chain import next_in_chain
from thales_tui.debate.setup import Setup
from thales_tui.scripted.plays.receipts import PLAY

SHORT = ("--iterations", "1", "--judges", "1")


def runs(harness, protocol):
    return [catalog.load(each)[0] for each in library.folders(harness.project) if each.protocol() == protocol]


@pytest.fixture(autouse=True)
def debaters_and_investigators(harness):
    debaters, investigators = debate(), story({3: {"status": "stalled"}})
    harness.script = lambda request: (investigators if (harness.project / "_scratch").exists() else debaters)(request)


def test_every_flag_reaches_the_debate_and_the_summary_is_printed(cli, harness):
    (harness.project / "volume.md").write_text("2,000 a day")
    flags = "--domain Product --mode creative --convergence 2 --no-synthesis --temperature low --evals"
    more = (
        "--evals-interval",
        "5",
        "--no-final-check",
        "--judge-personas",
        "a buyer, a seller",
        "--attach",
        "volume.md",
    )
    ended = cli("reason", "Task:", *TASK.split(), *flags.split(), *more, *SHORT)
    assert runs(harness, "debate")[0].state.setup == Setup(
        task=TASK, domain="product", mode="creative", judges=1, convergence=2, iterations=1, synthesis=False,
        personas=["a buyer", "a seller"], temperature="low", evals=True, evals_interval=5, final_check=False,
    )  # fmt: skip
    assert ended.status == 0 and "COMPLETE, after 1 round" in ended.out and "Judge agreement" in ended.out
    assert "Round 1: A wins" in ended.err and "--- Eval Checkpoint" in ended.err
    assert [request.role for request in harness.server.requests if "2,000 a day" not in request.brief] == ["critic"]


def test_a_piped_task_keeps_its_lines_and_its_domain_is_inferred(cli, harness):
    cli("reason", "-", stdin=b"Which database?\n\n  - one\n  - two\nIterations: 1\nJudges: 1\n")
    wanted = Setup(task="Which database?\n\n  - one\n  - two", domain="software", iterations=1, judges=1)
    assert runs(harness, "debate")[0].state.setup == wanted


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([TASK, "--judges", "4"], "judges"),
        ([f"{TASK} Judges: many"], "judges"),
        ([TASK, "--mode", "brawl"], "mode"),
        ([TASK, "Domain:", "cooking"], "domain"),
        ([TASK, "--iterations", "0"], "iterations"),
        ([f"{TASK} Iterations: -3"], "iterations"),
        ([f"{TASK} --iterations"], "iterations"),
        ([TASK, "--convergence", "0"], "convergence"),
        ([TASK, "--chain", "thales,nowhere", "--chain", "plan"], "nowhere"),
        ([TASK, "--nowhere"], "nowhere"),
        ([TASK, "--judge=5"], "judge=5"),
        (["Domain: software"], "task"),
    ],
)
def test_a_mistake_is_refused_by_name_before_anything_is_made(cli, harness, arguments, named):
    refused = cli("reason", *arguments)
    assert refused.status == 2 and named in refused.err
    assert not harness.server.requests and not library.folders(harness.project)


@pytest.mark.parametrize("target", ["thales", "debug"])
def test_a_chain_starts_one_investigation_however_often_it_is_resumed(cli, harness, target):
    assert cli("reason", f"{TASK} --{target}", *SHORT).status == 3
    (debated,) = runs(harness, "debate")
    cli("resume", debated.name)
    (started,) = runs(harness, "investigation")
    assert TASK in started.state.task and "The first text 1: use a queue." in started.state.task
    assert started.state.kind == "coding"


@pytest.mark.parametrize("target", ["thales", "reason", "plan"])
def test_a_kill_in_the_hand_off_neither_repeats_nor_loses_the_target(harness, target):
    hold(harness, chain=[target], iterations=1, judges=1)
    before = harness.folder.journal.read_bytes()
    started = next_in_chain(harness.folder, harness.options())
    harness.folder.journal.write_bytes(before)
    (started.path / "summary.json").unlink()
    assert next_in_chain(harness.folder, harness.options()) == started
    assert (len(library.folders(harness.project)), [link.run for link in harness.run.state.chained]) == (
        2,
        [started.id],
    )


def test_the_end_of_one_link_leads_to_the_next(harness):
    hold(harness, chain=["reason", "plan"], iterations=1, judges=1)
    harness.folder = next_in_chain(harness.folder, harness.options())
    assert next_in_chain(harness.folder, harness.options()) is None
    harness.drive()
    assert next_in_chain(harness.folder, harness.options()).protocol() == "thread"
    assert next_in_chain(harness.folder, harness.options()) is None
    assert [told.get("link") for told in library.summaries(harness.project)[:3]] == [None, 1, 2]


def test_a_chain_to_reason_debates_the_winner_once_and_passes_evals_on(cli, harness):
    outcome = cli("reason", TASK, "--chain", "reason", "--evals", *SHORT)
    assert outcome.status == 0 and "Link 1 of 1" in outcome.err
    cli("resume", runs(harness, "debate")[0].name)
    first, second = (run.state for run in runs(harness, "debate"))
    assert second.rounds[0].candidates["A"].text == first.rounds[0].winner.text and second.checkpoints
    assert len(harness.requests("author_a")) == 1


def test_an_investigations_delivery_can_be_debated(cli, harness):
    harness.script = PLAY.reply
    assert cli("reason", "--from", "sample-flaky-test", "--no-final-check", *SHORT).status == 0
    assert not harness.requests("author_a") and "It is the warehouse" in harness.requests("critic")[0].brief
