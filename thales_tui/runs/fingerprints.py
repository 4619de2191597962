"""What this machine wrote in a run, kept outside it, where whoever is given the run cannot add to it."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from thales_tui.paths import state_folder

_SIZE = 8
_FILE = b"\0"  # so that no file can pass for a line


class Fingerprints:
    """A run is known by its journal's first line, so a fork shares its parent's, and a moved run keeps its own.

    One that is lost costs a question about trust and nothing else, so they are never synced.
    """

    def __init__(self, first_line: bytes) -> None:
        self._path = state_folder() / "written" / _fingerprint(first_line).hex()
        self._descriptor: int | None = None

    def add(self, written: Iterable[bytes]) -> None:
        with suppress(OSError):
            if self._descriptor is None:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
                os.write(self._descriptor, bytes(-os.fstat(self._descriptor).st_size % _SIZE))  # after a full disk
            os.write(self._descriptor, b"".join(map(_fingerprint, written)))

    def add_files(self, contents: Iterable[bytes]) -> None:
        self.add(_FILE + data for data in contents)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def has_file(self, data: bytes) -> bool:
        return _fingerprint(_FILE + data) in self._at_first

    def has_letter(self, data: bytes) -> bool:
        """Read afresh, since another process has just posted it."""
        with suppress(OSError):
            return _fingerprint(_FILE + data) in self._path.read_bytes()
        return False

    def of_strangers(self, journal: Path) -> str:
        """One fingerprint for all the journal's lines that were written elsewhere. Empty if there are none."""
        with journal.open("rb") as file:
            lines = [_fingerprint(line) for line in file if line.endswith(b"\n")]
        known = self._read()
        theirs = b"".join(line for line in lines if line not in known)
        return _fingerprint(theirs).hex() if theirs else ""

    @cached_property
    def _at_first(self) -> set[bytes]:
        return self._read()

    def _read(self) -> set[bytes]:
        try:
            with self._path.open("rb") as file:
                return set(iter(partial(file.read, _SIZE), b""))
        except OSError:
            return set()


def _fingerprint(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:_SIZE]
