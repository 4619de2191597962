"""A script for debates, in which the test says who should win each round."""

import csv
import io
import itertools
import json
import re
from collections.abc import Callable

from thales_tui.catalog import launch
from thales_tui.debate.setup import Setup
from thales_tui.scripted import Call, Reply, Request

TASK = "How should we send receipts?"
WEAKNESS = {"severity": "MAJOR", "quotation": "a queue", "objection": "It hides the cost of running one."}
CRITIQUE = {"weaknesses": [WEAKNESS] * 3, "superior_candidate": "It would price the queue.", "rating": 5}
_WRITES = {"author_a": "first", "author_b": "rewritten", "synthesizer": "joined"}


def shown(request):
    """A judge's candidates, by label."""
    return dict(re.findall(r"=== Label-(\w) ===\n> (.*)", request.brief))


def debate(prefer=lambda serial, kind: -serial) -> Callable[[Request], Reply]:
    """Every text has a serial number. Judges rank by `prefer`, highest first; by default the oldest wins."""
    serials = itertools.count(1)

    def score(text):
        kind, serial = re.search(r"(\w+) text (\d+)", text).groups()
        return prefer(int(serial), kind)

    def script(request):
        if request.role == "critic":
            result = CRITIQUE
        elif request.role == "ballot":
            texts = shown(request)
            result = {"justification": "It is sounder.", "ranking": sorted(texts, key=lambda x: -score(texts[x]))}
        else:
            name = f"{_WRITES[request.role]} text {next(serials)}"
            result = {"text": f"The {name}: use a queue.", "description": f"The {name}"}
        return Reply(Call(f"submit_{request.role}", result))

    return script


def newest(serial, kind):
    """A preference by which the incumbent never holds."""
    return serial


def except_for(role, special, usual):
    """`special` answers that role's requests; where it gives None, `usual` does."""
    return lambda request: (request.role == role and special(request)) or usual(request)


def start(harness, script=None, flags=None, **setup):
    harness.script = script or debate()
    setup = Setup(**{"task": TASK, "domain": "software"} | setup)
    harness.folder = launch.start_debate(harness.project, harness.options(**flags or {}), setup)


def hold(harness, script=None, flags=None, **setup):
    """A debate, driven until it parks or ends."""
    start(harness, script, flags, **setup)
    return harness.drive()


def table(harness):
    return list(csv.DictReader(io.StringIO(harness.read("reason-results.tsv")), delimiter="\t"))


def column(harness, name):
    return [row[name] for row in table(harness)]


def handoff(harness):
    return json.loads(harness.read("handoff.json"))
