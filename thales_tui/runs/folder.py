"""A run's folder and its lock. Light on imports: `list` and the library need nothing else."""

import fcntl
import itertools
import json
import os
import shlex
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from thales_tui.errors import UserError

FORMAT = 1
INTERRUPTED = "It was interrupted."
JOURNAL = "journal.jsonl"
SUMMARY = "summary.json"

HOMES = {
    "investigation": Path("_scratch/thales-runs"),
    "debate": Path("autoresearch"),
    "thread": Path("tmp/threads"),
}


class Busy(UserError):
    """Another process holds the run's lock."""


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def create(cls, parent: Path, name: str, ignore: str = "*") -> "RunFolder":
        """A new folder with an empty journal. `ignore` is what git should pass over in it."""
        try:
            parent.mkdir(parents=True, exist_ok=True)
            for attempt in itertools.count(1):
                path = parent / (name if attempt == 1 else f"{name}-{attempt}")
                try:
                    path.mkdir()
                    break
                except FileExistsError:
                    continue
            (path / ".gitignore").write_text(f"{ignore}\n")
            (path / JOURNAL).touch()
        except OSError as error:
            raise UserError(
                f"Cannot create a run in {parent}: {error.strerror}. "
                "Make that folder writable, or start from another one."
            ) from None
        for made in (path, parent):
            sync_folder(made)
        return cls(path)

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def handle(self) -> str:
        """What to type, in the current folder, to name this run."""
        at_home = any(self.path.parent == Path.cwd() / home for home in HOMES.values())
        return shlex.quote(self.id if at_home else os.path.relpath(self.path))

    @property
    def journal(self) -> Path:
        return self.path / JOURNAL

    @property
    def project(self) -> Path:
        """The project that the run lies in, else the current folder. A journal never gets to name one."""
        for home in HOMES.values():
            if self.path.parent.match(str(home)):
                return self.path.parents[len(home.parts)]
        return Path.cwd()

    def protocol(self) -> str:
        """The protocol that the journal's first line names."""
        try:
            with self.journal.open("rb") as file:
                header = json.loads(file.readline())["data"]
            version, name = int(header["format"]), str(header["protocol"])
        except (OSError, ValueError, KeyError, TypeError):
            raise UserError(f"{self.journal} is missing or damaged at line 1. Restore it from a copy.") from None
        if version > FORMAT or name not in HOMES:
            raise UserError(f"{self.id} was written by a newer thales-tui. Upgrade to open it.")
        return name

    def lock(self, patience: float = 0.5) -> int:
        """Become the one writer, until the returned descriptor of the journal is closed or we die."""
        self.refuse_links()
        try:
            descriptor = os.open(self.journal, os.O_RDWR)
        except OSError as error:
            raise UserError(f"Cannot write to {self.path}: {error.strerror}. Make it writable.") from None
        deadline = time.monotonic() + patience  # `is_live` holds the lock for an instant
        while not _flock(descriptor, fcntl.LOCK_EX):
            if time.monotonic() >= deadline:
                os.close(descriptor)
                raise Busy(f"{self.id} is already running. See it with: thales-tui status {self.id}")
            time.sleep(0.01)
        return descriptor

    def refuse_links(self) -> None:
        if link := next((path for path in self.path.rglob("*") if path.is_symlink()), None):
            raise UserError(f"{link} is a link, and writing to it could reach outside the run. Remove it.")

    def is_live(self) -> bool:
        try:
            with self.journal.open("rb") as file:
                return not _flock(file.fileno(), fcntl.LOCK_SH)
        except OSError:
            return False

    def write_summary(self, summary: dict[str, Any]) -> None:
        draft = self.path / f".{SUMMARY}"
        draft.write_text(json.dumps(summary))
        draft.replace(self.path / SUMMARY)


def sync_folder(path: Path) -> None:
    """Make a folder's new entries survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _flock(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
