"""Run folders as a stranger might write them."""

import json
import shutil
from collections import defaultdict

from thales_tui import catalog
from thales_tui.errors import UserError
from thales_tui.runs.folder import HOMES, RunFolder
from thales_tui.text import printable

AS_WRITTEN = "test_a[case-1]"
HOSTILE = f"{AS_WRITTEN} [/x] [@click=app.quit]y[/] f[$z] <script>漢字 \x1b]2;owned\x07\x1bc\x9b2J\u202e\r\x08"
ODD_VALUES = [None, True, -1, 0, 7, 10**400, 1e308, "", "x", "../../x", HOSTILE, [], [[]], ["x"], {}, {"x": 1}]


def is_harmless(output):
    return printable(output) == output


def plant(project, lines, name="theirs"):
    """A run folder in the project that holds just this journal."""
    protocol = next((name for name in HOMES if f'"protocol": "{name}"' in json.dumps(lines[0])), "investigation")
    folder = RunFolder(project / HOMES[protocol] / name)
    shutil.rmtree(folder.path, ignore_errors=True)
    folder.path.mkdir(parents=True)
    folder.journal.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder


def read(journal):
    return [json.loads(line) for line in journal.read_bytes().splitlines()]


def data_of(lines, tag):
    return next(line["data"] for line in lines if line["type"] == tag)


def places(value, path=()):
    """Every (kind of field, container, key) in some JSON."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        kind = (*path, key) if isinstance(key, str) else path
        yield kind, value, key
        if isinstance(item, dict | list):
            yield from places(item, kind)


def fields(lines):
    """The places of a journal, by kind of field."""
    found = defaultdict(list)
    for line in lines:
        for kind, holder, key in places(line, (line["type"],)):
            found[kind].append((holder, key))
    return found


def loads(folder):
    try:
        return catalog.load(folder)[0]
    except UserError:
        return None


def with_text_everywhere(project, lines, text):
    """`text` goes before every kind of string but the names that tie events together."""
    ties = {"type", "time", "key", "id", "hash", "protocol", "script", "tree", "use"}
    for kind, found in fields(lines).items():
        strings = [(holder, key, holder[key]) for holder, key in found if isinstance(holder[key], str)]
        if strings and kind[-1] not in ties:
            for holder, key, old in strings:
                holder[key] = f"{text} {old}"
            if not loads(plant(project, lines)):
                for holder, key, old in strings:
                    holder[key] = old
    return plant(project, lines)


def damaged(lines, random):
    """A copy with one field changed or missing, or one event missing or repeated; often cut short after it."""
    lines = json.loads(json.dumps(lines))
    if random.random() < 0.2:
        at = random.randrange(len(lines))
        lines[at : at + 1] = random.choice([[], [lines[at], dict(lines[at])], [dict(random.choice(lines))]])
        for seq, line in enumerate(lines, 1):
            line["seq"] = seq
    else:
        holder, key = random.choice(random.choice(list(fields(lines).values())))
        at = next(n for n, line in enumerate(lines) if any(each is holder for _, each, _ in places(line)))
        if random.random() < 0.15:
            del holder[key]
        else:
            alike = [value for value in ODD_VALUES if type(value) is type(holder[key])]
            holder[key] = random.choice(alike * 10 + ODD_VALUES)
    return lines[: random.choice([at + 1, at + 4, None])]
