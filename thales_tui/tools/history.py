"""The history that commands get for `git log` and `git blame`: one commit's ancestors, and nothing else.

The project's own object store also holds stashes, other branches and whatever was once staged, so it is never shown.
"""

from contextlib import suppress
from pathlib import Path

from thales_tui.tools.git import git
from thales_tui.tools.project import Project

DEPTHS = (10_000, 1_000, 100, 10, 1)  # in commits: the first that fits is taken
MAX_BYTES = 100_000_000  # besides the newest commit's own files
_CONFIG = "[core]\nrepositoryformatversion = 0\n[gc]\nauto = 0\n"
_SHA_256 = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"


def write_history(folder: Path, project: Project, head: str, objects: Path, seen_at: Path) -> None:
    """Make a small git folder, for each workspace to copy, and the `objects` that all find at `seen_at`. Blocks."""
    git("init", "-q", "--template=", "--bare", folder, cwd=folder.parent)
    (folder / "config").write_text(_CONFIG + _SHA_256 * (len(head) == 64))
    if not (repository := project.repository) or not head:
        return
    # Working from our own folder, git reads none of the project's settings and writes nothing there.
    alternates = folder / "objects/info/alternates"
    alternates.write_bytes(bytes(repository.git_folder / "objects") + b"\n")
    if commits := _newest_commits(folder, head, repository.git_folder / "shallow"):
        refs = _refs_to(commits, project)
        (folder / "HEAD").write_text(f"{head}\n")
        (folder / "packed-refs").write_bytes(b"".join(b"%b %b\n" % (target, name) for name, target in refs.items()))
        (objects / "pack").mkdir(parents=True)
        tips = b"\n".join([head.encode(), *refs.values()])
        present = _git(folder, "rev-list", "--objects", "--missing=allow-any", "--stdin", feed=tips)
        # Deltas are reused, and no new ones sought.
        _git(folder, "pack-objects", "-q", "--window=0", "--compression=1", objects / "pack/pack", feed=present)
        _git(folder, "read-tree", "HEAD")
    alternates.write_bytes(bytes(seen_at) + b"\n")


def _newest_commits(folder: Path, head: str, already_cut: Path) -> set[bytes]:
    """Cut the history where it would grow too large, as a shallow clone is cut. Empty if `head` is not here."""
    ends: list[bytes] = []
    with suppress(OSError):
        ends = already_cut.read_bytes().split()
    for depth in DEPTHS:
        _cut(folder, ends)
        listed = _git(folder, "rev-list", "--boundary", f"--max-count={depth}", head, "--").split()
        _cut(folder, [*ends, *(commit[1:] for commit in listed if commit.startswith(b"-"))])
        size = _git(folder, "rev-list", "--objects", "--disk-usage", "--missing=allow-any", head, f"^{head}^{{tree}}")
        if int(size or 0) <= MAX_BYTES:
            break
    return {commit.lstrip(b"-") for commit in listed}


def _cut(folder: Path, ends: list[bytes]) -> None:
    (folder / "shallow").unlink(missing_ok=True)  # even an empty one makes tools warn of a shallow clone
    if ends:
        (folder / "shallow").write_bytes(b"".join(end + b"\n" for end in ends))


def _refs_to(commits: set[bytes], project: Project) -> dict[bytes, bytes]:
    """The branches and tags among these commits, which `git describe` needs."""
    fields = "--format=%(refname) %(objectname) %(*objectname)"
    listing = git("for-each-ref", fields, "refs/heads", "refs/tags", cwd=project.root).stdout
    return {row[0]: row[1] for row in map(bytes.split, listing.splitlines()) if row[-1] in commits}


def _git(folder: Path, *arguments: str | Path, feed: bytes = b"") -> bytes:
    return git("--git-dir", folder, *arguments, cwd=folder, feed=feed).stdout
