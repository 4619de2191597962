"""A small ledger as the skill writes it, and a way to open any."""

from tests.investigation.offline import Offline, written
from thales_tui.engine.events import Resumed
from thales_tui.engine.run import Run
from thales_tui.investigation.imported.read import read_ledger
from thales_tui.investigation.protocol import PROTOCOL, describe


def entry(number, phase, spawned, outputs=None):
    plan = f"## Cycle {number} — 2025-02-03 1{number}:00 — Phase: {phase}\n\n**Plan:** Go on.\n\n**Spawned:**\n"
    plan += "".join(f"- thales-{spawn}\n" for spawn in spawned)
    if outputs is None:
        return plan
    return (
        plan + "\n**Outputs summary:**\n" + "".join(f"- {each}\n" for each in outputs) + "\n**Stall signals:** none\n\n"
    )


def branch(number, name, opened, confidence, status, evidence, trajectory):
    return (
        f"# Branch {number} — {name}\n\n**Created:** 2025-02-03 1{opened}:05 | cycle-{opened}\n"
        f"**Creator:** thales-prober\n**Current confidence:** {confidence}\n**Status:** {status}\n\n"
        f"## Original hypothesis\n\nIt is the {name.lower()}.\n\n## Evidence log\n\n{evidence}\n\n"
        f"## Confidence trajectory\n\n{trajectory}\n\n## Open sub-questions for this branch\n\n- Is it so at night?\n"
    )


KILN = {
    "task.md": "# Task\n\nWhy do the mugs crack?\n\n# Acceptance criteria\n\n- Name the cause\n- Give a test\n\n"
    "# Phase\n\nexploit\n\n# Phase history\n\n- 2025-02-03 10:00 | init | explore\n"
    "- 2025-02-03 13:10 | cycle-3 | explore to exploit | converging\n\n# Notes\n\nThe kiln is rented.\n",
    "ledger.md": "# Thales Ledger\n\n```\n## Cycle N — YYYY-MM-DD HH:MM — Phase: explore|exploit\n```\n\n"
    + entry(1, "explore", ["prober -> branch-1", "prober -> branch-2"], ["branch-1: opened", "branch-2: opened"])
    + entry(2, "explore", ["challenger -> branch-1", "prober -> branch-3"], ["branch-1: unchanged"])
    + entry(3, "explore", ["judge (cycle mod 3)"], ["judge: status = converging, leader = branch-1"])
    + entry(4, "exploit", ['prober -> branch-1 (sub-question: "Does slow cooling help?")']),
    "branches/branch-1.md": branch(
        1,
        "Fast cooling",
        1,
        "high",
        "leading",
        "### Cycle 1 (initial)\n- Findings:\n\n## confidence\nlow\n\n**Status:** archived\n\n"
        "### Cycle 2\n- Challenger attacked: thick mugs crack too.\n- Verdict: unchanged",
        "- cycle-1: initial = med (Prober)\n- cycle-3: to high (Judge)",
    ),
    "branches/archived_branch-2.md": branch(
        2,
        "Damp clay",
        1,
        "low",
        "archived",
        "### Cycle 1\n- Findings: a wet shelf.",
        "- cycle-1: initial = low (Prober)",
    ),
    "branches/branch-3.md": branch(
        3, "Tight glaze", 2, "med", "active", "### Cycle 2\n- Findings: it pings.", "- cycle-2: initial = med (Prober)"
    ),
    "verdicts/judge-20250203-1305-cycle3.md": "# Judge verdict — cycle 3\n\n---\n\n## status\nconverging\n\n"
    "## confidence\nmed\n\n## reasoning\nCooling fits.\n\n## recommended_action\nExploit.\n",
    "ruled_out.md": "# Ruled-out claims\n\n[2025-02-03 12:10 | iter-2 | confidence: high] Rough handling — no chips\n",
    "dead_ends.md": "[2025-02-03 13:10 | iter-3 | confidence: high] branch-2 (Damp clay) — dry ones crack too\n",
    "open_questions.md": "[2025-02-03 11:10 | iter-1 | confidence: med] When is the lid opened? — blocking: timing\n"
    "[2025-02-03 12:10 | iter-2 | confidence: low] Who sold the clay? — non-blocking: for later\n",
}


def write(folder, files):
    for name, text in files.items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
    return folder


def edited(name, old, new, files=KILN):
    assert old in files[name]
    return files | {name: files[name].replace(old, new)}


class Imported(Offline):
    """A ledger folded through the journal's format, up to the end or to a cycle."""

    def __init__(self, folder, files=None, until=None):
        self.reading = read_ledger(write(folder, files or {}))
        self.run = Run.new(PROTOCOL)
        self.state = self.run.state
        self.lines, self.files, self.calls, self.briefs = [], {}, {}, {}
        for _, event in self.reading.events:
            self.record(event)
            if self.state.cycle == until:
                break
        assert self.files == written({}, PROTOCOL.files(self.run, 0))
        self.record(Resumed())

    @property
    def standing(self):
        branches = [tuple(branch.values()) for branch in describe(self.run)["branches"]]
        return self.state.cycle, self.state.phase, branches
