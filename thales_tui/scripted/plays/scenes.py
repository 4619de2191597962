"""A play written as a table of scenes, for a run that works from attached papers.

Prose cites a fact as `[@name]`. An explorer fetches that fact's source; other roles find it in their brief.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from thales_tui.investigation.results import BY_ROLE
from thales_tui.scripted.plays import off_script
from thales_tui.scripted.plays.stage import Briefing, Part, Play, claim, tool
from thales_tui.scripted.reply import Call, Think

Fields = dict[str, Any]
_MENTION = re.compile(r"(?<=\[)@(\w+)")
_EXPLORERS = ("prober", "challenger", "bridger", "reviver")
_UNPLANNED = (off_script.MARK, "Note from the user", "Reply from the user", "**PRUNE:", "**ESCALATE:", "struck this evidence")  # fmt: skip


@dataclass(frozen=True)
class Fact:
    text: str
    source: str  # an attachment's name, or a command
    quote: str

    @property
    def is_computed(self) -> bool:
        return " " in self.source


@dataclass(frozen=True)
class Scene:
    thought: str
    result: Fields


@dataclass(frozen=True)
class Story:
    facts: Mapping[str, Fact]
    scenes: Mapping[tuple[int, str, str], Scene]  # by cycle, role, and the branch that is probed or attacked
    redirect: str = ""  # the one that the story expects
    redirected_after: int = 0  # this cycle

    @property
    def commands(self) -> list[str]:
        return sorted({fact.source for fact in self.facts.values() if fact.is_computed})

    @property
    def play(self) -> Play:
        return Play({role: partial(self._part, role) for role in BY_ROLE})

    def _part(self, role: str, brief: Briefing) -> Part:
        if scene := self._scene(role, brief):
            written = json.dumps(scene.result)
            facts = {name: self.facts[name] for name in _MENTION.findall(written)}
            thought = [Think(scene.thought)]
            claims: dict[str, Any] = {name: brief.claim(fact.text) for name, fact in facts.items()}
            if role in _EXPLORERS and facts:
                fetches = {fact.source: _fetch(fact) for fact in facts.values()}
                seen = dict(zip(fetches, (yield [*thought, *fetches.values()]), strict=True))
                thought = []
                claims = {
                    name: claim(fact.text, {"evidence": seen[fact.source].id, "quote": fact.quote})
                    for name, fact in facts.items()
                    if seen[fact.source].text.startswith("[E") and fact.quote in seen[fact.source].text
                }
            if all(map(claims.get, facts)):
                result = json.loads(_MENTION.sub(lambda name: claims[name[1]]["citations"][0]["evidence"], written))
                if role not in ("judge", "critic"):
                    result["evidence_anchors" if role == "deliverer" else "claims"] = list(claims.values())
                yield [*thought, tool(f"submit_{role}", **result)]
                return
        yield [tool(f"submit_{role}", **off_script.result(role, brief))]

    def _scene(self, role: str, brief: Briefing) -> Scene | None:
        redirects = brief.text.count("REDIRECT, which outranks")
        expected = bool(self.redirect) and self.redirect in brief.text
        if any(sign in brief.text for sign in _UNPLANNED) or redirects > expected:
            return None
        if role == "bridger":  # it is not told the cycle
            return None if "=== ruled_out.md" in brief.text else self.scenes.get((1, role, ""))
        if role == "intake" or (role == "deliverer" and "has converged on" not in brief.instructions):
            return None
        if self.redirect and not redirects and brief.cycle > self.redirected_after:
            return None
        target = brief.target.id if brief.target and role in ("prober", "challenger") else ""
        return self.scenes.get((brief.cycle, role, target))


def _fetch(fact: Fact) -> Call:
    return tool("run", command=fact.source) if fact.is_computed else tool("read_attachment", name=fact.source)


def probe(thought: str, findings: str, confidence: str, reason: str, next_question: str = "", **more: Any) -> Scene:
    questions = [{"question": next_question, "blocking": False, "why": "It is the next test of this branch."}]
    result = {"findings": findings, "confidence": confidence, "confidence_reason": reason, "ruled_out": []}
    further = {"open_sub_questions": questions if next_question else [], "should_branch_further": bool(next_question)}
    return Scene(thought, result | further | more)


def attack(thought: str, vectors: str, objection: str, replies: str, verdict: str, reason: str) -> Scene:
    case = {"attack_vectors": vectors, "strongest_objection": objection, "mitigations_considered": replies}
    return Scene(thought, case | {"verdict": verdict, "verdict_reason": reason})


def verdict(thought: str, status: str, reasoning: str, action: str, *branches: Fields, **more: Any) -> Scene:
    result = {"status": status, "confidence": "med", "reasoning": reasoning, "recommended_action": action}
    return Scene(thought, result | {"branches": branches} | more)


def ruling(number: int, confidence: str, reason: str, archive: bool = False) -> Fields:
    return {"branch": f"branch-{number}", "confidence": confidence, "reason": reason, "archive": archive}


def spawn(role: str, target: str | None, question: str, *merge_with: str) -> Fields:
    return {"role": role, "target": target, "sub_question": question, "merge_with": merge_with}
