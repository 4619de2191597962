"""Having a scripted Prober use tools, and setting the scene for it."""

import subprocess
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.probe import one_cycle
from thales_tui.config import SandboxSettings
from thales_tui.paths import config_folder
from thales_tui.scripted import Call, Reply
from thales_tui.tools.sandbox import sandbox_problem

needs_sandbox = pytest.mark.skipif(sandbox_problem(SandboxSettings()) is not None, reason="bubblewrap is not usable")
NO_SANDBOX = "[sandbox]\nenabled = false\n"
FIX = Call("edit", {"path": "cart.py", "old": "sum(ITEMS)", "new": "sum(ITEMS, 0)"})


def call(name, /, **arguments):
    return Call(name, arguments)


def sh(command, **more):
    return call("run", command=command, **more)


def use(harness, *calls, **flags):
    """The results of one turn of calls, in the order asked for: those that run at once finish in any order."""
    one_cycle(harness, Reply(*calls), **flags)
    left = results(harness)
    return [left.pop([result.input for result in left].index(each.input)) for each in calls]


def results(harness):
    return harness.requests("prober")[-1].history


def citing(*citations, claim="It is so."):
    return {"claim": claim, "citations": [{"evidence": name, "quote": quote} for name, quote in citations]}


def configure(text):
    config_folder().mkdir(parents=True, exist_ok=True)
    (config_folder() / "config.toml").write_text(text)


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def git(root, *arguments):
    settings = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always")
    subprocess.run(["git", *settings, *arguments], cwd=root, check=True, capture_output=True)


def commit(root, message="First commit"):
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", message]):
        git(root, *arguments)


def unique_sleep():
    """A command line that no other process has."""
    return f"sleep 60.{uuid.uuid4().int % 10**12}"


def count(command):
    found = 0
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += path.read_bytes().split(b"\0")[:-1] == command.encode().split()
    return found


def contents(root):
    """Every byte of a project and its .git, apart from run folders."""
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and "_scratch" not in path.parts}
