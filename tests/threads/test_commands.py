import pytest

from tests.support.debaters import debate
from tests.threads.stage import labels, rule, write
from thales_tui import catalog
from thales_tui.runs.folder import RunFolder
from thales_tui.scripted import Call


def threads_in(project):
    return [catalog.load(RunFolder(path))[0] for path in (project / "tmp/threads").glob("thr_*")]


def test_a_thread_prints_its_artifact_and_takes_another_agent(stage, cli):
    stage.pair()
    stage.plays["doer"] = [write("Findings")]
    started = cli("thread", "doer", "Look", "around")
    assert (started.status, started.out.strip()) == (0, "Findings")
    assert "Thread complete | 2 steps" in cli("thread", "add", "checker").err
    assert "agents: doer, checker; active: checker" in cli("thread").out
    assert "nobody" in cli("thread", "add", "nobody").err


def test_a_thread_needs_a_message(stage, cli, project):
    stage.configure()
    assert cli("thread", "flow").status != 0
    assert threads_in(project) == []


def test_list_shows_how_each_stands_and_cancel_takes_the_newest_under_way(stage, cli):
    stage.configure(rule("doer", "doer"), maxTotalSteps=1)
    assert "No thread" in cli("thread", "list").out
    stage.plays["doer"] = [None, Call("ask_user", {"question": "Which?"})]
    cli("thread", "flow", "First")
    cli("thread", "flow", "Second")
    newer, older = cli("thread", "list").out.splitlines()
    assert ("waiting" in newer, "cut short" in older) == (True, True)
    assert "No thread" in cli("thread", "list", "--running").out
    assert cli("thread", "cancel").status == 0
    assert "cancelled" in cli("thread", "list").out.splitlines()[0]


def test_agents_and_templates_are_listed_with_the_built_in_ones(stage, cli):
    stage.pair({"description": "Does it"}, description="Do, then check")
    assert "Does it" in cli("thread", "agents").out
    templates = cli("thread", "templates").out
    assert all(text in templates for text in ("flow  (doer → checker)\n    Do, then check", "plan  (", "fix  ("))


def test_check_lints_the_configuration_and_the_tasks(stage, cli, project):
    stage.configure()
    (project / "tasks.py").touch()
    assert cli("thread", "check")[:2] == (0, "0 errors, 0 warnings.\n")
    stage.configure(others={"broken": {"agents": ["ghost"]}})
    (project / "TASKS.md").write_text("- [ ] Cart\n  Why: It squeaks\n  Done when: It is quiet\n")
    checked = cli("thread", "check")
    assert checked.status != 0
    assert all(text in checked.out for text in ("ghost", "TASKS.md:1: missing-template", "1 error, 1 warning."))


@pytest.mark.parametrize(("name", "steps"), [("plan", 3), ("fix", 3), ("review", 2)])
def test_each_built_in_template_runs_to_its_end(stage, name, steps):
    stage.plays["other"] = [None] * (steps - 1) + [write("[APPROVED]")]
    run = stage.run(name)
    assert (len(labels(run)), run.state.succeeded, run.notices) == (steps, True, [])


def test_a_debate_hands_its_winner_to_a_template(stage, cli, harness, project):
    debaters, agents = debate(), harness.script
    harness.script = lambda request: (debaters if request.role else agents)(request)
    outcome = cli("reason", "Pick a design", "--domain", "software", "--iterations", "1", "--chain", "plan")
    assert outcome.status == 0, outcome.err
    [thread] = threads_in(project)
    assert (thread.status, thread.state.pipeline.name) == ("completed", "plan")
    assert "use a queue" in thread.state.message


def test_a_fork_goes_on_from_a_step_with_an_artifact_of_its_own(stage, cli, harness):
    stage.pair(checker={"promptTemplate": "{{artifactPath}}"})
    stage.plays.update(doer=[write("Draft")], checker=[write("One way"), write("Another way")])
    stage.run()
    fork = cli("fork", harness.folder.id, "--cycle", "1").out.strip()
    assert cli("resume", fork).out.strip() == "Another way"
    assert stage.prompts("checker")[1].endswith(f"{fork}/artifact.md")
    assert (len(stage.requests("doer")), harness.read("artifact.md")) == (1, "One way")


@pytest.mark.parametrize("form", ["md", "html", "json"])
def test_an_export_holds_the_artifact(stage, cli, form):
    stage.configure()
    stage.plays["doer"] = [write("The axle is bent")]
    exported = cli("export", stage.run().name, "--format", form)
    assert exported.status == 0, exported.err
    assert "The axle is bent" in exported.out
