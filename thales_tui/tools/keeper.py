"""Runs a program, and kills all that it started when it ends, or its owner does: `keeper.py OWNER_PID WORD...`

This runs as a script before each command, so it imports little, and nothing of ours.
"""

import os
import signal
import sys
from collections.abc import Iterable

_BECOME_SUBREAPER = 36  # PR_SET_CHILD_SUBREAPER
_PATIENCE = 0.1  # seconds between looks at the parent


def running() -> set[int]:
    """Every process. None where there is no /proc, as on macOS."""
    return {int(name) for name in os.listdir("/proc") if name.isdigit()} if sys.platform == "linux" else set()  # noqa: PTH208


def descendants(ancestor: int, among: Iterable[int]) -> dict[int, int]:
    """Each with its resident bytes."""
    children: dict[int, dict[int, list[bytes]]] = {}
    for pid in among:
        try:
            with open(f"/proc/{pid}/stat", "rb") as file:  # noqa: PTH123
                fields = file.read().rpartition(b")")[2].split()
            children.setdefault(int(fields[1]), {})[pid] = fields
        except (OSError, IndexError):
            continue
    found, waiting = {}, [ancestor]
    while waiting:
        for pid, fields in children.pop(waiting.pop(), {}).items():
            found[pid] = int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
            waiting.append(pid)
    return found


def _wait(child: int, parent: int) -> int:
    """The child's exit status, as a shell gives it. Gives up if the parent dies first."""

    def look(*_: object) -> None:
        if os.getppid() != parent:
            sys.exit(1)

    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, _PATIENCE, _PATIENCE)
    try:
        while (ended := os.wait())[0] != child:
            pass  # an orphan
    finally:
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
    status = os.waitstatus_to_exitcode(ended[1])
    return status if status >= 0 else 128 - status


def _killed(pid: int) -> bool:
    try:
        os.kill(pid, signal.SIGKILL)
    except OSError:
        return False
    return True


def _kill_all(group: int) -> None:
    _killed(-group)
    try:
        os.waitpid(-1, os.WNOHANG)  # raises if there is no child, which saves the search
        while sum(map(_killed, descendants(os.getpid(), running()))):
            os.wait()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    except ChildProcessError:
        pass


def main(owner: int, words: list[str]) -> int:
    # The owner may kill this process outright, so the keeping is done by a child that it does not know.
    front = os.getpid()
    if keeper := os.fork():
        return _wait(keeper, owner)
    os.setsid()
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_BECOME_SUBREAPER, 1, 0, 0, 0)  # a daemon's parent is now this process, not init
    launch = ["/bin/sh", "-c", 'exec "$@"', "sh", *words]
    child = os.posix_spawn(launch[0], launch, os.environ, setpgroup=0, setsigdef=(signal.SIGPIPE, signal.SIGXFSZ))
    try:
        return _wait(child, front)
    finally:
        _kill_all(child)


if __name__ == "__main__":
    os._exit(main(int(sys.argv[1]), sys.argv[2:]))
