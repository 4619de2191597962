"""SIGKILL on a real process. Each is forked from one that has done the slow imports already."""

import multiprocessing
import os
import random
import signal
import sys
import time

from tests.crashes import short
from tests.crashes.cuts import ending, turns
from tests.support.live import PATIENCE
from thales_tui.catalog import launch, library

MOST_IN_FLIGHT = 3
_context = multiprocessing.get_context("forkserver")
_SLOW = ("agents.client", "debate.protocol", "investigation.protocol", "ui.app", "ui.investigation.screen")
_context.set_forkserver_preload(["anthropic", "pytest", __name__, *(f"thales_tui.{name}" for name in _SLOW)])


def _in_child(environment, work, arguments):
    os.environ.clear()
    os.environ.update(environment)
    work(*arguments)


def spawn(work, *arguments):
    process = _context.Process(target=_in_child, args=(dict(os.environ), work, arguments))
    process.start()
    return process


def dying_at(step, root, work, *arguments):
    """Do the work, but die just before its `step`th change to a file below `root`."""
    left = [step]

    def count(event, details):
        changes = event == "os.rename" or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
        if changes and str(details[0]).startswith(str(root)):
            left[0] -= 1
            if left[0] < 0:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)
    work(*arguments)


def check_kill(whole, project, server, seed):
    """Kill a run like `whole` at a seeded moment, and resume it. False if it had ended by then."""
    chance, folder = random.Random(seed), short.start(whole.protocol(), project, server.url)
    size = chance.randrange(folder.journal.stat().st_size, whole.journal.stat().st_size)
    before, deadline = len(server.requests), time.monotonic() + PATIENCE
    process = spawn(short.finish, folder)
    try:
        while process.is_alive() and folder.journal.stat().st_size <= size and time.monotonic() < deadline:
            time.sleep(0.0005)
        time.sleep(chance.random() * 0.005)  # so that it is not always just after an event
    finally:
        process.kill()
        process.join()
    kept = folder.journal.read_bytes().rpartition(b"\n")[0]
    assert library.summary(folder)["state"] != "running", f"seed {seed}"
    with launch.ready(folder, launch.Options()):  # it is still the user's own, and so needs no --trust
        pass
    run = short.finish(folder)
    assert folder.journal.read_bytes().startswith(kept), f"seed {seed}"
    assert ending(folder) == ending(whole), f"seed {seed}: {ending(folder)} is not {ending(whole)}"
    assert not run.edits, f"seed {seed}: {run.edits}"
    asked = sum(not request.prewarm for request in server.requests[before:])
    assert asked - turns(folder.journal.read_bytes()).total() <= MOST_IN_FLIGHT, f"seed {seed}"
    return process.exitcode == -signal.SIGKILL
