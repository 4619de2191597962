"""What a workspace and the sandbox cost.

Each figure is a median. The things compared take turns, so that a busy machine slows all alike.
"""

import asyncio
import random
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.support import Row, sealed
from thales_tui import catalog
from thales_tui.catalog.launch import Options, start_investigation
from thales_tui.config import SandboxSettings
from thales_tui.tools.base import Context
from thales_tui.tools.bench import Bench
from thales_tui.tools.commands import RUN, Run
from thales_tui.tools.sandbox import sandbox_problem
from thales_tui.tools.trees import Trees

ROUNDS, COMMANDS = 5, 20
TIMES: dict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(name: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    TIMES[name].append(1000 * (time.perf_counter() - began))


def make_project(root: Path, files: int) -> None:
    """Files of about 4 kB, 50 to a folder, committed."""
    chance = random.Random(0)
    for number in range(files):
        path = root / f"src/package_{number // 50}/module_{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"value_{line} = compute({chance.randrange(10**6)})\n" for line in range(150)))
    settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *settings, *command], cwd=root, check=True)


async def never_asked(*question: object) -> tuple[str, str]:
    raise AssertionError("nothing in the sandbox needs approval")


async def take_times(root: Path) -> None:
    folder = start_investigation(root, Options(), "Measure the sandbox")
    run, journal = catalog.load(folder)
    for turn in range(ROUNDS):
        shutil.rmtree(Trees().path)
        bench = Bench(folder, run.lab, journal, SandboxSettings(), lambda event: None, f"turn-{turn}")
        with timed("save"):
            run.lab.base = bench.save_project()
        with timed("prepare"):
            await bench.shell()
        with timed("cp"):
            subprocess.run(["cp", "-r", root / "src", root.parent / f"copy-{turn}"], check=True)
        with timed("workspace"):
            async with bench.workspace(bench.base):
                pass
    for _ in range(COMMANDS):
        with timed("bare"):
            subprocess.run(["bash", "-c", "true"], check=True)
        async with bench.workspace(bench.base) as workspace:
            with timed("sandboxed"):
                assert (await bench.run("true", workspace)).status == 0
        with timed("tool"):
            await RUN.run(Run(command="true"), Context(bench, bench.base, never_asked))


def measure() -> Iterator[Row]:
    if problem := sandbox_problem(SandboxSettings()):
        raise SystemExit(problem)
    with sealed() as project:
        make_project(project, 5_000)
        asyncio.run(take_times(project))
    ms = {name: statistics.median(times) for name, times in TIMES.items()}
    yield Row("A workspace for 5,000 files", ms["workspace"], "`cp -r`", ms["cp"], "ms", 2)
    yield Row("Saving those files, once a run", ms["save"] + ms["prepare"], "`cp -r`", ms["cp"], "ms", None)
    yield Row("What the sandbox adds to a command", ms["sandboxed"] - ms["bare"], "The goal", 50, "ms", 1)
    yield Row("The whole `run` tool on 5,000 files", ms["tool"], "A sandboxed command", ms["sandboxed"], "ms", None)
