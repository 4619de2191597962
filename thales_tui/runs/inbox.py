"""Commands on their way to whichever process holds a run's lock."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path

from thales_tui.runs.events import Event, Record, Vocabulary
from thales_tui.runs.fingerprints import Fingerprints
from thales_tui.runs.folder import RunFolder, sync_folder, write_durably

MAX_BYTES = 10_000_000


def post(folder: RunFolder, command: Event) -> Path:
    """Leave a command. It arrives by rename, so it is never seen half written."""
    inbox = folder.path / "inbox"
    inbox.mkdir(exist_ok=True)
    draft = inbox / f"{time.time_ns()}-{os.getpid()}.draft"
    write_durably(draft, data := Record(0, datetime.now().astimezone(), command).line())
    with closing(Fingerprints(folder.first_line())) as fingerprints:
        fingerprints.add_files([data])
    letter = draft.replace(draft.with_suffix(".json"))
    sync_folder(inbox)
    return letter


def collect(folder: RunFolder, vocabulary: Vocabulary) -> Iterator[tuple[Event, bytes]]:
    """Each waiting command and its letter, oldest first. The file goes only after the caller has journaled it."""
    try:
        names = os.listdir(f"{folder.path}/inbox")  # noqa: PTH208 - a glob costs ten times as much, at every step
    except (FileNotFoundError, NotADirectoryError):
        return
    for letter in (folder.path / "inbox" / name for name in sorted(names) if name.endswith(".json")):
        try:
            if letter.is_symlink() or not letter.is_file() or letter.stat().st_size > MAX_BYTES:
                raise ValueError  # a stranger's run may hold a pipe, or anything else
            command = vocabulary.parse(data := letter.read_bytes()).event
        except ValueError:
            letter.replace(letter.with_suffix(".unreadable"))
            continue
        yield command, data
        letter.unlink()
