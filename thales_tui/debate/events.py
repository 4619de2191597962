"""The debate's own events. Candidates, critiques and ballots arrive as `CallFinished`."""

from typing import Literal

from pydantic import Field

from thales_tui.debate.setup import Setup
from thales_tui.runs.events import Event

Name = Literal["A", "B", "AB"]
Status = Literal["CONVERGED", "BOUNDED", "COMPLETE", "USER_INTERRUPT", "ERROR"]


class DebateSet(Event):
    tag = "debate_set"
    setup: Setup
    seed: int


class RoundOpened(Event):
    """`orders` gives, for each judge, the candidates behind the labels X, Y and Z."""

    tag = "round_opened"
    orders: list[list[Name]]


class RoundDecided(Event):
    tag = "round_decided"
    winner: Name
    by_tie: bool = False
    streak: int
    status: Status | None = None  # if the debate ends here
    oscillating: bool = False


class FinalCheckOpened(Event):
    """A fresh panel compares round 1's candidate, as A, with the winner, as B."""

    tag = "final_check_opened"
    orders: list[list[Name]]


class Chained(Event):
    tag = "chained"
    target: str
    run: str


class RowImported(Event):
    """A line of another tool's table, by its header."""

    tag = "row_imported"
    cells: dict[str, str]


class ReportImported(Event):
    tag = "report_imported"
    name: str = Field(pattern=r"^\w[\w .-]*\.(md|tsv|json|jsonl|txt)$")
    text: str
