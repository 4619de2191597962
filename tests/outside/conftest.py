import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.outside.forging import read
from tests.support.harness import Harness
from tests.threads.stage import Stage, write
from thales_tui.paths import shipped
from thales_tui.runs.folder import JOURNAL

_SAMPLES = {"investigation": "sample-flaky-test", "debate": "sample-receipts-debate"}
_recorded = {}


def pytest_generate_tests(metafunc):
    if "protocol" in metafunc.fixturenames:
        metafunc.parametrize("protocol", ["investigation", "debate", "thread"])


@pytest.fixture
def journal_of(project, home):
    """The lines of a finished run of a protocol, as if it came from another machine."""

    def record(protocol):
        if protocol in _SAMPLES:
            return read(shipped("sample_ledgers") / _SAMPLES[protocol] / JOURNAL)
        with Harness(project) as harness:
            stage = Stage(harness, home / ".cortex")
            stage.pair()
            stage.plays["doer"].append([write("The plan"), write("NEW = 1\n", "new.py")])
            stage.run()
            return read(harness.folder.journal)

    def lines(protocol):
        if protocol not in _recorded:
            with ThreadPoolExecutor(1) as pool:  # an async test's own loop is busy
                _recorded[protocol] = json.dumps(pool.submit(record, protocol).result())
        copy = json.loads(_recorded[protocol])
        copy[0]["data"] |= {"nonce": "theirs", "script": "", "settings": {}}
        return copy

    return lines
