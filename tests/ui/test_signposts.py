"""What the screen says about itself is true: hints, acknowledgements, numbers and names."""

import pytest

from tests.support.agents import CONVERGED, story
from tests.ui.pilot import NARROW, screen_text, using
from tests.ui.test_investigation import STALLED, live
from thales_tui.ui.investigation.checkpoint import Checkpoint
from thales_tui.ui.modals.forms import Form


@pytest.fixture
def at_checkpoint(harness):
    harness.script = story(judge=STALLED | {"question": "Is it so? " * 60}, verdicts={})
    harness.create()
    harness.drive()
    return using(harness.project, NARROW, opening=harness.folder)


async def test_a_checkpoints_hint_follows_the_focus_and_ctrl_s_sends_the_reply(at_checkpoint):
    async with at_checkpoint as user:
        await user.sees("←→ choose · esc")
        assert "If you approve" in screen_text(user.app)
        await user.press("ctrl+s", "left")
        await user.sees("enter confirm")
        await user.click("#reply")
        await user.sees("ctrl+s approve")
        await user.press("a", "enter", "b", "ctrl+s")
        answer = await user.until(lambda: user.run.answers.get("checkpoint-1"))
        assert (answer.choice, answer.text) == ("approve", "a\nb")


async def test_a_checkpoints_link_leads_to_the_run_and_the_question_waits(at_checkpoint):
    async with at_checkpoint as user:
        await user.on(Checkpoint)
        await user.click_text("branch-1")
        await user.sees("Branch 1 — Shared cart")
        await user.sees("c: answer")


async def test_a_note_and_an_escalation_are_acknowledged_clear_of_the_foot(at_checkpoint):
    async with at_checkpoint as user:
        await user.on(Checkpoint)
        await user.press("escape", "n")
        await user.on(Form)
        await user.press("x", "ctrl+s")
        await user.sees("Noted.")
        assert "Noted." in screen_text(user.app).splitlines()[0]
        await user.press("s")
        await user.click("#escalate")
        await user.on(Form)
        await user.press("ctrl+s")
        await user.sees("ESCALATE branch-1 is recorded.")


async def test_the_cycle_log_names_stalls_and_gates(harness):
    harness.script = story({3: CONVERGED, 6: CONVERGED})
    async with live(harness, (200, 60)) as user:
        await user.sees("Completed")
        for shown in ("says med", "stall: nothing moved", "but no evidence cycle has run in exploit"):
            assert shown in screen_text(user.app)
