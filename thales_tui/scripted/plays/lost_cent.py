"""The built-in `fix` thread: a fix that passes its own test, and a reviewer who runs something else.

It creates no file and edits only text that it has just read in bills/, so its patch fits no other project.
"""

import re
from collections import defaultdict
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

from thales_tui.scripted.plays.stage import Briefing, Part, Play, Seen, Turn, tool
from thales_tui.scripted.reply import Reply, Say, Think
from thales_tui.scripted.request import Request, blocks_of_type

PROJECT = Path(__file__).with_name("bills")
TASK = "Splitting $100.00 three ways loses a cent: everyone pays $33.33."
OFF_SCRIPT = "This is outside the script, so I have done nothing. Fork with `--model` to have a real model go on."

TESTS = "python3 -B -m unittest"
SEVEN = "python3 -B -c 'from split import shares; print(shares(10000, 7), shares(4, 6))'"
SWEEP = """python3 -B -c 'from split import shares
cases = [(c, shares(c, n)) for c in range(-500, 2000) for n in range(1, 13)]
print(sum(sum(s) != c for c, s in cases), "wrong sums,", sum(max(s) - min(s) > 1 for c, s in cases), "unfair, of", len(cases))'"""
COMMANDS = [TESTS, SEVEN, SWEEP]

ROUNDED = "    each = round(cents / people)\n    return [each] * people"
LAST_PAYS = "    each = round(cents / people)\n    return [each] * (people - 1) + [cents - each * (people - 1)]"
SPREAD = (
    "    each, left_over = divmod(cents, people)\n    return [each + 1] * left_over + [each] * (people - left_over)"
)
LAST_TEST = "    def test_nobody_to_pay(self):"
SUM_TEST = "    def test_no_cent_is_lost(self):\n        self.assertEqual(sum(shares(10000, 3)), 10000)\n\n"
FAIR_TEST = (
    "    def test_odd_cents_are_spread(self):\n"
    "        self.assertEqual(shares(10000, 7), [1429] * 4 + [1428] * 3)\n"
    "        self.assertEqual(shares(4, 6), [1, 1, 1, 1, 0, 0])\n\n"
)

Scene = Generator[Turn, list[Seen], tuple[str, str]]  # returns its section of the artifact, and its last words


def _reproduce() -> Scene:
    _, before = yield (
        Think("First, what the tests say before I touch anything."),
        tool("read", path="test_split.py"),
        tool("run", command=TESTS),
    )
    before.find(r"Ran 2 tests")
    _, after = yield (
        Think("Both pass, but the only bill that they split divides evenly. I'll add the one from the report."),
        tool("edit", path="test_split.py", old=LAST_TEST, new=SUM_TEST + LAST_TEST),
        tool("run", command=TESTS),
    )
    return (
        "## Reproduction\n\n"
        f"The two existing tests pass. The new `test_no_cent_is_lost` fails under `{TESTS}`:\n\n"
        f"```\n{after.find(r'AssertionError: .*')}\n```\n\n"
        "**Cause:** `split.py` line 4 rounds one share and line 5 gives it to everyone, so nobody pays the remainder.",
        "Reproduced: the shares add up to 9999 cents. One rounded share is given to everyone (`split.py` lines 4 and 5).",
    )


def _fix() -> Scene:
    _, tests = yield (
        Think("Someone has to pay the remainder. The smallest change lets the last person pay whatever is left."),
        tool("edit", path="split.py", old=ROUNDED, new=LAST_PAYS),
        tool("run", command=TESTS),
    )
    tests.find(r"\nOK")
    return (
        "## Fix\n\n`split.py`: the last person pays what is left, so the shares always add up. "
        f"All {tests.find(r'Ran (.+) tests')} tests pass. I tried no bill but those in the tests.",
        "Fixed: the last share now takes the remainder, and the tests pass.",
    )


def _review() -> Scene:
    _, tests = yield (
        Think("The tests are the author's. What does the project itself promise?"),
        tool("read", path="README.md"),
        tool("run", command=TESTS),
    )
    tests.find(r"\nOK")
    first = "Shares add up, and differ by at most a cent. Only the sum is tested, so I'll try both on many bills."
    sweep, seven = yield (
        Think(first if "Ran 3" in tests.text else "The revision claims a clean sweep. I'll run it myself."),
        tool("run", command=SWEEP),
        tool("run", command=SEVEN),
    )
    counts, shown = sweep.find(r"\d+ wrong sums.*"), seven.find(r"(\[1429.*?\]) \[")
    if counts.startswith("0 wrong sums, 0 unfair"):
        return (
            f"## Review\n\nBoth points of the first review are settled. The same sweep now gives `{counts}`, refunds included. "
            "The new test pins the two bills from that review, and no stray file is left.\n\n[APPROVED]",
            f"Approved. Both of the README's promises hold: {counts}.",
        )
    tiny = seven.find(r"\] (\[.*\])")
    return (
        "## Review\n\nThe tests pass and the sums are right, but two things block.\n\n"
        "1. **One person takes all the rounding.** The README allows a cent between shares. "
        f"$100.00 among seven gives `{shown}`. Every bill from -$5.00 to $19.99, among 1 to 12 people: `{counts}`.\n"
        f"2. **A share can be negative.** Four cents among six gives `{tiny}`.\n\n"
        "To settle both, hand out the odd cents one each, and test a bill that leaves more than one.",
        f"Not approved. The cent is back, but the last person now takes all the rounding: {counts}. One share is even negative.",
    )


def _revise() -> Scene:
    (seven,) = yield Think("I'll see both points for myself first."), tool("run", command=SEVEN)
    seven.find(r"-1\]")
    _, _, tests, sweep = yield (
        Think(
            "Both hold. Rounding up can overshoot by several cents. divmod rounds down, and counts the cents to hand out."
        ),
        tool("edit", path="split.py", old=LAST_PAYS, new=SPREAD),
        tool("edit", path="test_split.py", old=LAST_TEST, new=FAIR_TEST + LAST_TEST),
        tool("run", command=TESTS),
        tool("run", command=SWEEP),
    )
    tests.find(r"\nOK")
    return (
        "## Revision\n\nI confirmed both points. They have one cause: I kept `round`, and put its whole error on one share.\n\n"
        "1. `shares` now uses `divmod`, and the first people pay one odd cent each.\n"
        "2. It rounds down, so nothing has to be taken back.\n\n"
        f"`test_odd_cents_are_spread` covers both bills. All {tests.find(r'Ran (.+) tests')} tests pass, "
        f"and the reviewer's sweep gives `{sweep.find(r'[0-9]+ wrong sums.*')}`.",
        "The reviewer was right on both points. The odd cents now go out one each, and a new test holds that.",
    )


_SCENES = {
    "In this step, reproduce it": _reproduce,
    "Now fix the cause": _fix,
    "Review the fix for this report": _review,
    "The reviewer has not approved": _revise,
}


def _step(brief: Briefing) -> Part:
    scene = next((scene for cue, scene in _SCENES.items() if cue in brief.text), None)
    if scene is None:
        raise ValueError("no scene has this cue")
    path = Seen(brief.text).find(r"tmp/threads/[\w-]+/artifact\.md")
    artifact, code = yield tool("read", path=path), tool("read", path="split.py")
    code.find("somebody has to pay")
    section, last_words = yield from scene()
    if artifact.text == "The artifact is empty.":
        yield [tool("write", path=path, content=f"{section}\n")]
    else:
        ending = re.sub(r"^\s*\d+\W", "", artifact.text.splitlines()[-1]).strip()[-40:]
        (saved,) = yield [tool("edit", path=path, old=ending, new=f"{ending}\n\n{section}")]
        saved.find("Saved")
    yield [
        Say(f"{last_words} I cannot act on your note: I am scripted." if "User replies" in brief.text else last_words)
    ]


class _ThreadPlay(Play):
    def reply(self, request: Request, paced: bool = False) -> Reply:
        """An agent may keep its conversation, so a step begins at the latest prompt."""
        messages = request.body["messages"]
        prompts = (
            n for n, each in enumerate(messages) if each["role"] == "user" and not blocks_of_type(each, "tool_result")
        )
        try:
            return super().reply(replace(request, body={"messages": messages[max(prompts) :]}), paced)
        except ValueError:
            return Reply(Say(OFF_SCRIPT))


PLAY = _ThreadPlay(defaultdict(lambda: _step), PROJECT)
