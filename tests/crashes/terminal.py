"""The command line in a real process, on a terminal of its own."""

import fcntl
import os
import select
import struct
import sys
import termios
import time
from contextlib import suppress

from tests.crashes.kills import spawn
from tests.support.live import PATIENCE
from thales_tui.cli import main


def _command_line(device, cwd, arguments, prepare, controlling):
    os.setsid()
    descriptor = os.open(device, os.O_RDWR | os.O_NOCTTY)
    if controlling:
        fcntl.ioctl(descriptor, termios.TIOCSCTTY, 0)
    for stream in (0, 1, 2):
        os.dup2(descriptor, stream)
    sys.stdin = sys.__stdin__ = open(0, closefd=False)  # noqa: SIM115
    sys.stdout = sys.__stdout__ = open(1, "w", closefd=False)  # noqa: SIM115 - the old one was made for a file
    os.chdir(cwd)
    sys.argv = ["thales-tui", *arguments]
    if prepare:
        prepare()
    main()


class Terminal:
    """Unless it is `controlling`, closing it sends no SIGHUP."""

    def __init__(self, cwd, *arguments, prepare=None, controlling=True):
        self._ours, self._theirs = os.openpty()
        fcntl.ioctl(self._ours, termios.TIOCSWINSZ, struct.pack("4H", 30, 100, 0, 0))
        self._modes, self.shown = termios.tcgetattr(self._theirs), b""
        self.process = spawn(_command_line, os.ttyname(self._theirs), cwd, arguments, prepare, controlling)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.join()
        self.close()

    def close(self):
        if self._ours is not None:
            os.close(self._ours)
            os.close(self._theirs)
            self._ours = None

    def type(self, keys):
        os.write(self._ours, keys)

    def _read(self):
        ready, _, _ = select.select([self._ours] * (self._ours is not None), [], [], 0.01)
        with suppress(OSError):
            self.shown += os.read(self._ours, 65536) if ready else b""
        return ready

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.shown[-1500:]
            self._read()

    def shows(self, text):
        self.until(lambda: text in self.shown)

    def status(self):
        self.until(lambda: not self.process.is_alive() and not self._read())
        return self.process.exitcode

    def is_usable(self):
        """Echo and line editing are back, and so are the main screen, the cursor and the mouse."""
        switches = [(b"?1049h", b"?1049l"), (b"?25l", b"?25h"), (b"?1000h", b"?1000l")]
        undone = all(self.shown.rfind(ours) <= self.shown.rfind(usual) for ours, usual in switches)
        return undone and termios.tcgetattr(self._theirs) == self._modes
