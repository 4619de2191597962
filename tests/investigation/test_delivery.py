import pytest

from tests.investigation.offline import FAILS, Offline
from tests.support.agents import CONVERGED, CONVERGING
from thales_tui.agents.events import CallStopped
from thales_tui.engine.events import BudgetSpent, Parked, Resumed
from thales_tui.errors import UserError
from thales_tui.investigation.events import DeliveryRequested, FollowUpAsked


def converged(**by_role):
    play = Offline().through(5, judge=CONVERGING).through(6, judge=CONVERGED)
    play.cycle(**by_role)
    return play


def note(play):
    return play.files["delivery.md"].splitlines()[1]


@pytest.mark.parametrize(
    "outcome, caveat", [("answered", ""), ("tie", "; the outcome is a tie"), ("unknown", "; no answer was found")]
)
def test_convergence_delivers_under_a_covering_note(outcome, caveat):
    play = converged(deliverer={"outcome": outcome})
    ending = f"The Judge ruled it finished{caveat}" if caveat else "Converged on branch-1"
    assert note(play) == f"6 cycles and 2 branches (2 active), in the exploit phase. {ending}."
    assert play.run.status == "completed"


def test_a_failed_deliverer_parks_the_run_until_it_is_resumed():
    play = converged(deliverer=FAILS)
    assert (play.run.status, play.run.reason) == ("parked", "The deliverer failed: it broke.")
    play.record(Resumed())
    play.cycle()
    assert play.run.status == "completed"


def test_the_run_goes_on_after_a_delivery_on_request():
    play = Offline().through(1)
    play.send(DeliveryRequested())
    play.cycle()
    assert note(play).endswith("Delivered on request, before convergence.") and play.state.cycle == 2


def test_a_delivery_asked_of_a_converged_run_is_not_called_unresolved():
    play = converged()
    play.send(DeliveryRequested())
    play.cycle()
    assert "has converged on branch-1" in play.briefs["delivery-2.6.request"]


def test_there_is_nothing_to_deliver_before_the_first_cycle():
    with pytest.raises(UserError, match="nothing to deliver"):
        Offline().send(DeliveryRequested())


def test_a_spent_budget_delivers_and_a_resume_finishes_the_cycle():
    play = Offline().through(3)
    play.advance()
    kept, failed, unpaid = play.calls
    play.finish(failed, FAILS)
    play.record(BudgetSpent())
    play.record(CallStopped(key=unpaid))
    play.cycle()
    assert note(play).endswith("the budget ran out, so it is unresolved; 1 spawn failed and left no finding.")
    assert list(play.state.open_cycle.outcomes) == [kept]
    play.record(Parked(reason="The budget is spent."))
    play.record(Resumed())
    play.advance()
    assert list(play.calls) == [failed, unpaid]


def test_a_follow_up_question_is_answered_and_changes_nothing():
    play = converged()
    files, entries = dict(play.files), list(play.state.book.entries)
    play.send(FollowUpAsked(id="a", text="Why that?"))
    play.cycle()
    assert play.state.follow_ups["ask-a"].answer == "Because of branch-1."
    assert "> Give each test its own." in play.briefs["ask-a"]
    assert (play.files, play.state.book.entries, play.run.status) == (files, entries, "completed")
