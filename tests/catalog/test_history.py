import random

import pytest

from thales_tui import catalog
from thales_tui.catalog import library
from thales_tui.engine.history import History
from thales_tui.engine.run import Run
from thales_tui.ui.replay import Replay

every_sample = pytest.mark.parametrize("sample", library.samples(), ids=lambda folder: folder.id)


def history_of(folder):
    run, journal = catalog.load(folder)
    return History(run.protocol, journal)


@every_sample
def test_seeking_from_either_side_gives_the_state_that_playing_gives(sample):
    history = history_of(sample)
    played, total, pick = Run.new(history.last.protocol), history.last.seq, random.Random(1).randint
    for record in played.following(history.journal.from_the_start()):
        seq = record.seq
        assert history.seek(seq, history.seek(pick(1, seq))) == played
        assert history.seek(seq, history.seek(pick(seq, total))) == played
    assert played == history.last


@every_sample
def test_playing_streams_each_turn_and_shortens_long_waits(sample):
    replay, streamed, ticks = Replay(sample, history_of(sample)), set(), 0
    while replay.playing:
        replay.play(0.1)
        ticks += 1
        streamed |= {key for key in replay.run.calls.running if replay.fragments(key)}
    assert replay.run == replay.history.last
    assert streamed == replay.run.calls.by_key.keys()
    assert ticks / 10 < replay.run.seconds + 60


def test_the_samples_are_finished_labelled_and_summarised():
    assert len(library.samples()) >= 3
    for sample in library.samples():
        run = catalog.load(sample)[0]
        assert run.status == "completed" and run.script
        assert library.summary(sample).items() >= run.summary().items()
        for name, pieces in run.files(0).items():
            assert pieces is None or (sample.path / name).read_bytes().decode() == "".join(pieces)
