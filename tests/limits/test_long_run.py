from tests.support.agents import cycle_of, story, submit
from tests.support.probe import events
from thales_tui.agents.events import RequestFailed
from thales_tui.engine.events import Parked
from thales_tui.engine.steps import Emit
from thales_tui.investigation.protocol import PROTOCOL
from thales_tui.scripted import Call, Reply, ScriptedServer

CYCLES, WINDOW = 150, 16_000


def test_150_cycles_fit_a_small_window_and_what_is_left_out_can_be_read_back(harness, monkeypatch):
    decide, read_back = PROTOCOL.decide, []

    def unattended(run):
        state = run.state
        if state.cycle >= CYCLES and not state.open_cycle:
            return [Emit(Parked(reason="Enough."))]
        return decide(run)

    def judge(request):
        if "Left out for lack of room" in request.brief and cycle_of(request) % 30 == 0 and not request.turn:
            return Reply(Call("read_ledger", {"file": "verdicts/", "cycle": 3}))
        read_back.extend(result.text for result in request.results)
        return submit("judge", reasoning=f"The verdict of cycle {cycle_of(request)}.")

    monkeypatch.setitem(vars(PROTOCOL), "decide", unattended)
    monkeypatch.setattr("thales_tui.investigation.decide.CHECKPOINT_EVERY", 1000)
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    server = harness.enter_context(ScriptedServer(story(judge=judge), context_window=WINDOW, keep_requests=False))
    run = harness.drive(base_url=server.url, context_window=WINDOW, budget=1000)
    assert (run.reason, run.state.cycle, run.failures, run.windows) == ("Enough.", CYCLES, {}, {})
    assert not events(harness, RequestFailed)
    assert len(read_back) >= 3 and all("The verdict of cycle 3." in text for text in read_back)
