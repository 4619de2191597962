"""The crash tests at full size, which is too slow for CI.

python scripts/kill_test.py kills [--count 200]        SIGKILL at seeded moments, over the three protocols
python scripts/kill_test.py cuts [--every N] [NAME...] each sample, cut at every event and within every line
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

from thales_tui.catalog import library
from thales_tui.scripted import ScriptedServer
from thales_tui.tools import commands
from thales_tui.tools.bench import Bench

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))
short, cuts, kills = (import_module(f"tests.crashes.{name}") for name in ("short", "cuts", "kills"))

Check = Callable[[], object]


def kill_checks(stage: Path, count: int) -> Iterator[tuple[str, list[Check]]]:
    for index, protocol in enumerate(short.PROTOCOLS):
        with ScriptedServer(short.script) as server:
            short.finish(whole := short.start(protocol, Path(tempfile.mkdtemp(dir=stage)), server.url))
            seeds = range(index, count, len(short.PROTOCOLS))
            projects = {seed: Path(tempfile.mkdtemp(dir=stage)) for seed in seeds}
            yield protocol, [partial(kills.check_kill, whole, projects[seed], server, seed) for seed in seeds]


def measure_each_tree_once() -> None:
    """Or each cut of the flaky-test sample would repeat a hundred test runs."""
    real, known = commands.trials, {}

    async def trials(bench: Bench, command: str, runs: int, trees: list[str]) -> object:
        if (key := (command, runs, *trees)) not in known:
            known[key] = await real(bench, command, runs, trees)
        return known[key]

    commands.trials = trials


def cut_checks(stage: Path, names: list[str], every: int) -> Iterator[tuple[str, list[Check]]]:
    measure_each_tree_once()
    for sample in library.samples():
        if sample.id in names or not names:
            places = cuts.places(sample)[::every]
            yield sample.id, [partial(cuts.check_sample_cut, sample, stage, *place) for place in places]


def failures_in(groups: Iterable[tuple[str, list[Check]]]) -> int:
    total = 0
    for name, checks in groups:
        failed = late = 0
        for check in checks:
            try:
                late += check() is False
            except Exception as error:
                failed += 1
                print(f"{name}: {error!r}", flush=True)
        print(f"{name}: {len(checks)} tried, {failed} failed" + f", {late} came after the end" * bool(late), flush=True)
        total += failed
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sweep", choices=["kills", "cuts"])
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--every", type=int, default=1)
    given = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as temporary:
        stage = Path(temporary).resolve()
        for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "THALES_", "XDG_"))]:
            del os.environ[name]
        os.environ.update(HOME=str(stage / "home"), PYTHONPATH=str(ROOT))
        killing = given.sweep == "kills"
        failed = failures_in(
            kill_checks(stage, given.count) if killing else cut_checks(stage, given.names, given.every)
        )
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
