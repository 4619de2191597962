import re
import threading

import pytest

from tests.debate.test_files import SAMPLE
from tests.debate.test_imported import foreign
from tests.support.debaters import TASK, debate
from tests.ui.pilot import NARROW, screen_text, using
from tests.ui.test_snapshots import after, both_sizes, on_sample
from thales_tui.catalog import library
from thales_tui.catalog.fork import fork_run
from thales_tui.catalog.launch import Options
from thales_tui.debate.setup import Setup
from thales_tui.scripted import Call, Reply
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


async def test_a_chain_is_named_by_the_debate_by_its_link_and_in_the_library(harness):
    harness.script = debate()
    setup = Setup(task=TASK, iterations=1, judges=1, chain=["reason"])
    async with using(harness.project, drive=harness.options(), form=setup) as user:
        await user.sees("Chain to")
        await user.press("ctrl+s")
        await user.sees("Link 1 of 1, reason: from the winner of the debate reason-")
        await user.press("escape")
        await user.sees("The winner goes on to reason (started).")
        await user.press("escape")
        await user.until(lambda: re.search("└ . link 1, reason · ", screen_text(user.app)))


async def test_a_candidate_that_has_just_been_written_is_shown_from_its_start(harness):
    others, written, done = debate(), threading.Event(), threading.Event()

    def script(request):
        if request.role == "author_a" and written.wait():
            return Reply(Call("submit_author_a", {"text": "Opening.\n" + "More.\n" * 80, "description": "Long"}))
        return done.wait() and others(request)

    harness.script = script
    async with using(harness.project, NARROW, drive=harness.options(), form=Setup(task=TASK)) as user:
        await user.sees("Chain to")
        await user.press("ctrl+s")
        await user.sees("◐ A")
        written.set()
        await user.sees("Opening.")
    done.set()


async def test_a_fork_of_another_tools_debate_has_only_its_reports(project):
    async with using(project, opening=fork_run(project, foreign(project), Options())) as user:
        await user.sees("1 Reports")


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
