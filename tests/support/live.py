"""Holding a run at a known point, so that a test can act on it while it is live."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from thales_tui.engine.events import Cancel

PATIENCE = 30


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the state never came"
        time.sleep(0.005)


class Gate:
    """A role's script that holds its requests until `open` is called."""

    def __init__(self):
        self._reached, self._opened = threading.Event(), threading.Event()
        self.open = self._opened.set

    def __call__(self, request):
        self._reached.set()
        self._opened.wait(PATIENCE)

    def wait(self):
        assert self._reached.wait(PATIENCE), "no request came"


@contextmanager
def live(harness, **options):
    """Drive the run on another thread. Gives the future of its last state."""
    harness.folder = harness.folder or harness.create()
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(harness.drive, **options)
        try:
            yield future
            future.result(PATIENCE)
        finally:
            if not future.done():
                harness.send(Cancel())
