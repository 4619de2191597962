import pytest

from tests.investigation.offline import FAILS, Offline, ask, question
from tests.support.agents import CONVERGED, CONVERGING
from thales_tui.engine.events import Answer, Note, Parked, Resumed
from thales_tui.errors import UserError
from thales_tui.investigation.events import CheckpointRequested, Framing


def at_checkpoint():
    return Offline().through(3, judge={"status": "needs_human", "question": "Which database?"})


@pytest.mark.parametrize("status", ["stalled", "diverging", "needs_human"])
def test_a_troubled_verdict_opens_a_checkpoint(status):
    play = Offline().through(3, judge={"status": status, "question": "Which?"})
    assert play.waiting().title == f"Thales Checkpoint — Cycle 3 · the Judge says: {status}"
    assert not play.calls


def test_every_fifteenth_cycle_opens_one_unless_it_converged():
    assert "every 15th cycle" in Offline().through(15).waiting().title
    assert Offline().through(14, judge=CONVERGING).through(15, judge=CONVERGED).waiting() is None


def test_a_requested_checkpoint_waits_for_the_agents_and_shows_where_things_stand():
    play = Offline()
    play.advance()
    play.send(CheckpointRequested())
    assert play.waiting() is None
    play.cycle(prober={"open_sub_questions": [question("Minor?"), question("Major?", blocking=True)]})
    for shown in ("direction:** branch-1, Shared cart", "- branch-2: Clock rollover", "- Major?\n- Minor?", "prober →"):
        assert shown in play.waiting().body


def test_a_checkpoint_outlives_a_crash_and_steering_that_does_not_answer_it():
    play = at_checkpoint()
    asked = play.waiting()
    play.record(Parked(reason="It crashed."))
    play.record(Resumed())
    play.steer("escalate", target="1")
    assert play.waiting() == asked and not play.calls


def test_approve_goes_on_and_carries_a_reply():
    play = at_checkpoint()
    play.answer("approve", text="Postgres.")
    play.through(4)
    assert "> To “Which database?”:\n> Postgres." in play.files["task.md"].partition("# Notes")[2]
    assert all("Postgres." in brief for key, brief in play.briefs.items() if key.startswith("4."))


def test_redirect_changes_the_task_and_opens_a_branch():
    play = at_checkpoint()
    play.answer("redirect", text="Try the fixtures.", items=["Name the fixture"])
    assert play.cycle()[0] == ("prober", None)
    assert "Try the fixtures." in play.state.cycles[-1].spawns[0].question and "branch-3" in play.state.branches
    assert "# Acceptance criteria\n\n- Name the fixture\n" in play.files["task.md"]
    assert ("prober", None) not in play.cycle()


def test_redirect_reopens_a_finished_run():
    play = Offline().through(5, judge=CONVERGING)
    play.advance()
    play.send(CheckpointRequested())
    play.through(6, judge=CONVERGED).cycle()
    assert play.run.status == "completed"
    with pytest.raises(UserError, match="To reopen it"):
        play.send(Note(text="More."))
    play.steer("redirect", text="Now the fix.")
    play.record(Resumed())
    assert play.through(7).state.phase == "explore" and "branch-3" in play.state.branches


def test_prune_archives_the_branch_and_keeps_its_evidence():
    play = at_checkpoint()
    play.answer("prune", target="Branch 2", text="Not the clock.")
    assert "branch-2 (Clock rollover) — pruned by the user: Not the clock." in play.files["dead_ends.md"]
    assert "A timeout: missed." in play.files["branches/archived_branch-2.md"]
    assert "branches/branch-2.md" not in play.files


def test_a_spawn_whose_target_was_pruned_is_logged_as_skipped():
    play = Offline().through(3, judge={"next_spawns": [ask("synthesizer", "branch-1", merge_with=["branch-2"])]})
    play.advance()
    play.steer("prune", target="2", text="No.")
    assert play.state.is_active("branch-2"), "it waits for the agents in flight"
    assert "synthesizer -> branch-1 + branch-2: skipped" in play.through(4).files["ledger.md"]


def escalated_in(play):
    return [cycle.number for cycle in play.state.cycles for spawn in cycle.spawns if "escalated" in spawn.why]


def test_escalate_lasts_three_evidence_cycles_and_leaves_phase_and_confidence():
    play = at_checkpoint()
    play.answer("escalate", target="2")
    assert escalated_in(play.through(10)) == [4, 4, 5, 5, 7, 7]
    assert (play.state.phase, play.state.branches["branch-2"].confidence) == ("explore", "low")


def test_escalating_again_in_mid_cycle_gives_three_more():
    play = at_checkpoint()
    play.answer("escalate", target="2")
    play.advance()
    play.steer("escalate", target="2")
    assert len(set(escalated_in(play.through(12)))) == 4


def test_abort_at_a_checkpoint_delivers_and_ends():
    play = at_checkpoint()
    play.answer("abort")
    play.cycle()
    assert play.run.status == "aborted" and "Delivered on ABORT, so it is unresolved" in play.files["delivery.md"]


def test_abort_in_mid_cycle_logs_what_came_back():
    play = Offline()
    play.advance()
    play.steer("abort")
    play.through(1, challenger=FAILS).cycle()
    assert "FAILED" in play.files["ledger.md"] and "1 spawn failed" in play.files["delivery.md"]


def test_abort_now_stops_the_agents_and_outranks_a_waiting_redirect():
    play = Offline()
    play.advance()
    play.steer("redirect", text="Elsewhere.")
    play.steer("abort", now=True)
    play.cycle()
    assert (play.run.status, play.state.branches) == ("aborted", {})


def test_abort_while_the_answer_is_being_written_changes_nothing():
    play = Offline().through(5, judge=CONVERGING).through(6, judge=CONVERGED)
    play.advance()
    play.steer("abort")
    play.cycle()
    assert (play.run.status, len(play.state.deliveries)) == ("completed", 1)


@pytest.mark.parametrize(
    "command, message",
    [
        (Answer(choice="approve"), "No question is open"),
        (Answer(choice="prune", target="9", text="No."), "active ones: branch-1, branch-2"),
        (Answer(choice="prune", target="1"), "The reason is empty"),
        (Answer(choice="redirect", text="There.", items=[" "]), "at least one criterion"),
        (Note(text="x" * 200_001), "over 200,000"),
    ],
)
def test_a_command_that_cannot_apply_is_refused(command, message):
    with pytest.raises(UserError, match=message):
        Offline().through(1).send(command)


def test_intake_frames_a_task_without_criteria():
    play = Offline(criteria=[], kind=None)
    play.advance()
    play.finish("intake", {"criteria": ["Pick one"], "options": ["A", "B"]})
    assert (play.state.kind, play.state.criteria[0].text) == ("coding", "Pick one")
    assert play.cycle() == [("prober", "branch-1"), ("prober", "branch-2")]


def test_the_user_can_edit_what_intake_proposed():
    play = Offline(criteria=[], confirm=True)
    play.cycle()
    assert (play.waiting().body, play.state.cycle) == ("- Name the cause", 0)
    play.send(Framing(question="criteria", choice="approve", items=["Mine"], kind="research"))
    assert play.cycle()[0] == ("bridger", None) and "- Mine\n" in play.files["task.md"]


def test_a_redirect_before_intake_follows_the_task_and_keeps_its_criteria():
    play = Offline(criteria=[])
    play.steer("redirect", text="Elsewhere.", items=["Mine"])
    play.cycle()
    for brief in play.briefs.values():
        assert brief.index("# Task") < brief.index("Elsewhere.")
    assert [criterion.text for criterion in play.state.criteria] == ["Mine"]
