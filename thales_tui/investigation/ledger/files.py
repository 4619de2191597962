"""The ledger tree as it should be on disk."""

from collections.abc import Sequence
from itertools import takewhile

from thales_tui.investigation.ledger.book import DEAD_ENDS, DELIVERY, LOG, QUESTIONS, RULED_OUT, TASK
from thales_tui.investigation.ledger.wording import bullets, line, stamp, verbatim
from thales_tui.investigation.state import Branch, Investigation
from thales_tui.runs.mirror import Files
from thales_tui.text import one_line

HISTORY, NOTES = "task.md#history", "task.md#notes"

TITLES = {
    LOG: "# Thales Ledger\n",
    RULED_OUT: "# Ruled-out claims\n\n",
    DEAD_ENDS: "# Abandoned branches\n\n",
    QUESTIONS: "# Open questions\n\n",
}


def changed_files(state: Investigation, since: int = 0) -> Files:
    book = state.book
    files: dict[str, Sequence[str] | None] = {}
    for name in takewhile(lambda name: book.changed[name] > since, reversed(book.changed)):
        name = name.partition("#")[0]
        if branch := branch_of(state, name):
            archived = f"branches/archived_{branch.id}.md"
            here, gone = (archived, name) if branch.archived else (name, archived)
            files[here], files[gone] = pieces(state, name), None
        else:
            files[name] = pieces(state, name)
    return files


def branch_of(state: Investigation, name: str) -> Branch | None:
    return state.branches.get(name.removeprefix("branches/").removesuffix(".md"))


def pieces(state: Investigation, name: str) -> Sequence[str]:
    """One file's text. A branch goes by `branches/branch-N.md`, archived or not."""
    if name == TASK:
        return [_task(state)]
    if name == DELIVERY:
        return [state.deliveries[-1].text]
    if branch := branch_of(state, name):
        return _branch(state, branch)
    return state.book.pieces[name]


def task_statement(state: Investigation) -> str:
    criteria = bullets([criterion.text for criterion in state.criteria]) if state.criteria else ""
    return f"# Task\n\n{verbatim(state.task)}\n\n# Acceptance criteria\n\n{criteria}\n"


def _task(state: Investigation) -> str:
    history, notes = ("".join(state.book.pieces.get(part, [])) for part in (HISTORY, NOTES))
    return f"{task_statement(state)}\n# Phase\n\n{state.phase}\n\n# Phase history\n\n{history}\n# Notes\n{notes}"


def _branch(state: Investigation, branch: Branch) -> list[str]:
    (opened_in, initial, source), *moves = branch.trajectory
    creator = "user-initiated" if branch.creator == "user" else f"thales-{branch.creator}"
    trajectory = [f"cycle-{opened_in}: initial = {initial} ({source})"]
    trajectory += [f"cycle-{cycle}: to {level} ({why})" for cycle, level, why in moves]
    return [
        f"# Branch {branch.number} — {one_line(branch.name)}\n\n"
        f"**Created:** {stamp(branch.created)} | cycle-{opened_in}\n**Creator:** {creator}\n"
        f"**Current confidence:** {branch.confidence}\n**Status:** {state.status_of(branch)}\n\n"
        f"## Original hypothesis\n\n> {line(branch.claim)}\n\n## Evidence log\n",
        *state.book.pieces.get(branch.file, []),
        f"\n## Confidence trajectory\n\n{bullets(trajectory)}\n\n"
        f"## Open sub-questions for this branch\n\n{bullets(branch.sub_questions)}\n",
    ]
