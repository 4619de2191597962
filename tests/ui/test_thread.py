import pytest

from tests.threads.stage import Stage, labels, rule, write
from tests.ui.pilot import NARROW, screen_text, using
from tests.ui.test_snapshots import after, both_sizes, on_sample
from thales_tui import catalog
from thales_tui.catalog import library
from thales_tui.catalog.fork import fork_run
from thales_tui.catalog.launch import Options
from thales_tui.catalog.threads import add_agent
from thales_tui.scripted import Call
from thales_tui.scripted.plays import lost_cent
from thales_tui.ui.modals.dialog import Choice
from thales_tui.ui.modals.forms import Form, Question
from thales_tui.ui.screens.library import Library
from thales_tui.ui.screens.new_run import NewRun
from thales_tui.ui.thread.screen import ThreadScreen

SAMPLE = "sample-lost-cent-thread"
MEND = Call("edit", {"path": "cart.py", "old": "sum(ITEMS)", "new": "sum(ITEMS, 0)"})


@pytest.fixture
def stage(harness, home, monkeypatch):
    monkeypatch.delenv("CORTEX_HOME", raising=False)
    return Stage(harness, home / ".cortex")


async def test_the_form_starts_a_thread_whose_changes_reach_the_project(stage, project, monkeypatch):
    monkeypatch.setenv("THALES_BASE_URL", stage.harness.server.url)
    stage.pair()
    stage.plays["doer"] = [[MEND, write("Mended [b]it[/b].")]]
    async with using(project) as user:
        await user.on(Library)
        await user.press("n")
        form = await user.on(NewRun)
        await user.press(*"Mend", "ctrl+t", "ctrl+t")
        await user.until(lambda: form.query_one("#template").value)
        form.query_one("#template").value = "flow"
        await user.press("ctrl+s")
        await user.sees("✓ Completed")
        await user.sees("Mended [b]it[/b].")
        assert labels(user.run) == ["doer", "checker"]
        await user.press("3")
        await user.sees("cart.py  +1 -1")
        assert "Applied to the project" in screen_text(user.app)
    assert "sum(ITEMS, 0)" in (project / "cart.py").read_text()


async def test_a_task_file_is_checked_and_dispatched_with_another_configuration(stage, project, monkeypatch):
    monkeypatch.setenv("THALES_BASE_URL", stage.harness.server.url)
    stage.configure()
    config = stage.file.rename(project / "mine.json")
    (project / "TASKS.yaml").write_text(
        "tasks:\n- {id: aa01, text: Mend it, template: flow}\n- {id: aa02, text: Lost, template: '[b]x'}\n"
    )
    async with using(project, NARROW) as user:
        await user.on(Library)
        await user.press("n")
        form = await user.on(NewRun)
        await user.click_text("Dispatch tasks")
        form.query_one("#dispatch #config").value = config.name
        form.query_one("#allow").text = "make test"
        await user.click("#dispatch Button")
        await user.sees("[b]x")
        await user.press("escape", "ctrl+s")
        await user.sees("The threads of TASKS.yaml: 1")
        await user.sees("✓ flow: Mend it")
    (folder,) = library.folders(project)
    assert catalog.load(folder)[0].settings.allow == ["make test"]


async def test_a_question_is_answered_and_a_note_waits_for_the_next_step(stage, project):
    stage.pair()
    stage.plays["doer"] = [Call("ask_user", {"question": "Which cart?"})]
    async with using(project, NARROW, opening=stage.start(), drive=Options()) as user:
        await user.on(Question)
        await user.sees("Which cart?")
        await user.press("escape")
        await user.on(ThreadScreen)
        await user.press("n")
        await user.on(Form)
        await user.press(*"Be kind", "ctrl+s")
        await user.sees("1 message queued")
        await user.press("c")
        await user.on(Question)
        await user.press("tab", *"Red", "tab", "enter")
        await user.sees("✓ Completed")
    assert [result.text for result in stage.results("doer")] == ["Red"]
    assert "Be kind" in stage.prompts("checker")[0]


async def test_a_thread_that_was_cut_short_says_so_and_offers_its_patch_and_one_more_agent(stage, project):
    loop = rule("checker", "doer", "convergence", marker="[APPROVED]")
    stage.configure(rule("doer", "checker"), loop, agents={"doer": {}, "checker": {}}, maxTotalSteps=2)
    stage.plays["doer"] = [MEND]
    stage.start()
    await stage.harness.drive_async()
    async with using(project) as user:
        await user.sees("■ flow")
        assert "cut short" in screen_text(user.app)
        await user.press("enter")
        screen = await user.on(ThreadScreen)
        await user.sees("■ Cut short, not approved")
        assert not screen.query("Banner.completed") and "changes kept back" in screen_text(user.app)
        assert "sum(ITEMS, 0)" not in (project / "cart.py").read_text()
        await user.press("A")
        await user.on(Choice)
        await user.click("#yes")
        await user.sees("The patch is applied.")
        assert "sum(ITEMS, 0)" in (project / "cart.py").read_text()
        await user.until(lambda: "kept back" not in screen_text(user.app))
        assert len(user.run.state.applied) == 1
        await user.press("a")
        await user.on(Form)
        await user.press("end", "tab", *"Again", "ctrl+s")
        await user.until(lambda: len(user.run.state.steps) == 3 and user.run.ended)
        assert "Again" in user.run.state.steps[-1].plan.prompt


async def test_replay_shows_only_what_was_known(project):
    async with using(project, opening=library.find(project, SAMPLE), replay=True) as user:
        await user.on(ThreadScreen)
        await user.press("right_curly_bracket")
        await user.sees("✓ Completed")
        await user.press("left_curly_bracket", "greater_than_sign", "greater_than_sign", "0")
        await user.sees("9999 != 10000")
        assert "○ fixer:retry" in screen_text(user.app) and "Review" not in screen_text(user.app)


def files_of(project):
    return {path.name: path.read_bytes() for path in project.iterdir() if path.is_file()}


def test_a_fork_of_the_sample_writes_nothing_into_another_project(harness, project):
    (project / "split.py").write_text("def shares(cents, people):\n    return []\n")
    before = files_of(project)
    harness.folder = fork_run(project, library.find(project, SAMPLE), Options(), cycle=4)
    run = harness.drive()
    assert run.state.stopped.reason == "converged" and "another project" in run.state.conflict
    add_agent(harness.folder, run, "main", "Do something else")
    assert harness.drive().state.last_output == lost_cent.OFF_SCRIPT
    assert files_of(project) == before


def test_the_sample_applied_its_fix_and_not_its_artifact(harness, project):
    harness.folder = library.find(project, SAMPLE)
    (patch,) = harness.run.state.applied
    assert "divmod" in patch and "new file" not in patch


@both_sizes
def test_finished(snap_compare, project, size):
    assert snap_compare(on_sample(project, SAMPLE), terminal_size=size, run_before=after(["Reproduction"]))


@both_sizes
def test_under_review(snap_compare, project, size):
    steps = after(["Play/pause"], "left_curly_bracket", *["greater_than_sign"] * 3, ["step 3 of"], "0")
    assert snap_compare(on_sample(project, SAMPLE, replay=True), terminal_size=size, run_before=steps)
