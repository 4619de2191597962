"""A research run: dense bread, a stall on a column that nobody measured, and a dead end that was right."""

from pathlib import Path

from thales_tui.scripted.plays.scenes import Fact, Scene, Story, attack, probe, ruling, spawn, verdict

PAPERS = Path(__file__).with_name("bakery_papers")
TASK = "Why has one sourdough bake in three come out dense since March? We changed mills then, so I blame the flour's quality."
CRITERIA = [
    "A cause that separates every dense bake from every good one",
    "A change that we can try this week, and how to tell if it worked",
]
REDIRECT = (
    "Nobody measures dough_c: the sheet comes with the target filled in. The mixer's ain2 is its bowl probe, in tenths "
    "of a degree Fahrenheit. Also, the pallets stand in the yard shed, at about 6 C, and when the indoor bin runs out "
    "we mix straight from there. Look at that."
)

_HEAT = "python3 -c \"f, w, l = 75 * 1.8, 54 * 4.18, 15 * 3.0; s = f / (f + w + l); [print(kg, 'kg from the shed: dough', round(25 - 16 * s * kg / 75, 1), 'C, water needed', round(26 + 16 * f / w * kg / 75), 'C') for kg in (0, 65, 75)]\""
_RATE = "python3 -c \"[print('doubling every', d, 'C: 4 h at 20 C is worth', round(4 * 2 ** (-5 / d), 1), 'h at 25 C') for d in (7, 10)]\""

FACTS = {
    "lots": Fact("One lot gives both good and dense bakes: lot B made 113 mm, and then 81 mm.", "bakes.csv", "6,B,23,4,5.0,81,tight with a gummy base"),
    "crumb": Fact("Dense loaves are tight and tunnelled or gummy, in an ordinary room with an ordinary levain.", "bakes.csv", "3,A,22,4,5.0,84,tight with a few tunnels"),
    "timer": Fact("Bulk fermentation ends by the clock, whatever the dough has done.", "method.md", "Bulk ferment for 4 hours by the timer"),
    "pallet": Fact("The change of mill also changed how much flour has to be stored.", "method.md", "by the pallet. The old mill brought sacks twice a week."),
    "sheet": Fact("The mix sheet gives 25.0 C for every dough, dense or not.", "mix-sheet.csv", "6,26,25.0,0"),
    "bin": Fact("The bin was short of the 75 kg for a mix before bakes 3, 6, 9 and 12, and before no other.", "mix-sheet.csv", "9,26,25.0,10"),
    "probe": Fact("The mixer's ain2 reads 677 to 696 on the four dense bakes, and 765 to 775 on the eight good ones.", "mixer-export.csv", "6,480,677"),
    "heat": Fact("A heat balance predicts dough at 19.7 C from shed flour, and water at 36 C to make up for it.", _HEAT, "75 kg from the shed: dough 19.7 C, water needed 36 C"),
    "dose": Fact("With 10 kg of warm flour, as in bake 9, the balance predicts a milder 20.4 C.", _HEAT, "65 kg from the shed: dough 20.4 C"),
    "rate": Fact("If fermentation halves for each 7 to 10 C, four hours at 20 C are worth only 2.4 to 2.8 at 25 C.", _RATE, "4 h at 20 C is worth 2.4 h at 25 C"),
}  # fmt: skip

ANSWER = """## The flour is cold, not bad

When the indoor bin runs out, you mix from the shed. That flour is about 16 C colder, so the dough starts near 20 C instead of 25 C, and the four-hour timer ends its rise about a third too soon. You were right that it began with the new mill, but the cause is the pallet, which has to stand outside [@pallet]. The same lot makes both good and dense bread [@lots].

| | Bakes | Flour in the bin | Dough, by the mixer's probe | Height |
|---|---|---|---|---|
| Good | 8 | 75 kg or more | 24.7 to 25.3 C | 108 to 113 mm |
| Dense | 4 | 10 kg or less | 19.8 to 20.9 C | 81 to 88 mm |

The bin [@bin] and the probe [@probe] each sort all twelve bakes correctly. A heat balance that was not fitted to the probe predicts 19.7 C [@heat], and at that temperature four hours do the work of fewer than three [@rate].

### What to do this week

1. **Bring flour in early.** Keep two mixes' worth indoors. Sacks warm slowly, so allow two or three days, unstacked.
2. **If you must mix from the shed, use water at 36 C**, not 26 C. Add the levain after the flour has cooled it.
3. **Blank the `dough_c` column**, and write down a reading. Its prefilled 25.0 hid the cause [@sheet].

To test it, make one mix from the shed with the warmer water. It should leave the mixer at 24 to 26 C and bake above 105 mm. If it is that warm and still dense, this answer is wrong."""

SCENES = {
    (1, "bridger", ""): Scene("A slow reaction, a fixed waiting time, and batches that are sometimes not ready. Who else has that?", {
        "branch_name": "Warmth lost while waiting",
        "branch_claim": "Dense bakes are those that met a colder room or retarder during their fixed hours.",
        "source_domain": "Concrete construction: the maturity method for deciding when formwork can come off.",
        "structural_mapping": "Concrete gains strength with temperature summed over time, so a slab that is stripped by the calendar fails in a cold week with the same cement. Here the slab is the dough, curing is fermentation, and the calendar is the timer [@timer]. Builders stopped counting days and put a probe in the pour.",
        "testable_transfers": ["Were the room or the retarder colder on the dense bakes?", "Is any temperature taken inside the dough, and not beside it?"],
        "disanalogies": "Concrete cannot cure too long, but dough can overproof and also come out low. The crumb has to say which side we are on.",
    }),
    (1, "prober", ""): probe(
        "If the flour is at fault, dense bakes should cluster by lot. Check that before anything else.",
        "The dense bakes are underfermented, most likely because the dough starts cold. They do not follow the flour: each of three lots gave good and dense bread [@lots]. A tight crumb with tunnels is the mark of too little fermentation, and the levain peaked on time [@crumb]. Equal dough temperatures would overturn this.",
        "med", "The crumb fits, but I have not seen a dough temperature.", "Was the dough colder after mixing on bakes 3, 6, 9 and 12?",
        branch_name="Cold dough", branch_claim="Dense bakes leave the mixer colder than good ones.",
        ruled_out=[{"claim": "A bad lot of flour", "reason": "Lots A, B and C each made loaves of 112 mm or more, and loaves under 90 mm [@lots].", "confidence": "high"}],
    ),
    (2, "prober", "branch-1"): probe(
        "The branch needs the dense days to be the cold ones.",
        "The surroundings were no colder on dense bakes. The room was 22 to 23 C for those, and 21 to 22 C for the good ones; the worst loaf had the warmest room [@lots]. The retarder was at 3 or 4 C for both. Only a dip between readings could save this.",
        "low", "The difference runs the wrong way, and there are no finer readings.",
    ),
    (2, "prober", "branch-2"): probe(
        "The mix sheet should settle this. The mixer has an export too.",
        "The record goes against cold dough: the sheet has 25.0 C for all twelve [@sheet]. Two other columns do pick out the dense bakes: a nearly empty bin [@bin], and the mixer's `ain2` [@probe]. No paper says what `ain2` is. It could be motor load, and a short weight of flour would lower that.",
        "low", "The one direct record contradicts the claim, and the papers explain neither lead.",
    ),
    (3, "judge", ""): verdict(
        "Both Probers have stopped. Is there anything left in the papers?", "stalled",
        "The loaves look underfermented [@crumb], yet every recorded temperature is normal. branch-1 found the room warmer on bad days, and branch-2 is contradicted by the mix sheet [@sheet].\n\nSomething does differ at the mixer [@probe], on days when the bin is low [@bin]. All four papers have been read, and none says what either means. More reading will not help.",
        "Someone who knows the bakery should say what happens when the bin is empty.",
        ruling(1, "low", "Only an unrecorded dip is left to it [@lots]."), ruling(2, "low", "The sheet gives 25.0 C on dense and good days alike [@sheet].", archive=True),
        resolved=["Q1"], next_spawns=[spawn("reviver", "branch-2", "Can the mix sheet's dough temperature be trusted?"), spawn("critic", None, "Which record has been taken on trust?")],
    ),
    (4, "prober", ""): probe(
        "If shed flour matters, the bin was short on exactly the dense days, and cold flour must be able to move the dough by degrees.",
        "Dense bakes are the ones mixed from the shed. The bin could not cover a mix on those four days and no others [@bin]. It explains March too, when pallets replaced sacks [@pallet]. Flour holds about a third of the dough's heat capacity, so flour at 6 C instead of 22 C should give dough at 19.7 C [@heat]. A good bake from shed flour and the usual water would overturn this.",
        "med", "Twelve of twelve, but the shed could harm flour in some other way, such as damp.", "Does the bake with some warm flour in it fall between the others?",
        branch_name="Flour from the shed", branch_claim="A bake is dense when the bin runs short and its flour comes straight from the shed.",
    ),
    (4, "reviver", ""): Scene("The ruling rests on one column, and the baker now says that it is prefilled. Is there a real reading?", {
        "original_ruling": "The sheet gives 25.0 C on dense and good days alike.",
        "new_evidence": "The 25.0 is a target, not a reading [@sheet]. The bowl probe [@probe], read as tenths of a degree Fahrenheit, gives 19.8 to 20.9 C on the dense bakes and 24.7 to 25.3 C on the good ones.",
        "revised_verdict": "FLIP",
        "reasoning": "The only evidence against the branch was never a measurement. The real one shows what the branch predicted, with a gap of nearly four degrees between the groups.",
    }),
    (4, "critic", ""): Scene("Twelve identical readings to one decimal place should have worried someone.", {
        "logical_flaws": [{"where": "ledger.md, cycle 2", "quotation": "the sheet has 25.0 C for all twelve", "kind": "a record taken on trust", "reason": "Real dough varies with the room. A column with no variation at all was allowed to close a branch."}],
        "missing_alternatives": [],
        "overclaim_risks": "Twelve bakes, none of them an experiment. Whatever else happens on an empty-bin day will fit equally well.",
    }),
    (5, "challenger", "branch-1"): attack(
        "Does this branch explain anything that the starting temperature does not?",
        "Colder surroundings: **hit**, the worst bake had the warmest room [@lots]. An unseen dip: **hit**, it would have to strike only on days when the dough was already cold at the mixer [@probe].",
        "The dense doughs differ before they have waited at all.",
        "The analogy's lesson, to measure inside the pour, was right. Its claim about the room is not.", "weakened", "The difference comes before the stage that it blames.",
    ),
    (5, "challenger", "branch-3"): attack(
        "An empty bin could act without the cold: short weight, or damp flour.",
        "Short weight: **missed**, it would leave the dough near the water's 26 C, and the probe shows 20 C [@probe]. Damp flour: **missed** as the cause of the chill, since the balance accounts for all five degrees without it [@heat]. Chance: one set of four bakes in 495 would match by luck.",
        "Shed flour may be damp as well as cold, and no bake separates the two.",
        "Damp would slacken the dough, but would not slow it. One bake with warmer water would decide.", "strengthened-through-attack", "The predicted 19.7 C could have been far off, and is within half a degree of the three all-shed bakes.",
    ),
    (5, "prober", "branch-2"): probe(
        "Five degrees is real. Is it enough to ruin a loaf?",
        "Five degrees is enough, because the timer does not wait [@timer]. By the bakers' rule of thumb, the dense doughs got 60 to 70% of their fermentation [@rate]. Some 145 kg in closed tubs will hardly warm in a 22 C room. A 20 C dough that rose fully in four hours would overturn this.",
        "high", "The cold is measured. The rate is a rule of thumb, but either end of it will do.",
    ),
    (6, "judge", ""): verdict(
        "Two branches now tell halves of one story.", "exploring",
        "The redirect changed the meaning of evidence that we already had. branch-2 shows that the dough is cold [@probe] and that this is enough [@rate], but not why. branch-3 says why [@bin], and predicts the size of the drop [@heat]. They are one chain and should be tested as one. I archived branch-2 in cycle 3 on a column that I should have doubted.",
        "Merge branch-2 and branch-3.",
        ruling(1, "low", "The difference is there before the wait begins [@probe]."), ruling(2, "med", "The bowl probe confirms it [@probe]."), ruling(3, "high", "It predicted the drop, and survived an attack [@heat]."),
        resolved=["F1"], next_spawns=[spawn("synthesizer", "branch-3", "Do the shed and the cold dough make one chain from cause to loaf?", "branch-2")],
    ),
    (7, "prober", "branch-3"): probe(
        "Bake 9 had 10 kg of warm flour. It should be the least bad of the four.",
        "The one partial case falls where it should. Bake 9 had 10 kg from the bin [@bin], for which the balance gives 20.4 C [@dose]. It was the warmest of the dense doughs, at 20.9 C [@probe], and the tallest, at 88 mm.",
        "high", "The order is right, though one bake would be first of four by luck a quarter of the time.", "What water temperature cancels shed flour?",
    ),
    (7, "synthesizer", ""): Scene("One branch has the cause and the other the mechanism. Keep both, and the objection about damp.", {
        "branch_name": "Cold flour, fixed timer", "confidence": "med",
        "merged_direction": "When the bin runs short [@bin], shed flour chills the dough by five degrees [@heat] [@probe], and the timer [@timer] ends bulk fermentation about a third too soon [@rate].",
        "preserved_from_branches": [{"branch": "branch-3", "claim": "The shed is the source of the cold.", "reason": "It sorts all twelve bakes, and explains March."}, {"branch": "branch-2", "claim": "Cold dough underferments on a fixed timer.", "reason": "It links the shed to the crumb."}],
        "discarded_from_branches": [],
        "new_open_questions": [{"question": "What change would cure the cold and leave any damp as it is?", "blocking": True, "why": "It is both the remedy and the test."}],
    }),
    (8, "challenger", "branch-4"): attack(
        "The chain leans on the baker's word for what ain2 means. Can the data check that?",
        "Wrong units: **missed**, read as Fahrenheit the eight good doughs average 25.0 C, which is the target [@probe]. A weak levain on the same days: **missed**, it peaked in 5.0 to 5.5 hours in both groups [@crumb]. The shed's 6 C is from memory: **grazed**, but the probe measures the result directly.",
        "No bake has been changed on purpose, so the chain rests on observation alone.",
        "True, and the answer must say so. No rival is left that predicts the probe's readings.", "strengthened-through-attack", "The units could have given nonsense, and gave the target.",
    ),
    (8, "prober", "branch-4"): probe(
        "Find a remedy that changes the temperature and nothing else.",
        "Water at 36 C cancels shed flour [@heat]. It leaves the flour as it is, so it also tells cold from damp: if the loaf recovers, cold was the cause. The levain should go in last, so that it does not sit in the warm water.",
        "high", "It is the same balance that predicted the drop.", "Would a longer bulk do as well as warmer water?",
    ),
    (9, "judge", ""): verdict(
        "The merged branch has been attacked. Is anything still competing with it?", "converging",
        "branch-4 sorts every bake by two independent records [@bin] [@probe], and survived an attack on its units in cycle 8. branch-1 has no evidence of its own. What remains is to pick the remedy.",
        "Compare the remedies, then deliver.",
        ruling(1, "low", "The room was no colder on dense days [@lots], and the dough was cold before it waited.", archive=True), ruling(4, "high", "Cause, size and mechanism agree [@heat]."),
        leader="branch-4", resolved=["Q2", "Q3", "Q4"], criteria=[{"criterion": 1, "state": "met", "references": ["branch-4", "cycle 8"]}],
    ),
    (10, "prober", "branch-4"): probe(
        "More time would also work. How much, and how sure is the figure?",
        "Warmer water is the better remedy. A 20 C dough would need 5.7 to 6.6 hours [@rate], which is a wide guess and moves the whole shift. The water figure needs no rule of thumb [@heat]. Bringing flour in early avoids both.",
        "high", "Nothing more can be learnt without baking.",
    ),
    (11, "judge", ""): verdict(
        "Both criteria can now be ruled on.", "converged",
        "The cause separates all twelve bakes [@probe], and the remedy comes with a result that would refute it [@heat]. The remaining doubt, that nothing has been tried, can only be settled in the bakery.",
        "Deliver.", ruling(4, "high", "No rival predicts the probe's readings [@probe]."),
        confidence="high", leader="branch-4", resolved=["Q5"], criteria=[{"criterion": n, "state": "met", "references": ["branch-4", "cycle 10"]} for n in (1, 2)],
    ),
    (11, "deliverer", ""): Scene("They blamed the flour, and are half right. Lead with that.", {
        "answer": ANSWER, "outcome": "answered", "unresolved": [],
        "dead_ends_informing_survivors": ["A bad lot (R1) fell at once, which turned attention from what the flour is to where it is kept.", "A cold room (branch-1) was wrong, but its advice to measure inside the dough was right.", "Cold dough (branch-2) was archived on a prefilled column, and revived by the mixer's probe."],
        "confidence_statement": "High that the dough is cold, and why. The remedy is calculated, not tried: it assumes a shed at 6 C and usual heat capacities, and will need less heat as the weather warms.",
    }),
}  # fmt: skip

STORY = Story(FACTS, SCENES, REDIRECT, redirected_after=3)
PLAY = STORY.play
