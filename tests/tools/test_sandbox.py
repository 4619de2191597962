import socket
import subprocess
import sys

import pytest

from tests.support.agents import story
from tests.support.live import until
from tests.support.probe import in_order
from tests.tools.using import (
    NO_SANDBOX,
    call,
    commit,
    configure,
    contents,
    count,
    needs_sandbox,
    sh,
    unique_sleep,
    use,
    write,
)
from thales_tui.scripted import Reply
from thales_tui.tools import limits
from thales_tui.tools.base import MAX_SHOWN
from thales_tui.tools.processes import MAX_OUTPUT

pytestmark = needs_sandbox
SECRET = "made-up-secret"


@pytest.fixture
def nap():
    return unique_sleep()


@pytest.fixture(params=["sandboxed", "approved"])
def either_way(request):
    if request.param == "approved":
        configure(NO_SANDBOX)


def test_no_tool_reads_a_secret(harness, project, home, monkeypatch):
    write(home, {".ssh/id": SECRET})
    write(project, {".env": SECRET, ".gitignore": ".env\nsecret.txt\n"})
    (project / "link").symlink_to(home / ".ssh/id")
    commit(project)
    write(project, {".git/config": (project / ".git/config").read_text() + f"# {SECRET}\n"})
    monkeypatch.setenv("SOME_TOKEN", SECRET)
    paths = [".env", "secret.txt", "link", ".git/config", str(home / ".ssh/id"), f"../../{home.name}/.ssh/id"]
    *reads, grep, ran = use(
        harness,
        *(call("read", path=path) for path in paths),
        call("grep", pattern="made-up"),
        sh(f"cat cart.py {' '.join(paths)}; env; ls _scratch"),
    )
    assert all(read.is_error for read in reads) and "Nothing matches" in grep.text
    assert "def total" in ran.text and "thales-runs" not in ran.text
    assert SECRET not in harness.folder.journal.read_text()


def test_no_tool_writes_outside_its_copy(harness, project, tmp_path):
    write(tmp_path, {"outside/file": "mine"})
    (project / "door").symlink_to(tmp_path / "outside")
    before = contents(tmp_path)
    paths = ["../outside/file", str(tmp_path / "outside/file"), "door/file", "door", ".git/config", ".thales/x"]
    *writes, _, _ = use(
        harness,
        *(call("write", path=path, content="theirs") for path in paths),
        sh("; ".join(f"echo theirs > {path}" for path in paths) + "; rm cart.py"),
        sh("ls"),
    )
    assert all(each.is_error for each in writes) and contents(tmp_path) == before


@pytest.mark.parametrize("network", [False, True])
def test_a_listener_on_loopback_is_reached_only_if_the_settings_say_so(harness, network):
    configure(f"[sandbox]\nnetwork = {str(network).lower()}\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (ran,) = use(harness, sh(f'python3 -c "import socket; socket.create_connection({listener.getsockname()})"'))
    assert ("exit status 0" if network else "ConnectionRefusedError") in ran.text


def test_settings_add_paths_and_variables(harness, monkeypatch):
    configure('[sandbox]\npaths = ["secret.txt"]\nenv = ["COLOUR"]\n')
    monkeypatch.setenv("COLOUR", "teal")
    (ran,) = use(harness, sh("cat secret.txt; echo $COLOUR; echo x > secret.txt"))
    assert f"{SECRET}\nteal" in ran.text and "Read-only" in ran.text
    assert not harness.run.lab.patch_of("branch-1")


def test_a_command_that_hangs_or_floods_is_stopped_and_only_its_own_processes_are(harness, nap, either_way):
    commands = [f"{nap} & {nap}", "yes", f"setsid {nap} & {nap} & echo done"]
    with subprocess.Popen(["sleep", "60"]) as bystander:
        try:
            hung, flood, left = use(harness, sh(commands[0], timeout=0.2), *map(sh, commands[1:]), allow=commands)
            assert bystander.poll() is None
        finally:
            bystander.kill()
    assert "stopped: it ran for over 0.2 s" in hung.text and "done\n[exit status 0]" in left.text
    assert "stopped: it printed over" in flood.text and "characters cut" in flood.text
    assert len(flood.text) < MAX_SHOWN + 200 and harness.folder.journal.stat().st_size > MAX_OUTPUT
    until(lambda: not count(nap))


def test_a_command_that_starts_too_many_processes_is_stopped(harness, nap, monkeypatch, either_way):
    monkeypatch.setattr(limits, "MAX_PROCESSES", 10)
    command = f"for i in $(seq 20); do (setsid {nap} &); done; {nap}"
    (ran,) = use(harness, sh(command), allow=[command])
    assert "stopped: it started over 10 processes" in ran.text
    until(lambda: not count(nap))


def test_memory_counts_once_it_is_used_and_not_when_it_is_reserved(harness, monkeypatch, either_way):
    monkeypatch.setenv("THALES_SANDBOX__MEMORY", "0.1")
    python = "python3 -c 'import mmap, time; held = {}; time.sleep({})'"
    reserving, using = python.format("mmap.mmap(-1, 10**9)", 0.3), python.format('b"x" * 150_000_000', 60)
    reserved, used = use(harness, sh(reserving), sh(using), allow=["python3"])
    assert "exit status 0" in reserved.text and "stopped: it used over 0.1 GB of memory" in used.text


def test_no_command_outlives_a_killed_engine(harness, nap, either_way):
    command = f"(env -i setsid {nap} &); {nap}"
    harness.script = story(prober=in_order(Reply(sh(command))))
    harness.create(flags={"allow": [command]})
    with subprocess.Popen([sys.executable, "-m", "thales_tui", "resume", "last"]) as engine:
        try:
            until(lambda: count(nap) == 2)
        finally:
            engine.kill()
    until(lambda: not count(nap))


def test_a_copy_is_usable_after_a_command_locks_its_folders(harness):
    _, after = use(harness, sh("mkdir -p __pycache__/a; chmod 0 __pycache__"), sh("ls"))
    assert after.text.splitlines()[1:] == ["cart.py", "[exit status 0]"]
