import json

from tests.support.agents import story
from tests.support.live import Gate, live


def test_status_and_list_give_the_same_object(cli, waiting):
    told = json.loads(cli("status", "last", "--json").out)
    expected = {"id": waiting.id, "protocol": "investigation", "path": str(waiting.path), "state": "parked", "cycle": 3}
    assert told.items() >= expected.items() and told["cost_usd"] > 0 and told["phase"] == "explore"
    assert told["branches"][0].keys() >= {"id", "status", "confidence"}
    assert told in json.loads(cli("list", "--json").out)
    assert "branch-1" in cli("status", "last").out and "waiting" in cli("list").out


def test_a_live_run_is_running(cli, harness):
    harness.script = story(prober=(gate := Gate()))
    with live(harness):
        gate.wait()
        assert json.loads(cli("status", "last", "--json").out)["state"] == "running"
        gate.open()


def test_a_run_is_named_by_its_id_a_unique_prefix_or_its_folder(cli, harness):
    first, _ = harness.create("Apples"), harness.create("Pears")
    for name in (first.id, first.id[:-2], str(first.path)):
        assert json.loads(cli("status", name, "--json").out)["id"] == first.id
    for name, advice in (("2", "more of the id"), ("plums", "thales-tui list")):
        status, _, err = cli("status", name)
        assert status == 2 and advice in err


def test_a_damaged_run_or_summary_hides_no_other_run(cli, harness):
    harness.create("Apples").journal.write_text("garbage\n")
    summary = harness.create("Pears").path / "summary.json"
    summary.write_text(json.dumps(json.loads(summary.read_text()) | {"cost_usd": None}))
    status, out, _ = cli("list")
    assert status == 0 and "damaged" in out and "Pears" in out


def test_doctor_passes_with_a_key_fails_without_and_calls_no_model(cli, harness, monkeypatch):
    assert cli("doctor").status == 0
    assert "no known price" in cli("doctor", "--model", "local").out
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    status, out, _ = cli("doctor")
    assert status == 1 and "ANTHROPIC_API_KEY" in out
    assert not harness.server.requests
