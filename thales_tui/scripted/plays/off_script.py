"""What each role says once a fork has left its script: that it has nothing to add. The Judge then winds the run up."""

import re
from typing import Any

from thales_tui.scripted.plays.stage import Briefing

MARK = "Off script"
SAID = f"{MARK}: this sample's agents have no lines for this turn, so nothing was examined."
ADVICE = "To carry on from here with a real model, fork the sample again with `--model`."


def result(role: str, brief: Briefing) -> dict[str, Any]:
    if role == "judge":
        return _verdict(brief)
    opening = (
        {"branch_name": MARK, "branch_claim": SAID} if "You are opening a new branch" in brief.instructions else {}
    )
    match role:
        case "intake":
            return {"criteria": ["Answer the task"], "kind": "research"}
        case "prober":
            empty = _none("ruled_out", "open_sub_questions") | {"should_branch_further": False}
            return opening | empty | _said("findings", "confidence_reason") | {"confidence": "low"}
        case "challenger":
            said = _said("attack_vectors", "strongest_objection", "mitigations_considered", "verdict_reason")
            return opening | said | {"verdict": "unchanged"}
        case "bridger":
            said = _said("source_domain", "structural_mapping", "disanalogies")
            return opening | said | {"testable_transfers": ["What would a real model find here?"]}
        case "reviver":
            return _said("original_ruling", "new_evidence", "reasoning") | {"revised_verdict": "REAFFIRM"}
        case "critic":
            return _none("logical_flaws", "missing_alternatives") | _said("overclaim_risks")
        case "synthesizer":
            empty = _none("preserved_from_branches", "discarded_from_branches", "new_open_questions")
            return empty | _said("merged_direction") | {"merge_impossible": True, "keep": brief.branches[0].id}
        case "deliverer":
            return _delivery(brief)
    return {"answer": f"{SAID} {ADVICE}"}


def _said(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names, SAID)


def _none(*names: str) -> dict[str, Any]:
    return {name: [] for name in names}


def _verdict(brief: Briefing) -> dict[str, Any]:
    verdict = {"confidence": "low", "reasoning": SAID, "recommended_action": "Wind the run up, with no answer."}
    if not brief.active:
        return verdict | {"status": "exploring"}
    leader = next((branch for branch in brief.active if branch.status == "leading"), brief.active[0])
    return verdict | {
        "status": "converged" if brief.in_exploit and "survived" in leader.record else "converging",
        "leader": leader.id,
        "criteria": [{"criterion": n, "state": "unanswerable", "references": [leader.id]} for n in brief.criteria],
        "next_spawns": [{"role": "challenger", "target": leader.id, "sub_question": "Is there anything to add?"}],
    }


def _delivery(brief: Briefing) -> dict[str, Any]:
    found = dict.fromkeys(re.findall(r"^- \*\*(?:quoted|measured)\*\* · (.*)$", brief.text, re.MULTILINE))
    return {
        "answer": f"## {MARK}, so unresolved\n\nThis run took a turn for which the sample has no answer written. "
        f"What had been established by then is listed below. {ADVICE}",
        "outcome": "unknown",
        "evidence_anchors": list(filter(None, map(brief.claim, found))),
        "dead_ends_informing_survivors": [],
        "unresolved": ["The task itself."],
        "confidence_statement": "None: no conclusion is drawn.",
    }
