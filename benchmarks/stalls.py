"""The longest that anything holds the screen, on inputs ten times the usual size.

The clock is the CPU time of the event loop's thread, so other work on the machine does not count. A garbage
collection counts in whichever thread it runs, since it holds them all.
Run this file alone to see every action: python -m benchmarks.stalls
"""

import asyncio
import gc
import itertools
import random
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from textual import events

from benchmarks.support import Row, at_a_checkpoint, drive, instant_agents, long_run, prose, sealed
from benchmarks.thread import STEPS, step_times
from tests.support.debaters import CRITIQUE
from tests.ui.pilot import screen_text
from thales_tui.catalog import launch, library
from thales_tui.debate.setup import Setup
from thales_tui.ui.app import ThalesApp

GOAL_MS = 100
SIZE = (200, 60)
Action = tuple[str, str, str]  # its name, its keys, and a text that shows when it is done


def tabs(count: int) -> list[Action]:
    return [(f"tab {n}", f"{n} left left right end home", "") for n in range(1, count + 1)]


def on_any_run(count: int) -> list[Action]:
    return [
        *tabs(count),
        ("search", "slash t h e enter enter section_sign escape", ""),
        ("help", "question_mark question_mark", ""),
        ("palette", "ctrl+p", "Search for commands"),
        ("export", "escape e enter", "Saved"),
        ("replay", "r", "Play/pause"),
        ("seek", "right_curly_bracket less_than_sign comma left_curly_bracket greater_than_sign", ""),
        ("replay's tabs", " ".join(f"{n} right_curly_bracket less_than_sign" for n in range(1, count + 1)), ""),
        ("fork", "f", "Forked from"),
        ("back", "escape escape escape", "Library"),
    ]


async def sweep(app: ThalesApp, actions: list[Action]) -> dict[str, float]:
    """Milliseconds of each action's longest stall."""
    stalls: dict[str, float] = {}
    doing, looking, collecting_since = "", 0.0, 0.0

    def held(seconds: float) -> None:
        stalls[doing] = max(stalls.get(doing, 0), 1000 * seconds)

    def time_collection(phase: str, facts: dict[str, int]) -> None:
        nonlocal collecting_since
        if phase == "stop":
            held(time.thread_time() - collecting_since)
        collecting_since = time.thread_time()

    def shows(words: str) -> bool:
        """This paints the whole screen, which is the benchmark's work and not the app's."""
        nonlocal looking
        began, found = time.thread_time(), words in screen_text(app)
        looking += time.thread_time() - began
        return found

    async def beat() -> None:
        while True:
            began = time.thread_time() - looking
            await asyncio.sleep(0)
            held(time.thread_time() - looking - began)
            time.sleep(0.0005)  # lets workers have the interpreter

    async with app.run_test(size=SIZE, notifications=True) as pilot:
        beating = asyncio.create_task(beat())
        gc.callbacks.append(time_collection)
        for name, keys, awaited in actions:
            doing = name
            for key in keys.split():
                app.post_message(events.Key(key, "§" if key == "section_sign" else key if len(key) == 1 else None))
                await pilot.pause(0.12)  # a run's screen repaints ten times a second
            deadline = time.monotonic() + 120
            while not shows(awaited) or getattr(app.screen, "is_deaf", False):
                assert time.monotonic() < deadline, f"{name} never showed {awaited!r}:\n{screen_text(app)}"
                await asyncio.sleep(0.3)
            await asyncio.sleep(0.3)
        beating.cancel()
        gc.callbacks.remove(time_collection)
    return stalls


def an_investigation(project: Path) -> list[Action]:
    at_a_checkpoint(project, 450)
    return [
        ("list", "", "450 cycles"),
        ("open", "enter", "ESCALATE"),
        ("brief", "escape 1 b escape", ""),
        *on_any_run(7),
    ]


def an_imported_ledger(project: Path) -> list[Action]:
    folder = long_run(project, 450)
    own = shutil.ignore_patterns("journal.jsonl", "summary.json", "inbox")
    shutil.copytree(folder.path, folder.path.with_name("ledger"), ignore=own)
    shutil.rmtree(folder.path)
    return [("list", "", "450 cycles"), ("import", "enter", "Cycle log"), *tabs(7), ("copy", "space", "Forked from")]


def a_debate(project: Path) -> list[Action]:
    chance, labels = random.Random(0), itertools.cycle(itertools.permutations("XYZ"))

    def result(role: str) -> dict[str, object]:
        if role == "judge":
            return {"justification": prose(chance, 400), "ranking": list(next(labels))}
        return CRITIQUE if role == "critic" else {"text": prose(chance, 8_000), "description": "A position"}

    with instant_agents(result):
        setup = Setup(task="Which?", mode="creative", iterations=300, evals=True)
        drive(launch.start_debate(project, launch.Options({"budget": 100_000}), setup))
    return [("list", "", "300 rounds"), ("open", "enter", "Reports"), *on_any_run(5)]


def a_thread(project: Path) -> list[Action]:
    step_times(project, persists=False)
    return [("list", "", " steps"), ("open", "enter", "Pipeline"), ("add", "a escape", ""), *on_any_run(4)]


def a_library(project: Path) -> list[Action]:
    original = long_run(project, 6).path
    for number in range(999):
        shutil.copytree(original, original.with_name(f"run-{number}"))
    return [
        ("list", "", "1,000 runs"),
        ("move", "end home pagedown down", ""),
        ("search", "slash c a r t", " matches"),
        ("new run", "escape n ctrl+t ctrl+t ctrl+t", "roughly"),
        ("check the set-up", "escape H", "settings"),
    ]


def the_demo(project: Path) -> list[Action]:
    place = [told["id"] for told in library.summaries(project)].index("sample-flaky-test")
    return [
        ("list", "", "sample"),
        ("open", "down " * place + "enter", "Cycle log"),
        ("verify", "v", "claims hold"),
        ("start", "escape escape D right right enter", "Cycle log"),
        ("stream", "", "ESCALATE"),
    ]


SUBJECTS: dict[str, Callable[[Path], list[Action]]] = {
    "the demo": the_demo,
    "450 cycles": an_investigation,
    "an imported ledger of 450 cycles": an_imported_ledger,
    "a debate of 300 rounds": a_debate,
    f"a thread of {STEPS} steps": a_thread,
    "a library of 1,000 runs": a_library,
}


def stalls_of(subject: str) -> dict[str, float]:
    with sealed() as project:
        actions, app = SUBJECTS[subject](project), ThalesApp(project)
        with app.collector.in_charge():
            return asyncio.run(sweep(app, actions))


def measure() -> Iterator[Row]:
    for subject in SUBJECTS:
        action, longest = max(stalls_of(subject).items(), key=lambda item: item[1])
        yield Row(f"The screen's longest stall, on {subject} ({action})", longest, "The limit", GOAL_MS, "ms", 1)


if __name__ == "__main__":
    for each in SUBJECTS:
        print(each, {action: round(longest) for action, longest in stalls_of(each).items()}, flush=True)
