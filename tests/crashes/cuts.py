"""Cutting a finished run's journal, and checking what a resume makes of it."""

import json
import shutil
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from tests.crashes.short import finish
from thales_tui import catalog
from thales_tui.catalog.launch import Options, ready
from thales_tui.engine.run import Run
from thales_tui.runs.folder import HOMES, RunFolder
from thales_tui.runs.journal import Journal
from thales_tui.scripted.plays import play_named


def turns(journal):
    """How many turns of each call were paid for."""
    lines = map(json.loads, journal.split(b"\n")[:-1])
    return Counter(line["data"]["key"] for line in lines if line["type"] in ("turn_finished", "call_finished"))


def ending(folder):
    run = catalog.load(folder)[0]
    return run.status, run.reason, run.protocol.describe(run), turns(folder.journal.read_bytes())


def places(folder):
    """After each event, and in the middle of each line. A run is born with its opening, so not within that."""
    lines = folder.journal.read_bytes().splitlines(keepends=True)
    first = next(index for index, line in enumerate(lines) if b'"type":"resumed"' in line)
    return [(count, torn) for count in range(first, len(lines)) for torn in (False, True)]


@contextmanager
def cut(whole, project, count, torn):
    """A copy with `count` events, whose readable files lag a few behind, as a crash leaves them."""
    lines, protocol = whole.journal.read_bytes().splitlines(keepends=True), catalog.protocol_of(whole)
    folder = RunFolder.create(project / HOMES[protocol.name], "cut")
    if (whole.path / "attachments").exists():
        shutil.copytree(whole.path / "attachments", folder.path / "attachments")
    earlier = Run.new(protocol, folder.id)
    earlier.follow(Journal(folder.journal, protocol.vocabulary, b"".join(lines[: max(2, count - 3)])))
    for name, pieces in earlier.files(0).items():
        if pieces is not None:
            (folder.path / name).parent.mkdir(exist_ok=True)
            data = "".join(pieces).encode()
            (folder.path / name).write_bytes(data[: len(data) // 2] if torn else data)
    folder.journal.write_bytes(b"".join(lines[:count]) + lines[count][: len(lines[count]) // 2] * torn)
    try:
        yield folder
    finally:
        shutil.rmtree(folder.path)


def check_cut(whole, project, count, torn):
    with cut(whole, project, count, torn) as folder:
        kept = folder.journal.read_bytes().rpartition(b"\n")[0]
        run = finish(folder, catalog.load(whole)[0].answers)
        where = f"cut after event {count}{', and half of the next' * torn}"
        assert folder.journal.read_bytes().startswith(kept), where
        assert ending(folder) == ending(whole), f"{where}: {ending(folder)} is not {ending(whole)}"
        with ready(folder, Options(trust=True)) as (recorder, _):
            assert not recorder.run.edits, f"{where}: {run.edits or recorder.run.edits}"


def check_sample_cut(sample, stage, count, torn):
    """In a project of its own, with the sample's files, since a thread changes them."""
    project, play = Path(tempfile.mkdtemp(dir=stage)), play_named(catalog.load(sample)[0].script)
    if play.project:
        shutil.copytree(play.project, project, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    check_cut(sample, project, count, torn)
