"""Seeking in a long journal, and listing many runs."""

import random
import shutil
from collections.abc import Iterator
from functools import partial

from benchmarks.support import THALES, Row, first_frame, in_turns, long_run, sealed, seconds
from thales_tui import catalog
from thales_tui.engine.history import History

CYCLES_FOR_50_000_EVENTS = 3_800


def measure() -> Iterator[Row]:
    with sealed() as project:
        folder = long_run(project, CYCLES_FOR_50_000_EVENTS)
        run, journal = catalog.load(folder)
        history, chance = History(run.protocol, journal), random.Random(1)
        worst = max(seconds(partial(history.seek, chance.randint(1, run.seq)), 3) for _ in range(20))
        fold = seconds(partial(catalog.load, folder), 3)
        yield Row(f"Slowest of 20 seeks in {run.seq:,} events", worst * 1000, "A full fold", fold * 1000, "ms", 0.1)
    with sealed() as few:
        many = few.with_name("many")
        original = long_run(few, 6).path
        for project, count in ((few, 9), (many, 1_000)):
            for number in range(count):
                shutil.copytree(original, project / original.relative_to(few).with_name(f"run-{number}"))
        ten, thousand = in_turns(*(partial(first_frame, [THALES], project, "6 cycles") for project in (few, many)))
        yield Row("The library listing 1,000 runs", thousand, "With 10", ten, "s", 2)
