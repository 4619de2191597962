import gc

from thales_tui.ui.collector import THRESHOLDS, Collector


def test_what_piled_up_with_collection_off_is_frozen_and_not_walked():
    with Collector().in_charge():
        frozen = gc.get_freeze_count()
        gc.disable()
        pile = [[] for _ in range(4 * THRESHOLDS[0])]
        gc.enable()
        gc.collect(0)
        assert gc.get_freeze_count() > frozen + len(pile) / 2
    gc.unfreeze()
