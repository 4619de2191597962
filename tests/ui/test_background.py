"""What "Go on in the background" finishes here, and what it hands on."""

import asyncio

import pytest

from tests.support.agents import story
from tests.support.live import Gate
from tests.threads.stage import Stage
from tests.ui.pilot import using
from tests.ui.test_investigation import STALLED, live
from thales_tui import catalog
from thales_tui.catalog.launch import Options
from thales_tui.investigation.events import FollowUpAsked
from thales_tui.scripted import Call, Reply


@pytest.fixture
def handed_on(monkeypatch):
    commands = []
    monkeypatch.setattr("thales_tui.ui.driving._in_background", lambda cwd, *words: commands.append(words[0]))
    return commands


async def leave(user, gate=None):
    await user.press("ctrl+q")
    await user.click("#background")
    if gate:
        await user.sees("Leave now")
        gate.open()
    async with asyncio.timeout(30):
        for job in user.app.at_work:
            await asyncio.to_thread(job.done.wait, 30)
    return " ".join(job.see_off(True)[0] for job in user.app._left_running)


async def test_a_run_that_was_pausing_stays_parked(harness, handed_on):
    harness.script = story(prober=(gate := Gate()))
    async with live(harness) as user:
        await user.sees("◐ PROBER")
        await user.press("space")
        await user.sees("Pausing")
        assert "is parked" in await leave(user, gate) and not handed_on


async def test_a_follow_up_finishes_and_a_resume_behind_it_is_handed_on(harness, handed_on):
    gate = Gate()

    def in_two_turns(request):
        return None if request.turn else gate(request) or Reply(Call("read_ledger", {"file": "ledger.md"}))

    harness.script = story(judge=STALLED, verdicts={}, follow_up=in_two_turns)
    await asyncio.to_thread(harness.drive)
    harness.answer("approve")
    harness.send(FollowUpAsked(text="Why?"))
    async with using(harness.project, opening=harness.folder) as user:
        user.app.drive(harness.folder, asides_only=True)
        await asyncio.to_thread(gate.wait)
        await user.sees("Parked")
        await user.press("space")
        await user.until(lambda: user.app._queued)
        await leave(user, gate)
    assert handed_on == ["resume"] and all(asked.answer for asked in harness.run.state.follow_ups.values())


async def test_a_thread_that_only_waits_holds_nobody_up(harness, home, handed_on, monkeypatch):
    monkeypatch.delenv("CORTEX_HOME", raising=False)
    stage = Stage(harness, home / ".cortex")
    stage.configure()
    stage.plays["doer"] = [Call("thread_wait", {"on_threads": [stage.start().id]})]
    waiting = stage.start()
    async with using(harness.project, opening=waiting, drive=Options()) as user:
        await user.until(lambda: catalog.load(waiting)[0].state.agenda[:1] == ["wait"])
        assert "is parked" in await leave(user) and not handed_on
