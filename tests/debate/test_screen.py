import pytest

from tests.debate.test_files import SAMPLE
from tests.debate.test_imported import foreign
from tests.support.debaters import TASK, debate
from tests.ui.pilot import NARROW, screen_text, using
from tests.ui.test_snapshots import after, both_sizes, on_sample
from thales_tui.catalog import library
from thales_tui.debate.setup import Setup
from thales_tui.ui.debate.diff import word_diff

TO_ROUND_2_VERDICT = (["Play/pause"], "left_curly_bracket", "greater_than_sign", "greater_than_sign", ["AB → B"])


async def test_from_the_form_to_the_result(harness):
    harness.script = debate()
    async with using(harness.project, NARROW, drive=harness.options(), form=Setup(task=TASK, convergence=2)) as user:
        await user.sees("Judge personas")
        await user.press("ctrl+s")
        await user.sees("CONVERGED, after 2 rounds")
        await user.press("4", "left")
        await user.sees("streak 1 of 2")
        await user.press("1")
        await user.sees("rewritten text 2")


async def test_eval_checkpoints_are_among_the_reports(harness):
    harness.script = debate()
    setup = Setup(task=TASK, convergence=2, evals_interval=1)
    async with using(harness.project, drive=harness.options(), form=setup) as user:
        await user.sees("Temperature")
        await user.press("ctrl+s")
        await user.sees("CONVERGED, after 2 rounds")
        user.app.screen.open_tab("files", "checkpoints")
        await user.sees("Eval Checkpoint (rounds 1-1)")


async def test_a_replay_keeps_ballots_blind_until_the_panel_has_ruled(project):
    async with using(project, opening=library.find(project, SAMPLE), replay=True) as user:
        await after(*TO_ROUND_2_VERDICT, "4", ["B wins with 2 of 3 votes"], ["X = "])(user.pilot)
        await user.press("comma", "comma")
        await user.sees("judging, 2 of 3 in")
        assert " > " in screen_text(user.app) and "X = " not in screen_text(user.app)


async def test_another_tools_debate_shows_its_rows(project):
    async with using(project, NARROW, opening=foreign(project)) as user:
        await user.sees("Candidate-Q · all agreed · 7")
        assert "A [bold]first go" in screen_text(user.app)


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("Use one big queue\nnow", "Use one big table\nnow", ["Use one big [-queue-] {+table+}", "now"]),
        (
            "Buy the larger server today\n",
            "Wait until the sale ends\n",
            ["[-Buy the larger server today-]", "{+Wait until the sale ends+}", ""],
        ),
    ],
)
def test_an_edit_is_marked_by_word_and_a_rewrite_whole(old, new, shown):
    assert [line.plain for line in word_diff(old, new)] == shown


@both_sizes
def test_picture_of_a_round(snap_compare, project, size):
    steps = after(*TO_ROUND_2_VERDICT, "1", ["B · wins"])
    assert snap_compare(on_sample(project, SAMPLE, replay=True), terminal_size=size, run_before=steps)


@both_sizes
def test_picture_of_the_result(snap_compare, project, size):
    assert snap_compare(on_sample(project, SAMPLE), terminal_size=size, run_before=after(["CONVERGED, after 3"]))
