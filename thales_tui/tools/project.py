"""The user's project as agents may see it: tracked and unignored files, and nothing else. Only ever read."""

import os
import re
import stat
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from thales_tui.errors import UserError
from thales_tui.tools.git import git, names

MAX_FILES = 200_000
MAX_BYTES = 2_000_000_000
MAX_FILE_BYTES = 50_000_000

# Left out unless the project tracks them, since a folder with no .gitignore has secrets and litter too.
UNSEEN = (".env", ".env.*", ".venv", "venv", "node_modules", "__pycache__", ".ssh", ".aws", ".netrc")
_OURS = re.compile(r"(^|/)(\.thales|_scratch/thales(-runs)?|autoresearch/reason-[^/]*|tmp/threads/thr_[^/]*)/")
# Ignored, yet needed to run the code: commands get these read-only.
_CARRIED = re.compile(r"(^|/)(\.venv|venv|node_modules|[^/]+\.egg-info|_?version\.py|[^/]+\.so)/?$")


def is_ours(name: str) -> bool:
    return bool(_OURS.search(name))


@dataclass(frozen=True)
class Repository:
    """The repository that the project lies in."""

    top: Path
    git_folder: Path
    head: str


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    @cached_property
    def repository(self) -> Repository | None:
        asked = ("--path-format=absolute", "--show-toplevel", "--git-common-dir", "--verify", "--quiet", "HEAD")
        found = os.fsdecode(git("rev-parse", *asked, cwd=self.root).stdout).splitlines()
        if len(found) < 2 or not self.root.is_relative_to(top := Path(found[0])):
            return None
        if top != self.root and (top == Path.home() or git("check-ignore", "-q", ".", cwd=self.root).returncode == 0):
            return None  # it merely lies inside some other repository
        return Repository(top, Path(found[1]), "".join(found[2:]))

    def files(self) -> list[str]:
        """Raises UserError for a folder that is plainly not one project."""
        if Path.home().resolve().is_relative_to(self.root):
            raise UserError(f"{self.root} holds your home folder, so agents are shown none of it")
        found: list[str] = []
        size = 0
        for name, status in self._walk():
            if status.st_size <= MAX_FILE_BYTES:
                found.append(name)
                size += status.st_size
            if len(found) > MAX_FILES or size > MAX_BYTES:
                raise UserError(f"{self.root} has over {MAX_FILES:,} files or 2 GB, so agents are shown none of it")
        return found

    def carried(self) -> list[str]:
        ignored = self._list("--others", "--ignored", "--directory")
        return [name.rstrip("/") for name in ignored if _CARRIED.search(name) and not is_ours(name)]

    def _walk(self) -> Iterator[tuple[str, os.stat_result]]:
        root = str(self.root)
        # git still lists the files of a tracked folder that a link has replaced.
        is_real = cache(lambda folder: os.path.realpath(folder) == folder)
        for name in dict.fromkeys(self._list("--cached", "--others")):
            if is_ours(name) or not is_real(f"{root}/{name}".rstrip("/").rpartition("/")[0]):
                continue
            try:
                status = os.lstat(f"{root}/{name}")
            except OSError:
                continue  # deleted, and not yet committed
            if not stat.S_ISDIR(status.st_mode):
                if stat.S_ISLNK(status.st_mode) or os.access(f"{root}/{name}", os.R_OK):
                    yield name, status
            elif (self.root / name / ".git").exists():  # a submodule
                yield from (
                    (f"{name.rstrip('/')}/{inner}", found) for inner, found in Project(self.root / name)._walk()
                )

    def _list(self, *which: str) -> list[str]:
        listing = ["ls-files", "-z", *which, "--exclude-standard", *(f"--exclude={name}" for name in UNSEEN)]
        if self.repository:
            return names(git(*listing, cwd=self.root).stdout)
        with tempfile.TemporaryDirectory() as empty:
            git("init", "-q", "--bare", "--template=", empty, cwd=self.root)
            return names(git("--git-dir", empty, "--work-tree", ".", *listing, cwd=self.root).stdout)
