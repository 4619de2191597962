"""Make sample_ledgers/ again with the real engine: python scripts/make_samples.py [NAME...]"""

import asyncio
import os
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import ModuleType
from typing import Any

from thales_tui.catalog import launch
from thales_tui.catalog.demo import start_demo
from thales_tui.catalog.threads import start_thread
from thales_tui.engine.driver import Engine
from thales_tui.engine.events import Answer
from thales_tui.runs.folder import RunFolder
from thales_tui.scripted.plays import bakery, lost_cent, receipts, reminders

SAMPLES = Path(__file__).resolve().parents[1] / "sample_ledgers"
STAGE = Path("/tmp/thales-samples")  # fixed, because commands' output can name the project's folder


def finish(folder: RunFolder, *answers: tuple[str, str]) -> RunFolder:
    """Drive a run to its end, giving each checkpoint the next choice and text."""
    for answer in [*answers, None]:
        with launch.ready(folder, launch.Options(paced=True)) as (recorder, settings):
            asyncio.run(Engine(recorder, settings).drive())
        run = recorder.run
        if run.failures or not (run.questions if answer else run.status == "completed"):
            raise RuntimeError("\n".join([f"{folder.id} left its script. {run.reason}", *run.progress]))
        if answer:
            launch.send(folder, Answer(question=next(iter(run.questions)), choice=answer[0], text=answer[1]))
    return folder


def from_papers(name: str, play: ModuleType, **framing: Any) -> RunFolder:
    (project := STAGE / name).mkdir()
    flags = {"allow": play.STORY.commands, "web": False}
    options = launch.Options(flags, attach=sorted(play.PAPERS.iterdir()), script=name)
    return launch.start_investigation(project, options, play.TASK, criteria=play.CRITERIA, kind="research", **framing)


def debate(name: str) -> RunFolder:
    (project := STAGE / "receipts").mkdir()
    folder = launch.start_debate(project, launch.Options(script="receipts"), receipts.SETUP)
    return RunFolder(folder.path.rename(folder.path.with_name(name)))  # handoff.json names its own folder


def thread(name: str) -> RunFolder:
    project = shutil.copytree(lost_cent.PROJECT, STAGE / "bills", ignore=shutil.ignore_patterns("__pycache__"))
    options = launch.Options({"allow": lost_cent.COMMANDS, "web": False}, script="bills")
    folder = start_thread(project, options, "fix", lost_cent.TASK)
    return RunFolder(folder.path.rename(folder.path.with_name(name)))  # prompts name the artifact's folder


MAKERS: dict[str, Callable[[], RunFolder]] = {
    "sample-flaky-test": lambda: finish(
        start_demo(STAGE, STAGE / "shop"), ("approve", "Yes. Customers should pay the shipping that we quoted.")
    ),
    "sample-dense-bread": lambda: finish(from_papers("bakery", bakery), ("redirect", bakery.REDIRECT)),
    "sample-reminder-tie": lambda: finish(from_papers("reminders", reminders, options=reminders.OPTIONS)),
    "sample-receipts-debate": lambda: finish(debate("sample-receipts-debate")),
    "sample-lost-cent-thread": lambda: finish(thread("sample-lost-cent-thread")),
}


def make(name: str) -> str:
    # Keep the maker's own settings out of the sample, and the sample out of their trust file.
    os.environ.update({f"XDG_{kind}_HOME": str(STAGE / f".{name}" / kind) for kind in ("CONFIG", "STATE", "CACHE")})
    folder = MAKERS[name]()
    journal = folder.journal.read_text()
    if leaked := [str(path) for path in (SAMPLES.parent, Path.home()) if f"{path}/" in journal]:
        raise RuntimeError(f"{name} names a folder of this machine: {leaked}")
    shutil.rmtree(SAMPLES / name, ignore_errors=True)
    shutil.copytree(folder.path, SAMPLES / name, ignore=shutil.ignore_patterns(".*", "inbox"))
    return name


def main(names: list[str]) -> None:
    if unknown := set(names) - MAKERS.keys():
        sys.exit(f"There is no sample {', '.join(sorted(unknown))}. Choose from: {', '.join(MAKERS)}")
    if STAGE.exists():
        sys.exit(f"{STAGE} is in use. If no samples are being made, remove it.")
    STAGE.mkdir()
    try:
        with ProcessPoolExecutor(len(names)) as pool:
            for name in pool.map(make, names):
                print(f"Made {name}")
    finally:
        shutil.rmtree(STAGE)


if __name__ == "__main__":
    main(sys.argv[1:] or list(MAKERS))
