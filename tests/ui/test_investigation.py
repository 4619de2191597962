import threading

from tests.support.agents import CONVERGED, CONVERGING, story
from tests.ui.pilot import NARROW, WIDE, screen_text, using
from thales_tui.catalog import library
from thales_tui.catalog.launch import Options
from thales_tui.drafts import Draft
from thales_tui.scripted import Reply, Say, Stall, Think, throttled
from thales_tui.ui.investigation.checkpoint import Checkpoint
from thales_tui.ui.investigation.screen import InvestigationScreen
from thales_tui.ui.modals.dialog import Choice
from thales_tui.ui.modals.forms import Form
from thales_tui.ui.modals.limits import Limits
from thales_tui.ui.screens.library import Library
from thales_tui.ui.screens.new_run import NewRun

STALLED = {"status": "stalled"}
TRACEBACK = 'Traceback (most recent call last):\r  File "a.py", line 1\r\tboom[0]\rValueError: [/b]\r'


def live(harness, size=WIDE, **flags):
    return using(harness.project, size, opening=harness.folder or harness.create(), drive=Options(flags))


async def new_run_form(user):
    await user.on(Library)
    await user.press("n")
    return await user.on(NewRun)


async def test_a_typed_task_goes_through_explore_and_exploit_to_a_delivery(harness, monkeypatch):
    monkeypatch.setenv("THALES_BASE_URL", harness.server.url)
    async with using(harness.project) as user:
        await new_run_form(user)
        await user.press(*"Why flaky?", "ctrl+s")
        await user.sees("Are these the right acceptance criteria?")
        await user.on(Form)
        await user.press("tab", "end", *" and a fix")
        await user.click("#send")
        await user.sees("Give each test its own.")
        await user.sees("Completed")
        state = user.run.state
        assert [cycle.phase for cycle in state.cycles] == ["explore"] * 3 + ["exploit"] * 3
        assert state.criteria[0].text == "Name the cause and a fix"
        for shown in ("★ 1 Shared cart", "converging", "now exploit"):
            assert shown in screen_text(user.app)
        await user.click_text("Clock rollover")
        await user.sees("Original hypothesis")
        await user.click_text("3 ◆ converging")
        await user.sees("Judge verdict — cycle 3")
        await user.press("G")
        await user.sees("It explains everything")
        await user.click_text("branch-1")
        await user.sees("Branch 1 — Shared cart")
        await user.press("a")
        await user.until(lambda: user.app.focused and user.app.focused.id == "question")
        await user.press(*"Why?", "ctrl+s")
        await user.sees("Because of branch-1.")
    assert Draft(harness.project, "task").read() == ""


async def test_a_run_meets_each_of_the_five_answers(harness):
    harness.script = story(judge=STALLED, verdicts={})

    async def checkpoint(number):
        await user.until(lambda: f"checkpoint-{number}" in user.run.questions)
        await user.until(lambda: getattr(user.app.screen, "question", None) in user.run.questions.values())

    async def fill_in(*keys):
        await user.on(Form)
        await user.press(*keys, "ctrl+s")

    async with live(harness, NARROW) as user:
        await user.on(InvestigationScreen | Checkpoint)
        await checkpoint(1)
        await user.press("enter", "space", "a", "y")
        assert not user.run.answers, "stray keys answer nothing"
        await user.press("tab", *"In CI", "tab", "enter")
        await checkpoint(2)
        await user.click("#redirect")
        await fill_in(*"Try DNS")
        await checkpoint(3)
        await user.click("#prune")
        await fill_in("down", "tab", *"No clock")
        await checkpoint(4)
        await user.press("left", "left", "enter")
        await fill_in()
        await checkpoint(5)
        await user.click("#abort")
        await user.on(Choice)
        await user.click("#yes")
        await user.sees("Aborted")
    run = harness.run
    assert [answer.choice for answer in run.answers.values()] == ["approve", "redirect", "prune", "escalate", "abort"]
    assert "In CI" in harness.read("task.md") and "Try DNS" in harness.read("task.md")
    assert "No clock" in harness.read("dead_ends.md") and run.state.branches["branch-2"].archived == "pruned"
    assert "the user escalated it" in harness.read("ledger.md") and "Delivered on ABORT" in run.result


async def test_a_checkpoint_waits_for_a_draft_and_escape_leaves_a_banner(harness):
    release = threading.Event()
    harness.script = story({3: STALLED}, judge=lambda request: release.wait() and None)
    async with live(harness) as user:
        await user.on(InvestigationScreen)
        await user.press("n")
        form = await user.on(Form)
        await user.paste(TRACEBACK)
        release.set()
        await user.until(lambda: user.run.questions)
        await user.press("x")
        assert user.app.screen is form and user.app.focused.text == TRACEBACK.replace("\r", "\n") + "x"
        await user.press("escape")
        await user.on(Checkpoint)
        await user.press("escape")
        await user.sees("c: answer")
        asked = len(harness.server.requests)
        await user.press("n")
        await user.on(Form)
        await user.press("ctrl+s")
        await user.on(InvestigationScreen)
        assert "> ValueError: [/b]" in harness.read("task.md") and len(harness.server.requests) == asked


async def test_an_agent_streams_and_shows_its_brief_and_its_retry(harness):
    thinking = Stall(Reply(Think("Pondering test_a[case-1]"), Say("So far \x1b]0;title\x07 [b]so[/b]")))
    harness.script = story(prober=lambda request: thinking, challenger=lambda request: throttled(retry_after=600))
    async with live(harness) as user:
        await user.sees("Pondering test_a[case-1]")
        await user.sees("[b]so[/b]")
        await user.sees("s: rate limited")
        assert "\x1b" not in screen_text(user.app)
        await user.click_text("Pondering")
        await user.press("b", "G")
        await user.sees("The brief of the prober")
        await user.press("escape", "q")
        await user.on(Choice)
        await user.click("#park")
    assert library.summary(harness.folder)["state"] == "parked"


async def test_space_pauses_and_resumes(harness):
    release = threading.Event()
    harness.script = story(prober=lambda request: release.wait() and None)
    async with live(harness) as user:
        await user.sees("PROBER")
        await user.press("space")
        await user.sees("Pausing")
        release.set()
        await user.sees("You paused it.")
        assert user.run.state.cycle == 1
        await user.press("space")
        await user.sees("Completed")


async def test_a_spent_budget_is_raised_on_screen(harness):
    harness.create(flags={"budget": 0.01})
    async with live(harness) as user:
        await user.sees("The budget cannot cover")
        await user.sees("B: change the budget")
        assert "--budget" not in screen_text(user.app)
        await user.until(lambda: not harness.folder.is_live())
        await user.press("space")
        await user.on(Limits)
        await user.press("ctrl+u", *"lots", "enter")
        await user.sees("budget: Input should be a valid number")
        await user.press("ctrl+u", "9", "enter")
        await user.sees("Completed")


async def test_a_checkpoint_answered_in_another_terminal_closes_here(harness):
    harness.script = story(
        {3: CONVERGING | {"status": "needs_human", "question": "Is CI shuffled?"}, 6: CONVERGING, 9: CONVERGED}
    )
    async with live(harness) as user:
        await user.on(Checkpoint)
        await user.sees("Is CI shuffled?")
        harness.answer("approve", text="Yes")
        await user.sees("Completed")
        assert isinstance(user.app.screen, InvestigationScreen)


async def test_the_form_says_what_is_wrong_and_keeps_the_text(project):
    async with using(project, NARROW) as user:
        await new_run_form(user)
        await user.sees("No model is set up")
        await user.press("ctrl+s")
        await user.sees("The task is empty")
        await user.press(*"Why?", "ctrl+s")
        await user.sees("No model is set up")
    async with using(project) as user:
        await new_run_form(user)
        await user.sees("Why?")
    assert not library.folders(project)


async def test_a_folder_that_cannot_hold_a_run_keeps_the_form_open(harness, monkeypatch):
    monkeypatch.setenv("THALES_BASE_URL", harness.server.url)
    (harness.project / "_scratch").write_text("a file in the way")
    async with using(harness.project) as user:
        await new_run_form(user)
        await user.press(*"Why?", "ctrl+s")
        await user.sees("Cannot create a run")
        assert user.app.screen.query_one("#task").text == "Why?"
