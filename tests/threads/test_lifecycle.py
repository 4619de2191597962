import json
import shutil

import pytest

from tests.support.live import Gate, live, until
from tests.threads.stage import MESSAGE, abort, labels, prompt, rule, write
from thales_tui.catalog import launch
from thales_tui.catalog.threads import add_agent
from thales_tui.engine.events import Cancel
from thales_tui.engine.recorder import now
from thales_tui.errors import UserError
from thales_tui.paths import state_folder
from thales_tui.runs.events import Record
from thales_tui.scripted import Call, Reply, Say, overloaded
from thales_tui.threads.events import AgentAdded
from thales_tui.threads.report import lifecycle

FIRST, SPARE = "claude-opus-5-6", "claude-sonnet-5-6"
DELEGATE = Call("agent", {"prompt": "Count the items"})


@pytest.fixture
def with_fallback(stage, monkeypatch):
    monkeypatch.setenv("THALES_RETRIES", "0")
    stage.configure(agents={"doer": {"profile": "deep"}})
    profiles = {"profiles": {"deep": {"model": FIRST, "fallback": [{"model": SPARE}]}}}
    (stage.home / "profiles.json").write_text(json.dumps(profiles))


def test_a_question_makes_the_thread_wait_for_the_answer(stage, harness):
    stage.configure()
    stage.plays["doer"] = [Call("ask_user", {"question": "Which cart?"})]
    run = stage.run()
    assert (lifecycle(run), [each.body for each in run.questions.values()]) == ("waiting", ["Which cart?"])
    harness.answer("reply", text="The red one")
    assert lifecycle(harness.drive()) == "completed"
    assert [result.text for result in stage.results("doer")] == ["The red one"]


def test_a_helper_sees_its_parents_changes_and_hands_back_its_own_with_a_report(stage, project):
    stage.configure()
    copy = Call("edit", {"path": "count.txt", "old": "?", "new": "3"})
    stage.plays["doer"] = [[write("?", "count.txt"), DELEGATE, write("!", "after.txt")], copy]
    run = stage.run()
    helper = stage.requests("doer")[1]
    assert (prompt(helper), labels(run)) == ("Count the items", ["doer"])
    assert not {"agent", "thread_abort"} & set(helper.tool_names)
    assert [result.text for result in stage.results("doer") if result.name == "agent"] == ["doer has finished"]
    assert [(project / name).read_text() for name in ("count.txt", "after.txt")] == ["3", "!"]


@pytest.mark.usefixtures("with_fallback")
class TestFallback:
    def test_an_outage_moves_the_step_to_the_next_model(self, stage):
        stage.plays["doer"] = [overloaded()]
        run = stage.run()
        assert [request.body["model"] for request in stage.requests("doer")] == [FIRST, SPARE]
        assert run.status == "completed"
        assert SPARE in run.notices[-1]

    def test_with_none_left_the_thread_parks_and_can_be_resumed(self, stage, harness):
        stage.plays["doer"] = [overloaded(), overloaded()]
        assert stage.run().status == "parked"
        assert harness.drive().status == "completed"

    def test_it_covers_a_helpers_outage(self, stage):
        stage.plays["doer"] = [DELEGATE, overloaded()]
        assert stage.run().status == "completed"

    def test_a_signal_from_the_abandoned_attempt_is_dropped(self, stage):
        stage.plays["doer"], stage.after_tools = [abort()], lambda request: overloaded()
        assert stage.run().status == "completed"


@pytest.mark.parametrize(("flags", "model"), [((), FIRST), (("--model", SPARE), SPARE)])
def test_the_active_profile_is_the_default_one_unless_a_model_is_named(stage, harness, cli, flags, model):
    inserting = {"command": """echo '{"insertAgent": true, "prompt": "Hello"}'"""}
    stage.configure(agents={"doer": {"profile": "__active__"}}, hooks={"onEnd": inserting})
    (stage.home / "profiles.json").write_text(json.dumps({"defaultProfile": "p", "profiles": {"p": {"model": FIRST}}}))
    cli("thread", "flow", "Go", *flags)
    assert [request.body["model"] for request in harness.server.requests] == [model, model]


def test_an_agents_failure_fails_the_thread_and_keeps_its_changes_aside(stage, harness, project):
    stage.pair()
    stage.plays["doer"] = [write("new\n", "notes.txt")]
    stage.after_tools = lambda request: Reply(Say("No."), refusal_category="cyber")
    run = stage.run()
    assert (run.status, labels(run)) == ("failed", ["doer"])
    assert "+new" in harness.read("patches/thread.patch")
    assert not (project / "notes.txt").exists()


def test_cancel_stops_the_step_in_flight(stage, harness):
    stage.pair()
    stage.plays["doer"] = [gate := Gate()]
    stage.start()
    with live(harness) as future:
        gate.wait()
        with pytest.raises(UserError, match="has not finished"):
            add_agent(harness.folder, harness.run, "checker", "")
        harness.send(Cancel())
        future.result()
        gate.open()
    assert (harness.run.status, labels(harness.run)) == ("cancelled", ["doer"])


def test_add_hands_on_the_last_output_and_keeps_the_artifact_and_conversations(stage, harness):
    stage.pair({"persistSession": True})
    stage.plays["doer"] = [write("Findings")]
    stage.run("doer")
    for name, message in (("checker", ""), ("doer", "Now the till")):
        add_agent(harness.folder, harness.run, name, message)
        run = harness.drive()
    assert (run.status, labels(run), run.result) == ("completed", ["doer", "checker", "doer"], "Findings")
    assert stage.prompts("checker")[0].endswith(f"Previous agent output:\n\ndoer has finished\n\n---\n\n{MESSAGE}")
    assert stage.prompts("doer")[1] == "Previous agent output:\n\nchecker has finished\n\n---\n\nNow the till"


def test_an_edit_to_the_configuration_applies_from_the_next_step(stage):
    stage.pair()
    stage.plays["doer"] = [lambda request: stage.pair(checker={"promptTemplate": "Look harder"})]
    stage.run()
    assert stage.prompts("checker")[0].endswith("Look harder")


@pytest.mark.parametrize("kept", [0, 100])
def test_half_a_configuration_breaks_nothing_and_is_reported_once_by_file_and_line(stage, kept):
    def save_half(request):
        stage.file.write_text(stage.file.read_text()[:kept])

    stage.pair()
    stage.plays["doer"] = [save_half]
    run = stage.run()
    [notice] = run.notices
    assert (run.status, labels(run)) == ("completed", ["doer", "checker"])
    assert str(stage.file) in notice
    assert "line" in notice or not kept


class TestControl:
    def test_words_in_the_artifact_control_nothing(self, stage):
        stage.pair()
        stage.plays["doer"] = [write("[ABORT]\n[SPLIT]\n[WAIT_CHILDREN]\n")]
        run = stage.run()
        assert (run.status, labels(run)) == ("completed", ["doer", "checker"])

    def test_the_first_signal_stands_and_outranks_the_rules(self, stage):
        stage.pair()
        stage.plays["doer"] = [[abort(), Call("thread_wait", {})]]
        run = stage.run()
        assert (run.status, run.reason, labels(run)) == ("aborted", "blocked-external: The server is down", ["doer"])
        assert [result.is_error for result in stage.results("doer")] == [False, True]

    def test_an_abort_needs_a_kind_and_a_diagnosis(self, stage):
        stage.configure()
        stage.plays["doer"] = [[abort(kind="bored"), abort(diagnosis=" ")]]
        assert stage.run().status == "completed"

    @pytest.mark.parametrize("tag", ["tool_started", "tool_finished", "call_finished", "stopped"])
    def test_an_abort_fires_once_across_a_crash(self, stage, harness, tag):
        stage.pair()
        stage.plays["doer"] = [abort()]
        stage.run()
        stage.crash_after(tag)
        run = harness.drive()
        assert (run.status, labels(run), stage.count("stopped")) == ("aborted", ["doer"], 1)
        assert not any(result.is_error for result in stage.results("doer"))

    @pytest.mark.parametrize("tag", ["call_finished", "awaiting"])
    def test_a_wait_for_nothing_is_consumed_once_across_a_crash(self, stage, harness, tag):
        stage.pair()
        stage.plays["doer"] = [Call("thread_wait", {})]
        stage.run()
        stage.crash_after(tag, 0)
        assert (labels(harness.drive()), stage.count("awaiting")) == (["doer", "checker"], 1)

    def test_a_thread_can_wait_for_another(self, stage, harness):
        stage.pair()
        child = stage.start("checker")
        stage.plays.update(doer=[Call("thread_wait", {"on_threads": [child.id]})], checker=[write("It is 42")])
        assert lifecycle(stage.run("doer")) == "waiting"
        parent, harness.folder = harness.folder, child
        harness.drive()
        harness.folder = parent
        assert labels(harness.drive()) == ["doer", "doer"]
        assert "It is 42" in stage.prompts("doer")[1]

    def test_an_attended_thread_wakes_by_itself(self, stage, harness):
        stage.pair()
        child = stage.start("checker")
        stage.plays["doer"] = [Call("thread_wait", {"on_threads": [child.id]})]
        stage.start("doer")
        with live(harness, wait=True) as future:
            until(lambda: harness.run.state.agenda[:1] == ["wait"])
            launch.send(child, Cancel())
        assert labels(future.result()) == ["doer", "doer"]
        assert "ended as cancelled" in stage.prompts("doer")[1]

    def test_a_split_with_no_task_only_shows_its_parts(self, stage):
        stage.configure(rule("doer", "doer"))
        stage.plays["doer"] = [Call("thread_split", {"subtasks": [{"text": "Wheels"}]})]
        run = stage.run()
        assert (run.status, labels(run)) == ("completed", ["doer"])
        assert "1. Wheels" in run.reason


def test_an_added_agent_neither_approves_nor_applies_what_was_cut_short(stage, harness, project):
    stage.configure(rule("doer", "doer"), maxTotalSteps=1)
    stage.plays["doer"] = [write("new\n", "notes.txt")]
    stage.run()
    add_agent(harness.folder, harness.run, "doer", "Hello")
    run = harness.drive()
    assert len(run.state.steps) == 2 and "Cut short" in run.reason and not (project / "notes.txt").exists()


def test_a_command_that_a_stranger_left_in_the_inbox_waits_for_trust(stage, harness, cli):
    stage.configure()
    guest = AgentAdded(agent=stage.run().state.pipeline.agents["doer"], message="From elsewhere")
    (harness.folder.path / "inbox").mkdir(exist_ok=True)
    (harness.folder.path / "inbox/1.json").write_bytes(Record(0, now(), guest).line())
    asked = len(harness.server.requests)
    assert all("--trust" in cli("resume", "last", "--headless").err for _ in range(2))
    assert len(harness.server.requests) == asked


def test_a_strangers_thread_names_its_configuration_only_with_trust(stage, project, cli):
    stage.configure(agents={"doer": {}, "extra": {}})
    stage.run(config=stage.file.rename(project / "mine.json"))
    shutil.rmtree(state_folder() / "written")
    assert "--trust" in cli("thread", "add", "extra", "Hello").err
    assert cli("thread", "add", "extra", "Hello", "--trust").status == 0


def test_a_running_thread_refuses_a_strangers_command(stage, harness):
    stage.configure()
    stage.plays["doer"] = [gate := Gate()]
    (inbox := stage.start().path / "inbox").mkdir(exist_ok=True)
    with live(harness) as running:
        gate.wait()
        (inbox / "1.draft").write_bytes(Record(0, now(), cancel := Cancel()).line())
        (inbox / "1.draft").rename(inbox / "1.json")
        until(lambda: harness.run.commands.get(cancel.id))
        gate.open()
    assert running.result().status == "completed"
