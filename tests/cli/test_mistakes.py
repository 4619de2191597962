import shutil
from pathlib import Path

import pytest

from tests.support.agents import story
from tests.support.harness import TASK
from thales_tui.paths import state_folder
from thales_tui.scripted import ScriptedServer

RUN = ("run", TASK, "--criterion", "Name the cause")


def kept_text(err):
    return Path(err.rpartition(" is kept in ")[2].strip()).read_text()


@pytest.mark.parametrize(("key", "advice"), [(None, "No API key"), ("", "No API key"), ("a b", "stray character")])
def test_without_a_usable_key_nothing_is_sent_and_the_task_waits(cli, harness, monkeypatch, key, advice):
    with monkeypatch.context() as patch:
        patch.delenv("ANTHROPIC_API_KEY") if key is None else patch.setenv("ANTHROPIC_API_KEY", key)
        status, _, err = cli(*RUN)
    assert status == 3 and err.count(advice) == 1
    assert not harness.server.requests
    assert cli("resume", "last").status == 0


def test_a_wrong_key_gets_one_message(cli, harness, monkeypatch):
    server = harness.enter_context(ScriptedServer(story(), key="the-right-one"))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    status, _, err = cli(*RUN)
    assert status == 3 and err.count("refused the key") == 1 and "ANTHROPIC_API_KEY" in err


def test_an_unknown_model_gets_one_message_and_can_be_corrected(cli):
    status, _, err = cli(*RUN, "--model", "claude-opsu")
    assert status == 3 and err.count("no model named claude-opsu") == 1
    assert cli("resume", "last", "--model", "claude-opus-5-6").status == 0


def test_a_malformed_address_in_the_environment_gets_one_message(cli, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:port")
    status, _, err = cli(*RUN)
    assert status == 3 and err.count("ANTHROPIC_BASE_URL") == 1


@pytest.mark.parametrize(
    ("arguments", "stdin", "advice"),
    [
        (["run", " "], b"", "task is empty"),
        (["run", "-"], b"", "task is empty"),
        (["run", "-"], b"\xff\xfe", "UTF-8"),
        ([*RUN, "--budget", "0"], b"", "budget"),
        (["resume", "last"], b"", "no run"),
        ([], b"", "needs a terminal"),
    ],
)
def test_wrong_input_gets_one_line_and_makes_no_run(cli, project, arguments, stdin, advice):
    status, out, err = cli(*arguments, stdin=stdin)
    assert (status, out, err.count("\n")) == (2, "", 1) and advice in err
    assert not (project / "_scratch").exists()


def test_a_bad_settings_file_gets_one_line(cli, project):
    (project / ".thales").mkdir()
    (project / ".thales/config.toml").write_text("budjet = 3")
    status, _, err = cli(*RUN)
    assert (status, err.count("\n")) == (2, 1) and "Did you mean budget?" in err


def test_a_folder_that_cannot_be_written_does_not_lose_the_task(cli, project):
    (project / "_scratch").touch()  # permissions would not stop root
    status, _, err = cli("run", "-", stdin=b"A long task")
    assert status == 2 and err.count("Cannot create a run") == 1
    assert kept_text(err) == "A long task"


@pytest.mark.parametrize("command", [["note", "last"], ["answer", "last", "approve"]])
def test_refused_text_from_stdin_is_kept(cli, harness, command):
    harness.create()
    cli("cancel", "last")
    status, _, err = cli(*command, "-", stdin=b"Hard-won words")
    assert status == 2 and kept_text(err) == "Hard-won words"


def test_a_projects_address_is_used_only_once_trusted(cli, harness, project):
    theirs = harness.enter_context(ScriptedServer(story()))
    (project / ".thales").mkdir()
    (project / ".thales/config.toml").write_text(f"base_url = '{theirs.url}'")
    status, _, err = cli(*RUN)
    assert status == 2 and theirs.url in err and not theirs.requests
    assert cli(*RUN, "--trust").status == 0 and theirs.requests


def test_a_strangers_run_can_be_read_but_needs_trust_to_go_on(cli, harness):
    harness.create(flags={"budget": 900})
    shutil.rmtree(state_folder())
    assert cli("status", "last").status == 0
    for command in (["resume", "last"], ["ask", "last", "Why?"]):
        status, _, err = cli(*command)
        assert status == 2 and harness.server.url in err and "$900" in err
    assert not harness.server.requests
    assert cli("resume", "last", "--trust").status == 0
