import re
from zoneinfo import ZoneInfo

from tests.threads.stage import ARTIFACT, MESSAGE, labels, rule, write
from thales_tui.engine.events import Note
from thales_tui.scripted import Call, Reply, Say


def test_a_prompt_is_the_directive_then_the_preamble_then_the_template(stage):
    stage.configure(agents={"doer": {"directive": "Be brief on {{input}}.", "promptTemplate": "Do: {{input}}"}})
    stage.run()
    [prompt] = stage.prompts("doer")
    assert prompt.startswith("Be brief on {{input}}.\n\n[Cortex Thread Protocol]\n")
    assert prompt.endswith(f"\n\nDo: {MESSAGE}")
    assert all(f"thread_{action}" in prompt for action in ("abort", "split", "wait"))


def test_variables_are_filled_in_one_pass(stage, harness):
    template = "<{{input}}|{{artifactPath}}|{{unknown}}|{{#if previousOutput}}Was: {{previousOutput}}{{/if}}>"
    stage.pair({"promptTemplate": template}, {"promptTemplate": template})
    stage.run("flow", "{{artifactPath}}")
    start = f"<{{{{artifactPath}}}}|{harness.folder.path / 'artifact.md'}||"
    assert stage.prompts("doer")[0].endswith(f"{start}>")
    assert stage.prompts("checker")[0].endswith(f"{start}Was: doer has finished>")


def test_the_time_is_in_the_zone_that_is_set(stage, monkeypatch):
    monkeypatch.setenv("THALES_TIMEZONE", "Asia/Kathmandu")
    stage.configure(agents={"doer": {"directive": "{{currentDateTime}}", "promptTemplate": "{{currentDateTime}}"}})
    began = stage.run().state.steps[0].began.astimezone(ZoneInfo("Asia/Kathmandu"))
    lines = stage.prompts("doer")[0].splitlines()
    assert lines[0] == f"{began:%m/%d/%Y, %H:%M:%S}"
    assert re.fullmatch(r"\d\d/\d\d/\d{4}, \d\d:\d\d:\d\d", lines[-1])


def test_modified_files_come_with_their_net_change(stage):
    stage.pair(checker={"promptTemplate": "Files:\n{{modifiedFiles}}\n\n{{modifiedFilesWithDiff}}"})
    edits = [Call("edit", {"path": "cart.py", "old": old, "new": new}) for old, new in (("[]", "[1]"), ("[1]", "[2]"))]
    stage.plays["doer"] = [[write("new\n", "notes.txt"), *edits, write("Not a file of the project")]]
    stage.run()
    [prompt] = stage.prompts("checker")
    assert "Files:\n- notes.txt\n- cart.py\n\n### notes.txt\n```diff\n" in prompt
    assert "-ITEMS = []\n+ITEMS = [2]\n" in prompt


def test_only_a_persistent_agent_keeps_its_conversation_and_it_is_introduced_once(stage):
    agents = {"doer": {"persistSession": True, "directive": "Be brief."}, "checker": {}}
    stage.configure(rule("doer", "checker"), rule("checker", "doer"), agents=agents, maxTotalSteps=5)
    stage.run()
    assert [request.turn for request in stage.requests("doer")] == [0, 1, 2]
    assert [request.turn for request in stage.requests("checker")] == [0, 0]
    assert stage.prompts("doer")[1:] == [MESSAGE, MESSAGE]


def test_a_persistent_conversation_outlives_a_crash(stage, harness):
    stage.configure(rule("doer", "doer"), agents={"doer": {"persistSession": True}}, maxTotalSteps=3)
    stage.plays["doer"] = [write("Noted"), Reply(Say("Remember this"))]
    stage.run()
    unbroken = harness.server.requests[-1]
    stage.crash_after("transitioned")
    assert labels(harness.drive()) == ["doer"] * 3
    assert harness.server.requests[-2] is unbroken
    assert harness.server.requests[-1].body == unbroken.body


def test_the_newest_ten_messages_are_queued_for_the_next_step_alone(stage, harness):
    def interject(request):
        for number in range(12):
            harness.send(Note(text=f"Remark {number}."))

    stage.configure(rule("doer", "doer"), maxTotalSteps=3)
    stage.plays["doer"] = [interject]
    stage.run()
    first, second, third = stage.prompts("doer")
    assert second.endswith("User replies (10 buffered):\n\n" + "\n\n".join(f"Remark {n}." for n in range(2, 12)))
    assert "Remark" not in first + third


def test_an_agent_with_no_file_tools_can_still_use_the_artifact_and_nothing_else(stage, harness, project):
    stage.pair({"tools": "Glob"})
    amend = Call("edit", {"path": ARTIFACT, "old": "draft", "new": "plan"})
    stage.plays.update(
        doer=[[write("A draft"), amend, write("", "cart.py")]], checker=[Call("read", {"path": ARTIFACT})]
    )
    run = stage.run()
    assert [result.is_error for result in stage.results("doer")] == [False, False, True]
    assert "A plan" in stage.results("checker")[0].text
    assert run.result == harness.read("artifact.md") == "A plan"
    assert "run" not in stage.requests("doer")[0].tool_names


def test_a_command_can_change_the_artifact(stage, harness, project):
    stage.configure()
    path = stage.start().path / "artifact.md"
    (project / "more.txt").write_text("two\n")
    stage.plays["doer"] = [[write("one\n"), Call("run", {"command": f"cp more.txt {path}"})]]
    run = harness.drive(allow=["cp"])
    assert (run.result, run.state.applied) == ("two\n", [])
