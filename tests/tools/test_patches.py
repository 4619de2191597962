import os

import pytest

from tests.support.agents import story
from tests.support.probe import in_order
from tests.tools.using import FIX, call, contents, write
from thales_tui.scripted import Reply
from thales_tui.tools.patches import apply_patch
from thales_tui.tools.trees import Trees


@pytest.fixture
def patched(harness):
    """A run at a checkpoint, whose first branch changed one file and added another."""
    harness.script = story(
        {3: {"status": "stalled"}}, prober=in_order(Reply(call("write", path="a.py", content="A = 1\n"), FIX))
    )
    harness.drive()


def test_a_pruned_branch_keeps_its_patch(cli, harness, project, patched):
    harness.answer("prune", target="branch-1", text="Not this.")
    assert not harness.run.state.is_active("branch-1") and "ITEMS, 0" in harness.read("patches/branch-1.patch")
    assert "These have one: branch-1" in cli("apply", "last", "--branch", "2").err
    assert cli("apply", "last", "--branch", "1").status == 0 and (project / "a.py").exists()
    assert "already has" in cli("apply", "last", "--branch", "1").err


def test_a_person_who_pipes_the_patch_to_a_pager_is_still_asked(cli, project, patched):
    refused = cli("apply", "last", "--branch", "1", stdin=b"n\n", typed=True)
    assert refused.status == 1 and "Apply it to" in refused.err and not (project / "a.py").exists()


def test_a_patch_that_does_not_apply_changes_nothing(cli, project, patched):
    write(project, {"cart.py": "rewritten\n"})
    before = contents(project)
    refused = cli("apply", "last", "--branch", "1")
    assert refused.status and "nothing was changed" in refused.err and contents(project) == before


def test_a_patch_that_also_fits_in_reverse_is_applied_once(project):
    def block(word):
        return f"a\nb\nc\n{word}\nd\ne\nf\n"

    write(project, {"x": "top\n" + block("old") + block("new") + block("old") + "end\n"})
    trees, wanted = Trees(), "top\n" + block("new") * 2 + block("old") + "end\n"
    base = trees.save(project, ["x"])
    patch = trees.patch(base, trees.write(base, "x", "100644", wanted.encode()))
    assert [apply_patch(project, patch), apply_patch(project, patch)] == [True, False]
    assert (project / "x").read_text() == wanted


def test_a_patch_may_only_make_a_file_executable(project):
    assert apply_patch(project, "diff --git a/cart.py b/cart.py\nold mode 100644\nnew mode 100755\n")
    assert os.access(project / "cart.py", os.X_OK)
