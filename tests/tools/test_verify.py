import shutil

from tests.support.agents import story
from tests.support.probe import in_order
from tests.tools.using import FIX, NO_SANDBOX, call, citing, configure, needs_sandbox, sh, write
from thales_tui.paths import state_folder
from thales_tui.scripted import Reply
from thales_tui.tools.trees import Trees


def deliver(harness, calls, claims, **flags):
    harness.script = story(prober=in_order(*map(Reply, calls)), deliverer={"evidence_anchors": claims})
    assert harness.drive(**flags).status == "completed"


def standings(outcome):
    return [line.split()[0] for line in outcome.out.splitlines()[:-2:2]]


def test_moved_lines_hold_and_changed_ones_go_stale(cli, harness, project):
    calls = [call("read", path="cart.py"), call("grep", pattern="total"), call("grep", pattern="clock")]
    quotes = [("E1", "1\tITEMS = []"), ("E2", "cart.py:4:def total"), ("E3", "Nothing matches")]
    deliver(harness, calls, [*map(citing, quotes), citing()])
    write(project, {"cart.py": "# moved\n" + (project / "cart.py").read_text()})
    assert standings(cli("verify", "last")) == ["holds", "holds", "holds", "unsupported"]
    write(project, {"cart.py": "ITEMS = []\nimport clock\n"})
    assert standings(cli("verify", "last")) == ["holds", "stale", "stale", "unsupported"]


@needs_sandbox
def test_a_command_is_rerun_on_its_own_tree_even_without_the_store(cli, harness):
    deliver(harness, [FIX, sh("cat cart.py")], [citing(("E1", "ITEMS, 0"))])
    shutil.rmtree(Trees().path)
    assert cli("verify", "last").status == 0


def test_a_strangers_commands_are_listed_and_need_trust(cli, harness, tmp_path):
    configure(NO_SANDBOX)
    command = f"touch {tmp_path / 'ran'}"
    deliver(harness, [sh(command)], [citing(("E1", "exit status 0"))], allow=["touch"])
    (tmp_path / "ran").unlink()
    shutil.rmtree(state_folder())  # as on another machine
    refused = cli("verify", "last", "--yes")
    assert refused.status and command in refused.err and "--trust" in refused.err and not (tmp_path / "ran").exists()
    assert cli("verify", "last", "--yes", "--trust").status == 0 and (tmp_path / "ran").exists()


def test_without_a_sandbox_it_asks_and_a_different_outcome_is_broken(cli, harness, tmp_path):
    configure(NO_SANDBOX)
    write(tmp_path, {"weather": "fine"})
    command = f"grep fine {tmp_path / 'weather'}"
    calls = [sh(command), call("measure", command=command, runs=3)]
    deliver(harness, calls, [citing(("E1", "fine")), citing(("E2", "0 of 3 failed"))], allow=["grep"])
    assert "Nothing was run" in cli("verify", "last").err
    assert cli("verify", "last", "--yes").status == 0
    write(tmp_path, {"weather": "wet"})
    assert standings(cli("verify", "last", "--yes")) == ["broken", "broken"]
