import random

import pytest

from tests.crashes.cuts import check_cut, check_sample_cut, places, turns
from thales_tui.catalog import library


def test_a_run_cut_at_any_event_reaches_the_same_end_and_asks_for_no_turn_again(whole, project, server):
    lines = whole.journal.read_bytes().splitlines(keepends=True)
    for count, torn in places(whole):
        if torn == count % 2:
            before = len(server.requests)
            check_cut(whole, project, count, torn)
            asked = sum(not request.prewarm for request in server.requests[before:])
            assert asked == turns(b"".join(lines[count:])).total(), f"cut after event {count}"


@pytest.mark.parametrize("sample", library.samples(), ids=lambda sample: sample.id)
def test_a_sample_cut_short_reaches_the_same_end(sample, tmp_path):
    late = places(sample)[-40:]  # earlier ones run minutes of commands, and are left to scripts/kill_test.py
    for place in random.Random(sample.id).sample(late, 2):
        check_sample_cut(sample, tmp_path, *place)
