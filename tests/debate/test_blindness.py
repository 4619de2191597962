import json
import re
from collections import Counter

import pytest

from tests.support.debaters import CRITIQUE, TASK, WEAKNESS, debate, except_for, hold, newest, shown, start
from tests.support.probe import in_order
from thales_tui.debate.setup import DOMAINS
from thales_tui.engine.events import Note
from thales_tui.scripted import Call, Reply

INPUTS = {
    "task": TASK,
    "A": "first text",
    "critique": WEAKNESS["objection"],
    "B": "rewritten text",
    "AB": "joined text",
    "ballot": "It is sounder",
}


def inputs_of(request):
    return {name for name, words in INPUTS.items() if words in json.dumps(request.body)}


def test_each_role_starts_cold_and_sees_only_its_own_inputs(harness):
    hold(harness, iterations=2)
    assert {request.role: inputs_of(request) for request in harness.server.requests} == {
        "author_a": {"task"},
        "critic": {"A"},
        "author_b": {"task", "A", "critique"},
        "synthesizer": {"task", "A", "B"},
        "ballot": {"task", "A", "B", "AB"},
    }
    assert all(len(request.body["messages"]) == 1 for request in harness.server.requests)
    assert len(harness.requests("author_a")) == 1
    assert not any("rewritten text 2" in request.brief for request in harness.server.requests[7:])


def test_judges_requests_differ_in_nothing_but_the_texts(harness):
    hold(harness, debate(newest), iterations=2, final_check=False)
    bodies = {re.sub(r"\w+ text \d+", "", json.dumps(request.body)) for request in harness.requests("ballot")}
    assert len(bodies) == 1
    assert not re.search(r"(?i:incumbent|synthesis|hybrid|round \d|author)|\bAB\b|Candidate-", bodies.pop())
    places = Counter(place for request in harness.requests("ballot")[:3] for place in shown(request).items())
    assert list(places.values()) == [1] * 9


@pytest.mark.parametrize(("text", "attempts"), [("Like Candidate A, my text 0", 2), ("Draft a plan, my text 0", 1)])
def test_a_text_that_tells_how_it_was_made_is_sent_back(harness, text, attempts):
    reply = Reply(Call("submit_synthesizer", {"text": text, "description": "Both"}))
    hold(harness, except_for("synthesizer", in_order(reply), debate()), iterations=1, final_check=False)
    assert len(harness.requests("synthesizer")) == attempts
    assert not any("Candidate A" in request.brief for request in harness.requests("ballot"))


@pytest.mark.parametrize(
    ("role", "result", "complaint"),
    [
        ("critic", CRITIQUE | {"weaknesses": [WEAKNESS] * 2}, "weaknesses"),
        ("ballot", {"justification": "Even.", "ranking": ["X", "X", "Y"]}, "exactly once"),
    ],
)
def test_a_thin_critique_or_a_spoilt_ballot_is_sent_back(harness, role, result, complaint):
    script = except_for(role, in_order(Reply(Call(f"submit_{role}", result))), debate())
    assert hold(harness, script, iterations=1, judges=1).status == "completed"
    assert complaint in harness.requests(role)[1].results[0].text


def test_personas_go_to_judges_in_turn_and_the_temperature_to_authors(harness):
    hold(harness, iterations=1, domain="business", personas=["a lender", "a buyer"], temperature="high")
    briefs = [request.instructions for request in harness.requests("ballot")]
    assert Counter(re.search(r"judging as: ([\w ]+)", brief)[1] for brief in briefs) == {"a lender": 2, "a buyer": 1}
    assert all(criterion in brief for brief in briefs for criterion in DOMAINS["business"][1])
    hinted = {request.role for request in harness.server.requests if "“high”" in request.brief}
    assert hinted == {"author_a", "author_b", "synthesizer"}
    assert not any("temperature" in request.body for request in harness.server.requests)


def test_a_note_reaches_every_role_that_sees_the_task(harness):
    start(harness, iterations=1, judges=1)
    harness.send(Note(text="We have no Redis."))
    harness.drive()
    assert [request.role for request in harness.server.requests if "no Redis" not in request.brief] == ["critic"]
