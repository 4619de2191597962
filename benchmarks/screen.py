"""The real application in a pty: a long file, streaming agents, keys, memory and idling."""

import random
import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.support import PEER_SCRIPTS, THALES, Row, Terminal, at_a_checkpoint, in_turns, long_run, prose, sealed
from tests.support.debaters import debate
from thales_tui.catalog import launch
from thales_tui.debate.setup import Setup
from thales_tui.runs.folder import RunFolder
from thales_tui.scripted import Reply, Request, Say, ScriptedServer

PEER = [sys.executable, str(PEER_SCRIPTS / "textual_apps.py")]
WINDOW = 8  # seconds over which CPU is counted
CYCLES_FOR_A_MEGABYTE = 800  # of ledger.md
KEYS = 200


def streamed_text() -> str:
    chance = random.Random(0)
    paragraphs = (" ".join(filter(str.isalpha, prose(chance, 500).split())) for _ in range(60))
    return "Streaming\n\n" + "".join(
        f"{text}\n\n- **{text[:30].strip()}**\n- `code` and more\n\n" for text in paragraphs
    )


def streaming(request: Request) -> Reply:
    """Word-sized fragments, 50 a second, for longer than any measurement lasts."""
    return Reply(Say(streamed_text()), pace=0.02, fragment=6)


def after_key(terminal: Terminal, key: str, label: str) -> float:
    pressed = terminal.press(key)
    return terminal.wait_for(label) - pressed


def long_file(project: Path) -> Row:
    folder = long_run(project, CYCLES_FOR_A_MEGABYTE)
    ledger = folder.path / "ledger.md"

    def shown(command: list[str], ready: str, key: str) -> float:
        with Terminal(command, project) as terminal:
            terminal.wait_for(ready)
            terminal.watch(1)
            return after_key(terminal, key, "Thales Ledger")

    ours = partial(shown, [THALES, "open", folder.id], "Cycle log", "4")
    medians = in_turns(ours, partial(shown, [*PEER, "static", str(ledger)], "Ready", "4"), rounds=2)
    return Row(
        f"A {ledger.stat().st_size / 1e6:.1f} MB ledger.md on screen",
        medians[0],
        "Static with Rich's Markdown",
        medians[1],
        "s",
        0.05,
    )


def share_of_a_core(terminal: Terminal, but_the_engine: bool = False) -> float:
    before = terminal.cpu(but_the_engine)
    terminal.watch(WINDOW)
    return 100 * (terminal.cpu(but_the_engine) - before) / WINDOW


def seven_streams(project: Path) -> Iterator[Row]:
    usual = debate()
    with ScriptedServer(lambda request: streaming(request) if request.role == "ballot" else usual(request)) as server:
        folder = launch.start_debate(project, launch.Options({"base_url": server.url}), Setup(task="Why?", judges=7))
        with Terminal([THALES, "resume", folder.id], project) as terminal:
            terminal.wait_for("judging")
            after_key(terminal, "3", "Judge 7")
            terminal.watch(1)
            screen, whole = share_of_a_core(terminal, but_the_engine=True), share_of_a_core(terminal)
    (text := project / "streamed.md").write_text(streamed_text())
    with Terminal([*PEER, "streams", str(text)], project) as terminal:
        terminal.wait_for("Streaming")
        terminal.watch(1)
        theirs = share_of_a_core(terminal)
    yield Row(
        "The screen's CPU, with 7 agents at 50 fragments a second", screen, "MarkdownStream at 10 Hz", theirs, "%", 0.5
    )
    yield Row("The same, with the engine and the SDK too", whole, "MarkdownStream, fed for free", theirs, "%", None)


@contextmanager
def live_at(project: Path, cycles: int) -> Iterator[tuple[Terminal, RunFolder]]:
    """A long run, resumed on screen, with its next cycle's agents streaming."""
    folder = long_run(project, cycles)
    with (
        ScriptedServer(streaming, keep_requests=False) as server,
        Terminal([THALES, "resume", folder.id, "--base-url", server.url], project) as terminal,
    ):
        terminal.wait_for("Streaming")
        terminal.watch(1)
        yield terminal, folder


def key_to_repaint(terminal: Terminal) -> float:
    """The 99th percentile, in ms, for keys that switch between the streaming agents and the verdicts."""
    chance, times = random.Random(0), []
    for key, label in [("3", "Judge verdict"), ("1", "PROBER")] * (KEYS // 2):
        terminal.watch(chance.uniform(0.05, 0.15))
        times.append(after_key(terminal, key, label))
    return 1000 * statistics.quantiles(times, n=100)[-1]


def keys_and_memory(project: Path) -> Iterator[Row]:
    latency, live, replayed = {}, {}, {}
    for cycles in (4, 499):
        with live_at(project, cycles) as (terminal, _):
            latency[cycles] = key_to_repaint(terminal)
    yield Row("Key to repaint at p99, streaming, in cycle 5", latency[4], "The goal", 50, "ms", 1)
    yield Row("The same in cycle 500", latency[499], "The goal", 50, "ms", 1)
    for cycles in (16, 151):
        with live_at(project, cycles) as (terminal, folder):
            live[cycles] = terminal.megabytes()
        with Terminal([THALES, "replay", folder.id], project) as terminal:
            terminal.wait_for("Play/pause")
            terminal.press("}")
            terminal.watch(3)
            replayed[cycles] = terminal.megabytes()
    yield Row("Memory, live, after 150 cycles", live[151], "After 15", live[16], "MiB", 1.5)
    yield Row("Memory in replay, 150 cycles", replayed[151], "15 cycles", replayed[16], "MiB", 1.5)


def idle(project: Path) -> Row:
    folder = at_a_checkpoint(project, 15)
    with Terminal([THALES, "resume", folder.id], project) as terminal:
        terminal.wait_for("ESCALATE")
        terminal.watch(2)
        return Row("CPU while waiting at a checkpoint", share_of_a_core(terminal), "The goal", 1, "%", 1)


def measure() -> Iterator[Row]:
    with sealed() as project:
        yield long_file(project)
    with sealed() as project:
        yield from seven_streams(project)
    with sealed() as project:
        yield from keys_and_memory(project)
    with sealed() as project:
        yield idle(project)
