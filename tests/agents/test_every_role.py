"""Every way in which the service can fail, met by every role of every protocol."""

import itertools

import pytest

from tests.investigation.offline import archive, ask
from tests.support import debaters
from tests.support.agents import CONVERGED, CONVERGING, story, submit
from tests.support.live import Gate, live, until
from tests.threads.stage import Stage, prompt, rule
from thales_tui import scripted
from thales_tui.config import ROLES
from thales_tui.investigation.events import FollowUpAsked
from thales_tui.scripted import Call, Dropped, HttpError, Reply, Say, Stall, StreamError, Truncated

INVESTIGATION = [role for role in ROLES if not role.startswith("author")]
DEBATE = ["author_a", "critic", "author_b", "synthesizer", "ballot"]


def ending(reason):
    return lambda reply: Reply(*reply.blocks, stop_reason=reason)


def error(fault):
    return lambda reply: fault


# Each spoils a reply that would otherwise be accepted.
PASSING = [
    *map(error, [scripted.throttled(), scripted.throttled(0), scripted.overloaded(), HttpError(500, "api_error", "")]),
    *(StreamError, Dropped, Truncated),
    *map(ending, ["schema_enforcement_failed", "compaction", "server_timeout", "not_invented_yet"]),
]
FAULTS = {
    "passing": (PASSING, {"retries": len(PASSING) - 1}),
    "stall": ([Stall], {"retries": 0, "silence_limit": 0.05}),
    "unusable": (
        [ending("max_tokens"), error(Reply(Call("read", '{"path": "c'))), error(Reply(stop_reason="tool_use"))],
        {},
    ),
    "refusal": ([ending("refusal")], {}),
    "full window": ([ending("model_context_window_exceeded")], {}),
    "too long": ([error(scripted.prompt_too_long(9_000, 100))], {}),
    "unbound": ([error(HttpError(400, "invalid_request_error", "It is bound to a different conversation."))], {}),
    "quota": ([error(scripted.spend_limit())], {}),
}


@pytest.fixture(autouse=True)
def quick_drives(monkeypatch):
    """Loading certificates and syncing take most of each short drive, and neither is under test."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", "/nonexistent")
    monkeypatch.setattr("os.fsync", lambda descriptor: None)


def survives_every_fault(harness, usual, is_due, outcome, reached=lambda: None):
    """Park just before a role's first request. From there, spoil every reply, in each way in turn."""
    harness.script = lambda request: scripted.billing() if is_due(request) else usual(request)
    harness.drive()
    reached()
    before, journal = harness.run, harness.folder.journal.read_bytes()
    for name, (spoilers, flags) in FAULTS.items():
        harness.folder.journal.write_bytes(journal)
        each, met = {}, []

        def spoiled(request, spoilers=spoilers, each=each, met=met):
            met.append(is_due(request))
            return next(each.setdefault(request.instructions, itertools.cycle(spoilers)))(usual(request))

        harness.script = spoiled
        run = harness.drive(**flags)
        assert any(met) or name == "stall", name
        assert finished(run) == finished(before) and outcome(run.state) == outcome(before.state), name
        assert run.status == before.status or run.status == "failed", name


def finished(run):
    return {key for key, call in run.calls.by_key.items() if call.status == "finished"}


def findings(state):
    branches = [(branch.id, branch.confidence, branch.archived) for branch in state.branches.values()]
    answers = [asked.answer for asked in state.follow_ups.values()]
    return branches, state.rulings, state.verdicts, state.deliveries, state.criteria, answers


@pytest.mark.parametrize("role", INVESTIGATION)
def test_a_failure_is_no_finding_verdict_or_delivery(harness, role):
    spawns = {
        "reviver": ask("reviver", "branch-3"),
        "synthesizer": ask("synthesizer", "branch-1", merge_with=["branch-2"]),
    }
    asking = {"branches": [archive("branch-3")], "next_spawns": [spawns.get(role) or ask(role)]}
    later = role in ("reviver", "synthesizer", "bridger", "critic")
    usual = story({3: asking} if later else {3: CONVERGING, 6: CONVERGED})
    harness.create(criteria=[] if role == "intake" else ["Name the cause"], options=["A", "B", "C"] * later)

    def ask_afterwards():
        if role == "follow_up":
            harness.send(FollowUpAsked(text="Why?"))

    survives_every_fault(harness, usual, lambda request: request.role == role, findings, ask_afterwards)


@pytest.mark.parametrize("role", DEBATE)
def test_a_failure_is_no_candidate_critique_or_vote(harness, role):
    def votes(state):
        return [(each.candidates, each.critique, each.ballots, each.decided) for each in state.rounds]

    debaters.start(harness)
    survives_every_fault(harness, harness.script, lambda request: request.role == role, votes)


@pytest.mark.parametrize("role", ["step", "delegate"])
def test_a_failure_is_no_reply_or_transition(harness, home, role):
    def usual(request):
        delegates = role == "delegate" and "agent" in request.tool_names and not request.turn
        return Reply(Call("agent", {"prompt": "Count"}) if delegates else Say("All is well."))

    stage = Stage(harness, home / ".cortex")
    stage.configure(rule("doer", "checker"), agents={"doer": {}, "checker": {}})
    stage.start()
    survives_every_fault(
        harness,
        usual,
        lambda request: role == "step" or prompt(request) == "Count",
        lambda state: (state.next, state.last_output, [step.output for step in state.steps], state.succeeded),
    )


def test_throttling_on_all_challengers_refutes_nothing_and_counts_as_no_attack(harness):
    harness.script = story(challenger=lambda request: scripted.throttled())
    harness.create(options=["Shared state", "The clock"])
    state = harness.drive(retries=1).state
    assert harness.requests("challenger") and not state.rulings and not state.deliveries
    assert not any(branch.archived or branch.attacks or branch.withstands for branch in state.branches.values())


def test_a_cut_off_delivery_is_written_again_and_never_shown(harness):
    cut = ending("max_tokens")(submit("deliverer", answer="The cause is certainly"))
    harness.script = story(deliverer=lambda request: cut if len(harness.requests("deliverer")) == 1 else None)
    assert "The cart is shared" in harness.drive().result
    assert "certainly" not in harness.read("journal.jsonl") + harness.read("delivery.md")


def test_a_quota_that_a_question_on_the_side_finds_spent_stops_the_run_as_well(harness):
    gate = Gate()
    harness.script = story(judge=gate, follow_up=lambda request: scripted.spend_limit())
    with live(harness) as ended:
        gate.wait()
        harness.send(FollowUpAsked(text="Why?"))
        until(lambda: harness.run.failures)
        gate.open()
    assert "used up" in ended.result().reason and harness.server.requests[-1].role == "follow_up"
