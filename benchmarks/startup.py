"""How soon the screen and the quick commands answer."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.support import (
    PEER_SCRIPTS,
    PEERS,
    THALES,
    Row,
    Terminal,
    first_frame,
    in_turns,
    long_run,
    sealed,
    seconds,
)


def settled_memory(command: list[str], project: Path, label: str) -> float:
    with Terminal(command, project) as terminal:
        terminal.wait_for(label)
        terminal.watch(2)
        return terminal.megabytes()


def measure() -> Iterator[Row]:
    with sealed() as project:
        long_run(project, 15)
        apps = [([THALES], project, "15 cycles"), ([str(PEERS / "posting")], project, "Collection")]
        ours, theirs = in_turns(*(partial(first_frame, *app) for app in apps))
        yield Row("Launch to the library, with its runs listed", ours, "Posting", theirs, "s", 0.5)
        ours, theirs = in_turns(*(partial(settled_memory, *app) for app in apps), rounds=1)
        yield Row("Its memory, 2 s later", ours, "Posting", theirs, "MiB", 1)

        def command(*words: str) -> float:
            return seconds(lambda: subprocess.run([THALES, *words], cwd=project, capture_output=True, check=True), 1)

        quick = (("--help",), ("status", "last"), ("list",))
        bare = partial(
            first_frame, [sys.executable, str(PEER_SCRIPTS / "textual_apps.py"), "bare"], project, "A bare app"
        )
        *ours_each, theirs = in_turns(*(partial(command, *words) for words in quick), bare)
        for words, ours in zip(quick, ours_each, strict=True):
            yield Row(f"`{words[0]}`", ours, "A bare Textual app's first frame", theirs, "s", 1.5)
