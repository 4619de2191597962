import json
import re
import shlex

import pytest

from tests.threads.stage import abort, labels, write
from thales_tui.scripted import Reply, Say

NOTHING = """echo '{"insertAgent": false}'"""
HOSTILE = r"\033]0;x\007\342\200\256\377[/b]<script>\n# Forged"
LOG = {"command": f"cat >> log && echo >> log && {NOTHING}"}


def printing(**result):
    return {"command": f"echo {shlex.quote(json.dumps(result))}"}


def logged(stage):
    log = stage.home / "log"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def test_each_hook_is_told_where_the_thread_stands(stage, harness):
    stage.pair(hooks=dict.fromkeys(("onStart", "onTransition", "onEnd"), LOG))
    stage.plays["doer"] = [write("Findings")]
    run = stage.run()
    told = [(each["phase"], each["activeAgent"], each.get("previousAgent")) for each in logged(stage)]
    assert told == [("start", "doer", None), ("transition", "checker", "doer"), ("end", "checker", "checker")]
    last = logged(stage)[-1]
    assert (last["threadId"], last["templateName"], last["artifactContent"]) == (harness.folder.id, "flow", "Findings")
    assert [step["output"] for step in last["steps"]] == ["doer has finished", "checker has finished"]
    assert (last["totalCostUsd"], run.notices) == (run.calls.spent.usd, [])


def test_the_message_and_the_arguments_reach_a_hook_only_as_data(stage):
    message = "$(touch made) `touch made` '; touch made"
    stage.configure(hooks={"onStart": {"script": "hook.sh", "args": ["two words", "$HOME"]}})
    (stage.home / "hook.sh").write_text(f"cat > log; printf '%s|' \"$@\" > given; {NOTHING}")
    stage.run("flow", message)
    assert logged(stage)[0]["userMessage"] == message
    assert (stage.home / "given").read_text() == "two words|$HOME|"
    assert not (stage.home / "made").exists()


def test_a_hook_can_insert_an_agent_whose_step_counts(stage):
    stage.pair(hooks={"onStart": printing(insertAgent=True, directive="Be neat.", prompt="{{input}}")}, maxTotalSteps=2)
    run = stage.run()
    assert (labels(run), run.state.stopped.cut_short) == (["hook:start", "doer"], True)
    assert stage.prompts("other") == ["Be neat.\n\n{{input}}"]


def test_a_hook_can_prompt_an_agents_last_conversation_beyond_the_cap(stage, project):
    stage.configure(hooks={"onEnd": printing(targetAgent="doer", insertAgent=True, prompt="Tidy up")}, maxTotalSteps=1)
    stage.plays["doer"] = [Reply(Say("Done")), write("tidy\n", "notes.txt")]
    assert labels(stage.run()) == ["doer", "doer"]
    assert (stage.requests("doer")[1].turn, stage.prompts("doer")[1]) == (1, "Tidy up")
    assert (project / "notes.txt").read_text() == "tidy\n"


def test_a_conversation_that_a_hook_began_has_control_tools_for_its_later_steps(stage):
    hooks = {"onStart": printing(targetAgent="doer", prompt="Warm up")}
    stage.configure(agents={"doer": {"persistSession": True}}, hooks=hooks)
    stage.plays["doer"] = [abort(diagnosis="Too soon"), abort(diagnosis="In time")]
    assert stage.run().reason.endswith("In time")
    assert "thread_abort" in stage.requests("doer")[1].tool_names


def test_the_patch_is_in_the_project_before_the_last_hook(stage, project):
    stage.configure(hooks={"onEnd": {"command": f"cp {project}/notes.txt seen; {NOTHING}"}})
    stage.plays["doer"] = [write("new\n", "notes.txt")]
    stage.run()
    assert (stage.home / "seen").read_text() == "new\n"


def test_the_last_hook_runs_after_an_abort_but_not_after_a_failure(stage):
    stage.configure(hooks={"onEnd": LOG})
    stage.plays["doer"] = [abort(), Reply(Say("No."), refusal_category="cyber")]
    assert [stage.run().status, stage.run().status] == ["aborted", "failed"]
    assert [each["pendingControlAction"] for each in logged(stage)] == ["abort"]


@pytest.mark.parametrize(
    ("hook", "shown"),
    [
        ({"command": "echo broken >&2; exit 3"}, "broken"),
        ({"command": "sleep 600", "timeout": 100}, "stopped"),
        ({"command": "echo junk"}, "junk"),
        ({"script": "missing.sh"}, "missing.sh"),
        (printing(prompt="Hello"), "neither"),
        (printing(insertAgent=True), "no prompt"),
        (printing(targetAgent="nobody", prompt="Hello"), "nobody"),
    ],
)
def test_a_bad_hook_is_shown_and_the_thread_goes_on(stage, hook, shown):
    stage.pair(hooks={"onTransition": hook})
    run = stage.run()
    assert (run.status, labels(run)) == ("completed", ["doer", "checker"])
    assert shown in run.notices[-1]


@pytest.mark.parametrize(
    "command",
    [
        rf"printf '{HOSTILE}'",
        rf"printf '{HOSTILE}' >&2; exit 1",
        "yes",
        """printf '{"prompt": "a", "targetAgent": "%0900000d"}'""",
        r"""printf '%s' '{"insertAgent": true, "prompt": "\u001b]0;x\u0007\u202e [/b] <script>"}'""",
    ],
)
def test_hostile_or_huge_hook_output_stays_a_little_text(stage, cli, command):
    stage.configure(hooks={"onEnd": {"command": command}})
    ran = cli("thread", "flow", "Go")
    markdown, page = (cli("export", "last", "--format", form).out for form in ("md", "html"))
    assert (ran.status, len(ran.err) < 2000, "<script>" in page) == (0, True, False)
    assert not re.search("[\x1b\x07\u202e]|^# Forged", ran.out + ran.err + markdown + page, re.MULTILINE)


@pytest.mark.parametrize("command", ["sh hook.sh", "sh hook.sh; true", "sh -e $HOME/linked"])
def test_a_projects_hook_runs_only_while_it_is_trusted_as_it_stands(stage, cli, project, home, command):
    stage.home = project / ".thales"
    stage.configure(hooks={"onStart": {"command": command}})
    (script := stage.home / "hook.sh").write_text(LOG["command"])
    (home / "linked").symlink_to(script)

    def runs(*flags):
        before, outcome = len(logged(stage)), cli("thread", "flow", "Go", *flags)
        assert outcome.status == 0
        assert ("not trusted" in outcome.err) == (len(logged(stage)) == before)
        return len(logged(stage)) > before

    assert [runs(), runs("--trust"), runs()] == [False, True, True]
    script.write_text(f"{LOG['command']} # changed")
    assert not runs()


@pytest.mark.parametrize(("choice", "times"), [("approve", 2), ("refuse", 1)])
def test_a_hook_cut_by_a_crash_is_repeated_only_if_the_user_says_so(stage, harness, choice, times):
    stage.configure(hooks={"onStart": LOG})
    stage.run()
    stage.crash_after("hook_started")
    assert [question.title for question in harness.drive().questions.values()] == ["Run it again?"]
    harness.answer(choice)
    assert (harness.drive().status, len(logged(stage))) == ("completed", times)
