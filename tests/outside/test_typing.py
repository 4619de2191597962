"""What the user types goes where they meant it to."""

import pytest
from textual import events
from textual.widgets import Button, Input, TextArea

from tests.support.agents import story
from tests.support.live import Gate
from tests.ui.pilot import screen_text, using
from thales_tui.catalog.launch import Options
from thales_tui.text import one_line
from thales_tui.ui.investigation.checkpoint import Checkpoint
from thales_tui.ui.modals.copies import Export
from thales_tui.ui.modals.forms import Sender
from thales_tui.ui.screens.library import Library
from thales_tui.ui.screens.new_run import NewRun
from thales_tui.ui.screens.run import RunScreen

TRACEBACK = 'Traceback (most recent call last):\r  File "a.py", line 1\rValueError: [/b] \x1b[31mred\r'
ARRIVED = TRACEBACK.replace("\r", "\n").replace("\x1b", "\ufffd")


@pytest.mark.parametrize("question", ["checkpoint", "criteria"])
async def test_keys_and_clicks_already_on_their_way_answer_nothing(harness, monkeypatch, question):
    harness.script = story({3: {"status": "stalled"}})
    harness.create(**{"criteria": [], "confirm": True} if question == "criteria" else {})
    asked = (await harness.drive_async()).questions
    monkeypatch.setattr("thales_tui.ui.modals.dialog.QUIET_SECONDS", 3600)  # however slow this machine is
    async with using(harness.project, opening=harness.folder) as user:
        while not isinstance(modal := user.app.screen, Sender):
            await user.pilot.pause(0)
        await user.press("ctrl+s", "right", "enter", "tab", "x", "tab", "enter")
        for button in modal.query(Button):
            await user.mouse(*button.region.offset)
        assert user.app.screen is modal and not modal._sending and harness.run.questions == asked
        assert not any("x" in box.text for box in modal.query(TextArea))
        await user.press("escape", "c")  # asked for, it listens at once
        modal = user.app.screen
        assert isinstance(modal, Sender) and not modal.is_deaf
        button = await user.until(lambda: next((each for each in modal.query(Button) if each.region.area), None))
        await user.mouse(*button.region.offset)
        while not harness.run.answers:
            await user.pilot.pause(0.02)


async def test_a_question_waits_for_any_typing(harness, monkeypatch):
    harness.script = story({3: {"status": "stalled"}})
    monkeypatch.setattr("thales_tui.ui.modals.dialog.QUIET_SECONDS", 0)
    harness.create()
    await harness.drive_async()
    async with using(harness.project, opening=harness.folder) as user:
        await user.on(Checkpoint)
        await user.press("escape")
        screen = await user.on(RunScreen)
        for begin in (screen.action_ask, screen.action_search, user.app.action_command_palette, user.app.new_run):
            begin()
            box = await user.until(lambda: isinstance(user.app.focused, Input | TextArea) and user.app.focused)
            screen._put.clear()  # as if it had only just been asked
            screen.tick()
            await user.press("k")
            assert user.app.focused is box and (box.value if isinstance(box, Input) else box.text) == "k"
            await user.press("escape")
            await user.until(lambda: isinstance(user.app.screen, Checkpoint))
            await user.press("escape")


async def test_a_delivery_does_not_take_the_focus_from_a_box(harness):
    harness.script = story(deliverer=(gate := Gate()))
    async with using(harness.project, opening=harness.create(), drive=Options()) as user:
        await user.on(RunScreen)
        await user.press("slash")
        gate.open()
        await user.until(lambda: user.run.ended)
        await user.press("q")
        assert user.app.focused.value == "q"


async def test_a_pasted_traceback_arrives_whole_in_every_box_and_submits_nothing(project):
    async with using(project) as user:

        async def paste_everywhere(kind):
            screen = await user.on(kind)
            for box in screen.query("Input, TextArea"):
                box.clear()
                screen.set_focus(box)
                await user.app.on_event(events.Paste(TRACEBACK))
            await user.until(lambda: all(box.value for box in screen.query(Input)))
            assert {box.value for box in screen.query(Input)} == {one_line(ARRIVED)}
            assert {box.text for box in screen.query(TextArea)} <= {ARRIVED}
            assert user.app.screen is screen and "\x1b" not in screen_text(user.app)

        await user.sees("sample")
        for key, kind in (("e", Export), ("n", NewRun), ("slash", Library)):
            await user.press(key)
            await paste_everywhere(kind)
            await user.press("escape")
        await user.press("ctrl+p")
        await paste_everywhere(type(user.app.screen))
