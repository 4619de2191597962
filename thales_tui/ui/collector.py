"""Short pauses for garbage collection. With a long run open, a full one would hold the screen for 300 ms.

What survives two collections is frozen, so that no later one walks it. It is walked when the user is away.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

THRESHOLDS = (15_000, 2)
AWAY_SECONDS = 20
FREEZES_TO_THAW = 10  # each keeps 60,000 objects at most


class Collector:
    def __init__(self) -> None:
        self.user_is_here = True
        self._freezes = 0

    @contextmanager
    def in_charge(self) -> Iterator[None]:
        before = gc.get_threshold()
        gc.set_threshold(*THRESHOLDS)
        gc.freeze()
        gc.callbacks.append(self._freeze_survivors)
        try:
            yield
        finally:
            gc.callbacks.remove(self._freeze_survivors)
            gc.set_threshold(*before)

    def _freeze_survivors(self, phase: str, facts: dict[str, int]) -> None:
        # The SDK is imported with collection off, which leaves 200,000 young objects that live for good.
        is_backlog = phase == "start" and gc.get_count()[0] > 2 * THRESHOLDS[0]
        if is_backlog or (phase == "stop" and facts["generation"]):
            gc.freeze()
            self._freezes += 1

    def thaw_if_away(self) -> None:
        """To be called every `AWAY_SECONDS`."""
        if not self.user_is_here and self._freezes >= FREEZES_TO_THAW:
            self._freezes = 0
            gc.unfreeze()
            gc.collect()
        self.user_is_here = False
