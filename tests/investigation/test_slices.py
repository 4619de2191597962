import re

from tests.investigation.offline import Offline, ask, question
from tests.support.agents import CONVERGED, CONVERGING, cycle_of, story
from thales_tui.agents.conversation import size
from thales_tui.scripted import Call, Reply

LISTS = {"task.md", "ruled_out.md", "dead_ends.md", "open_questions.md"}
RULING = {"claim": "The network", "reason": "It is mocked.", "confidence": "high"}


def files_in(request):
    return set(re.findall(r"^=== (\S+) · cycle", request.brief, re.M))


def test_each_role_is_sent_its_slice_and_no_more(harness):
    dead = {"branch": "branch-3", "confidence": "low", "archive": True, "reason": "Refuted."}
    requests = [ask("reviver", "branch-3"), ask("bridger"), ask("critic"), ask("challenger", "branch-2")]
    requests += [ask("prober", "branch-1"), ask("synthesizer", "branch-1", merge_with=["branch-2"])]
    harness.script = story(
        {3: {"branches": [dead], "next_spawns": requests}, 6: {"status": "stalled"}},
        prober={"ruled_out": [RULING], "open_sub_questions": [question("Why?")]},
    )
    harness.create(options=["A", "B", "C"])
    harness.drive()
    harness.answer("abort")
    state = harness.drive().state

    one, two, three = (f"branches/branch-{number}.md" for number in (1, 2, 3))
    whole = LISTS | {"ledger.md", *(branch.file for branch in state.branches.values()), state.verdicts[0].file}
    expected = {
        "prober": LISTS | {one},
        "challenger": LISTS | {two},
        "bridger": {"task.md", "ruled_out.md"},
        "reviver": LISTS | {"ledger.md", three},
        "critic": {"task.md", "ledger.md", one},
        "synthesizer": {"task.md", one, two},
        "judge": whole,
        "deliverer": whole | {state.verdicts[1].file},
    }
    assert {role: files_in(harness.requests(role)[-1]) for role in expected} == expected
    assert not {"read_ledger", "read_file", "grep"} & set(harness.requests("bridger")[0].tool_names)


def test_no_tool_reads_outside_the_slice(harness):
    def pry(request):
        if cycle_of(request) == 2 and request.turn == 0 and "branches/branch-1.md" in files_in(request):
            path = harness.folder.path.relative_to(harness.project) / "branches/branch-2.md"
            return Reply(
                Call("read_ledger", {"file": "branches/branch-2.md", "cycle": 1}),
                Call("read_file", {"path": str(path)}),
                Call("grep", {"pattern": "fails at midni"}),
            )
        return None

    harness.script = story({3: {"status": "stalled"}}, prober=pry)
    harness.drive()
    results = [result for request in harness.requests("prober") for result in request.results]
    assert len(results) == 3 and not any("midnight" in result.text for result in results)


def test_a_slice_too_large_loses_old_entries_that_a_tool_can_fetch(harness, monkeypatch):
    def fetch(request):
        if cycle_of(request) == 6 and request.turn == 0:
            return Reply(Call("read_ledger", {"file": "branches/branch-1.md", "cycle": 1}))
        return None

    monkeypatch.setenv("THALES_CONTEXT_WINDOW", "20000")
    findings = "A long finding. " * 550
    dead = {"branch": "branch-2", "confidence": "low", "archive": True, "reason": "Refuted."}
    verdicts = {3: CONVERGING | {"branches": [dead]}, 6: CONVERGED}
    harness.script = story(verdicts, prober={"findings": findings, "ruled_out": [RULING]}, judge=fetch)
    assert harness.drive().status == "completed"

    last = harness.requests("judge")[-1]
    assert "=== branches/branch-1.md · cycle 1 ===" not in last.brief
    assert "- branches/branch-1.md: cycles 1 to" in last.brief
    assert findings.strip() in last.results[0].text
    for name in ("ruled_out.md", "dead_ends.md"):
        entries = harness.read(name).splitlines()[2:]
        assert entries and all(entry in last.brief for entry in entries)


def test_the_list_of_what_was_left_out_fits_too():
    play = Offline(options=[f"Option {number}" for number in range(30)]).through(5)
    play.advance()

    def needed(room):
        brief = play.calls["6.judge"].brief(room)
        return sum(map(size, [brief.system, *brief.shared, *brief.own]))

    least = needed(0)
    assert all(needed(room) <= room for room in range(least, least + 4000, 200))


def test_it_parks_when_what_must_be_verbatim_cannot_fit(harness, monkeypatch):
    monkeypatch.setenv("THALES_CONTEXT_WINDOW", "20000")
    harness.script = story(prober={"ruled_out": [RULING | {"reason": "It is mocked. " * 5000}]})
    run = harness.drive()
    assert (run.status, run.state.cycle) == ("parked", 2) and "must read in full" in run.reason
    assert len(harness.requests("prober")) == 1
