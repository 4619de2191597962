"""What must hold of every run, whatever the agents return and whenever the user steps in."""

import os
import random
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.investigation.offline import FAILS, Offline, ask, flaw, question, written
from thales_tui.agents.events import CallStarted, CallStopped
from thales_tui.engine.events import Answer, BudgetSpent, Cancel, Note, Parked, Pause, Resumed
from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.investigation import events
from thales_tui.investigation.protocol import PROTOCOL
from thales_tui.investigation.state import LEVELS
from thales_tui.investigation.steering import CHOICES

STATUSES = ["exploring", "stalled", "diverging", "needs_human", *["converging", "converged"] * 3]


class Watched(Offline):
    """Checks the rules at every event."""

    def record(self, event):
        run, state = self.run, self.state
        phase, ending, asking = state.phase, state.ending, bool(run.questions)
        super().record(event)
        if isinstance(event, events.CyclePlanned):
            roles = [spawn.role for spawn in event.spawns]
            assert 1 <= len(roles) <= 3
            assert roles == ["judge"] or (event.number % 3 and "judge" not in roles)
            assert all(cycle.closed for cycle in state.cycles[:-1]) and not run.in_flight
            aimed = [(spawn.role, spawn.target) for spawn in event.spawns if spawn.target]
            assert len(set(aimed)) == len(aimed)
        if isinstance(event, CallStarted) and not event.aside:
            assert not asking and len(run.in_flight) <= 3
            assert len(run.in_flight) == 1 or event.role not in ("judge", "synthesizer", "deliverer")
            assert event.role in ("reviver", "deliverer") or all(
                map(state.is_active, filter(None, event.subject.split(" + ")))
            )
        if (phase, state.phase) == ("explore", "exploit") or state.ending == "converged" != ending:
            verdict = state.verdicts[-1]
            assert isinstance(event, events.CycleClosed) and verdict.cycle == state.cycle
            assert verdict.ruling.status in ("converging", "converged") and verdict.file in self.files
        if state.ending == "converged" != ending:
            assert phase == "exploit" and state.leader.withstands
            assert all(criterion.standing != "open" and criterion.references for criterion in state.criteria)
        assert state.phase == "explore" or state.is_active(state.leader_id)


def some(dice, items, chance=0.3):
    return [item for item in items if dice.random() < chance]


def verdict(dice, state):
    active, known = [branch.id for branch in state.active], list(state.branches)
    archived = some(dice, active, 0.15)
    standing = [branch for branch in active if branch not in archived]
    requests = [ask("bridger"), ask("critic"), ask("challenger"), ask("prober", "")]
    if known:
        requests += [ask(role, dice.choice(known), f"Is it {dice.randrange(3)}?") for role in ("prober", "challenger")]
    if len(known) > 1:
        pairs = (dice.sample(active if len(active) > 1 else known, 2) for _ in range(2))
        requests += [ask("synthesizer", first, merge_with=[second]) for first, second in pairs]
    requests += [ask("reviver", name) for name in list(state.rulings)[:3]]
    return {
        "status": dice.choice(STATUSES),
        "question": "Which one?",
        "leader": dice.choice([*standing[:1] * 6, *standing[-1:], None]),
        "branches": [
            {"branch": branch, "confidence": dice.choice(LEVELS), "archive": branch in archived, "reason": "So."}
            for branch in active
        ],
        "criteria": [
            {"criterion": number, "state": "met", "references": some(dice, ["cycle 1"], 0.9)}
            for number in some(dice, range(1, len(state.criteria) + 1), 0.9)
        ],
        "resolved": some(dice, [*state.questions, *state.flaws]),
        "next_spawns": dice.sample(requests, dice.randrange(5)),
    }


def result(dice, state, call):
    parents, level = call.subject.split(" + "), dice.choice(LEVELS)
    questions = some(dice, [question(f"Is it {dice.randrange(9)}?", blocking=True)])
    if call.role == "judge":
        return verdict(dice, state)
    return {
        "intake": {"options": some(dice, "ABC"), "kind": dice.choice(["research", "coding"])},
        "prober": {
            "confidence": level,
            "should_branch_further": dice.random() < 0.7,
            "open_sub_questions": questions,
            "ruled_out": some(dice, [{"claim": "The clock.", "reason": "Frozen.", "confidence": level}]),
        },
        "challenger": {"verdict": dice.choice(["weakened", "unchanged", "strengthened-through-attack"])},
        "reviver": {"revised_verdict": dice.choice(["FLIP", "REAFFIRM", "REAFFIRM_WITH_CAVEAT"])},
        "critic": {"logical_flaws": some(dice, map(flaw, [None, *state.flaws]), 0.6)},
        "synthesizer": {
            "merge_impossible": dice.random() < 0.3,
            "keep": parents[0],
            "new_open_questions": questions,
            "discarded_from_branches": some(dice, [{"branch": parents[-1], "claim": "Luck.", "reason": "No."}]),
        },
    }.get(call.role, {})


def answer(dice, state, asked=None):
    return Answer(
        question=asked and asked.id,
        choice=dice.choice([*asked.choices, *["approve"] * 5] if asked else CHOICES),
        text="Look at the fixtures.",
        target=dice.choice([*state.branches, "99"]),
        items=dice.choice([None, None, ["Name it", "Prove it"]]),
        now=dice.random() < 0.5,
    )


def interfere(dice, play):
    run = play.run
    commands = [Note(text="Hurry."), events.CheckpointRequested(), events.DeliveryRequested(), Pause(), Cancel()]
    commands += [events.FollowUpAsked(text="Why?"), *(answer(dice, play.state) for _ in range(6))]
    spendthrifts = [key for key in run.in_flight if not play.calls[key].uses_reserve]
    roll = dice.random()
    if roll < 0.15 and spendthrifts:
        play.record(BudgetSpent())
        play.record(CallStopped(key=dice.choice(spendthrifts)))
    elif roll < 0.3 and run.status == "running":
        play.record(Parked(reason="It crashed."))
    else:
        with suppress(UserError):
            play.send(dice.choice(commands))


def step(dice, play, meddling):
    run = play.run
    play.advance()
    if dice.random() < meddling:
        interfere(dice, play)
    elif play.calls:
        key, call = dice.choice(list(play.calls.items()))
        play.finish(key, FAILS if dice.random() < 0.1 else result(dice, play.state, call))
    elif run.ended:
        play.steer("redirect", text="Try again.")
    elif run.status == "parked":
        play.record(Resumed())
    elif run.pause or run.out_of_budget:
        play.record(Parked(reason="It cannot go on."))
    else:
        assert run.questions, "deadlock: nothing is under way, and nothing is asked"
        with suppress(UserError):
            play.send(answer(dice, play.state, play.waiting()))


@settings(max_examples=int(os.environ.get("EXAMPLES", 40)))
@given(
    seed=st.integers(0, 2**32),
    meddling=st.sampled_from([0, 0.05, 0.3]),
    kind=st.sampled_from(["research", "coding"]),
    criteria=st.sampled_from([["Name the cause"], []]),
    options=st.sampled_from([[], ["A"], list("ABCD")]),
    confirm=st.booleans(),
)
def test_any_run_keeps_the_rules_and_can_be_folded_again(seed, meddling, kind, criteria, options, confirm):
    dice, play = random.Random(seed), Watched(kind=kind, criteria=criteria, options=options, confirm=confirm)
    for _ in range(90):
        step(dice, play, meddling)

    again = Run.new(PROTOCOL)
    for line in play.lines:
        again.apply(PROTOCOL.vocabulary.parse(line))
    assert again == play.run
    assert written({}, PROTOCOL.files(again, 0)) == play.files
