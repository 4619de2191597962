"""Styled text for the screen. Whatever passes through here is shown as written, never read as markup."""

import re

from textual.content import Content

from thales_tui.text import one_line, printable
from thales_tui.ui.themes import MEANINGS

MUTED = "$text-muted"
GAP = Content("")
ROLE_COLOURS = tuple(MEANINGS["role"])
UNITS = {"debate": "round", "thread": "step"}  # what these call a cycle


def text(words: str, style: str = "") -> Content:
    return Content.styled(printable(words), style) if style else Content(printable(words))


def line(words: str, style: str = "") -> Content:
    """Outside text on one line."""
    return text(one_line(words, 400), style)


def message(error: object) -> Content:
    """An error, which may quote any amount of outside text."""
    words = str(error)
    return text(words if len(words) <= 1000 else f"{words[:700]} … {words[-300:]}")


def without_flag(reason: str) -> str:
    """Why a run is parked, less the advice that is for the command line."""
    return re.sub(r" (?:Raise it|Choose another) with --[\w-]+\.$", "", reason)


def dotted(*pieces: Content | str | None) -> Content:
    shown = (text(piece, MUTED) if isinstance(piece, str) else piece for piece in pieces if piece)
    return text(" · ", MUTED).join(shown)


def spread(left: Content, right: Content, width: int) -> Content:
    """`left` and `right` at the two ends of a line. The left gives way."""
    room = max(0, width - right.cell_length - (2 if right else 0))
    left = left.truncate(room, ellipsis=True) if room else Content()
    return left + " " * (width - left.cell_length - right.cell_length) + right


def role_style(role: str) -> str:
    """A role of another protocol borrows a colour, the same one each time."""
    role = {"author_a": "prober", "author_b": "bridger"}.get(role, role)
    known = role if role in ROLE_COLOURS else ROLE_COLOURS[sum(map(ord, role)) % len(ROLE_COLOURS)]
    return f"$role-{known}"


def clock(seconds: float) -> str:
    minutes, seconds = divmod(max(0, int(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
