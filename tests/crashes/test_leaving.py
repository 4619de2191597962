"""Quit, signals, a closed terminal and a fault in the screen; and that no child outlives them."""

import fcntl
import os
import signal
import sys

import pytest

from tests.crashes import short
from tests.crashes.terminal import Terminal
from tests.support.live import Gate, until
from thales_tui import catalog
from thales_tui.catalog import launch, library
from thales_tui.debate.setup import Setup
from thales_tui.paths import config_folder
from thales_tui.scripted import Call, Reply, Say

CTRL_C, CTRL_Q, TAB, ENTER = b"\x03", b"\x11", b"\t", b"\r"
HEADLESS = ("--headless", "--wait")
# It holds a lock for as long as it lives, and takes no hint from a closed pipe or from SIGTERM.
STUBBORN = """import fcntl, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
fcntl.flock(file := open(sys.argv[1]), fcntl.LOCK_EX)
time.sleep(60)
"""


@pytest.fixture
def folder(project, server):
    return short.start("investigation", project, server.url)


@pytest.fixture
def gate(harness, server):
    """Holds every request until it is opened."""
    gate = Gate()
    harness.script = lambda request: gate(request) or short.script(request)
    yield gate
    gate.open()


def state(folder):
    return catalog.load(folder)[0]


def assert_parked(terminal, folder, status=3):
    assert terminal.status() == status and terminal.is_usable()
    assert f"thales-tui resume {folder.id}".encode() in terminal.shown
    assert state(folder).reason == "You stopped it." and not folder.is_live()


def choose_the_background(terminal):
    terminal.type(CTRL_Q)
    terminal.shows(b"Go on in the background")
    terminal.type(TAB + TAB + ENTER)
    terminal.shows(b"Leave now")


def test_quit_while_streaming_parks(project, folder, harness):
    harness.script = lambda request: Reply(Say("streaming " * 5000), pace=0.02, fragment=10)
    with Terminal(project, "resume", "last") as terminal:
        terminal.shows(b"streaming")
        terminal.type(CTRL_C)
        terminal.shows(b"Park and quit")
        terminal.type(TAB + ENTER)
        assert_parked(terminal, folder)


@pytest.mark.parametrize("protocol", short.PROTOCOLS)
def test_sigterm_with_a_dialog_open_parks(project, server, gate, protocol):
    folder = short.start(protocol, project, server.url)
    with Terminal(project, "resume", "last") as terminal:
        gate.wait()
        terminal.type(CTRL_Q)
        terminal.shows(b"Park and quit")
        terminal.process.terminate()
        assert_parked(terminal, folder)


@pytest.mark.parametrize("flags", [(), HEADLESS], ids=["screen", "headless"])
def test_an_interrupt_at_a_question_leaves_it_open(project, folder, flags):
    with Terminal(project, "resume", "last", *flags) as terminal:
        terminal.shows(b"To answer" if flags else b"Needs you")
        terminal.type(CTRL_C) if flags else os.kill(terminal.process.pid, signal.SIGINT)
        assert_parked(terminal, folder)
    assert state(folder).questions


@pytest.mark.parametrize("at_once", [False, True])
def test_in_the_background_a_run_goes_on_until_it_needs_the_user(project, folder, gate, server, at_once):
    with Terminal(project, "resume", "last") as terminal:
        gate.wait()
        choose_the_background(terminal)
        terminal.type(TAB + ENTER) if at_once else gate.open()
        assert terminal.status() == 0 and terminal.is_usable()
    gate.open()
    until(lambda: state(folder).reason == "It is waiting for your answer." and not folder.is_live())
    first = server.requests[0]
    assert sum(request.body == first.body for request in server.requests) == 1 + at_once


@pytest.mark.parametrize(
    ("flags", "controlling"), [((), True), ((), False), (HEADLESS, True)], ids=["screen", "no SIGHUP", "headless"]
)
def test_after_the_terminal_closes_a_run_goes_on_to_its_question_and_exits(project, folder, gate, flags, controlling):
    with Terminal(project, "resume", "last", *flags, controlling=controlling) as terminal:
        terminal.until(lambda: state(folder).in_flight)
        terminal.close()
        gate.open()
        assert terminal.status() == 3
    assert state(folder).reason == "It is waiting for your answer."


@pytest.mark.parametrize("flags", [(), ("--headless",)], ids=["screen", "headless"])
def test_after_the_terminal_closes_a_chain_goes_on(project, server, gate, flags):
    setup = Setup(task="Should we use a queue?", iterations=1, judges=1, chain=["reason"])
    launch.start_debate(project, launch.Options({"base_url": server.url}), setup)
    with Terminal(project, "resume", "last", *flags) as terminal:
        gate.wait()
        terminal.close()
        gate.open()
        assert terminal.status() == 0
    until(
        lambda: [(state(run).status, run.is_live()) for run in library.folders(project)] == [("completed", False)] * 2
    )


def test_sigterm_on_the_way_to_the_background_parks(project, folder, gate):
    with Terminal(project, "resume", "last") as terminal:
        gate.wait()
        choose_the_background(terminal)
        terminal.process.terminate()
        assert_parked(terminal, folder)


def test_sigterm_still_parks_a_run_whose_terminal_has_closed(project, folder, gate):
    with Terminal(project, "resume", "last") as terminal:
        gate.wait()
        terminal.close()
        terminal.process.terminate()
        assert terminal.status() == 3
    assert state(folder).reason == "You stopped it."


def break_the_help():
    from thales_tui.ui.app import ThalesApp

    def action_help(app):
        key = os.environ["ANTHROPIC_API_KEY"]
        raise RuntimeError(f"a fault that quotes {key}")

    ThalesApp.action_help = action_help


def test_a_fault_in_the_screen_parks_the_run_and_its_report_shows_no_key(project, folder, gate, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    with Terminal(project, "resume", "last", prepare=break_the_help) as terminal:
        gate.wait()
        terminal.type(b"?")
        assert_parked(terminal, folder, status=1)
    assert b"RuntimeError: a fault" in terminal.shown and b"made-up-key" not in terminal.shown


def is_held(path):
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@pytest.mark.parametrize(
    ("child", "stop"),
    [("command", signal.SIGTERM), *((child, signal.SIGKILL) for child in ("command", "hook", "mcp", "notify"))],
)
def test_no_child_outlives_us(project, server, harness, child, stop):
    (project / "stubborn.py").write_text(STUBBORN)
    (lock := project / "lock").touch()
    words = [sys.executable, str(project / "stubborn.py"), str(lock)]
    settings = {
        "command": f"allow = {[sys.executable]}\n[sandbox]\nenabled = false",
        "mcp": f"[mcp.stubborn]\ncommand = {words[0]!r}\nargs = {words[1:]}",
        "notify": f"notify = {words}",
    }
    config_folder().mkdir(parents=True, exist_ok=True)
    (config_folder() / "config.toml").write_text(settings.get(child, ""))
    if child == "command":
        harness.script = lambda request: Reply(Call("run", {"command": " ".join(words)}))
    short.start("thread" if child in ("hook", "mcp") else "investigation", project, server.url, hook=" ".join(words))
    with Terminal(project, "resume", "last", *HEADLESS, controlling=False) as terminal:
        terminal.until(lambda: is_held(lock))
        os.kill(terminal.process.pid, stop)
        assert terminal.status() == (3 if stop == signal.SIGTERM else -stop)
        until(lambda: not is_held(lock))
