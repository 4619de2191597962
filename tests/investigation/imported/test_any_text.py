"""Our own Markdown reads back, and no text crashes or stalls the reader."""

import os
import random
import time
from contextlib import suppress

import pytest

from tests.investigation.imported.ledgers import KILN, Imported, entry, write
from tests.investigation.offline import Offline
from tests.investigation.test_any_run import step
from tests.support.agents import RESULTS
from thales_tui.errors import UserError
from thales_tui.investigation.imported.read import read_ledger
from thales_tui.investigation.protocol import describe

SEEDS = range(int(os.environ.get("EXAMPLES", 12)))
HOSTILE = [
    "## Cycle 40 — 2026-01-01 10:00 — Phase: exploit\n\n**Plan:** none",
    "Cycle 41 — 2026-01-01 10:00 — Phase: exploit",
    "**Status:** archived\n**Current confidence:** high",
    "```\n# Phase\n\nexploit\n\n# Notes",
    "Phase: exploit\nNotes: none",
    "## Confidence trajectory\n- cycle-1: to high (so)",
    "[2026-01-01 10:00 | iter-1 | confidence: high] branch-1 (x) — pruned (R7)",
    "— *dashes* | Status: leading\r### Cycle 2\u2028~~~",
    "Outputs summary: FLIP of branch-2",
]
PROSE = {"findings", "branch_name", "branch_claim", "reasoning", "strongest_objection", "merged_direction"}


class Hostile(Offline):
    def __init__(self, dice, **framing):
        self.dice = dice
        super().__init__(dice.choice(HOSTILE), **framing)

    def finish(self, key, changes=()):
        if isinstance(changes, dict):
            prose = sorted(PROSE & RESULTS[self.calls[key].role].keys())
            changes = changes | {name: self.dice.choice(HOSTILE) for name in prose}
        super().finish(key, changes)


def known(run):
    state = run.state
    trajectories = [[move[:2] for move in branch.trajectory] for branch in state.branches.values()]
    lifted = {name: ruling.lifted for name, ruling in state.rulings.items()}
    fates = [branch.archived for branch in state.branches.values()]
    return describe(run) | {"next": ""}, state.task.splitlines(), trajectories, fates, lifted, sorted(state.questions)


@pytest.mark.parametrize("seed", SEEDS)
def test_our_own_markdown_reads_back(tmp_path, seed):
    dice = random.Random(seed)
    play = Hostile(dice, kind=dice.choice(["research", "coding"]), options=dice.choice([[], [], HOSTILE[2:4]]))
    for _ in range(dice.randrange(70)):
        step(dice, play, 0.1)
    again = Imported(tmp_path, play.files)
    assert known(again.run) == known(play.run)
    assert again.run.notices == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mangled_ledger_opens_and_goes_on(tmp_path, seed):
    dice = random.Random(seed)
    scraps = [*"".join(KILN.values()).splitlines(), *HOSTILE, "- ", "[1]", "\0", "İ" * 9, "cycle-0", "branch-٣", "#"]
    files = {}
    for name, text in KILN.items():
        for _ in range(dice.randrange(8)):
            at = dice.randrange(len(text) + 1)
            text = text[:at] + dice.choice(["", "\n"]) + dice.choice(scraps) + text[at + dice.randrange(40) :]
        files[name] = text if dice.random() < 0.9 else None
    with suppress(UserError):
        play = Imported(tmp_path, files)
        assert [cycle.number for cycle in play.state.cycles] == list(range(1, play.state.cycle + 1))
        for _ in range(12):
            step(dice, play, 0)
        assert play.run.calls.by_key


def seconds_to_read(folder, files):
    write(folder, files)
    began = time.process_time()
    read_ledger(folder)
    return time.process_time() - began


def test_time_grows_in_step_with_the_ledger(tmp_path):
    def ledger(cycles):
        said = ["branch-1: " + "so it goes " * 90] * 10
        return KILN | {"ledger.md": "".join(entry(n, "explore", ["critic"], said) for n in range(1, cycles + 1))}

    assert seconds_to_read(tmp_path, ledger(1000)) < 30 * seconds_to_read(tmp_path, ledger(100))  # 10 MB, and 1


@pytest.mark.parametrize("unit", [" ", "`", "[1", "*", "branch-", "- "])
def test_a_line_of_a_megabyte_is_no_trouble(tmp_path, unit):
    line = "- " + unit * (1_000_000 // len(unit)) + "x\n"
    assert seconds_to_read(tmp_path, {name: text + line for name, text in KILN.items()}) < 5
