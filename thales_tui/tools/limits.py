"""How many processes and how much memory a command may have.

They are measured as it runs. The kernel's own limits do not fit: RLIMIT_AS counts the address space that node,
the JVM and Go reserve and never use, RLIMIT_NPROC counts all of the user's processes, and cgroups need privileges.
"""

import os
import re
from pathlib import Path

from thales_tui.tools.keeper import descendants, running

MAX_PROCESSES = 512
GIGABYTE = 10**9


class Limits:
    """To be made before the command starts: what already runs then need never be looked at."""

    def __init__(self, gigabytes: float | None) -> None:
        half_the_machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2
        self._memory = gigabytes * GIGABYTE if gigabytes else half_the_machine
        self._older = running()

    def passed_by(self, pid: int) -> str:
        """Why a process's descendants must be stopped, if they must. Blocks."""
        now = running()
        self._older &= now
        family = descendants(pid, now - self._older)
        if len(family) > MAX_PROCESSES:
            return f"it started over {MAX_PROCESSES} processes"
        if sum(family.values()) > self._memory and sum(_share(*each) for each in family.items()) > self._memory:
            return f"it used over {self._memory / GIGABYTE:.3g} GB of memory"
        return ""


def _share(pid: int, resident: int) -> int:
    """Its bytes, with shared pages divided among those who share them. Slower to read than `resident`."""
    try:
        found = re.search(r"^Pss: +(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
    except PermissionError:
        return resident
    except OSError:
        return 0  # it has ended
    return int(found[1]) * 1024 if found else 0
