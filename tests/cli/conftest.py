import pytest

from tests.support.agents import CONVERGED, CONVERGING, story


@pytest.fixture
def waiting(harness):
    """A run parked at the checkpoint of cycle 3."""
    harness.script = story({3: {"status": "stalled"}, 6: CONVERGING, 9: CONVERGED})
    assert harness.drive().questions
    return harness.folder
