"""A run's folder and its lock. Light on imports: `list` and the library need nothing else."""

import fcntl
import itertools
import json
import os
import shlex
import shutil
import stat
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from thales_tui.errors import UserError
from thales_tui.paths import shipped

MAX_HEADER_BYTES = 1_000_000
MAX_FILE_BYTES = 50_000_000
FORMAT = 1
INTERRUPTED = "It was interrupted."
JOURNAL = "journal.jsonl"
SUMMARY = "summary.json"

HOMES = {
    "investigation": Path("_scratch/thales-runs"),
    "debate": Path("autoresearch"),
    "thread": Path("tmp/threads"),
}
SKILL_LEDGER = Path("_scratch/thales")
# The files by which a run that another tool wrote, with no journal, is known.
_SIGNS = {
    "ledger.md": "investigation",
    "task.md": "investigation",
    "branches": "investigation",
    "reason-results.tsv": "debate",
}


class Busy(UserError):
    """Another process holds the run's lock."""


class Unwritable(UserError):
    """A full disk, say. The run stays as its journal has it."""

    def __init__(self, folder: "RunFolder", cause: OSError) -> None:
        super().__init__(
            f"Cannot write to {cause.filename or folder.path}: {cause.strerror or cause}. Nothing recorded is lost.\n"
            f"Put that right, then: thales-tui resume {folder.handle}"
        )


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def create(
        cls, parent: Path, name: str, journal: bytes = b"", files: Mapping[str, bytes] | None = None, ignore: str = "*"
    ) -> "RunFolder":
        """`ignore` is what git should pass over. The journal comes last, by rename: till then it is not a run."""
        path = None
        try:
            path = _new_folder(parent, name)
            draft = path / f".{JOURNAL}"
            for each, data in {".gitignore": f"{ignore}\n".encode(), **(files or {}), draft.name: journal}.items():
                (path / each).parent.mkdir(exist_ok=True)
                write_durably(path / each, data)
            draft.replace(path / JOURNAL)
        except OSError as error:
            if path:
                shutil.rmtree(path, ignore_errors=True)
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
        at_home = self.is_sample or any(self.path.parent == Path.cwd() / home for home in HOMES.values())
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
        return self.path.parents[1] if self.path.match(str(SKILL_LEDGER)) else Path.cwd()

    @property
    def is_sample(self) -> bool:
        return self.path.parent == shipped("sample_ledgers")

    @property
    def foreign_protocol(self) -> str | None:
        """What kind of run this is, if it has no journal and is known by its files alone."""
        if os.path.lexists(self.journal) or not self.path.is_dir():
            return None
        return next((_SIGNS[name] for path in self.path.iterdir() if (name := path.name.lower()) in _SIGNS), None)

    @property
    def is_read_only(self) -> bool:
        return self.is_sample or self.foreign_protocol is not None

    def first_line(self) -> bytes:
        with self.journal.open("rb") as file:
            return file.readline(MAX_HEADER_BYTES)

    def protocol(self) -> str:
        """The protocol that the journal's first line names."""
        if foreign := self.foreign_protocol:
            return foreign
        try:
            if self.journal.is_symlink() or not self.journal.is_file():  # a link leads outside; a pipe never ends
                raise ValueError
            header = json.loads(self.first_line())["data"]
            version, name = int(header["format"]), str(header["protocol"])
        except (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError):
            raise UserError(f"{self.journal} is missing or damaged at line 1. Restore it from a copy.") from None
        if version > FORMAT or name not in HOMES:
            kind = f"format {version}; this one reads up to {FORMAT}" if version > FORMAT else f"protocol {name[:40]!r}"
            raise UserError(f"{self.id} was written by a newer thales-tui ({kind}). Upgrade to open it.")
        return name

    def lock(self, patience: float = 0.5) -> int:
        """Become the one writer, until the returned descriptor of the journal is closed or we die."""
        self.check_writable()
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

    def check_writable(self) -> None:
        if self.is_read_only:
            raise UserError(f"{self.id} is only for reading. Make a copy that can go on: thales-tui fork {self.handle}")
        for path in self.path.rglob("*"):
            if path.is_symlink():
                raise UserError(f"{path} is a link, and writing to it could reach outside the run. Remove it.")
            if path.is_fifo() or path.is_socket() or path.is_char_device() or path.is_block_device():
                raise UserError(f"{path} is not a plain file, and reading it might never end. Remove it.")

    def is_live(self) -> bool:
        try:
            with self.journal.open("rb") as file:
                return not _flock(file.fileno(), fcntl.LOCK_SH)
        except OSError:
            return False

    def read_summary(self) -> dict[str, Any] | None:
        """None unless it is up to date with the journal."""
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            if is_readable(self.path / SUMMARY):
                told: dict[str, Any] = json.loads((self.path / SUMMARY).read_bytes())
                journal = self.journal.lstat()
                if stat.S_ISREG(journal.st_mode) and told.pop("journal_bytes") == journal.st_size:
                    return told | {"id": self.id}
        return None

    def write_summary(self, summary: dict[str, Any]) -> None:
        draft = self.path / f".{SUMMARY}"
        draft.write_text(json.dumps(summary))
        draft.replace(self.path / SUMMARY)


def is_readable(path: Path) -> bool:
    """A plain file of a sane size: a stranger's run may hold links, pipes or anything else."""
    with suppress(OSError):
        status = path.lstat()
        return stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES
    return False


def _new_folder(parent: Path, name: str) -> Path:
    parent.mkdir(parents=True, exist_ok=True)
    path, attempts = parent / name, itertools.count(2)
    while True:
        try:
            path.mkdir()
            return path
        except FileExistsError:
            path = parent / f"{name}-{next(attempts)}"


def write_durably(path: Path, data: bytes) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def write_at(descriptor: int, data: bytes, offset: int) -> None:
    """All of it, or an OSError: on a nearly full disk one write may take only a part."""
    written = 0
    while written < len(data):
        written += os.pwrite(descriptor, data[written:], offset + written)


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
