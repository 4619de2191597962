"""What the benchmarks share: a sealed environment, long runs made quickly, and a terminal to time."""

import asyncio
import fcntl
import os
import random
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from pydoc_data import topics
from unittest.mock import patch

from tests.support.agents import RESULTS
from thales_tui.agents.events import Charge, Turn
from thales_tui.agents.service import Service
from thales_tui.catalog import launch
from thales_tui.engine.driver import Engine
from thales_tui.engine.events import Answer, Pause, QuestionOpened
from thales_tui.runs import inbox
from thales_tui.runs.folder import RunFolder

THALES = str(Path(sys.executable).with_name("thales-tui"))
PEER_SCRIPTS = Path(__file__).resolve().with_name("peers")
PEERS = PEER_SCRIPTS.parents[1] / ".cache/peers/bin"  # `make bench` installs them
PAYLOAD = 2_048  # characters that each agent hands in
_TEXT = " ".join(" ".join(topics.topics.values()).split())  # Python's own reference manual
_PROSE = {"prober": "findings", "challenger": "attack_vectors", "judge": "reasoning", "critic": "overclaim_risks"}


@dataclass(frozen=True)
class Row:
    """One line of the table. The goal is met if `ours / theirs` is at most `goal`."""

    what: str
    ours: float
    against: str
    theirs: float
    unit: str
    goal: float | None

    @property
    def met(self) -> bool:
        return self.goal is None or self.ours <= self.goal * self.theirs

    def __str__(self) -> str:
        goal = "" if self.goal is None else f"{self.goal:.3g}, {'met' if self.met else '**missed**'}"
        ours, theirs = (
            f"{value:,.0f} {self.unit}" if value >= 100 else f"{value:.3g} {self.unit}"
            for value in (self.ours, self.theirs)
        )
        return f"| {self.what} | {ours} | {self.against} | {theirs} | {self.ours / self.theirs:.3g} | {goal} |"


@contextmanager
def sealed() -> Iterator[Path]:
    """An empty project and an empty home, with none of the user's settings, keys or proxies."""
    with tempfile.TemporaryDirectory() as scratch:
        home, project = Path(scratch, "home"), Path(scratch, "project")
        home.mkdir()
        project.mkdir()
        environment = {"HOME": str(home), "PATH": os.environ["PATH"], "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        with patch.dict(os.environ, environment, clear=True):
            yield project


def prose(chance: random.Random, length: int = PAYLOAD) -> str:
    """A different text each time, which compresses no better than English does."""
    start = chance.randrange(len(_TEXT) - length)
    return _TEXT[start : start + length]


def instant_result(role: str, chance: random.Random) -> dict[str, object]:
    """An answer that keeps an investigation going, with three agents in each evidence cycle."""
    result = RESULTS[role] | ({_PROSE[role]: prose(chance)} if role in _PROSE else {})
    if role == "prober":
        return result | {"confidence": chance.choice(["low", "med", "high"])}
    return result


@contextmanager
def instant_agents(result: Callable[[str], dict[str, object]]) -> Iterator[None]:
    """Agents that answer at once, with no SDK and no HTTP, so that only the engine is measured."""

    async def turn(self: Service, call: object, model: object, conversation: object) -> Turn:
        use = {"type": "tool_use", "id": "use", "name": call.submit, "input": result(call.role)}
        return Turn(content=[use], stop_reason="tool_use", seconds=1, charge=Charge(fresh=1000, output=500, usd=0.01))

    with patch.object(Service, "turn", turn):
        yield


def drive_for(folder: RunFolder, cycles: int, on_record: Callable[[object], None] = lambda record: None) -> None:
    """Drive an investigation for some cycles, approving each checkpoint, and pause it."""
    with launch.ready(folder, launch.Options()) as (recorder, settings):

        def steer(record: object) -> None:
            on_record(record)
            if isinstance(record.event, QuestionOpened):
                inbox.post(folder, Answer(question=record.event.id, choice="approve"))
            if record.event.tag == "cycle_planned" and record.event.number == cycles:
                inbox.post(folder, Pause())

        recorder.listener = steer
        asyncio.run(Engine(recorder, settings, wait=True).drive())


def start_long_run(project: Path, **flags: object) -> RunFolder:
    options = launch.Options({"budget": 100_000, **flags})
    return launch.start_investigation(
        project, options, "Why?", criteria=["A cause"], options=["State", "Clock", "Network"]
    )


def drive_instantly(folder: RunFolder, cycles: int) -> None:
    chance = random.Random(cycles)
    with instant_agents(lambda role: instant_result(role, chance)):
        drive_for(folder, cycles)


def long_run(project: Path, cycles: int) -> RunFolder:
    drive_instantly(folder := start_long_run(project), cycles)
    return folder


def drive(folder: RunFolder) -> None:
    with launch.ready(folder, launch.Options()) as (recorder, settings):
        asyncio.run(Engine(recorder, settings).drive())


def at_a_checkpoint(project: Path, cycles: int) -> RunFolder:
    """`cycles` is a multiple of 15."""
    folder, chance = long_run(project, cycles), random.Random(0)
    with instant_agents(lambda role: instant_result(role, chance)):
        drive(folder)
    return folder


def seconds(action: Callable[[], object], times: int = 5) -> float:
    def once() -> float:
        began = time.perf_counter()
        action()
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(times))


class Terminal:
    """A program in a real 120x40 pty, with no emulator behind it: the clock stops when the bytes arrive."""

    def __init__(self, command: Sequence[str], cwd: Path) -> None:
        self._ours, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
        self.began = time.perf_counter()
        self.process = subprocess.Popen(
            command, cwd=cwd, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
        )
        os.close(theirs)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *error: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._ours)

    def wait_for(self, text: str, patience: float = 30) -> float:
        """The time at which some text was written."""
        seen, deadline = b"", time.perf_counter() + patience
        while text.encode() not in seen:
            if not select.select([self._ours], [], [], max(0, deadline - time.perf_counter()))[0]:
                raise TimeoutError(f"{text!r} never appeared; the last output was {seen[-500:]!r}")
            seen = seen[-2000:] + os.read(self._ours, 1 << 20)
        return time.perf_counter()

    def watch(self, duration: float) -> None:
        deadline = time.perf_counter() + duration
        while (left := deadline - time.perf_counter()) > 0:
            if select.select([self._ours], [], [], left)[0]:
                os.read(self._ours, 1 << 20)

    def press(self, keys: str) -> float:
        os.write(self._ours, keys.encode())
        return time.perf_counter()

    def cpu(self, but_the_engine: bool = False) -> float:
        """Seconds of CPU so far. The engine's thread is the busiest after the main one."""
        threads = sorted(
            Path(f"/proc/{self.process.pid}/task").glob("*/schedstat"), key=lambda path: int(path.parent.name)
        )
        if but_the_engine:
            threads.remove(max(threads[1:], key=lambda thread: int(thread.read_text().split()[0])))
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def first_frame(command: Sequence[str], cwd: Path, label: str) -> float:
    with Terminal(command, cwd) as terminal:
        return terminal.wait_for(label) - terminal.began


def in_turns(*contestants: Callable[[], float], rounds: int = 5) -> list[float]:
    """Each one's median, measured in turns after a round that is thrown away."""
    measured = [[contestant() for contestant in contestants] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*measured, strict=True)]
