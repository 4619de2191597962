"""What a workspace and the sandbox cost: python -m benchmarks.sandbox [FILES]

Each figure is a median. The things compared take turns, so that a busy machine slows all alike.
"""

import asyncio
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thales_tui import catalog
from thales_tui.catalog.launch import Options, start_investigation
from thales_tui.config import SandboxSettings
from thales_tui.tools.base import Context
from thales_tui.tools.bench import Bench
from thales_tui.tools.commands import RUN, Run
from thales_tui.tools.sandbox import sandbox_problem
from thales_tui.tools.trees import Trees

COPY_GOAL, COMMAND_GOAL = 2, 50  # times cp -r; milliseconds more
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


async def measure(root: Path) -> bool:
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

    ms = {name: statistics.median(times) for name, times in TIMES.items()}
    ratio, extra = ms["workspace"] / ms["cp"], ms["sandboxed"] - ms["bare"]
    print(f"a new workspace {ms['workspace']:.0f} ms, cp -r {ms['cp']:.0f} ms: {ratio:.2f} times (goal: {COPY_GOAL})")
    print(f"once a run: {ms['save']:.0f} ms to save the project, {ms['prepare']:.0f} ms for its history and toolchain")
    print(
        f"a sandboxed command {ms['sandboxed']:.0f} ms, bare {ms['bare']:.0f} ms: +{extra:.0f} (goal: +{COMMAND_GOAL})"
    )
    print(f"the whole run tool, with resetting and saving the copy: {ms['tool']:.0f} ms")
    return ratio <= COPY_GOAL and extra <= COMMAND_GOAL


if __name__ == "__main__":
    if problem := sandbox_problem(SandboxSettings()):
        sys.exit(problem)
    with tempfile.TemporaryDirectory() as scratch:
        # Keep the user's settings and tree store out of it.
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=f"{scratch}/home", PATH=path)
        make_project(Path(scratch) / "project", int(sys.argv[1]) if sys.argv[1:] else 5_000)
        sys.exit(not asyncio.run(measure(Path(scratch) / "project")))
