"""Getting a task file's text from the disk, and putting it back whole or not at all."""

import fcntl
import os
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thales_tui.errors import UserError
from thales_tui.threads.tasks.fields import FormError

MAX_BYTES = 1_000_000
LOCK_SECONDS = 30


def _target(path: Path) -> Path:
    target = Path(os.path.realpath(path))
    if not target.is_relative_to(os.path.realpath(path.parent)):
        raise UserError(f"{path} is a link that leads outside its folder. Put the file itself there.")
    if not stat.S_ISREG(target.stat().st_mode):
        raise UserError(f"{path} is not a regular file.")
    return target


def load(path: Path) -> str:
    with _target(path).open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES:,} bytes. Move the done tasks out.")
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        raise FormError(data.count(b"\n", 0, error.start) + 1, "this is not UTF-8. Save the file as UTF-8.") from None
    if "\0" in text:
        raise FormError(text.count("\n", 0, text.index("\0")) + 1, "there is a NUL byte. Save the file as UTF-8.")
    return text


def swap(path: Path, old: str, new: str) -> bool:
    """Replace the file, unless it no longer holds `old`: an editor takes no lock."""
    target, data = _target(path), new.encode()
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} would grow past {MAX_BYTES:,} bytes. Move the done tasks out.")
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fchmod(descriptor, stat.S_IMODE(target.stat().st_mode))
            os.fsync(descriptor)
        if load(path) != old:
            return False
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)
    with _opened(target.parent) as folder:
        os.fsync(folder)
    return True


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The lock is on the folder because each edit puts a new file in the old one's place."""
    deadline = time.monotonic() + LOCK_SECONDS
    with _opened(folder) as descriptor:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise UserError(f"Another program keeps {folder} locked. Try again when it is done.") from None
                time.sleep(0.005)
        yield


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
