"""Copies of a project, as git trees in a repository of our own.

A tree's id names every byte of a copy, so a journal needs only the id, and file tools need no folder:
they read and write trees, where no link or `..` can lead anywhere.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from thales_tui.paths import state_folder
from thales_tui.text import one_line
from thales_tui.tools.base import ToolError
from thales_tui.tools.git import git, names
from thales_tui.tools.project import MAX_FILE_BYTES, UNSEEN, is_ours

EMPTY = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
MAX_NEW_FILES = 5_000  # that one command may leave
LINK = "120000"

_CONFIG = """[core]
repositoryformatversion = 0
bare = true
compression = 1
quotepath = false
[checkout]
workers = 0
[gc]
auto = 0
"""
_ONLY_OUR_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "XDG_CONFIG_HOME": os.devnull}
_ONE_PACK = ("-c", "core.bigFileThreshold=1")  # in place of a file for each object
_FILES_A_PACK = 5_000  # git compares each object with every one before it in the pack
_KEEP_HEAP = {"MALLOC_TOP_PAD_": "4000000"}  # or glibc gives zlib's buffers back to the kernel after each file


class Trees:
    """Every method blocks."""

    def __init__(self) -> None:
        self.path = state_folder() / "trees.git"
        if not self.path.exists():
            self._create()

    def _create(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=self.path.parent))
        for folder in ("objects", "refs", "info"):
            (draft / folder).mkdir()
        (draft / "HEAD").write_text("ref: refs/heads/main\n")
        (draft / "config").write_text(_CONFIG)
        (draft / "info/attributes").write_text("* -text -eol -filter -ident -working-tree-encoding !diff\n")
        (draft / "info/exclude").write_text("".join(f"{name}\n" for name in UNSEEN))
        try:
            draft.rename(self.path)
        except OSError:  # another process was first
            shutil.rmtree(draft)

    def git(
        self,
        *arguments: str,
        folder: Path | None = None,
        index: Path | None = None,
        feed: bytes = b"",
        timeout: float = 600,
    ) -> bytes:
        env = {"GIT_DIR": self.path, "GIT_WORK_TREE": folder, "GIT_INDEX_FILE": index}
        given = _ONLY_OUR_CONFIG | _KEEP_HEAP | {name: str(value) for name, value in env.items() if value}
        done = git(*arguments, cwd=folder or self.path, env=given, feed=feed, timeout=timeout)
        if done.returncode and done.stderr:
            raise ToolError(one_line(done.stderr.decode(errors="replace"), 600))
        return done.stdout

    def has(self, tree: str) -> bool:
        return b"missing" not in self.git("cat-file", "--batch-check", feed=f"{tree}\n".encode())

    def save(self, folder: Path, files: Sequence[str]) -> str:
        """The tree of some files of a folder."""
        entries = []
        for start in range(0, len(files), _FILES_A_PACK):
            with self._index() as index:
                self._add(folder, index, files[start : start + _FILES_A_PACK], *_ONE_PACK)
                entries.append(self.git("ls-files", "-z", "--stage", index=index))
        with self._index() as index:
            self.git("update-index", "-z", "--index-info", index=index, feed=b"".join(entries))
            return self._tree_of(index)

    def check_out(self, tree: str, folder: Path, index: Path) -> None:
        """Make `folder` hold `tree`, writing only the files that differ from what `index` knows of it."""
        self.git("read-tree", "--reset", "-u", tree, folder=folder, index=index)

    def save_changes(self, folder: Path, index: Path, but: Iterable[str] = ()) -> str:
        """The tree of a checked-out folder as it is now. `git add` would run filters in a nested repository."""
        listing = ("ls-files", "-z", "--others", "--modified", "--exclude-standard", *(f"--exclude=/{n}" for n in but))
        changed = [
            name for name in names(self.git(*listing, folder=folder, index=index)) if _worth_saving(folder, name)
        ]
        if len(changed) > MAX_NEW_FILES:
            raise ToolError(f"It changed over {MAX_NEW_FILES:,} files, so none is kept. Write bulk output to /tmp.")
        self._add(folder, index, changed)
        return self._tree_of(index)

    def paths(self, tree: str) -> list[str]:
        return names(self.git("ls-tree", "-rz", "--name-only", tree))

    def read(self, tree: str, path: str) -> tuple[str, bytes] | None:
        """A file's mode and bytes."""
        entry = self.git("--literal-pathspecs", "ls-tree", "-z", tree, "--", path).split(b"\t")[0].decode().split()
        return (entry[0], self.git("cat-file", "blob", entry[2])) if entry[1:2] == ["blob"] else None

    def write(self, tree: str, path: str, mode: str, data: bytes) -> str:
        blob = self.git("hash-object", "-w", "--stdin", feed=data).decode().strip()
        with self._index(tree) as index:
            self.git("update-index", "--add", "--cacheinfo", mode, blob, path, index=index)
            return self._tree_of(index)

    def patch(self, old: str, new: str) -> str:
        """Exact, and always text: if some file is not UTF-8, all are given as binary."""
        diff = ("diff-tree", "-p", "--binary", "--no-renames", old, new)
        try:
            return self.git(*diff).decode()
        except UnicodeDecodeError:
            return self.git("-c", "diff.default.binary=true", "-c", "core.quotepath=true", *diff).decode()

    def patched(self, tree: str, patch: str) -> str:
        with self._index(tree) as index:
            self.git("apply", "--cached", "--whitespace=nowarn", index=index, feed=patch.encode())
            return self._tree_of(index)

    def apply(self, folder: Path, patch: str, *options: str) -> None:
        """Change a folder's files: all of them, or, with a ToolError, none."""
        self.git("apply", "--whitespace=nowarn", *options, folder=folder, feed=patch.encode())

    def _add(self, folder: Path, index: Path, files: Iterable[str], *config: str) -> None:
        update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        self.git(*config, *update, folder=folder, index=index, feed=b"".join(os.fsencode(n) + b"\0" for n in files))

    def _tree_of(self, index: Path) -> str:
        return self.git("write-tree", index=index).decode().strip()

    @contextmanager
    def _index(self, tree: str | None = None) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as scratch:
            index = Path(scratch) / "index"
            if tree:
                self.git("read-tree", tree, index=index)
            yield index


def _worth_saving(folder: Path, name: str) -> bool:
    path = folder / name
    if name.endswith("/") or is_ours(name):
        return False
    return path.is_symlink() or not path.is_file() or path.stat().st_size <= MAX_FILE_BYTES
