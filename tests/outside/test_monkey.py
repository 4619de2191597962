"""Random clicks, drags, scrolls, keys and resizes while agents stream. Set FUZZ=30 for a longer run."""

import asyncio
import os
from random import Random

import pytest
from textual import events
from textual.geometry import Size

from tests.outside.forging import HOSTILE, is_harmless, plant
from tests.support import debaters
from tests.threads.stage import Stage, rule
from tests.ui.pilot import screen_text, using
from thales_tui.catalog.launch import Options
from thales_tui.scripted import Reply, Say
from thales_tui.ui.screens.library import Library
from thales_tui.ui.screens.run import RunScreen

FUZZ = int(os.environ.get("FUZZ", "1"))
SIZES = [(20, 6), (21, 40), (200, 7), (80, 24), (101, 29), (140, 40)]
KEYS = "tab tab left right up down pageup end home enter escape 1 2 3 4 5 6 7 m b slash comma full_stop question_mark"


async def monkey(user, random, acts):
    app, home = user.app, user.app.screen

    def mouse(kind, spot, button=1):
        app.post_message(kind(None, *spot, 0, 0, button, False, False, False, *spot))

    for _ in range(acts):
        here, there = ((random.randrange(app.size.width), random.randrange(app.size.height)) for _ in range(2))
        match random.choice(["click", "click", "double", "drag", "scroll", "resize", "key", "key"]):
            case "click" | "double" as act:
                for kind in [events.MouseDown, events.MouseUp] * (2 if act == "double" else 1):
                    mouse(kind, here)
            case "drag":
                mouse(events.MouseDown, here), mouse(events.MouseMove, there), mouse(events.MouseUp, there)
            case "scroll":
                mouse(random.choice([events.MouseScrollUp, events.MouseScrollDown]), here, 0)
            case "resize":
                size = Size(*random.choice(SIZES))
                app._driver._size = size
                app.post_message(events.Resize(size, size))
            case "key" if (key := random.choice(KEYS.split())) != "escape" or app.screen is not home:
                app.post_message(events.Key(key, None))
        if random.random() < 0.3:
            await user.pilot.pause(0)
            assert is_harmless(screen_text(app))
    app.call_later((handled := asyncio.Event()).set)
    await user.until(handled.is_set)


@pytest.fixture(params=range(FUZZ))
def random(request, monkeypatch):
    async def stay(app):
        pass

    monkeypatch.setattr("thales_tui.ui.app.ThalesApp.action_quit", stay)  # the footer has a key for it
    monkeypatch.setattr("thales_tui.ui.app.ThalesApp.open_url", lambda *_, **__: None)
    return Random(request.param)


async def test_a_live_run(harness, home, protocol, random):
    if protocol == "debate":
        debaters.start(harness, debaters.debate(debaters.newest))
    elif protocol == "thread":
        stage = Stage(harness, home / ".cortex")
        stage.configure(rule("doer", "doer"))
        stage.start()
    else:
        harness.create()
    usual = harness.script
    harness.script = lambda request: Reply(Say(f"{HOSTILE} E1\n\n" * 20), *usual(request).blocks, pace=0.002)
    async with using(harness.project, opening=harness.folder, drive=Options()) as user:
        await user.on(RunScreen)
        await user.until(lambda: user.run.calls.by_key)
        await monkey(user, random, 30)


async def test_a_replay(project, journal_of, protocol, random):
    async with using(project, opening=plant(project, journal_of(protocol)), replay=True) as user:
        await user.on(RunScreen)
        await monkey(user, random, 30)


async def test_the_library(project, random):
    async with using(project) as user:
        await user.on(Library)
        await monkey(user, random, 30)
