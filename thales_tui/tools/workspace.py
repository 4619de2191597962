"""A folder outside the project in which commands run on a tree, with the project's history beside it."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from thales_tui.tools.base import ToolError
from thales_tui.tools.project import MAX_FILE_BYTES, Project
from thales_tui.tools.trees import Trees


class Workspace:
    """Reused from agent to agent, so that only the files that differ are written. Every method blocks."""

    def __init__(self, path: Path, project: Project, trees: Trees, carried: Sequence[str]) -> None:
        self._project, self._trees, self._carried, self._index = project, trees, carried, path / "index"
        self.top = path / "top"  # stands for the top of the project's repository
        inside = project.root.relative_to(project.repository.top) if project.repository else ""
        self.root = self.top / inside
        self.tree = ""  # what it holds, if that is known

    def fill(self, tree: str) -> None:
        """Hold `tree` and nothing else, whatever a command left here."""
        used, self.tree = self._index.exists(), ""
        if not (used and self._refill(tree)):
            remove(self.top)
            self._index.unlink(missing_ok=True)
            self.root.mkdir(parents=True)
            self._trees.check_out(tree, self.root, self._index)
        self.tree = tree

    def _refill(self, tree: str) -> bool:
        """False if a command left it in no state to be used again."""
        if self.root.resolve() != self.root or not self.root.is_dir():
            return False
        try:
            remove(self.root / ".git")
            for folder in (self.root, *self.root.parents)[: len(self.root.parts) - len(self.top.parts)]:
                for beside in set(folder.parent.iterdir()) - {folder}:
                    remove(beside)
            self._trees.git("clean", "-ffdxq", folder=self.root, index=self._index)
            self._trees.check_out(tree, self.root, self._index)
        except (ToolError, OSError):
            return False
        return True

    def save(self) -> str:
        """The tree that a command left."""
        self.tree = ""
        if self.root.resolve() != self.root:  # a command put a link in its place
            raise OSError("the project's folder was replaced")
        self.tree = self._trees.save_changes(self.root, self._index, self._carried)
        return self.tree

    def lend(self, name: str, content: str) -> None:
        if (path := self.root / name).resolve() == path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode())

    def take_back(self, name: str, lent: str) -> str:
        """What a command left in a lent file. If that is no longer a plain file of sane size, what was lent."""
        path = self.root / name
        is_plain = path.resolve() == path and path.is_file() and path.stat().st_size <= MAX_FILE_BYTES
        left = path.read_bytes().decode(errors="replace") if is_plain else lent
        if path.resolve() == path and path.is_file():
            path.unlink()  # or it would be saved with the copy, and get into the patch
        return left

    def lend_history(self, template: Path) -> None:
        remove(self.top / ".git")
        shutil.copytree(template, self.top / ".git")


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
        if path.exists():  # a command made some folder read-only
            subprocess.run(["chmod", "-R", "u+rwX", path], capture_output=True)
            shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
