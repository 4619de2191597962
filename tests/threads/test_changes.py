import pytest

from tests.threads.stage import abort, rule, write
from thales_tui import catalog
from thales_tui.catalog import library
from thales_tui.catalog.threads import add_agent
from thales_tui.scripted import Call
from thales_tui.tools import bench

NOTES = write("new\n", "notes.txt")


def test_changes_reach_the_project_only_when_the_thread_completes(stage, harness, project):
    seen = []
    stage.pair()
    stage.plays.update(doer=[NOTES], checker=[lambda request: seen.append((project / "notes.txt").exists())])
    stage.run()
    assert (seen, (project / "notes.txt").read_text()) == ([False], "new\n")
    assert "+new" in harness.read("patches/applied-1.patch")


@pytest.mark.parametrize("calls", [[NOTES], [NOTES, abort()]], ids=["cut short", "aborted"])
def test_after_any_other_end_the_patch_is_kept_and_offered(stage, cli, project, calls):
    stage.configure(rule("doer", "doer"), maxTotalSteps=1)
    stage.plays["doer"] = [calls]
    assert "thales-tui apply" in cli("thread", "flow", "Go").err
    assert not (project / "notes.txt").exists()
    assert cli("apply", "last", "--yes").status == 0
    assert (project / "notes.txt").read_text() == "new\n"
    assert not catalog.load(library.find(project, "last"))[0].lab.patch_of("thread")


def test_a_conflict_changes_nothing(stage, harness, project):
    def meddle(request):
        (project / "cart.py").write_text("mine\n")

    stage.pair()
    stage.plays.update(doer=[[NOTES, write("theirs\n", "cart.py")]], checker=[meddle])
    run = stage.run()
    assert ((project / "cart.py").read_text(), (project / "notes.txt").exists()) == ("mine\n", False)
    assert "does not apply" in run.notices[-1]
    assert "+theirs" in harness.read("patches/thread.patch")


def test_in_place_each_side_sees_the_others_changes_at_once(stage, project):
    def meddle(request):
        (project / "mine.txt").write_text((project / "notes.txt").read_text().upper())
        return [Call("read", {"path": "mine.txt"}), abort()]

    stage.pair()
    stage.plays.update(doer=[NOTES], checker=[meddle])
    assert stage.run(in_place=True).status == "aborted"
    assert "NEW" in stage.results("checker")[0].text
    assert (project / "notes.txt").exists()


@pytest.mark.parametrize("tag", ["stopped", "project_saved", "synced"])
def test_a_crash_while_applying_loses_nobodys_work(stage, harness, project, tag):
    def meddle(request):
        (project / "cart.py").write_text("mine\n")
        return NOTES

    stage.configure()
    stage.plays["doer"] = [meddle]
    stage.run()
    stage.crash_after(tag)
    run = harness.drive()
    assert [(project / name).read_text() for name in ("cart.py", "notes.txt")] == ["mine\n", "new\n"]
    assert (run.status, run.state.conflict, len(run.state.applied)) == ("completed", "", 1)


@pytest.mark.parametrize("limit", [bench.MAX_PATCH, 10], ids=["journaled", "too large for the journal"])
def test_an_added_agent_sees_the_project_of_today_under_the_unapplied_changes(
    stage, harness, project, monkeypatch, limit
):
    monkeypatch.setattr(bench, "MAX_PATCH", limit)
    stage.configure()
    stage.plays["doer"] = [[NOTES, abort()], [Call("read", {"path": name}) for name in ("cart.py", "notes.txt")]]
    stage.run()
    (project / "cart.py").write_text("mine\n")
    add_agent(harness.folder, harness.run, "doer", "")
    harness.drive()
    read = {result.input["path"]: result for result in stage.results("doer") if result.name == "read"}
    assert "mine" in read["cart.py"].text
    assert not read["notes.txt"].is_error


def test_changes_that_went_in_are_not_offered_again(stage, harness):
    stage.configure()
    stage.plays["doer"] = [NOTES, abort()]
    stage.run()
    add_agent(harness.folder, harness.run, "doer", "")
    assert "not applied" not in harness.drive().progress[-1]


def test_a_crash_while_catching_up_with_the_project_loses_nobodys_work(stage, harness, project):
    stage.configure()
    stage.plays["doer"] = [[NOTES, abort()], abort()]
    stage.run()
    (project / "cart.py").write_text("mine\n")
    add_agent(harness.folder, harness.run, "doer", "")
    harness.drive()
    stage.crash_after("project_saved")
    assert harness.drive().status == "completed"
    assert [(project / name).read_text() for name in ("cart.py", "notes.txt")] == ["mine\n", "new\n"]
