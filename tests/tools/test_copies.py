import shutil
import subprocess
import sys

import pytest

from tests.support.agents import story, submit
from tests.support.harness import Harness
from tests.support.probe import in_order, one_cycle
from tests.tools.using import FIX, call, commit, contents, git, needs_sandbox, results, sh, use, write
from thales_tui.scripted import Reply
from thales_tui.tools import history, trees
from thales_tui.tools.patches import apply_patch
from thales_tui.tools.trees import Trees


def make_venv(path, source):
    """An environment as an editable install leaves it."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", path], check=True)
    (next(path.glob("lib/*/site-packages")) / "editable.pth").write_text(f"{source}\n")


@needs_sandbox
@pytest.mark.parametrize("in_git", [True, False])
def test_an_editable_install_runs_the_branchs_code_and_the_project_is_untouched(harness, project, in_git):
    write(project, {"src/shop/__init__.py": "WHO = 'committed'\n", ".gitignore": "_version.py\n"})
    commit(project) if in_git else shutil.rmtree(project / ".git")
    write(project, {"src/shop/__init__.py": "WHO = 'uncommitted'\n", "src/shop/_version.py": "V = 7\n"})
    make_venv(project / ".venv", project / "src")
    before = contents(project)
    show = sh("python -c 'import shop._version; print(shop.WHO, shop._version.V)'")
    change = call("edit", path="src/shop/__init__.py", old="uncommitted", new="branch")
    first, _, second, log, _ = use(harness, show, change, show, sh("git log"), sh("git tag mine; touch .venv/x"))
    assert "uncommitted 7" in first.text and "branch 7" in second.text
    assert ("First commit" in log.text) == in_git
    assert contents(project) == before
    assert harness.read("patches/branch-1.patch").count("diff --git") == 1


@needs_sandbox
def test_a_subfolder_gets_its_history_and_the_repositorys_venv_but_not_its_neighbours(project, monkeypatch):
    write(project, {"app/main.py": "WHO = 'app'\n"})
    commit(project)
    make_venv(project / ".venv", project / "app")
    monkeypatch.setenv("PATH", str(project / ".venv/bin"), prepend=":")
    with Harness(project / "app") as harness:
        log, found, _, beside = use(
            harness,
            sh("git log --oneline -- main.py"),
            sh("cd / && python -c 'import main; print(main.WHO)'"),
            sh("touch ../litter; echo more >> main.py"),
            sh("ls .."),
        )
        assert apply_patch(project / "app", harness.run.lab.patch_of("branch-1"))
    assert "First commit" in log.text and "app\n[exit status 0]" in found.text
    assert "cart.py" not in beside.text and "litter" not in beside.text
    assert (project / "app/main.py").read_text().endswith("more\n")


@needs_sandbox
@pytest.mark.parametrize("too_large", [False, True])
def test_commands_get_the_history_of_head_and_no_other_object(harness, project, monkeypatch, too_large):
    for number in range(4):
        write(project, {"count": f"{number}\n"})
        commit(project, f"Count {number}")
    git(project, "tag", "-am", "The first release", "v1", "HEAD~")
    for hide in (["stash"], ["reset", "--hard"], ["commit", "-m", "Private"]):
        git(project, "switch", "-C", "private")
        write(project, {"key": f"made-up {hide}"})
        git(project, "add", "key")
        git(project, *hide)
    git(project, "switch", "--detach", "HEAD~")
    git(project, "repack", "-ad")
    if too_large:
        monkeypatch.setattr(history, "MAX_BYTES", 0)
    (ran,) = use(harness, sh("git cat-file --batch-all-objects --batch; git describe; git blame count && git fsck"))
    assert "made-up" not in ran.text and "v1-1-g" in ran.text and "exit status 0" in ran.text
    assert "Count 2" in ran.text and ("Count 0" in ran.text) != too_large


def test_a_submodules_files_are_copied_without_what_it_ignores(harness, project, tmp_path, monkeypatch):
    monkeypatch.setattr(trees, "_FILES_A_PACK", 2)  # as if the project were large
    write(tmp_path / "library", {"lib.py": "X = 1\n", ".gitignore": "key\n"})
    commit(tmp_path / "library")
    git(project, "submodule", "add", tmp_path / "library", "vendor")
    write(project, {"vendor/key": "made-up"})
    (listed,) = use(harness, call("glob", pattern="vendor/*"))
    assert listed.text.splitlines()[1:] == ["vendor/.gitignore", "vendor/lib.py"]


def test_a_tracked_folder_that_became_a_link_is_not_followed(harness, project, tmp_path):
    write(project, {"data/rows.txt": "private\n"})
    commit(project)
    (project / "data").rename(tmp_path / "data")
    (project / "data").symlink_to(tmp_path / "data")
    rows, cart = use(harness, call("read", path="data/rows.txt"), call("read", path="cart.py"))
    assert rows.is_error and not cart.is_error


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"one\r\ntwo\r\n", b"1\r\n2\r\n"),
        (b"zero\r\none\ntwo\n", b"zero\r\n1\n2\n"),
        (b"caf\xe9\none\ntwo", b"caf\xe9\n1\n2"),
    ],
)
def test_line_ends_and_encodings_survive_an_edit_and_its_patch(harness, project, before, after):
    write(project, {"a.txt": before, ".gitattributes": "* text=auto\n"})
    use(harness, call("edit", path="a.txt", old="one\ntwo", new="1\n2"))
    assert not one_cycle(harness).edits
    assert apply_patch(project, (harness.folder.path / "patches/branch-1.patch").read_bytes().decode())
    assert (project / "a.txt").read_bytes() == after


def test_a_pattern_matches_whole_names_at_any_depth(harness, project):
    write(project, {"tests/test_a.py": "x\n", "test_b.py": "x\n", "latest_c.py": "x\n"})
    for found in use(harness, call("glob", pattern="**/test_*.py"), call("grep", pattern="x", glob="test_*.py")):
        assert [line.split(":")[0] for line in found.text.splitlines()[1:]] == ["test_b.py", "tests/test_a.py"]


@pytest.mark.parametrize("store_deleted", [False, True])
def test_resume_restores_a_branchs_copy_which_no_challenger_changes(harness, store_deleted):
    spoil = Reply(call("write", path="cart.py", content="spoilt"))
    harness.script = story(
        {3: {"status": "stalled"}},
        prober=in_order(Reply(FIX)),
        challenger=lambda request: None if request.turn else spoil,
    )
    harness.drive()
    if store_deleted:
        shutil.rmtree(Trees().path)
    harness.answer("escalate", target="branch-1")
    seen = []

    def reading(request):
        seen.extend(result.text for result in request.results)
        return submit("prober") if request.turn else Reply(call("read", path="cart.py"))

    harness.script = story({6: {"status": "stalled"}}, prober=reading)
    assert not harness.drive().notices
    assert any("sum(ITEMS, 0)" in text for text in seen) and "spoilt" not in "".join(seen)
    assert not results(harness)[0].is_error


@needs_sandbox
def test_a_treeless_clone_has_a_history(project, tmp_path):
    for number in range(2):
        write(project, {"count": f"{number}\n"})
        commit(project, f"Count {number}")
    git(project, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=tree:0", project.as_uri(), "treeless")
    with Harness(tmp_path / "treeless") as harness:
        (ran,) = use(harness, sh("git log --oneline && git status"))
    assert "Count 0" in ran.text and "exit status 0" in ran.text
