"""Past a limit, the program refuses at once, in a process with little memory and little time."""

import os
import resource
import subprocess
import sys

import pytest

from tests.support.agents import story
from thales_tui.config_files import PROJECT_FILE
from thales_tui.engine.events import MAX_LINE, Answer, Note, Strike
from thales_tui.errors import UserError
from thales_tui.scripted import Call, Reply
from thales_tui.tools.base import MAX_SHOWN
from thales_tui.tools.events import Evidence

MEMORY, CPU_SECONDS = 700_000_000, 10
HUGE = 4_000_000_000
LONG = "x" * (MAX_LINE + 1)
NO_MONEY = ["--budget", "0.001"]  # so that a run which wrongly starts can call no model


def capped(*arguments, stdin=subprocess.DEVNULL):
    caps = [(resource.RLIMIT_CPU, CPU_SECONDS)] + [(resource.RLIMIT_AS, MEMORY)] * (sys.platform == "linux")
    program = f"import resource as r, thales_tui.cli as c; [r.setrlimit(k, (n, n)) for k, n in {caps}]; c.main()"
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(command, stdin=stdin, capture_output=True, text=True, timeout=60, check=False)
    assert "Traceback" not in done.stderr
    return done


def refusal(*arguments, **how):
    done = capped(*arguments, **how)
    assert done.returncode == 2, done.stderr
    return done.stderr


def grown(path, size):
    """A sparse file, which takes no room."""
    path.parent.mkdir(exist_ok=True)
    path.touch()
    os.truncate(path, size)
    return path


@pytest.mark.parametrize("flag", ["--criterion", "--option", "--check"])
def test_a_long_criterion_option_or_check(project, flag):
    assert "over 10,000 characters" in refusal("run", "Why?", flag, LONG, *NO_MONEY)


def test_an_endless_task(project):
    with grown(project / "task", HUGE).open() as task:
        assert "over 2,000,000 bytes" in refusal("run", "-", *NO_MONEY, stdin=task)


@pytest.mark.parametrize(("sizes", "said"), [([HUGE], "over 50 MB"), ([49_000_000] * 90, "200 MB in all")])
def test_large_attachments(project, sizes, said):
    files = [f"--attach={grown(project / f'{number}.txt', size)}" for number, size in enumerate(sizes)]
    assert said in refusal("run", "Why?", *files, *NO_MONEY)


@pytest.mark.parametrize(
    ("command", "lines", "limit"), [("run", 2_100_000, "10,000,000"), ("reason", 210_000, "1,000,000")]
)
def test_an_attachment_with_too_much_text_for_its_kind_of_run(project, command, lines, limit):
    (project / "log.txt").write_text("line\n" * lines)
    assert f"over {limit} characters" in refusal(command, "Why?", "--attach", "log.txt", *NO_MONEY)
    assert not list(project.glob("**/journal.jsonl"))


@pytest.mark.parametrize(
    ("text", "said"),
    [("#" * 200_000, "100,000 bytes"), ("a." * 45_000 + "a = 1", "dots"), ("a = " + "[" * 90_000, "nested")],
    ids=["long", "dotted", "nested"],
)
def test_settings_that_would_exhaust_the_parser(project, text, said):
    grown(project / PROJECT_FILE, 0).write_text(text)
    assert said in refusal("run", "Why?", *NO_MONEY)


def test_a_command_that_never_stops_printing_is_cut_short(harness, monkeypatch):
    monkeypatch.setenv("MALLOC_ARENA_MAX", "1")  # or each thread's heap counts against the cap
    flood = Reply(Call("run", {"command": "yes"}))
    harness.script = story({3: {"status": "stalled"}}, challenger=lambda request: None if request.turn else flood)
    harness.create(flags={"allow": ["yes"]})
    assert capped("resume", "last").returncode == 3
    assert MAX_SHOWN / 2 < len(harness.requests("challenger")[1].results[0].text) < MAX_SHOWN + 500


@pytest.mark.parametrize("line", ["first", "last"])
def test_an_endless_line_in_a_strangers_journal(harness, line):
    journal = harness.create().journal
    grown(grown(journal, 0) if line == "first" else journal, HUGE)
    assert "damaged at line" in refusal("status", str(journal.parent))


def test_a_huge_file_in_the_inbox_is_set_aside(harness):
    inbox = harness.create().path / "inbox"
    grown(inbox / "1.json", HUGE)
    assert capped("note", "last", "Look at the cart.").returncode == 0
    assert sorted(path.name for path in inbox.iterdir()) == ["1.unreadable"]


@pytest.mark.parametrize(
    "command",
    [
        Note(text=LONG * 20),
        Strike(evidence="E1", reason=LONG),
        Answer(choice="redirect", text="Look elsewhere.", items=[LONG]),
        Answer(choice="redirect", text="Look elsewhere.", items=["One more"] * 51),
    ],
    ids=["note", "strike", "criterion", "criteria"],
)
def test_long_text_sent_to_a_run(harness, command):
    harness.create()
    run = harness.run
    run.lab.evidence["E1"] = Evidence(kind="web", title="A page")
    with pytest.raises(UserError, match=r"is over|at most"):
        run.admit(command)
