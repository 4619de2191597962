import shutil

import pytest

from tests.support.agents import story
from tests.support.live import live, until
from tests.support.probe import in_order, one_cycle
from tests.tools.using import NO_SANDBOX, configure, results, sh, use
from thales_tui.engine.events import Pause
from thales_tui.paths import state_folder
from thales_tui.scripted import Reply
from thales_tui.tools.approval import is_covered, prefix_of


@pytest.fixture(autouse=True)
def no_sandbox(home):
    configure(NO_SANDBOX)


@pytest.mark.parametrize("rest", ["", " -q", " -k 'a; b'", ' -k "a or b"'])
def test_a_prefix_covers_further_arguments(rest):
    assert is_covered(f"make test{rest}", ["make test"])


@pytest.mark.parametrize(
    "rest", ["s", "; ls", " && ls", " | ls", " & ls", "\nls", " $(ls)", " `ls`", ' "$(ls)"', " > x", r" \'; ls; \'"]
)
def test_a_prefix_covers_nothing_chained(rest):
    assert not is_covered(f"make test{rest}", ["make test"])


def test_always_offers_the_module_or_subcommand():
    assert prefix_of("python -m pytest -q") == "python -m pytest"
    assert prefix_of("git log -3") == "git log"
    assert prefix_of("git log; ls") == "git log; ls"


def test_approve_runs_one_command_and_refuse_tells_the_agent(harness, tmp_path):
    once, never = tmp_path / "once", tmp_path / "never"
    run = one_cycle(harness, Reply(sh(f"touch {once}"), sh(f"touch {once} {never}")))
    assert [question.title for question in run.questions.values()] == ["The prober wants to run a command"]
    assert run.reason == "It is waiting for your answer." and not once.exists()
    harness.answer("approve")
    assert one_cycle(harness).questions and once.exists()
    harness.answer("refuse", text="Not that.")
    assert not one_cycle(harness).questions and not never.exists()
    assert results(harness)[-1].text == "The user refused to run this command. Not that."


def test_always_covers_the_prefix_but_not_a_chain(harness):
    one_cycle(harness, Reply(sh("echo hi 1"), sh("echo hi 2"), sh("echo hi 3; ls")))
    harness.answer("always")
    run = one_cycle(harness)
    (question,) = run.questions.values()
    assert len(run.lab.evidence) == 2 and "echo hi 3; ls" in question.body


def test_resuming_with_allow_settles_an_open_question(harness):
    assert one_cycle(harness, Reply(sh("cat cart.py"))).questions
    assert not one_cycle(harness, allow=["cat"]).questions
    assert "def total" in results(harness)[0].text


def test_an_allowed_command_runs_in_the_copy(harness, project):
    use(harness, sh("rm cart.py"), allow=["rm"])
    assert (project / "cart.py").exists() and "deleted file" in harness.read("patches/branch-1.patch")


def test_a_command_that_was_cut_short_is_not_repeated_unasked(harness, tmp_path):
    log = tmp_path / "log"
    command = f"echo began >> {log}; sleep 60"
    harness.script = story(prober=in_order(Reply(sh(command))))
    with live(harness, allow=[command]):
        until(lambda: log.exists() and log.read_text())
        harness.send(Pause(now=True))
    assert [question.title for question in one_cycle(harness).questions.values()] == ["Run it again?"]
    harness.answer("refuse")
    one_cycle(harness)
    assert "outcome is unknown" in results(harness)[0].text and log.read_text() == "began\n"


@pytest.mark.parametrize("risk", ["as its check", "approved elsewhere"])
def test_a_strangers_run_needs_trust_before_it_runs_anything(cli, harness, tmp_path, risk):
    command = f"touch {tmp_path / 'ran'}"
    if risk == "as its check":
        harness.create(check=command)
    else:
        one_cycle(harness, Reply(sh(command)))
        harness.answer("approve")
    shutil.rmtree(state_folder())  # as on another machine
    refused = cli("resume", "last")
    assert risk in refused.err and "--trust" in refused.err and not (tmp_path / "ran").exists()
    harness.script = story({3: {"status": "stalled"}})
    cli("resume", "last", "--trust")
    assert (tmp_path / "ran").exists()
