"""Valid results for every role, and a script that plays them."""

import re

from thales_tui.scripted import Call, Reply, Say, Think

NEW_BRANCH = {"branch_name": "Shared cart", "branch_claim": "Two tests share one cart."}
RESULTS = {
    "intake": {"criteria": ["Name the cause"], "kind": "coding"},
    "prober": {
        **NEW_BRANCH,
        "findings": "ITEMS in cart.py outlives each test.",
        "confidence": "med",
        "confidence_reason": "Read, not run.",
        "ruled_out": [],
        "open_sub_questions": [],
        "should_branch_further": True,
    },
    "challenger": {
        "branch_name": "Clock rollover",
        "branch_claim": "The test fails at midnight.",
        "attack_vectors": "A timeout: missed.",
        "strongest_objection": "The order of tests may be fixed.",
        "mitigations_considered": "It is shuffled.",
        "verdict": "unchanged",
        "verdict_reason": "Nothing landed.",
    },
    "bridger": {
        "branch_name": "Lab carry-over",
        "branch_claim": "One sample contaminates the next.",
        "source_domain": "Chromatography: carry-over.",
        "structural_mapping": "A test is a sample.",
        "testable_transfers": ["Does a blank run in between remove it?"],
        "disanalogies": "State does not dilute.",
    },
    "reviver": {
        "original_ruling": "It was archived.",
        "new_evidence": "None has appeared.",
        "revised_verdict": "REAFFIRM",
        "reasoning": "The ruling stands.",
    },
    "critic": {"logical_flaws": [], "missing_alternatives": [], "overclaim_risks": "One sample."},
    "judge": {
        "status": "exploring",
        "confidence": "med",
        "reasoning": "Nothing leads yet.",
        "recommended_action": "Probe further.",
    },
    "synthesizer": {
        "merged_direction": "Shared state, exposed by order.",
        "preserved_from_branches": [],
        "discarded_from_branches": [],
        "new_open_questions": [],
        "branch_name": "State and order",
        "confidence": "med",
    },
    "deliverer": {
        "answer": "## The cart is shared\n\nGive each test its own.",
        "outcome": "answered",
        "evidence_anchors": [],
        "dead_ends_informing_survivors": [],
        "unresolved": [],
        "confidence_statement": "Fairly sure.",
    },
    "follow_up": {"answer": "Because of branch-1."},
}

CONVERGING = {
    "status": "converging",
    "leader": "branch-1",
    "branches": [{"branch": "branch-1", "confidence": "high", "reason": "It explains everything."}],
}
CONVERGED = CONVERGING | {
    "status": "converged",
    "criteria": [{"criterion": 1, "state": "met", "references": ["branch-1", "cycle 2"]}],
}


def submit(role, **changes):
    return Reply(Think("Weighing it."), Say("Here is my result."), Call(f"submit_{role}", RESULTS[role] | changes))


def cycle_of(request):
    """The cycle that a brief states. The Bridger's and intake's state none."""
    stated = re.search(r"=== The present state ===\nCycle (\d+)", request.brief)
    return int(stated[1]) if stated else None


def story(verdicts=None, **by_role):
    """A script. `verdicts` maps a cycle to changes in the Judge's result; by default, it converges in 6.

    `by_role` gives a role changes to its result, or a script of its own that may return None for the usual.
    """
    verdicts = {3: CONVERGING, 6: CONVERGED} if verdicts is None else verdicts

    def script(request):
        special = by_role.get(request.role, {})
        if callable(special):
            if (reply := special(request)) is not None:
                return reply
            special = {}
        if request.role == "judge":
            special = special | verdicts.get(cycle_of(request), {})
        return submit(request.role, **special)

    return script
