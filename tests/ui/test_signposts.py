"""What the screen says about itself is true: hints, acknowledgements, numbers and names."""

import threading

import pytest

from tests.support.agents import CONVERGED, story
from tests.support.live import Gate
from tests.ui.pilot import NARROW, WIDE, screen_text, using
from tests.ui.test_investigation import STALLED, live, new_run_form
from thales_tui.catalog import library
from thales_tui.catalog.fork import fork_run
from thales_tui.catalog.launch import Options
from thales_tui.ui import app
from thales_tui.ui.investigation.checkpoint import Checkpoint
from thales_tui.ui.keymap import vetted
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


def on_sample(project, size):
    return using(project, size, opening=library.find(project, "sample-flaky-test"))


@pytest.mark.parametrize("size", [NARROW, (100, 28), (112, 32), WIDE])
async def test_tabs_show_their_numbers_and_keep_them_at_every_size(project, size):
    async with on_sample(project, size) as user:
        await user.sees("7 Delivery")
        assert "1 Agents" in screen_text(user.app)
        await user.press("3")
        await user.sees("Judge verdict")
        await user.press("0")
        await user.until(lambda: user.app.focused and user.app.focused.has_class("branches"))


async def test_a_large_screen_spends_its_room_on_claims_and_not_on_long_lines(project):
    async with on_sample(project, (200, 60)) as user:
        await user.sees("The warehouse depends on the hash")
        prose = next(row for row in screen_text(user.app).splitlines() if "takes whichever warehouse" in row)
        assert "order changes" not in prose


async def test_forks_are_told_apart_by_their_cycle(project):
    for cycle in (2, 5):
        fork_run(project, library.find(project, "sample-flaky-test"), Options(), cycle=cycle)
    async with using(project) as user:
        await user.sees("fork at cycle 2 · Why")
        await user.sees("fork at cycle 5 · Why")


async def test_the_palette_offers_our_themes_first_and_none_that_is_illegible(project):
    async with using(project) as user:
        user.app.search_themes()
        await user.sees("gruvbox")
        shown = screen_text(user.app)
        assert shown.index("thales-light") < shown.index("catppuccin") and "ansi" not in shown
        await user.press(*"light")
        await user.until(lambda: "gruvbox" not in (shown := screen_text(user.app)) and "thales-light" in shown)
        await user.press("enter")
        await user.until(lambda: user.app.theme == "thales-light")


@pytest.mark.parametrize("address", ["http://me:hunter2@localhost:9/v1?key=hunter2", "me:hunter2/x@localhost:9"])
async def test_the_form_names_the_environments_server_without_its_secrets(project, monkeypatch, address):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", address)
    async with using(project) as user:
        await new_run_form(user)
        await user.sees("localhost:9")
        assert "hunter2" not in screen_text(user.app)


async def test_a_taken_key_is_refused_and_the_banner_names_the_keys_in_force(project, home):
    (settings := home / ".config/thales-tui").mkdir(parents=True)
    (settings / "config.toml").write_text('[keys]\n"run.note" = "N"\n"run.export" = "E"\n')
    async with on_sample(project, WIDE) as user:
        await user.sees("run.build_on has that key")
        await user.sees("E: export · N: build on it")
        await user.press("N")
        await user.sees("Judge personas")


@pytest.mark.parametrize(
    ("wanted", "keymap"),
    [
        ({"run.note": "N", "run.build_on": "n"}, {"run.note": "N", "run.build_on": "n"}),
        ({"run.pause": "p", "run.resume": "p"}, {"run.pause": "p", "run.resume": "p", "replay.play": "space"}),
        ({"run.note": "?"}, {}),
        ({"run.note": "ctrl+p"}, {}),
        ({"run.note": "N", "run.build_on": "e"}, {}),
    ],
)
def test_no_rebinding_costs_another_action_its_key(wanted, keymap):
    assert vetted(wanted)[0] == keymap


async def test_word_of_a_slow_opening_goes_once_the_run_is_open(project, monkeypatch):
    gate, feed_for = threading.Event(), app.feed_for
    monkeypatch.setattr(app, "feed_for", lambda *given: gate.wait() and feed_for(*given))
    monkeypatch.setattr("textual.notifications.Notification.has_expired", False)
    async with on_sample(project, WIDE) as user:
        await user.sees("Reading sample")
        gate.set()
        await user.sees("Cycle log")
        assert not user.app._notifications


async def test_a_form_names_the_key_that_sends_it(harness, home):
    (settings := home / ".config/thales-tui").mkdir(parents=True)
    (settings / "config.toml").write_text('[keys]\n"form.send" = "ctrl+g"\n')
    async with using(harness.project, opening=harness.create()) as user:
        await user.until(lambda: user.app._keymap)
        await user.sees("Parked")
        await user.press("n")
        await user.sees("ctrl+g send")


async def test_the_wait_for_the_background_says_that_escape_leaves(harness):
    harness.script = story(prober=(gate := Gate()))
    async with live(harness) as user:
        await user.sees("◐ PROBER")
        await user.press("q")
        await user.click("#background")
        await user.sees("esc leave now")
    gate.open()
