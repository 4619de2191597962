"""The engine's CPU and disk, with instant agents, against LangGraph doing the same work."""

import gc
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.support import PEER_SCRIPTS, PEERS, Row, drive_instantly, in_turns, sealed, start_long_run
from thales_tui.cli import GC_THRESHOLD
from thales_tui.paths import state_folder


class Contest:
    def __init__(self, project: Path) -> None:
        self._project = project
        self.megabytes: dict[tuple[str, int], float] = {}

    def ours(self, cycles: int) -> float:
        folder = start_long_run(self._project)
        began = time.process_time()  # as the peer's clock starts once its graph and database are set up
        drive_instantly(folder, cycles)
        spent = time.process_time() - began
        fingerprints = max((state_folder() / "written").iterdir(), key=lambda path: path.stat().st_mtime_ns)
        files = [*folder.path.rglob("*.*"), fingerprints]
        self.megabytes["ours", cycles] = sum(path.stat().st_size for path in files) / 1e6
        return 1000 * spent / cycles

    def theirs(self, cycles: int) -> float:
        database = self._project / "graph.sqlite"
        command = [PEERS / "python", PEER_SCRIPTS / "graph.py", str(cycles), database]
        spent = float(subprocess.run(command, check=True, capture_output=True).stdout)
        self.megabytes["theirs", cycles] = database.stat().st_size / 1e6
        database.unlink()
        return 1000 * spent / cycles


def measure() -> Iterator[Row]:
    gc.set_threshold(GC_THRESHOLD)  # as the program does when it starts
    with sealed() as project:
        contest = Contest(project)
        ours, theirs, longer = in_turns(
            partial(contest.ours, 150), partial(contest.theirs, 150), partial(contest.ours, 600)
        )
        contest.theirs(600)
    disk, peer = contest.megabytes, "LangGraph"
    yield Row("Engine CPU a cycle, at 150 cycles", ours, peer, theirs, "ms", 0.5)
    yield Row("The same at 600 cycles", longer, "At 150", ours, "ms", 1.5)
    yield Row("Disk at 600 cycles, ledger files included", disk["ours", 600], peer, disk["theirs", 600], "MB", 0.5)
    yield Row("The same, a quarter of it", disk["ours", 600] / 4, "At 150 cycles", disk["ours", 150], "MB", 1.1)
