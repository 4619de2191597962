import asyncio
import hashlib
import shutil

import pytest

from tests.support.agents import story
from tests.ui.pilot import NARROW, screen_text, using
from thales_tui import catalog
from thales_tui.catalog import launch, library
from thales_tui.catalog.fork import fork_run
from thales_tui.ui.app import ThalesApp
from thales_tui.ui.investigation.checkpoint import Checkpoint
from thales_tui.ui.investigation.screen import InvestigationScreen
from thales_tui.ui.modals.copies import Export, Fork
from thales_tui.ui.modals.dialog import Choice
from thales_tui.ui.modals.forms import Form
from thales_tui.ui.screens.library import Library

SAMPLE = "sample-flaky-test"


def fingerprint(folder):
    files = sorted(path for path in folder.path.rglob("*"))
    return [
        (path, path.stat().st_mtime_ns, path.is_file() and hashlib.sha256(path.read_bytes()).digest()) for path in files
    ]


def listed(user):
    return [told["title"] for told in user.app.screen.query_one("Rows").items if not told["sample"]]


async def test_waiting_runs_come_first_forks_stand_under_their_parent_and_damage_hides_nothing(harness):
    harness.create("Waiting one")
    harness.script = story({3: {"status": "stalled"}})
    await harness.drive_async()
    parent = harness.create("Finished one")
    harness.script = story()
    await harness.drive_async()
    harness.create("Newest one")
    fork_run(harness.project, parent, launch.Options(), cycle=2)
    broken = harness.create("Broken one")
    broken.journal.write_bytes(broken.journal.read_bytes().replace(b'"seq":2', b'"seq:2'))
    async with using(harness.project) as user:
        await user.sees("waiting for you")
        assert listed(user) == ["Waiting one", "Newest one", "Finished one", "Finished one", broken.id]
        assert "└ ‖ fork at cycle 2 · Finished one" in screen_text(user.app)
        await user.press("down", "down")
        await user.sees("Give each test its own.")
        await user.press("down", "down")
        await user.sees("Restore")  # one word, since the path before it moves the line breaks
        await user.press("slash", *"THE CART shared")
        await user.until(lambda: "Newest one" not in listed(user))
        assert "Finished one" in listed(user)
        await user.press("escape", "g", "enter")
        await user.on(Checkpoint)


async def test_opening_and_replaying_write_nothing(harness):
    harness.create()
    await harness.drive_async()
    before = fingerprint(harness.folder)
    async with using(harness.project, NARROW) as user:
        await user.sees("completed")
        await user.press("enter")
        await user.sees("Give each test its own.")
        await user.press("r")
        await user.sees("▶")
        await user.press("right_curly_bracket")
        await user.sees("Completed")
        await user.press("escape")
        await user.press("escape")
        await user.on(Library)
    assert fingerprint(harness.folder) == before


async def test_replay_shows_nothing_from_later_and_forks_where_it_stands(project):
    sample = library.find(project, SAMPLE)
    async with using(project, opening=sample, replay=True) as user:
        screen = await user.on(InvestigationScreen)
        await user.press("right_curly_bracket")
        await user.sees("It is the warehouse")
        await user.press("left_curly_bracket", "greater_than_sign")
        await user.until(lambda: screen.feed.run.state.cycle == 1)
        for tab in "1234567":
            await user.press(tab)
            await user.until(lambda: "cycle 1 ·" in screen_text(user.app))
            shown = screen_text(user.app)
            assert not any(
                later in shown for later in ("It is the warehouse", "placebo", "min(stocked", "converg", "Cycle 2 —")
            )
        await user.press("greater_than_sign", "greater_than_sign", "full_stop")
        await user.sees("Thales Checkpoint — Cycle 3")
        await user.press("f")
        await user.on(Checkpoint)
    (fork,) = library.folders(project)
    assert catalog.load(fork)[0].state.cycle == 3


async def test_a_click_on_the_scrubber_seeks_and_the_answer_to_a_checkpoint_is_shown(project):
    async with using(project, opening=library.find(project, SAMPLE), replay=True) as user:
        screen = await user.on(InvestigationScreen)
        await user.press("space")
        await user.pilot.click("Scrubber", offset=(100, 0))
        await user.until(lambda: screen.feed.run.state.cycle > 4)
        await user.sees("⚑ APPROVE")
        await user.press("plus", "plus", "plus", "plus", "plus", "space")
        await user.sees("Completed")


async def test_fork_and_export_are_one_key_each(harness):
    harness.create()
    await harness.drive_async()
    async with using(harness.project) as user:
        await user.sees("completed")
        await user.press("e")
        await user.on(Export)
        await user.press(*"report", "enter")
        await user.on(Library)
        assert "Give each test its own." in (harness.project / "report.html").read_text()
        await user.press("f")
        await user.on(Fork)
        await user.press("3", "enter")
        await user.sees("Forked from")
        await user.press("space")
        await user.sees("Completed")


async def test_evidence_is_linked_struck_and_its_patch_applied(project):
    from thales_tui.scripted.plays import demo

    shutil.copytree(demo.PROJECT, project, dirs_exist_ok=True)
    folder = fork_run(project, library.find(project, SAMPLE), launch.Options())
    run = catalog.load(folder)[0]
    cited = run.state.deliveries[-1].result.evidence_anchors[0].citations[0].evidence
    async with using(project, (140, 60), opening=folder) as user:
        await user.click_text(f"{cited}: ")
        await user.sees("95% interval")
        await user.press("x")
        await user.on(Form)
        await user.press(*"Noisy", "ctrl+s")
        await user.sees("Struck: Noisy")
        await user.press("7")
        await user.sees("stale ·")
        await user.press("6")
        await user.sees("return min(stocked")
        await user.press("A")
        await user.on(Choice)
        await user.click("#yes")
        await user.sees("The patch is applied.")
    assert "return min(stocked" in (project / "stock.py").read_text()


async def test_a_samples_patch_is_not_blamed_on_the_project(project):
    async with using(project, opening=fork_run(project, library.find(project, SAMPLE), launch.Options())) as user:
        await user.sees("A Apply")
        await user.press("A")
        await user.click("#yes")
        await user.sees("Nothing was changed: this patch")


async def test_the_demo_can_be_left_and_found_again(project):
    async with using(project) as user:
        await user.on(Library)
        await user.press("D")
        await user.click("#yes")
        await user.on(InvestigationScreen)
        await user.press("escape")
        await user.until(lambda: isinstance(user.app.screen, Library) and listed(user))
        assert "thales-demo" in user.app.screen.query_one("Rows").current["path"]


@pytest.mark.parametrize("turns", [0, 2, 4, 6, 9])
def test_a_quit_while_a_screen_is_half_built_is_clean(project, turns):
    app = ThalesApp(project, opening=library.find(project, SAMPLE))

    async def leave(pilot):
        while not isinstance(app.screen, InvestigationScreen):
            await asyncio.sleep(0)
        for _ in range(turns):
            await asyncio.sleep(0)
        await app.action_quit()

    app.run(headless=True, auto_pilot=leave)
    assert app.return_code == 0


async def test_the_set_up_can_be_checked_from_the_library(project):
    async with using(project) as user:
        await user.sees("No runs here yet")
        await user.press("H")
        await user.sees("The set-up")
        await user.sees("ANTHROPIC_API_KEY")


async def test_keys_can_be_rebound_and_a_bad_theme_is_named_and_skipped(project, home):
    settings = home / ".config/thales-tui"
    (settings / "themes").mkdir(parents=True)
    (settings / "config.toml").write_text('theme = "mine"\n[keys]\n"library.new" = "N"\n')
    (settings / "themes/mine.toml").write_text('[palette]\nprimary = "#ff8800"\n')
    (settings / "themes/bad.toml").write_text('[palette]\nprimary = "no colour"\n')
    async with using(project) as user:
        await user.sees("N New")
        await user.sees("Skipped the theme")
        assert user.app.theme == "mine"
        assert "New" in [command.title for command in user.app.get_system_commands(user.app.screen)]
        await user.press("question_mark")
        await user.sees("Play this run back")
        await user.press("question_mark", "N")
        await user.sees("New debate")
