"""Everything else that a user does, at a usual size and at ten times that. None may grow faster than its input."""

import itertools
import os
import random
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.sandbox import make_project
from benchmarks.support import (
    THALES,
    Row,
    Terminal,
    at_a_checkpoint,
    drive,
    first_frame,
    instant_agents,
    prose,
    sealed,
    seconds,
)
from tests.support.debaters import CRITIQUE
from thales_tui.catalog import launch
from thales_tui.catalog.demo import start_demo
from thales_tui.debate.setup import Setup
from thales_tui.engine.events import Answer
from thales_tui.tools.project import Project
from thales_tui.tools.trees import Trees

USUAL_CYCLES = 45
Timings = dict[str, float]


def command(project: Path, *words: str) -> float:
    def run() -> None:
        done = subprocess.run([THALES, *words], cwd=project, capture_output=True)
        assert done.returncode in (0, 3), done.stderr

    return seconds(run, 3)


def search(project: Path) -> float:
    with Terminal([THALES], project) as terminal:
        terminal.wait_for("cycles")
        terminal.watch(1)
        terminal.press("/")
        terminal.watch(0.3)
        pressed = terminal.press("§")
        return terminal.wait_for("0 matches") - pressed


def on_a_run(scale: int) -> Timings:
    with sealed() as project:
        folder = at_a_checkpoint(project, USUAL_CYCLES * scale)
        ledger = project.with_name("ledger")
        shutil.copytree(folder.path, ledger, ignore=shutil.ignore_patterns("journal.jsonl", "summary.json", "inbox"))
        return {
            "`open`": first_frame([THALES, "open", folder.id], project, "ESCALATE"),
            "`replay`": first_frame([THALES, "replay", folder.id], project, "Play/pause"),
            "Search in the library": search(project),
            "`resume`, to its checkpoint": command(project, "resume", folder.id),
            "`note`": command(project, "note", folder.id, "Look again"),
            "`export --full` as HTML": command(project, "export", folder.id, "--format", "html", "--full"),
            "Reading the ledger without its journal": command(project, "status", str(ledger)),
            "`fork`": command(project, "fork", folder.id),
        }


def a_debate(scale: int) -> Timings:
    chance, labels = random.Random(0), itertools.cycle(itertools.permutations("XYZ"))

    def result(role: str) -> dict[str, object]:
        if role == "judge":
            return {"justification": prose(chance, 400), "ranking": list(next(labels))}
        return CRITIQUE if role == "critic" else {"text": prose(chance), "description": "A position"}

    with sealed() as project, instant_agents(result):
        setup = Setup(task="Which?", mode="creative", iterations=30 * scale)
        folder = launch.start_debate(project, launch.Options({"budget": 100_000}), setup)
        return {"A debate": seconds(partial(drive, folder), 1)}


def a_project(scale: int) -> Timings:
    with sealed() as project:
        make_project(project, 5_000 * scale)
        os.sync()  # or the copy competes with the writing of the project itself
        return {"Copying a project": seconds(lambda: Trees().save(project, Project(project).files()), 1)}


def verify() -> Row:
    with sealed() as project:
        folder = start_demo(project)
        drive(folder)
        launch.send(folder, Answer(question="checkpoint-1", choice="approve"))
        drive(folder)
        whole = seconds(
            lambda: subprocess.run([THALES, "verify", "last"], cwd=project, capture_output=True, check=True), 1
        )
        test = ["python3", "-m", "unittest", "-q"]
        bare = seconds(lambda: [subprocess.run(test, cwd=project, capture_output=True) for _ in range(130)], 1)
    return Row("`verify` on the demo", whole, "Its 130 test runs, bare", bare, "s", None)


def measure() -> Iterator[Row]:
    kinds: dict[Callable[[int], Timings], tuple[str, str]] = {
        on_a_run: (f"{USUAL_CYCLES * 10} cycles", str(USUAL_CYCLES)),
        a_debate: ("300 rounds", "30"),
        a_project: ("50,000 files", "5,000"),
    }
    for timings, (large, usual) in kinds.items():
        small = timings(1)
        for what, taken in timings(10).items():
            yield Row(f"{what}, {large}", taken, f"With {usual}", small[what], "s", 12)
    yield verify()
