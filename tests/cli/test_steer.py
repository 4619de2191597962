import pytest

from tests.support.agents import story
from tests.support.live import Gate, live, until
from thales_tui import scripted


@pytest.fixture
def gate(harness):
    """Holds every Prober."""
    harness.script = story(prober=(gate := Gate()))
    yield gate
    gate.open()


@pytest.mark.parametrize(
    ("words", "recorded"),
    [
        (["APPROVE"], ("approve", "", "")),
        (["reply", "Yes,", "daily"], ("approve", "", "Yes, daily")),
        (["redirect", "-"], ("redirect", "", "From a pipe")),
        (["prune", "2", "Too", "slow"], ("prune", "2", "Too slow")),
        (["escalate", "branch-1"], ("escalate", "branch-1", "")),
    ],
)
def test_an_answer_to_a_parked_run_is_recorded_and_says_how_to_go_on(cli, harness, waiting, words, recorded):
    status, _, err = cli("answer", "last", *words, stdin=b"From a pipe")
    (answer,) = harness.run.answers.values()
    assert status == 0 and "thales-tui resume" in err
    assert (answer.choice, answer.target, answer.text) == recorded


def test_a_wrong_answer_is_refused_and_leaves_the_question_open(cli, harness, waiting):
    for words, advice in ((["maybe"], "one of"), (["prune", "9", "No"], "branch-1"), (["redirect"], "empty")):
        status, _, err = cli("answer", "last", *words)
        assert status == 2 and advice in err
    assert harness.run.questions


def test_an_abort_ends_with_a_result(cli, harness, waiting):
    cli("answer", "last", "abort")
    status, out, _ = cli("resume", "last")
    assert (status, harness.run.status) == (0, "aborted") and "The cart is shared" in out


def test_a_note_to_a_live_run_reaches_later_briefs(cli, harness, gate):
    with live(harness):
        gate.wait()
        assert cli("note", "last", "Only", "on", "Linux").status == 0
        gate.open()
    assert "Only on Linux" in harness.requests("judge")[0].brief


def test_a_checkpoint_on_a_live_run_waits_for_the_agents_in_flight(cli, harness, gate):
    with live(harness):
        gate.wait()
        assert cli("checkpoint", "last").status == 0
        assert not harness.run.questions
        gate.open()
    assert harness.run.questions and harness.run.state.cycle == 1


def test_a_checkpoint_on_a_parked_run_opens_on_resume(cli, harness):
    harness.create()
    assert cli("checkpoint", "last").status == 0
    assert cli("resume", "last").status == 3 and harness.run.questions


@pytest.mark.parametrize(("flags", "prober"), [([], "finished"), (["--now"], "stopped")])
def test_pause_parks_a_live_run(cli, harness, gate, flags, prober):
    with live(harness):
        gate.wait()
        assert cli("pause", "last", *flags).status == 0
        if not flags:
            gate.open()
    assert harness.run.reason == "You paused it."
    assert harness.run.calls.by_key["1.1.prober"].status == prober
    assert "not running" in cli("pause", "last").err


def test_cancel_stops_a_live_run_for_good(cli, harness, gate):
    with live(harness):
        gate.wait()
        assert cli("cancel", "last").status == 0
    assert cli("resume", "last").status == 1
    assert cli("cancel", "last").status == 2
    assert len(harness.requests("prober")) == 1


def test_cancel_ends_a_parked_run(cli, harness):
    harness.create()
    assert cli("cancel", "last").status == 0 and harness.run.status == "cancelled"


def test_deliver_leaves_a_parked_run_as_it_was_and_is_not_paid_for_twice(cli, harness, waiting):
    first, second = cli("deliver", "last"), cli("deliver", "last")
    assert first == second and first.status == 0 and "The cart is shared" in first.out
    assert len(harness.requests("deliverer")) == 1
    assert harness.run.status == "parked" and harness.run.questions


def test_there_is_nothing_to_deliver_before_the_first_cycle(cli, harness):
    harness.create()
    assert cli("deliver", "last").status == 2


def test_a_live_run_serves_deliver_and_ask(cli, harness, waiting):
    with live(harness, wait=True):
        until(lambda: harness.run.status == "running")
        assert "thales-tui pause" in cli("deliver", "last", "--budget", "50").err
        assert "The cart is shared" in cli("deliver", "last").out
        assert cli("ask", "last", "Why?")[:2] == (0, "Because of branch-1.\n")
        assert cli("answer", "last", "abort").status == 0
    assert harness.run.status == "aborted"


def test_ask_changes_nothing_in_a_finished_run(cli, harness):
    harness.drive()
    ledger = harness.read("ledger.md")
    assert cli("ask", "last", "-", stdin=b"Why that?")[:2] == (0, "Because of branch-1.\n")
    assert (harness.run.status, harness.read("ledger.md")) == ("completed", ledger)


def test_ask_and_deliver_say_why_there_is_no_answer(cli, harness, waiting):
    harness.script = lambda request: scripted.billing()
    for command in (["ask", "last", "Why?"], ["deliver", "last"]):
        status, out, err = cli(*command)
        assert (status, out) == (1, "") and "used up" in err


def test_a_question_with_a_bad_option_is_not_left_to_be_paid_for_later(cli, harness):
    harness.create()
    assert cli("ask", "last", "Why?", "--budget", "-1").status == 2
    assert not harness.run.state.follow_ups
