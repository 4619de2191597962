"""A damaged or forged run gives a message, never a traceback. Set FUZZ=30 for a run thirty times as long."""

import json
import os
from contextlib import suppress
from random import Random

import pytest
from textual.widgets import TabPane

from tests.outside.forging import ODD_VALUES, damaged, data_of, is_harmless, loads, places, plant
from tests.ui.pilot import using
from thales_tui import catalog
from thales_tui.scripted import billing
from thales_tui.ui.screens.run import RunScreen

FUZZ = int(os.environ.get("FUZZ", "1"))
COMMANDS = [
    ["list"],
    ["status", "theirs"],
    *(["export", "theirs", "--full", "--format", format] for format in ("md", "html", "json")),
    ["note", "theirs", "Hello"],
    ["fork", "theirs"],
    ["resume", "theirs", "--headless", "--trust"],
]


@pytest.mark.parametrize("seed", range(FUZZ))
def test_no_command_ends_in_a_traceback(cli, harness, project, journal_of, protocol, seed):
    harness.script = lambda request: billing()
    random, lines = Random(seed), journal_of(protocol)
    for _ in range(4):
        plant(project, damaged(lines, random))
        for command in COMMANDS:
            outcome = cli(*command)
            assert is_harmless(outcome.out + outcome.err)
            assert not outcome.status or outcome.err


async def look_at(folder, replay, capsys):
    """What is printed if the screen has to stop. Under test, Textual raises the error too."""
    with suppress(Exception):
        async with using(folder.project, opening=folder, replay=replay) as user:
            await user.until(lambda: isinstance(user.app.screen, RunScreen) or user.app._exception)
            screen = user.app.screen
            if replay:
                screen.feed.seek(10_000)
            for pane in screen.query(TabPane):
                screen.open_tab(pane.id)
                await user.pilot.pause(0)
    return " ".join(capsys.readouterr().err.split())


@pytest.mark.parametrize("seed", range(FUZZ))
async def test_no_screen_ends_in_a_traceback(project, journal_of, protocol, seed, capsys):
    random, lines = Random(seed), journal_of(protocol)
    while not loads(folder := plant(project, damaged(lines, random))):
        pass
    printed = await look_at(folder, seed % 2, capsys)
    assert not printed or "damaged or forged" in printed


async def test_a_state_that_cannot_be_drawn_is_one_message(project, journal_of, capsys):
    lines = journal_of("investigation")
    (planned := data_of(lines, "cycle_planned"))["spawns"] = []
    folder = plant(project, lines[: next(line["seq"] for line in lines if line["data"] is planned)])
    printed = await look_at(folder, False, capsys)
    assert "damaged or forged" in printed and "Traceback" not in printed


def test_a_forged_summary_is_harmless(cli, project, journal_of):
    folder, random = plant(project, journal_of("investigation")), Random(0)
    true = catalog.load(folder)[0].summary() | {"journal_bytes": folder.journal.stat().st_size}
    forgeries = ["[" * 100_000, "null", "\ufeff", json.dumps(true | {"cost_usd": 10**400, "branches": [1]})]
    for _ in range(20 * FUZZ):
        told = json.loads(json.dumps(true))
        _, holder, key = random.choice(list(places(told)))
        holder[key] = random.choice([*ODD_VALUES, float("nan"), "\ud800"])
        forgeries.append(json.dumps(told))
    for forgery in forgeries:
        (folder.path / "summary.json").write_text(forgery)
        for outcome in (cli("list"), cli("status", "theirs")):
            assert not outcome.status
            assert is_harmless(outcome.out)
