"""A choice between options: an early winner whose lead comes from who was picked for it, and an honest tie."""

from pathlib import Path

from thales_tui.scripted.plays.scenes import Fact, Scene, Story, attack, probe, ruling, spawn, verdict

PAPERS = Path(__file__).with_name("reminder_papers")
TASK = "Should our bike workshop remind customers by text, by phone or by email? We piloted all three, and calls look like the winner."
OPTIONS = ["Text message", "Phone call", "Email"]
CRITERIA = ["Which reminder leaves the fewest missed bookings", "Which costs least overall, missed bookings included"]

_FAIR = "python3 -c \"d = dict(text=[(36, 240), (7, 160)], call=[(11, 80), (16, 320)], email=[(45, 160), (27, 240)]); r = {k: sum(w * m / n for w, (m, n) in zip((.4, .6), v)) for k, v in d.items()}; s = sum(w * w * m / n * (1 - m / n) / n for k in ('text', 'call') for w, (m, n) in zip((.4, .6), d[k])) ** .5; print(', '.join(f'{k} {p:.1%}' for k, p in r.items())); print('text minus call: %.1f points, give or take %.1f' % (100 * (r['text'] - r['call']), 196 * s))\""
_SIZE = "python3 -c \"n = 2 * (1.96 + .84) ** 2 * .085 * .915 / .02 ** 2; print(int(round(n, -2)), 'bookings each, or', round(2 * n / 300), 'months')\""

FACTS = {
    "texts": Fact("With texts, 10.8% of bookings were missed.", "pilot.md", "Text message: 43 of 400 missed"),
    "calls": Fact("With calls, 6.8% of bookings were missed.", "pilot.md", "Phone call: 27 of 400 missed"),
    "email": Fact("With email, 18% of bookings were missed.", "pilot.md", "Email, as today: 72 of 400 missed"),
    "loss": Fact("Each point of missed bookings loses 120.00 a month.", "costs.md", "We take 300 bookings a month. A missed one loses 40.00."),
    "price": Fact("Texts cost 135.00 a month at 300 bookings, and so do calls at 0.45 each.", "costs.md", "Texts: 120.00 a month, plus 0.05 each."),
    "chosen": Fact("Reminders were not assigned at random: 80% of calls went to returning customers, and 40% of texts.", "desk-export.csv", "It rang people whose number was already in the phone."),
    "fair": Fact("On the same mix of customers, texts and calls are level, and email is twice as bad.", _FAIR, "text 8.6%, call 8.5%, email 18.0%"),
    "margin": Fact("The 95% interval leaves room for either to be about four points better.", _FAIR, "text minus call: 0.1 points, give or take 4.2"),
    "size": Fact("A trial that could find a two-point gap would take about 20 months.", _SIZE, "3000 bookings each, or 20 months"),
}  # fmt: skip

ANSWER = """## Drop email. Texts and calls are tied

Calls only look like the winner. The desk rang people whose number it already had, so four calls in five went to returning customers, who rarely miss a booking anyway [@chosen]. Compare like with like, and the lead is gone [@fair]:

| Missed bookings | Text | Call | Email |
|---|---|---|---|
| As piloted | 10.8% | 6.8% | 18.0% |
| New customers | 15.0% | 13.8% | 28.1% |
| Returning customers | 4.4% | 5.0% | 11.3% |
| **On your usual mix** | **8.6%** | **8.5%** | **18.0%** |

This does not show that they are equal: either could be four points better [@margin]. Price does not break the tie, since each costs 135.00 a month [@price]. Nor is it worth waiting for more data, which would take about 20 months [@size].

### What to do

Move off email now. Either of the others should save about 1,000.00 a month after its cost [@loss]. Choose on grounds that the pilot cannot see:

- **Texts**, if you expect more than 300 bookings a month, or the desk is short of time.
- **Calls**, if you expect fewer, or value the conversation."""

SCENES = {
    (1, "prober", "branch-1"): probe(
        "Start with the pilot's totals.",
        "Texts beat email, but trail calls. They left 43 of 400 missed [@texts], against 72 [@email] and 27 [@calls]. They can be the best choice only if they are much cheaper than calls, or if the groups differ.",
        "med", "These are totals only.", "Are texts cheap enough to make up four points of missed bookings?",
    ),
    (1, "prober", "branch-2"): probe(
        "Calls lead. By more than chance?",
        "Calls have the fewest missed bookings: 27 of 400 [@calls], against 43 for texts [@texts]. The gap is two standard errors, which is just beyond chance if the groups are alike. The summary does not say how they were chosen.",
        "med", "A borderline gap, from groups that I have not compared.",
    ),
    (1, "prober", "branch-3"): probe(
        "Email is free. Can that outweigh its misses?",
        "Email is the dearest option, though it costs nothing to send. It left 18% missed [@email], seven points more than texts, and each point loses 120.00 a month [@loss].",
        "low", "The evidence is against this branch, by a wide margin.",
    ),
    (2, "prober", "branch-1"): probe(
        "Work out both bills at the real volume.",
        "Texts are no cheaper. The fee of 120.00 and 300 messages come to 135.00, exactly what 300 calls cost [@price]. So the choice rests wholly on missed bookings, where four points would be worth 480.00 a month [@loss].",
        "low", "Its one expected advantage is absent at this volume.",
    ),
    (3, "judge", ""): verdict(
        "Calls lead, but nobody has attacked the comparison.", "converging",
        "branch-2 has the fewest misses [@calls], at the same price as branch-1 [@price]. branch-3 is far behind both [@email].\n\nThe lead rests on one borderline comparison of totals, and nobody has opened the desk's export. That comes next.",
        "Attack the pilot's design.",
        ruling(1, "low", "More misses, at the same price [@texts]."), ruling(2, "med", "Ahead on the totals [@calls]."), ruling(3, "low", "Its misses cost several times the price of either rival [@email].", archive=True),
        leader="branch-2", resolved=["Q1"], next_spawns=[spawn("challenger", "branch-2", "Were the people who got calls like the people who got texts?")],
    ),
    (4, "challenger", "branch-2"): attack(
        "Who decided which customer got which reminder?",
        "Unlike groups: **hit**. The desk chose, and mostly rang returning customers [@chosen], who miss about a third as often as new ones. Weighted to the workshop's own mix of 40% new, calls and texts are level [@fair].",
        "The lead of calls comes from who was called, not from the call.",
        "Calls are still ahead among new customers, 13.8% to 15.0%, but that is one booking in 80. Among returning ones they are behind.", "weakened", "Of a four-point lead, a tenth of a point is left.",
    ),
    (4, "prober", "branch-2"): probe(
        "Does the advantage over email hold within each kind of customer?",
        "Calls really do beat email. They halve the misses among new and returning customers alike, so the uneven groups [@chosen] do not explain it. The same is true of texts [@fair].",
        "med", "It supports leaving email, but not calls in particular.", "How large a trial would separate calls from texts?",
    ),
    (4, "critic", ""): Scene("The verdict of cycle 3 named a leader on totals alone.", {
        "logical_flaws": [{"where": "branches/branch-2.md, cycle 1", "quotation": "Calls have the fewest missed bookings", "kind": "overclaim", "reason": "It describes the groups, and was then used as an effect of the reminder."}],
        "missing_alternatives": [],
        "overclaim_risks": "If the gap closes, do not swing to saying that the two are equal. A pilot of this size cannot show that either.",
    }),
    (5, "prober", "branch-2"): probe(
        "Could more data settle it in a useful time?",
        "Calls are one of two best choices, and no practical trial will say more. The gap is a tenth of a point, give or take 4.2 [@margin]. Finding a two-point gap with 80% power needs about 3,000 bookings for each [@size].",
        "high", "This is arithmetic on the pilot's own counts.",
    ),
    (5, "challenger", "branch-2"): attack(
        "The claim is now only that calls are not shown to be worse. Try to break the tie the other way.",
        "Texts win on a fair mix: **missed** [@fair]. Texts win on price: **missed** at 300 bookings [@price], though they would above that. Another mix of customers: **missed**, neither leads by more than 1.3 points in either group.",
        "If bookings grow, texts become cheaper by 0.40 for each one over 300.",
        "No paper forecasts growth, and 50 more bookings would be worth only 20.00 a month.", "unchanged", "Nothing puts either ahead.",
    ),
    (6, "judge", ""): verdict(
        "I named the wrong reason for a leader in cycle 3. Is there any right one?", "converged",
        "Cycle 4 showed that the lead of branch-2 came from how customers were assigned [@chosen]. On a fair mix it is level with branch-1 [@fair], at the same price [@price], and a deciding trial is out of reach [@size].\n\nBoth criteria are tied. branch-2 stays the leader in name only, because it is the one that was attacked.",
        "Deliver a tie, and say what would tip it.",
        ruling(1, "med", "Level with calls on a fair mix [@fair]."), ruling(2, "med", "Better than email, and not shown to be better than texts [@margin]."),
        confidence="high", leader="branch-2", resolved=["Q2", "F1"], criteria=[{"criterion": n, "state": "tied", "references": ["branch-1", "branch-2", "cycle 5"]} for n in (1, 2)],
    ),
    (6, "deliverer", ""): Scene("They expect to hear that calls won. Say why not, and what they can still decide.", {
        "answer": ANSWER, "outcome": "tie", "unresolved": [],
        "dead_ends_informing_survivors": ["Email (branch-3) is free to send and the dearest overall, which showed that misses matter more than price."],
        "confidence_statement": "High that email is worst, and that this pilot cannot separate the other two. The desk may have chosen in ways that the export does not record; only assignment by coin toss would exclude that.",
    }),
}  # fmt: skip

STORY = Story(FACTS, SCENES)
PLAY = STORY.play
