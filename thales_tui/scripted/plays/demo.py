"""The demo: a flaky test, a wrong suspect, a placebo and a real fix."""

from pathlib import Path
from typing import Any

from thales_tui.scripted.plays import demo_explorers as found
from thales_tui.scripted.plays.demo_explorers import CAUSES
from thales_tui.scripted.plays.stage import Branch, Briefing, Part, Play, tool
from thales_tui.scripted.reply import Think

PROJECT = Path(__file__).with_name("shop")
TASK = (
    "Why does test_checkout fail about one run in three? It gets 'pending' instead of 'confirmed'. "
    "I think the payment gateway is timing out. Find the cause and fix it."
)
CRITERIA = ["Name the cause, with file and line", "A fix that beats chance"]
CHECK = "for seed in $(seq 12); do PYTHONHASHSEED=$seed python3 -m unittest -q || exit 1; done"


def _ids(brief: Briefing, *openings: str) -> list[str]:
    claims = filter(None, map(brief.claim, openings))
    return list(dict.fromkeys(citation["evidence"] for claim in claims for citation in claim["citations"]))


def _ruling(brief: Briefing, branch: Branch) -> dict[str, Any]:
    if branch.name in CAUSES:
        reason = "The outcome follows the warehouse" + "".join(f" [{name}]" for name in _ids(brief, found.FOLLOWS))
        return {"branch": branch.id, "confidence": "high" if branch.has_patch else "med", "reason": f"{reason}."}
    against = "".join(f" [{name}]" for name in _ids(brief, found.CLOCKLESS) or _ids(brief, found.PLACEBO))
    reason = (
        f"It fails just as often however long the limit{against}."
        if branch.name == found.TIMEOUT
        else "It makes no claim."
    )
    return {"branch": branch.id, "confidence": "low", "archive": brief.cycle > 3, "reason": reason}


def judge(brief: Briefing) -> Part:
    cause = next((branch for branch in brief.active if branch.name in CAUSES), None)
    verdict: dict[str, Any]
    if cause is None:
        verdict = {
            "status": "exploring",
            "reasoning": "No active branch explains the failures.",
            "recommended_action": "Look for another cause.",
            "next_spawns": [{"role": "prober", "sub_question": "When is the charge above the hold?"}],
        }
    elif not cause.has_patch:
        verdict = {
            "status": "needs_human" if brief.cycle == 3 else "exploring",
            "reasoning": f"The timeout fitted the symptom, but its patch did no better than chance. {cause.id} predicts "
            "each failure from the seed.\n\nThere are two ways to fix it, and they charge customers differently.",
            "recommended_action": f"Patch {cause.id} to ship from the cheapest warehouse.",
            "question": "Orders are quoted at the cheapest shipping. May the fix always ship from the cheapest warehouse?",
            "next_spawns": [
                {"role": "prober", "target": cause.id, "sub_question": "Does choosing the cheapest warehouse end the failures?"},
                *({"role": "challenger", "target": other.id, "sub_question": "Does it still fail with no time limit?"}
                  for other in brief.active if other.name == found.TIMEOUT),
            ],
        }  # fmt: skip
    else:
        done = brief.in_exploit and "survived" in cause.record
        references = [cause.id, *_ids(brief, found.FOLLOWS, found.FIXED)]
        verdict = {
            "status": "converged" if done else "converging",
            "reasoning": f"{cause.id} names a line, predicts each failure, and has a patch that beats a control. "
            + ("It held on seeds that its author never saw." if done else "It should face more attacks first."),
            "recommended_action": "Deliver." if done else "Attack the patch.",
            "leader": cause.id,
            "criteria": [
                {"criterion": n, "state": "met", "references": references} for n in brief.criteria if done or n == 1
            ],
            "resolved": brief.unsettled,
        }
    yield (
        Think("Which claims were measured, and which were only argued?"),
        tool(
            "submit_judge", confidence="high", **verdict, branches=[_ruling(brief, branch) for branch in brief.active]
        ),
    )


def critic(brief: Briefing) -> Part:
    risk = "Every run sets PYTHONHASHSEED, so a cause that the seed does not control would be under-sampled."
    yield [tool("submit_critic", logical_flaws=[], missing_alternatives=[], overclaim_risks=risk)]


def reviver(brief: Briefing) -> Part:
    (runs,) = yield (
        Think("Repeat the experiment, without relying on the earlier one."),
        tool("run", command=found.NO_CLOCK),
    )
    yield [
        tool(
            "submit_reviver",
            original_ruling="It fails just as often however long the limit.",
            new_evidence=f"Run afresh with no limit, orders are still left pending [{runs.id}].",
            revised_verdict="REAFFIRM",
            reasoning="The ruling stands on new evidence.",
        )
    ]


def deliverer(brief: Briefing) -> Part:
    openings = (found.BASELINE, found.PLACEBO, found.ARBITRARY, found.FOLLOWS, found.FIXED)
    claims = {opening: claim for opening in openings if (claim := brief.claim(opening))}
    patched = next((branch for branch in brief.active if branch.name in CAUSES and branch.has_patch), None)
    fix = "**This is unresolved:** no fix has been tested. The likely one is to choose the cheapest warehouse."
    if patched and found.FIXED in claims:
        fix = (
            f"Ship from the cheapest warehouse, as the quote already assumes. {patched.id} has the one-line patch. "
            f"{claims[found.FIXED]['claim']} To take it, press `A`, or run `thales-tui apply last`."
        )
    yield [
        tool(
            "submit_deliverer",
            answer="## It is the warehouse, not the gateway\n\n"
            f"`stock.py` line 9, `{found.PICK}`, takes whichever warehouse comes first in a set, and that order changes "
            "from one Python process to the next. When it is the island, shipping costs 19.00 instead of 4.00. The charge "
            "is then above what the quote reserved, and the gateway leaves the order pending.\n\n"
            f"This is not only a test problem: real orders are routed the same way.\n\n### The fix\n\n{fix}",
            outcome="answered" if patched else "unknown",
            evidence_anchors=list(claims.values()),
            dead_ends_informing_survivors=[
                "The timeout (branch-1) gives the same status, which is why it looked guilty."
            ],
            unresolved=[] if patched else ["Whether the fix works."],
            confidence_statement="High: the failure is predicted seed by seed."
            if patched
            else "The run was stopped early.",
        )
    ]


def follow_up(brief: Briefing) -> Part:
    answer = "The demo's agents are scripted, so they cannot answer that. A real model would, from this ledger."
    yield [tool("submit_follow_up", answer=answer)]


PLAY = Play(
    {part.__name__: part for part in (found.prober, found.challenger, judge, critic, reviver, deliverer, follow_up)},
    PROJECT,
)
