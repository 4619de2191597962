"""A script for debates, in which the test says who should win each round."""

import itertools
import re

from thales_tui.scripted import Call, Reply

WEAKNESS = {"severity": "MAJOR", "quotation": "a queue", "objection": "It hides the cost of running one."}
CRITIQUE = {"weaknesses": [WEAKNESS] * 3, "superior_candidate": "It would price the queue.", "rating": 5}
_WRITES = {"author_a": "first", "author_b": "rewritten", "synthesizer": "joined"}


def shown(request):
    """A judge's candidates, by label."""
    return dict(re.findall(r"=== Label-(\w) ===\n> (.*)", request.brief))


def debate(prefer=lambda serial, kind: -serial):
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
