import asyncio
import json

import pytest

from tests.support.debaters import debate, except_for, handoff, hold, newest, shown, start, table
from tests.support.live import Gate
from thales_tui.scripted import Reply, Say

FILES = {"reason-results.tsv", "lineage.md", "summary.md", "evals-summary.md", "handoff.json"}


def written(harness):
    return {path.name for path in harness.folder.path.iterdir()}


def test_killed_in_any_phase_it_keeps_its_label_orders_and_pays_for_nothing_twice(harness):
    whole = hold(harness, debate(newest), iterations=1)
    lines, calls = harness.folder.journal.read_bytes().splitlines(keepends=True), len(harness.server.requests)
    kinds = [json.loads(line)["type"] for line in lines]
    cuts = [
        cut
        for cut, kind in enumerate(kinds, 1)
        if kind in ("debate_set", "round_opened", "call_finished", "round_decided", "final_check_opened")
    ]
    assert calls == 10 and len(cuts) == 14
    for cut in cuts:
        harness.folder.journal.write_bytes(b"".join(lines[:cut]) + lines[cut][:20])
        before = len(harness.server.requests)
        run = harness.drive()
        assert len(harness.server.requests) - before == calls - kinds[:cut].count("call_finished")
        assert run.status == "completed" and len(table(harness)) == 1
        assert run.state.rounds[0].orders == whole.state.rounds[0].orders
        assert run.state.final_check.orders == whole.state.final_check.orders


@pytest.mark.parametrize("role", ["author_a", "ballot"])
async def test_an_interrupt_writes_every_file_and_can_be_resumed(harness, role):
    gate = Gate()
    start(harness, except_for(role, gate, debate()), evals=True, iterations=1, judges=1)
    driving = asyncio.create_task(harness.drive_async())
    await asyncio.to_thread(gate.wait)
    driving.cancel()
    await asyncio.gather(driving, return_exceptions=True)
    gate.open()
    assert written(harness) >= FILES and handoff(harness)["status"] == "USER_INTERRUPT"
    assert "USER_INTERRUPT" in harness.read("summary.md")
    await harness.drive_async()
    interrupted, resumed = harness.requests(role)
    assert interrupted.brief == resumed.brief and handoff(harness)["status"] == "BOUNDED"


def test_a_failed_judge_parks_the_debate_and_is_never_a_vote(harness):
    def silent(request):
        return Reply(Say("I cannot choose.")) if "first" in shown(request)["X"] else None

    run = hold(harness, except_for("ballot", silent, debate()), iterations=1, evals=True)
    assert run.status == "parked" and "The judge failed" in run.reason
    assert len(run.state.rounds[0].ballots) == 2 and not table(harness)
    assert written(harness) >= FILES and handoff(harness)["status"] == "ERROR"
    harness.script, before = debate(), len(harness.server.requests)
    assert harness.drive().status == "completed" and len(harness.server.requests) == before + 1


def test_abort_during_the_final_check_skips_it_and_keeps_the_result(harness):
    def silent(request):
        return Reply(Say("I cannot choose.")) if len(shown(request)) == 2 else None

    hold(harness, except_for("ballot", silent, debate(newest)), iterations=1, judges=1)
    harness.answer("abort")
    run = harness.drive()
    assert run.status == "aborted" and "Final check: not run" in run.result and handoff(harness)["status"] == "BOUNDED"


def test_a_spent_budget_parks_it_until_it_is_raised(harness):
    usual = debate()

    def costly(request):
        return Reply(*usual(request).blocks, usage={"output_tokens": 8_000})

    run = hold(harness, costly, flags={"budget": 1}, judges=1)
    assert run.status == "parked" and run.out_of_budget and 0 < run.calls.spent.usd <= 1
    assert handoff(harness)["status"] == "ERROR" and "budget" in harness.read("summary.md")
    assert harness.drive(budget=50).state.status == "CONVERGED"
