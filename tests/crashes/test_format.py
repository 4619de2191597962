"""Journals of format 1, frozen. If one of these fails, users' runs would no longer open: never remake the fixtures."""

import json
from pathlib import Path

import pytest
from pydantic import BaseModel

from tests.crashes.short import PROTOCOLS
from thales_tui import catalog
from thales_tui.engine.briefs import read_conversation, read_opening
from thales_tui.engine.texts import hash_of
from thales_tui.errors import UserError
from thales_tui.runs.folder import FORMAT, RunFolder

FIXTURES = Path(__file__).parents[1] / "fixtures/format-1"


@pytest.fixture(params=PROTOCOLS)
def frozen(request, tmp_path):
    return RunFolder.create(tmp_path, "frozen", (FIXTURES / f"{request.param}.jsonl").read_bytes())


def test_a_journal_of_format_1_opens_whole(frozen):
    run, journal = catalog.load(frozen)
    assert run.seq == frozen.journal.read_bytes().count(b"\n")
    assert run.ended and run.result and run.forked and run.edits and run.summary()["cost_usd"] > 0
    assert any(run.files(0).values())
    for key, call in run.calls.by_key.items():
        opening = read_opening(journal, run.calls, key)
        hashes = [call.start.system, *run.calls.shared(call), *call.start.own]
        assert [hash_of(text) for text in (opening.system, *opening.shared, *opening.own)] == hashes
        assert read_conversation(journal, run.calls, key).turns or call.status != "finished"


def unread(written, read):
    """The fields in the JSON that the parsed value has no place for. Pydantic would drop them in silence."""
    if isinstance(read, BaseModel):
        read = dict(read)
    if isinstance(written, dict):
        for name, value in written.items():
            yield from unread(value, read[name]) if name in read else [name]
    elif isinstance(written, list):
        for pair in zip(written, read, strict=True):
            yield from unread(*pair)


def test_every_event_and_field_of_format_1_is_still_read(frozen):
    vocabulary = catalog.protocol_of(frozen).vocabulary
    for line in frozen.journal.read_bytes().splitlines():
        event = vocabulary.parse(line).event
        assert not list(unread(json.loads(line)["data"], event)), event.tag


def test_a_newer_format_is_refused_by_name_and_left_alone(frozen):
    newer = frozen.journal.read_bytes().replace(b'"format":1', b'"format":%d' % (FORMAT + 1), 1)
    frozen.journal.write_bytes(newer)
    with pytest.raises(UserError, match=f"frozen was written by a newer thales-tui .format {FORMAT + 1}"):
        catalog.load(frozen)
    assert frozen.journal.read_bytes() == newer
