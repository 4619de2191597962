"""The text of each kind of ledger entry.

Only we write structure. An agent's or a user's prose is block-quoted, and what must fit on a line is
folded onto one, so no text inside a finding can pass for a heading, a field or an entry.
"""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from thales_tui.investigation import results
from thales_tui.investigation.events import CycleClosed, Phase, Spawn
from thales_tui.text import code_span, fenced, one_line, quoted
from thales_tui.tools.evidence import Citation, mark
from thales_tui.tools.lab import Lab

_STRUCTURE = re.compile(r"[\s>*+\-\d.)]*?(#|```|~~~|<|===|\*\*|\[\d{4}-)|\s*[=-]+\s*$")
# Where a backslash stops a bullet's text from opening a block, or from passing for one of our own bullets.
_OPENS_A_BLOCK = re.compile(
    r"^(?=[#><]|```|~~~|[-+*_](?:[ -]|$)|\*\*\*|___|\*\*[^*]+:\*\*)"
    r"|^\d+(?=[.)] )"
    r"|^(?:Creator|Findings|Verdict|Prober on this branch|Challenger attacked|Reviver re-examined)(?=:)"
)

SECTIONS = {
    "prober": ("findings", "confidence", "ruled_out", "open_sub_questions", "should_branch_further"),
    "challenger": ("attack_vectors", "strongest_objection", "mitigations_considered", "verdict"),
    "bridger": ("source_domain", "structural_mapping", "testable_transfers", "disanalogies"),
    "reviver": ("original_ruling", "new_evidence", "revised_verdict", "reasoning"),
    "critic": ("logical_flaws", "missing_alternatives", "overclaim_risks"),
    "judge": ("status", "confidence", "reasoning", "recommended_action"),
    "synthesizer": ("merged_direction", "preserved_from_branches", "discarded_from_branches", "new_open_questions"),
}  # fmt: skip
_JUDGE_EXTRAS = ("leader", "branches", "criteria", "resolved", "next_spawns", "question")
_ENUMERATED = {"confidence", "verdict", "revised_verdict", "status", "leader"}


def stamp(time: datetime) -> str:
    return time.isoformat(" ")[:16]


def verbatim(text: str) -> str:
    """The user's words, unaltered: bare if they are plain prose, else in a fence."""
    return fenced(text, "text") if any(map(_STRUCTURE.match, text.splitlines())) else text


@lru_cache(maxsize=256)  # criteria and claims are repeated in every brief and file
def line(text: str) -> str:
    """Text that follows a bullet or a label, and must not start a block of its own."""
    opening = _OPENS_A_BLOCK.match(text := one_line(text))
    return f"{opening[0]}\\{text[opening.end() :]}" if opening else text


def bullets(items: list[str]) -> str:
    return "\n".join(f"- {line(item)}" for item in items) or "None."


def list_line(time: datetime, cycle: int, confidence: str, subject: str, reason: str) -> str:
    """An entry of one of the three lists. The first spaced dash ends the subject."""
    subject = one_line(subject).replace("—", "–")
    return f"[{stamp(time)} | iter-{cycle} | confidence: {confidence}] {subject} — {one_line(reason)}\n"


def sections(role: str, result: BaseModel, level: int, lab: Lab) -> str:
    extras = [name for name in (_JUDGE_EXTRAS if role == "judge" else ["claims"]) if getattr(result, name, None)]
    return "\n\n".join(f"{'#' * level} {name}\n{section(result, name, lab)}" for name in (*SECTIONS[role], *extras))


def cited(citations: Sequence[Citation]) -> str:
    return "".join(f" [{citation.evidence}] “{one_line(citation.quote)}”" for citation in citations)


def _claim(claim: results.Claim, lab: Lab) -> str:
    references = _citing(claim.references) if isinstance(claim, results.Anchor) else ""
    quotes = [f"  - {each.evidence}: {code_span(each.quote)}" for each in claim.citations]
    return "\n".join([f"- **{mark(lab, claim.citations)}** · {one_line(claim.claim + references)}", *quotes])


def section(result: BaseModel, name: str, lab: Lab) -> str:
    value = getattr(result, name)
    if name in ("claims", "evidence_anchors") and value:
        return "\n".join(_claim(claim, lab) for claim in value)
    if isinstance(value, list):
        return bullets([item_text(item) for item in value])
    if isinstance(value, bool):
        return str(value).lower()
    if name in _ENUMERATED:
        return f"{value}\n{quoted(getattr(result, f'{name}_reason', ''))}".rstrip()
    return quoted(value)


def item_text(item: Any) -> str:
    match item:
        case results.RuledOut():
            return f"{item.claim} — {item.reason}{cited(item.citations)}"
        case results.OpenQuestion():
            return item.question + " (blocking)" * item.blocking
        case results.LogicalFlaw():
            repeats = f" (repeats {item.repeats})" if item.repeats else ""
            return f"{item.kind}, in {item.where}: “{item.quotation}” — {item.reason}{repeats}"
        case results.BranchRuling():
            return f"{item.branch}: {item.confidence}{', archive' * item.archive} — {item.reason}"
        case results.CriterionRuling():
            return f"criterion {item.criterion}: {item.state}{_citing(item.references)}"
        case results.SpawnRequest():
            targets = " + ".join(filter(None, [item.target, *item.merge_with]))
            return f"{item.role}{f' -> {targets}' * bool(targets)}: {item.sub_question}"
        case results.Contribution():
            return f"{item.branch}: {item.claim} — {item.reason}"
    return str(item)


def _citing(references: list[str]) -> str:
    return f" ({', '.join(references)})" if references else ""


def aim(spawn: Spawn, arrow: str = "→") -> str:
    """Who runs on what: `prober → branch-1`."""
    target = " + ".join(spawn.targets) or "new angle" * bool(spawn.opens)
    return f"{spawn.role} {arrow} {target}" if target else spawn.role


def cycle_opening(number: int, time: datetime, phase: Phase, spawns: list[Spawn]) -> str:
    plan = " ".join(f"{aim(spawn, 'on').capitalize()}: {spawn.why}." for spawn in spawns)
    spawned = "\n".join(
        f"- thales-judge ({spawn.why})"
        if spawn.role == "judge"
        else f'- thales-{aim(spawn, "->")} (sub-question: "{one_line(spawn.question)}")'
        for spawn in spawns
    )
    return f"\n## Cycle {number} — {stamp(time)} — Phase: {phase}\n\n**Plan:** {plan}\n\n**Spawned:**\n{spawned}\n"


def cycle_closing(summary: list[str], closed: CycleClosed, next_action: str) -> str:
    signals = "; ".join(f"signal-{signal.number}: {signal.cause}" for signal in closed.signals)
    unmet = remark("Gate not met", "; ".join(closed.unmet)) if closed.unmet else ""
    return (
        f"\n**Outputs summary:**\n{bullets(summary)}\n{unmet}"
        f"{remark('Stall signals', signals or 'none')}{remark('Next planned action', next_action)}"
    )


def remark(label: str, text: str) -> str:
    return f"\n**{label}:** {one_line(text)}\n"


def verdict_file(cycle: int, invoked: datetime, trigger: str, phase: Phase, ruling: results.Judge) -> str:
    return (
        f"# Judge verdict — cycle {cycle}\n\n**Invoked:** {stamp(invoked)}\n**Trigger:** {trigger}\n"
        f"**Phase at invocation:** {phase}\n\n---\n\n{sections('judge', ruling, 2, Lab())}\n"
    )
