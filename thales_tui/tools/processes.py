"""Running a program within limits, so that it and all it started end with it, and with us."""

import asyncio
import os
import signal
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from thales_tui.tools import keeper
from thales_tui.tools.limits import Limits

MAX_OUTPUT = 1_000_000  # bytes
WATCH_SECONDS = 0.1

_TETHERED = (
    # This waits on a pipe that only we hold open, so even SIGKILL on us takes the group down.
    '{ read -r _; kill -9 0; } <"/dev/fd/$0" >/dev/null 2>&1 & '
    # If memory runs out all the same, the kernel is to kill the command and nothing of the user's.
    "{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null; "
    'ulimit -f 4194304; exec "$@"'
)


def watched(arguments: Sequence[str]) -> list[str]:
    """A command line for us to start, such that all it starts, daemons too, ends with it and with us."""
    return [sys.executable, "-I", "-S", keeper.__file__, str(os.getpid()), *arguments]


@dataclass(frozen=True)
class Finished:
    output: str
    status: int | None  # None if we stopped it
    stopped: str
    seconds: float
    errors: str = ""  # standard error, where it was kept apart

    @property
    def ending(self) -> str:
        return f"stopped: {self.stopped}" if self.stopped else f"exit status {self.status}"


class _Collector(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.streams = {1: bytearray(), 2: bytearray()}
        self.flooded = False
        self.over, self.drained = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        room = MAX_OUTPUT - len(self.streams[fd])
        self.streams[fd] += data[:room]
        if len(data) > room:
            self.flooded = True
            self.over.set()

    def process_exited(self) -> None:
        self.over.set()

    def connection_lost(self, error: Exception | None) -> None:
        self.drained.set()


async def run(
    arguments: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    timeout: float,
    feed: bytes | None = None,
    gigabytes: float | None = None,
    sandboxed: bool = False,
) -> Finished:
    """With `feed` as its input, its standard error is kept apart. Nothing can leave a sandbox, so it is not watched."""
    limits = Limits(gigabytes)
    tether, ours = os.pipe()
    began, stopped = time.monotonic(), ""
    try:
        process, seen = await asyncio.get_running_loop().subprocess_exec(
            _Collector,
            *("/bin/sh", "-c", _TETHERED, str(tether), *(arguments if sandboxed else watched(arguments))),
            cwd=cwd,
            env=env,
            stdin=asyncio.subprocess.DEVNULL if feed is None else asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT if feed is None else asyncio.subprocess.PIPE,
            pass_fds=(tether,),
            start_new_session=True,
        )
        try:
            if isinstance(stdin := process.get_pipe_transport(0), asyncio.WriteTransport):
                stdin.write(feed or b"")
                stdin.write_eof()
            while not stopped and not await _happens(seen.over, WATCH_SECONDS):
                if time.monotonic() - began > timeout:
                    stopped = f"it ran for over {timeout:g} s"
                else:
                    stopped = await asyncio.to_thread(limits.passed_by, process.get_pid())
            seconds = time.monotonic() - began
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.get_pid(), signal.SIGKILL)
            await _happens(seen.drained, 1)
            process.close()
    finally:
        os.close(tether)
        os.close(ours)
    stopped = f"it printed over {MAX_OUTPUT:,} bytes" if seen.flooded else stopped
    output, errors = (stream.decode(errors="replace") for stream in seen.streams.values())
    return Finished(output, None if stopped else process.get_returncode(), stopped, seconds, errors)


async def _happens(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
