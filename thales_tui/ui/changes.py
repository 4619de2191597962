"""A patch as parts of a document, a file at a time."""

import re

from thales_tui.text import plural
from thales_tui.ui.content import GAP, dotted, line, text
from thales_tui.ui.widgets.document import Code, Part


def patch_parts(heading: str, patch: str) -> list[Part]:
    files = re.split(r"^diff --git ", patch, flags=re.MULTILINE)[1:]
    parts: list[Part] = [dotted(text(heading, "bold"), plural(len(files), "file")), GAP] if files else []
    for file in files:
        names, _, rest = file.partition("\n")
        about, found, hunks = rest.partition("\n@@")
        name = line(names.rpartition(" b/")[2], "bold $text-primary")
        if found:
            added, removed = hunks.count("\n+"), hunks.count("\n-")
            name += text(f"  +{added}", "$text-success") + text(f" -{removed}", "$text-error")
            name = dotted(name, *re.findall(r"^(?:\w+ (?:file )?mode \d+|rename from .{,200})", about, re.MULTILINE))
        # With no hunk it is a binary file, a rename or a change of mode, and git's own words say which.
        shown = f"@@{hunks}" if found else about.partition("\nliteral ")[0].partition("\ndelta ")[0]
        parts += [name, Code(shown.rstrip("\n"), "diff"), GAP]
    return parts
