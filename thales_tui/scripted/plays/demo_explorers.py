"""The demo's Probers and Challengers. Their words are fixed; their figures come from the commands that they run."""

from typing import Any

from thales_tui.scripted.plays.stage import Briefing, Part, claim, tool
from thales_tui.scripted.reply import Call, Say, Think

TESTS = "PYTHONHASHSEED=$TRIAL python3 -m unittest -q"
FRESH_SEEDS = "PYTHONHASHSEED=$((TRIAL + 1000)) python3 -m unittest -q"
BY_SEED = (
    "for seed in $(seq 12); do PYTHONHASHSEED=$seed python3 -c "
    "\"import stock, checkout; print('seed', $seed, stock.warehouse_for('kettle'), checkout.checkout('kettle'))\"; done"
)
NO_CLOCK = (
    "for seed in $(seq 12); do PYTHONHASHSEED=$seed python3 -c "
    "\"import gateway, checkout; gateway.TIMEOUT = float('inf'); print('no limit:', checkout.checkout('kettle'))\"; done"
)
EVERY_ITEM = 'python3 -c "import checkout as c; print({item: c.checkout(item) for item in c.PRICES})" && true'
COMMANDS = [TESTS, FRESH_SEEDS, BY_SEED, NO_CLOCK, EVERY_ITEM]

TIMEOUT, WAREHOUSE, OVERCHARGE, DIRECTION = (
    "Gateway timeout",
    "Warehouse from a set",
    "Charge above the hold",
    "Your direction",
)
CAUSES = (WAREHOUSE, OVERCHARGE)
PICK = "return next(iter(stocked))"
OWN, UNTOUCHED = r"Your copy: (\d+ of \d+ failed)", r"Untouched: (\d+ of \d+ failed)"

BASELINE, PLACEBO, CLOCKLESS = "The untouched tests", "With a ten times longer timeout", "With no time limit at all"
ARBITRARY, FOLLOWS, FIXED, RETESTED = (
    "warehouse_for returns",
    "The order is left pending",
    "With the patch,",
    "On fresh seeds",
)


def _finding(findings: str, confidence: str, reason: str, *claims: Any, **more: Any) -> Call:
    fields = {"ruled_out": [], "open_sub_questions": [], "should_branch_further": True} | more
    return tool(
        "submit_prober",
        findings=findings,
        claims=list(claims),
        confidence=confidence,
        confidence_reason=reason,
        **fields,
    )


def _question(question: str, why: str) -> list[dict[str, Any]]:
    return [{"question": question, "blocking": True, "why": why}]


def _attack(vectors: str, objection: str, replies: str, verdict: str, reason: str, *claims: Any, **more: Any) -> Call:
    return tool(
        "submit_challenger",
        attack_vectors=vectors,
        claims=list(claims),
        strongest_objection=objection,
        mitigations_considered=replies,
        verdict=verdict,
        verdict_reason=reason,
        **more,
    )


def prober(brief: Briefing) -> Part:
    if brief.target is None:
        if "the user's new direction" in brief.instructions:
            return _cannot_follow()
        return _suspect_the_timeout() if brief.cycle == 1 else _suspect_the_amount()
    if brief.target.name == TIMEOUT and not brief.target.has_patch:
        return _try_the_placebo()
    if brief.target.name not in CAUSES:
        return _nothing_more()
    if brief.cycle == 2:
        return _follow_the_seed()
    return _check_every_item() if brief.target.has_patch else _fix()


def challenger(brief: Briefing) -> Part:
    if brief.target is None:
        return _doubt_the_user()
    if brief.target.name not in CAUSES:
        return _take_the_clock_away()
    return _retest() if brief.target.has_patch else _seek_a_counterexample()


def _suspect_the_timeout() -> Part:
    gateway, runs = yield (
        Think("The person suspects the gateway. First, see how it can return 'pending', and how often the test fails."),
        tool("read", path="gateway.py"),
        tool("measure", command=TESTS, runs=30),
    )
    yield [
        _finding(
            f"The gateway times out now and then. A slow capture returns 'pending' [{gateway.id}], which is what the "
            f"failing runs show [{runs.id}]. A longer limit that changes nothing would overturn this.",
            "med",
            "The symptom fits, but no timeout has been seen directly.",
            claim(f"{BASELINE} are flaky: {runs.find(OWN)}.", runs.cite(OWN)),
            claim("A capture that times out is left pending.", gateway.cite("if timed_out or amount > hold:")),
            open_sub_questions=_question("Does a longer timeout make the failures go away?", "It is the direct test."),
            branch_name=TIMEOUT,
            branch_claim="The test fails when the gateway takes longer than TIMEOUT.",
        )
    ]


def _doubt_the_user() -> Part:
    gateway, _, stock = yield (
        Think("'Pending' is taken to mean a timeout. Is there any other way to get it?"),
        *(tool("read", path=path) for path in ("gateway.py", "checkout.py", "stock.py")),
    )
    yield (
        Say("There is a second way, and something upstream of it is not deterministic."),
        _attack(
            f"Only a timeout gives 'pending': **false**, a charge above the hold does too [{gateway.id}].\n"
            f"The charge is always the same: **false**, it depends on a warehouse taken from a set [{stock.id}].",
            "The failing runs ship from the island, so the charge exceeds the hold and no clock is involved.",
            "A set's order is fixed within one process, but for strings it changes between processes.",
            "weakened",
            "The symptom does not single out a timeout.",
            claim("A charge above the hold is left pending too.", gateway.cite("if timed_out or amount > hold:")),
            claim(f"{ARBITRARY} whichever member of a set comes first.", stock.cite(r"return next\(iter\(stocked\)\)")),
            branch_name=WAREHOUSE,
            branch_claim="The warehouse depends on the hash seed, and the island's shipping exceeds the hold.",
        ),
    )


def _try_the_placebo() -> Part:
    _, runs = yield (
        Think(
            "If it is the timeout, ten times the limit should cure it. One green run would prove nothing, so measure."
        ),
        tool("edit", path="gateway.py", old="TIMEOUT = 0.5", new="TIMEOUT = 5.0"),
        tool("measure", command=TESTS, runs=20),
    )
    counts = f"{runs.find(OWN)}, against {runs.find(UNTOUCHED).removesuffix(' failed')} untouched"
    yield [
        _finding(
            f"The longer timeout is a placebo: {counts} [{runs.id}].",
            "low",
            "The branch's own prediction failed.",
            claim(f"{PLACEBO}, {counts}.", runs.cite("The difference could be chance")),
            ruled_out=[
                {
                    "claim": "Raising TIMEOUT fixes the test",
                    "reason": f"{counts}.",
                    "citations": [runs.cite("The difference could be chance")],
                    "confidence": "high",
                }
            ],
            should_branch_further=False,
        )
    ]


def _follow_the_seed() -> Part:
    (seeds,) = yield (Think("Fix the seed, and print the warehouse beside the outcome."), tool("run", command=BY_SEED))
    yield [
        _finding(
            f"The outcome follows the warehouse. Of 12 seeds, {seeds.text.count('island pending')} chose the island "
            f"and were left pending; the others were confirmed [{seeds.id}].",
            "high",
            "Seen directly, seed by seed.",
            claim(f"{FOLLOWS} when the island is chosen.", seeds.cite(r"seed \d+ island pending")),
            open_sub_questions=_question(
                "Does choosing the cheapest warehouse end the failures?", "It would be the fix."
            ),
        )
    ]


def _suspect_the_amount() -> Part:
    seeds, stock = yield (
        Think("Start again from the gateway's other condition: when is the amount above the hold?"),
        tool("run", command=BY_SEED),
        tool("read", path="stock.py"),
    )
    yield [
        _finding(
            f"The quote assumes the cheapest shipping, but the charge can use a dearer one [{seeds.id}].",
            "high",
            "Seen directly.",
            claim(f"{FOLLOWS} when the island is chosen.", seeds.cite(r"seed \d+ island pending")),
            claim(f"{ARBITRARY} whichever member of a set comes first.", stock.cite(r"return next\(iter\(stocked\)\)")),
            branch_name=OVERCHARGE,
            branch_claim="The test fails when the charge exceeds the amount that the quote reserved.",
        )
    ]


def _fix() -> Part:
    _, runs = yield (
        Think(
            "The quote promises the cheapest shipping, so ship that way. Break ties by name, to leave nothing to the seed."
        ),
        tool("edit", path="stock.py", old=PICK, new="return min(stocked, key=lambda name: (SHIPPING[name], name))"),
        tool("measure", command=TESTS, runs=30),
    )
    counts = f"{runs.find(OWN)}, against {runs.find(UNTOUCHED).removesuffix(' failed')} untouched"
    yield [
        _finding(
            f"Choosing the cheapest warehouse cures it: {counts} [{runs.id}].",
            "high",
            "Measured against a control.",
            claim(f"{FIXED} {counts}.", runs.cite(OWN), runs.cite("fails less often, beyond chance")),
        )
    ]


def _check_every_item() -> Part:
    (items,) = yield (Think("The test buys only a kettle. What of the rest?"), tool("run", command=EVERY_ITEM))
    yield [
        _finding(
            f"The patch holds for every item, even the rope, which only the island stocks [{items.id}].",
            "high",
            "There are three items, and all were tried.",
            claim("Every item checks out with the patch.", items.cite("'rope': 'confirmed'")),
        )
    ]


def _take_the_clock_away() -> Part:
    (runs,) = yield (
        Think("Remove the limit altogether. Then nothing should be pending."),
        tool("run", command=NO_CLOCK),
    )
    yield [
        _attack(
            f"An infinite limit: **hit**. {runs.text.count('no limit: pending')} of 12 orders were still pending [{runs.id}].",
            "The failure happens when no timeout is possible.",
            "A timeout could be a second, rarer cause, but nothing points to one.",
            "weakened",
            "The claim cannot explain this run.",
            claim(f"{CLOCKLESS}, orders are still left pending.", runs.cite("no limit: pending")),
        )
    ]


def _seek_a_counterexample() -> Part:
    (seeds,) = yield (Think("One pending order from the mainland would sink this."), tool("run", command=BY_SEED))
    yield [
        _attack(
            f"A pending order that did not ship from the island: none in 12 seeds [{seeds.id}].",
            "Twelve seeds could miss a rarer second cause.",
            "A measurement on a patched copy would show one.",
            "unchanged",
            "No counterexample, but no patch to try yet.",
        )
    ]


def _retest() -> Part:
    (runs,) = yield (
        Think("The patch may only suit the seeds that it was tried on. Use others."),
        tool("measure", command=FRESH_SEEDS, runs=20, control=False),
    )
    bound = runs.find(r"up to ([\d.]+%)")
    yield [
        _attack(
            f"Seeds that the Prober never used: missed, {runs.find(OWN)} [{runs.id}].",
            f"These runs alone leave room for a failure rate of {bound}.",
            "The patched choice does not depend on order at all, so the seed has no way in.",
            "strengthened-through-attack",
            "It passed a test that a lucky patch would have failed.",
            claim(f"{RETESTED}, {runs.find(OWN)} with the patch.", runs.cite(OWN)),
        )
    ]


def _cannot_follow() -> Part:
    yield [
        _finding(
            "CLAIM_IMPOSSIBLE: the demo's agents are scripted, so they cannot follow a new direction. A real Prober "
            "would open this branch on what you wrote.",
            "low",
            "Nothing was tested.",
            should_branch_further=False,
            branch_name=DIRECTION,
            branch_claim="What you wrote at the checkpoint.",
        )
    ]


def _nothing_more() -> Part:
    yield [
        _finding(
            "No test is left that could rescue this branch.", "low", "Nothing supports it.", should_branch_further=False
        )
    ]
