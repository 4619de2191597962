"""The events of any run, whatever its protocol."""

import secrets
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from thales_tui.agents.events import Noticed
from thales_tui.config import RunSettings
from thales_tui.errors import UserError
from thales_tui.runs.events import Event

MAX_TEXT = 200_000  # characters of a task, a note or an answer
MAX_LINE = 10_000  # characters of a criterion, an option, a check or the reason for a strike
MAX_LISTED = 50

Ending = Literal["completed", "aborted", "failed", "cancelled"]


class RunStarted(Event):
    tag = "run_started"
    format: int
    protocol: str
    title: str
    nonce: str = ""  # no two runs have the same first line
    script: str = ""  # the play that stands in for a model, if one does
    settings: RunSettings


class Forked(Event):
    """All that came before is a copy of the `parent`'s history, up to the end of its `cycle`."""

    tag = "forked"
    parent: str
    cycle: int
    scripted: bool = False


class Linked(Noticed):
    """The run is the `target` at some `place`, from 1, in the chain of a `debate`."""

    tag = "linked"
    debate: str
    place: int
    target: str


class Resumed(Event):
    tag = "resumed"
    attended: bool = False  # someone is there to answer a question


class SettingsChanged(Event):
    tag = "settings_changed"
    settings: RunSettings


class Parked(Event):
    tag = "parked"
    reason: str
    fault: bool = True  # as against the user's own doing


class Ended(Event):
    tag = "ended"
    state: Ending
    reason: str = ""


class BudgetSpent(Event):
    """What is left cannot cover another request, apart from the reserve."""

    tag = "budget_spent"


class QuestionOpened(Event):
    """`choices` are the answers that close it. `body` is Markdown."""

    tag = "question_opened"
    id: str
    kind: str
    title: str
    body: str = ""
    choices: list[str]
    about: str = ""  # for a command's approval: the prefix that "always" allows


class QuestionWithdrawn(Event):
    tag = "question_withdrawn"
    id: str


class FileEdited(Event):
    """A person changed one of the run's files. Their version is `kept_as`."""

    tag = "file_edited"
    name: str
    kept_as: str
    added: str


class Command(Event):
    """Something that the user asks for. Its id makes it take effect once, however often it arrives."""

    id: str = Field(default_factory=lambda: secrets.token_hex(6))


class Answer(Command):
    """Closes the `question` that it names. Without one, it steers the run unasked."""

    tag = "answer"
    question: str | None = None
    choice: str
    text: str = ""
    target: str = ""
    items: list[str] | None = None
    now: bool = False


class Note(Command):
    tag = "note"
    text: str


class Pause(Command):
    """Park once the agents in flight have returned, or `now`."""

    tag = "pause"
    now: bool = False


class Cancel(Command):
    tag = "cancel"


class Strike(Command):
    """Withdraws a piece of evidence."""

    tag = "strike"
    evidence: str
    reason: str


class CommandRefused(Event):
    tag = "command_refused"
    id: str
    reason: str


def check_lines(what: str, lines: Sequence[str]) -> None:
    if len(lines) > MAX_LISTED:
        raise UserError(f"Give at most {MAX_LISTED} criteria, and at most {MAX_LISTED} options.")
    if any(len(line) > MAX_LINE for line in lines):
        raise UserError(f"{what} is over {MAX_LINE:,} characters. Shorten it.")


def check_text(text: str, what: str) -> None:
    if not text.strip():
        raise UserError(f"{what} is empty. Say what you want in a sentence or more.")
    if len(text) > MAX_TEXT:
        raise UserError(f"{what} is over {MAX_TEXT:,} characters. Put the bulk in a file, and point to that.")
