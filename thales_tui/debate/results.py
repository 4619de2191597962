"""What each role of a debate hands in."""

from functools import cached_property
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from thales_tui.agents.results import Result, Text, Upper

LABELS = ("X", "Y", "Z")


def _bare_label(value: object) -> object:
    return value.strip().upper().removeprefix("LABEL-") if isinstance(value, str) else value


class Candidate(Result):
    text: Text = Field(description="The whole answer, in Markdown, standing on its own.")
    description: Text = Field(description="Its position, in one line.")

    @cached_property
    def words(self) -> int:
        return len(self.text.split())


class Weakness(Result):
    severity: Annotated[Literal["FATAL", "MAJOR", "MINOR"], Upper]
    quotation: Text = Field(description="The words at fault; for an omission, where it belongs.")
    objection: Text


class Critique(Result):
    weaknesses: list[Weakness] = Field(min_length=3, description="At least three, worst first.")
    superior_candidate: Text = Field(description="What a better answer would do differently.")
    rating: int = Field(ge=1, le=10)


class Ballot(Result):
    justification: Text = Field(description="One paragraph, quoting the candidates.")
    ranking: list[Annotated[Literal["X", "Y", "Z"], BeforeValidator(_bare_label)]] = Field(
        description="Every label shown to you, best first."
    )
