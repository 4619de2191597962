"""Emphasis, code spans and links within a paragraph.

Stricter than CommonMark, because models write about code without marking it up: a delimiter counts
only at the edge of a word, so `a*b*c`, `__init__.py`, `src/**/x` and `<tag>` stay as written.
"""

import re
from functools import cache

from textual.content import Content

from thales_tui.ui.widgets.document.rows import MUTED

_STYLES = {"both": "bold italic", "bold": "bold", "bold_": "bold", "strike": "strike"}


@cache
def _syntax() -> re.Pattern[str]:
    # Every repeat is bounded, so unclosed delimiters cannot make a paragraph slow.
    return re.compile(
        r"""(?=[\\`*_~!\[]) (?:
          (?<![\\/]) \\ (?P<escaped>[*_`])
        | (?<!`) (?P<ticks>`{1,4}+) (?P<code>[^`].{0,600}?) (?<!`) (?P=ticks) (?!`)
        | (?<![\w\])]) !? \[ (?P<label>[^\[\]\n]{1,300}) \]
            \( (?P<url>(?:[^\s()]|\([^\s()]{0,80}\)){1,900}+) \)
        | (?<![\w*/\\)\]]) (?:
              \*\*\* (?P<both>[^\s*].{0,600}?) (?<![\s*]) \*\*\*
            | \*\* (?P<bold>[^\s/].{0,600}?) (?<!\s) \*\* (?![*\d])
            | \* (?P<italic>[^\s*/.,)].{0,600}?) (?<![\s*/(]) \* (?![\w*/])
            | __ (?!\w+__) (?P<bold_>[^\s_][^_]{0,600}) (?<!\s) __ (?!\w)
            | (?<!\.) _ (?P<italic_>[^\s_][^_]{0,600}) (?<!\s) _ (?!\w|\.\w|\()
            | ~~ (?P<strike>[^\s~].{0,600}?) (?<!\s) ~~
        ))""",
        re.VERBOSE | re.DOTALL | re.ASCII,
    )


def inline(text: str, depth: int = 4) -> Content:
    """Line feeds are kept, one for one."""
    if not depth:
        return Content(text)
    pieces: list[str | Content] = []
    done = 0
    for found in _syntax().finditer(text):
        pieces += text[done : found.start()], _styled(found, depth - 1)
        done = found.end()
    return Content.assemble(*pieces, text[done:])


def _styled(found: re.Match[str], depth: int) -> Content:
    kind = found.lastgroup or ""
    text = found[kind]
    if kind == "escaped":
        return Content(text)
    if kind == "code":
        padded = text[0] == text[-1] == " " and text.strip()
        return Content.styled(text[1:-1] if padded else text, "$text-accent on $foreground 7%")
    if kind == "url":
        label = inline(found["label"], depth)
        return label if label.plain == text else label.append_text(f" ({text})", MUTED)
    return inline(text, depth).stylize_before(_STYLES.get(kind, "italic"))
