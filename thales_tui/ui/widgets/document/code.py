"""Source code and diffs."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from textual.content import Content, Span

from thales_tui.ui.widgets.document.blocks import Mode
from thales_tui.ui.widgets.document.rows import MUTED, Line, expand_tabs

_FILL = "on $foreground 5%"
# Some lexers take quadratic time on one long line.
_LONGEST_LEXED_LINE = 500
_TOKEN_STYLES = {
    "Comment": f"italic {MUTED}",
    "Keyword": "$text-secondary",
    "Keyword.Constant": "$text-accent",
    "Operator.Word": "$text-secondary",
    "Literal.String": "$text-success",
    "Literal.Number": "$text-accent",
    "Name.Builtin": "$text-primary",
    "Name.Function": "$text-primary",
    "Name.Tag": "$text-primary",
    "Name.Class": "$text-warning",
    "Name.Decorator": "$text-warning",
    "Name.Exception": "$text-warning",
    "Generic.Prompt": MUTED,
    "Generic.Error": "$text-error",
}
_FILE_HEADER = re.compile(r"diff |(?:---|\+\+\+) (?:\"?[ab]/|/dev/null|\S+\.\w+(?:\s|$))")
_DIFF_STYLES = {
    "+": ("$text-success", "on $success 12%"),
    "-": ("$text-error", "on $error 12%"),
    "@": ("$text-primary", _FILL),
    "\\": (MUTED, _FILL),
}


def code_lines(text: str, mode: Mode) -> Iterator[Line]:
    if not text:
        return
    indent = len(mode.fence) - len(mode.fence.lstrip())
    if indent:
        text = re.sub(rf"(?m)^[ \t]{{1,{indent}}}", "", text)
    text = mode.lead + text.removesuffix("\n")
    is_diff = mode.detail in ("diff", "patch")
    content = Content(text) if is_diff else _highlight(text, mode.detail)
    for number, line in enumerate(content.split("\n", allow_blank=True)):
        style, fill = _diff_style(line.plain) if is_diff else ("", _FILL)
        shown = expand_tabs(line if number else line[len(mode.lead) :], 4)
        # The extra indent keeps a wrapped row from passing for a line of its own.
        hang = len(shown) - len(shown.plain.lstrip("+- " if is_diff else " ")) + 2
        yield Line(shown.stylize(style), " " * (indent + 1), hang, fill)


def _diff_style(line: str) -> tuple[str, str]:
    return ("bold", _FILL) if _FILE_HEADER.match(line) else _DIFF_STYLES.get(line[:1], ("", _FILL))


def _highlight(text: str, language: str) -> Content:
    lexer = _lexer(language) if language else None
    if lexer is None or max(map(len, text.split("\n"))) > _LONGEST_LEXED_LINE:
        return Content(text)
    spans = []
    start = 0
    for _, token, value in lexer.get_tokens_unprocessed(text + "\n"):
        end = min(len(text), start + len(value))
        if start < end and (style := _TOKEN_STYLES.get(".".join(token[:2])) or _family_style(token)):
            spans.append(Span(start, end, style))
        start = end
    return Content(text, spans)


def _family_style(token: tuple[str, ...]) -> str | None:
    return _TOKEN_STYLES.get(token[0]) if token else None


@lru_cache(maxsize=64)
def _lexer(language: str) -> Any:
    from pygments.lexers import get_lexer_by_name  # type: ignore[import-untyped]

    try:
        return get_lexer_by_name(language)
    except ValueError:
        return None
