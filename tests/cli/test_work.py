import json
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.support.agents import story
from tests.support.harness import TASK
from tests.support.live import until
from thales_tui import catalog
from thales_tui.catalog import library


def test_run_prints_progress_on_stderr_and_the_answer_on_stdout(cli):
    status, out, err = cli("run", TASK)
    assert status == 0
    assert "The cart is shared" in out and "Cycle 1 (" not in out
    assert "Name the cause" in err and "Cycle 1 (" in err and "Completed" in err


def test_json_prints_the_whole_journal(cli, project):
    status, out, _ = cli("run", TASK, "--json")
    journal = library.find(project, "last").journal.read_text()
    assert status == 0
    assert list(map(json.loads, out.splitlines())) == list(map(json.loads, journal.splitlines()))


def test_the_task_can_come_from_stdin_and_a_run_remembers_its_flags(cli, harness, project):
    flags = ["--model", "claude-sonnet-5-6", "--budget", "0.01"]
    status, _, err = cli("run", "-", *flags, stdin="\ufeffWhy so\r\nslöw?".encode())
    folder = library.find(project, "last")
    assert status == 3 and f"thales-tui resume {folder.id}" in err
    assert catalog.load(folder)[0].state.task == "Why so\nslöw?"
    assert cli("resume", "last", "--budget", "5").status == 0
    assert {request.body["model"] for request in harness.server.requests} == {"claude-sonnet-5-6"}


def test_resume_with_a_question_open_shows_it_and_calls_no_model(cli, harness, waiting):
    before = len(harness.server.requests)
    status, out, err = cli("resume", waiting.id)
    assert (status, out) == (3, "")
    assert f"thales-tui answer {waiting.id} approve" in err
    assert len(harness.server.requests) == before


def test_resume_of_a_finished_run_prints_its_answer_again(cli, harness):
    result = harness.drive().result
    before = len(harness.server.requests)
    assert cli("resume", "last")[:2] == (0, result)
    assert len(harness.server.requests) == before


def test_wait_stays_up_for_the_answer(cli, harness, waiting):
    def answer_once_live():
        until(lambda: harness.run.status == "running")
        harness.answer("abort")

    with ThreadPoolExecutor(1) as pool:
        pool.submit(answer_once_live)
        status, out, _ = cli("resume", "last", "--wait")
    assert status == 0 and "ABORT" in out


def test_the_notify_command_hears_of_a_question(cli, harness, monkeypatch, tmp_path):
    heard = tmp_path / "heard"
    program = f"import sys, pathlib; pathlib.Path({str(heard)!r}).write_text(sys.argv[1])"
    monkeypatch.setenv("THALES_NOTIFY", json.dumps([sys.executable, "-c", program]))
    harness.script = story({3: {"status": "stalled"}})
    assert cli("run", TASK).status == 3
    until(lambda: heard.exists() and heard.read_text().startswith("thales-tui: "))
