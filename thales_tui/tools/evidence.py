"""Citing evidence, and checking by code that a quotation is really there."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator

from thales_tui.runs.events import Frozen
from thales_tui.runs.journal import Journal
from thales_tui.text import one_line
from thales_tui.tools.base import Arguments, Context, Output, Tool, ToolError
from thales_tui.tools.events import MEASURED, Evidence
from thales_tui.tools.lab import Lab

Mark = Literal["measured", "quoted", "unsupported", "stale"]
# Each begins with a literal and then looks behind it, which lets the search skip ahead.
EVIDENCE_ID = re.compile(r"E(?<!\wE)\d{1,9}\b")
_CITED_IN_PROSE = re.compile(r"\[(?<![\w\]]\[)(E\d+(?:, *E\d+)*)\]")  # a bare E501 may be a lint code
_BROKEN_WORD = re.compile(r"(?<=[^\W\d])-[ \t]*\r?\n")


class Citation(Frozen):
    evidence: str = Field(description="An id that a tool gave, such as `E7`.")
    quote: str = Field(description="A short passage of that evidence, copied exactly. Code checks it.")

    @field_validator("evidence")
    @classmethod
    def _bare(cls, name: str) -> str:
        return name.strip(" []").upper()


def numbered(text: str, first_line: int) -> str:
    return "\n".join(f"{number}\t{line}" for number, line in enumerate(text.split("\n"), first_line))


def as_shown(text: str, evidence: Evidence | None) -> str:
    return numbered(text, evidence.first_line) if evidence and evidence.first_line else text


def occurrences(quote: str, text: str) -> int:
    """How often the words are there, ignoring white space, and hyphens that only break a word over a line."""
    return max(_count(_BROKEN_WORD.sub(hyphen, quote), _BROKEN_WORD.sub(hyphen, text)) for hyphen in ("-", ""))


def _count(quote: str, text: str) -> int:
    if not (wanted := "".join(quote.split())) or wanted not in (within := "".join(text.split())):
        return 0
    if not (wanted[0].isdigit() or wanted[-1].isdigit()):
        return within.count(wanted)
    # Part of a number is another number: "10 of 30 failed" does not say "0 of 30 failed".
    before, after = r"(?<!\d)" * wanted[0].isdigit(), r"(?!\d)" * wanted[-1].isdigit()
    return len(re.findall(before + r"\s*".join(map(re.escape, wanted)) + after, text))


def holds_quote(evidence: Evidence, text: str, quote: str) -> bool:
    return bool(occurrences(quote, text) or occurrences(quote, as_shown(text, evidence)))


def mark(lab: Lab, citations: Sequence[Citation]) -> Mark:
    if any(citation.evidence in lab.struck for citation in citations):
        return "stale"
    if any(lab.evidence[citation.evidence].kind in MEASURED for citation in citations):
        return "measured"
    return "quoted" if citations else "unsupported"


def leaves(value: Any) -> Iterator[str | Citation]:
    """Every text and citation in a result, however deep."""
    if isinstance(value, str | Citation):
        yield value
    elif isinstance(value, BaseModel | list):
        for item in vars(value).values() if isinstance(value, BaseModel) else value:
            yield from leaves(item)


def cited_ids(value: Any) -> set[str]:
    return {
        name for leaf in leaves(value) for name in EVIDENCE_ID.findall(leaf if isinstance(leaf, str) else leaf.evidence)
    }


def citation_faults(result: BaseModel, lab: Lab, journal: Journal) -> Iterator[str]:
    for leaf in leaves(result):
        if isinstance(leaf, str):
            cited = EVIDENCE_ID.findall(" ".join(_CITED_IN_PROSE.findall(leaf)))
            yield from (f"there is no evidence {name}" for name in cited if name not in lab.evidence)
        elif leaf.evidence not in lab.evidence:
            yield f"there is no evidence {one_line(leaf.evidence, 40)}; cite only ids that a tool gave"
        elif leaf.evidence in lab.struck:
            yield f"the user struck {leaf.evidence}, so it cannot be cited"
        elif not holds_quote(lab.evidence[leaf.evidence], lab.text_of(journal, leaf.evidence), leaf.quote):
            yield f"{leaf.evidence} does not hold the words “{one_line(leaf.quote, 120)}”; copy one passage exactly"


class OpenEvidence(Arguments):
    id: str


def opening_tool(may_open: Callable[[str], bool]) -> Tool[OpenEvidence]:
    async def open_evidence(arguments: OpenEvidence, context: Context) -> Output:
        lab, name = context.bench.lab, arguments.id.strip().upper()
        if name not in lab.evidence or not may_open(name):
            raise ToolError(f"Your part of the ledger cites no evidence {name}.")
        struck = f" (STRUCK by the user: {lab.struck[name]})" if name in lab.struck else ""
        text = as_shown(lab.text_of(context.bench.journal, name), lab.evidence[name])
        return Output(f"[{name}] {lab.evidence[name].title}{struck}\n{text}")

    return Tool(
        "open_evidence", "Read the whole of a piece of evidence that your brief cites.", OpenEvidence, open_evidence
    )
