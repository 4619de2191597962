"""`read_ledger`: a folder of Markdown, as the events of a run."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from thales_tui.agents.events import Noticed
from thales_tui.errors import UserError
from thales_tui.investigation.events import CycleImported, Phase, TaskSet
from thales_tui.investigation.imported import values
from thales_tui.investigation.imported.branches import BranchFile, read_branches
from thales_tui.investigation.imported.lists import Item, give_ids, read_list
from thales_tui.investigation.imported.log import Entry, read_log
from thales_tui.investigation.imported.lost import lost_branches
from thales_tui.investigation.imported.task import TaskFile, read_task
from thales_tui.investigation.imported.timeline import Timeline
from thales_tui.investigation.imported.tree import MAX_FILES, Tree, read_tree
from thales_tui.investigation.imported.verdicts import VerdictFile, read_verdicts, verdicts_named
from thales_tui.investigation.ledger.book import DEAD_ENDS, LOG, QUESTIONS, RULED_OUT, TASK
from thales_tui.investigation.ledger.files import HISTORY, NOTES
from thales_tui.investigation.planner import judge_spawn
from thales_tui.runs.events import Event, Reading
from thales_tui.text import fenced, one_line

MAX_CYCLES = 10_000
MAX_WARNINGS = 50
NO_TASK = "The task was not recorded. Go on with what the ledger is about."
NO_CRITERIA = "The task, as it is stated, is answered"


def read_ledger(folder: Path) -> Reading:
    """Raises UserError for a folder that cannot be listed, or is past the limits."""
    tree = read_tree(folder)
    task, (preamble, entries) = read_task(tree.take(TASK)), read_log(tree.take(LOG))
    lists = {file: read_list(file, tree.take(file)) for file in (RULED_OUT, DEAD_ENDS, QUESTIONS)}
    items = [item for _, listed in lists.values() for item in listed]
    branches = read_branches(tree)
    verdicts = read_verdicts(tree, {number: entry.text for number, entry in entries.items()})
    elsewhere = [*verdicts, *(cycle for branch in branches.values() for cycle in branch.evidence)]
    if (last := max(entries or elsewhere, default=0)) > MAX_CYCLES:
        raise UserError(f"{folder} has a cycle {last}. A ledger may have at most {MAX_CYCLES:,} cycles.")
    lost = lost_branches(entries.values(), items, branches)
    if len(lost) > MAX_FILES:
        raise UserError(f"{folder} names over {MAX_FILES:,} branches that have no file. Put their files back.")
    tree.warnings += [f"branch-{number} has no file, so it was rebuilt from the ledger." for number in lost]
    branches |= lost
    began = task.began or next((entry.time for entry in entries.values() if entry.time), tree.modified)

    timeline = Timeline(entries, last, tree.warnings)
    timeline.add_text(0, LOG, preamble, gap="")
    for file, (text, _) in lists.items():
        timeline.add_text(0, file, f"{text}\n", gap="")
    for entry in entries.values():
        timeline.add_text(entry.number, LOG, entry.text)
    for cycle, text in task.history:
        timeline.add_text(cycle, HISTORY, text, gap="")
    for noted_in, text in task.notes:
        timeline.add_text(noted_in, NOTES, text)
    _add_items(timeline, items)
    for branch in branches.values():
        timeline.add_branch(branch, began)
    tree.warnings += _missing(tree, entries, last)
    verdicts = _add_verdicts(timeline, tree, verdicts)
    _add_stray_files(timeline, tree)

    started = bool(last or task.task or branches)
    events: list[tuple[datetime, Event]] = [(began, _task_set(task, entries, started, tree.warnings))]
    for event in _cycles(timeline, task, entries, branches, verdicts):
        written = entries[event.number].time if event.number in entries else None
        events.append((max(events[-1][0], written or began), event))
    warnings = list(dict.fromkeys(tree.warnings))
    if len(warnings) > MAX_WARNINGS:
        warnings[MAX_WARNINGS:] = [f"There are {len(warnings) - MAX_WARNINGS:,} more warnings about this ledger."]
    events += [(events[-1][0], Noticed(text=one_line(text, 300))) for text in warnings]
    return Reading(one_line(task.task, 200), events, started)


def _task_set(task: TaskFile, entries: dict[int, Entry], started: bool, warnings: list[str]) -> TaskSet:
    if started and not task.task:
        warnings.append("No task was found. Give one with a redirect before you go on.")
    if entries and not task.criteria:
        warnings.append("No acceptance criteria were found, so a general one stands in. A redirect can replace it.")
    # The skill opens a coding task with a Challenger, and a research task with a Bridger.
    first = {spawn.role for spawn in entries[1].spawns} if 1 in entries else set()
    return TaskSet(
        task=task.task or NO_TASK * started,
        criteria=task.criteria or [NO_CRITERIA] * bool(entries),
        kind="coding" if "challenger" in first and "bridger" not in first else "research",
    )


def _add_items(timeline: Timeline, items: list[Item]) -> None:
    items = sorted(items, key=lambda item: timeline.at(item.cycle))
    give_ids(items)
    for item in items:
        timeline.add_item(item)


def _add_verdicts(timeline: Timeline, tree: Tree, verdicts: dict[int, VerdictFile]) -> dict[int, VerdictFile]:
    for cycle, file in verdicts.items():
        if cycle > timeline.last:
            tree.warnings.append(f"{file.path} is for a cycle that {LOG} does not have. It is kept in imported/.")
        else:
            timeline.add_text(cycle, file.verdict.file, tree.texts.pop(file.path).rstrip(), gap="")
    return {cycle: file for cycle, file in verdicts.items() if cycle <= timeline.last}


def _add_stray_files(timeline: Timeline, tree: Tree) -> None:
    taken: set[str] = set()
    for path, text in tree.texts.items():
        name = re.sub(r"[^a-z0-9._]+", "-", path.lower().removeprefix("imported/"))[-80:].lstrip(".-") or "file"
        if not name.endswith(".md"):
            name, text = f"{name}.md", fenced(text.rstrip())
        while name in taken:
            name = f"{len(taken)}-{name}"[:100]
        taken.add(name)
        timeline.add_text(None, f"imported/{name}", text.rstrip(), gap="")


def _missing(tree: Tree, entries: dict[int, Entry], last: int) -> Iterator[str]:
    if gaps := [str(number) for number in range(1, last + 1) if number not in entries]:
        yield f"{LOG} has no entry for cycle {', '.join(gaps)}."
    names = {path.rpartition("/")[2].lower() for path in tree.texts}
    for entry in entries.values():
        for name in verdicts_named(" ".join(entry.outputs)):
            if name not in names:
                yield f"verdicts/{name} is in the ledger, but is missing."


def _phases(task: TaskFile, entries: dict[int, Entry], last: int) -> list[Phase]:
    """The phase at the end of each cycle, from cycle 0."""
    rows = ((cycle, text.split("|")[2:3]) for cycle, text in task.history)
    changed = {cycle: values.phase(cell[0]) for cycle, cell in rows if cell and len(cell[0].split()) <= 3}
    phases: list[Phase] = []
    for number in range(last + 1):
        following = entries[number + 1].phase if number + 1 in entries else None
        own = entries[number].phase if number in entries else None
        said = task.phase if number == last else following
        phases.append(said or changed.get(number) or own or (phases[-1] if phases else "explore"))
    return phases


def _cycles(
    timeline: Timeline,
    task: TaskFile,
    entries: dict[int, Entry],
    branches: dict[int, BranchFile],
    verdicts: dict[int, VerdictFile],
) -> Iterator[CycleImported]:
    last, phases = timeline.last, _phases(task, entries, timeline.last)
    leading = [f"branch-{number}" for number, branch in branches.items() if branch.standing == "leading"]
    if len(leading) != (phases[-1] == "exploit"):
        timeline.warnings.append(f"The phase is {phases[-1]}, with {' and '.join(leading) or 'no branch'} leading.")
    today, named = next(iter(leading), None), None
    for number, moment in enumerate(timeline.moments):
        entry = entries.get(number, Entry(number))
        verdict = verdicts[number].verdict if number in verdicts else None
        # A verdict on disk shows that the Judge has run, though the entry may not have been finished.
        to_run = [spawn for spawn in entry.spawns if not (verdict and spawn.role == "judge")]
        finished = entry.finished or number < last or bool(verdict and not to_run)
        spawns, outcomes = timeline.outcomes(entry) if finished else (to_run, {})
        if verdict and finished:
            if not any(spawn.role == "judge" for spawn in spawns):
                spawns.append(judge_spawn(number, "its verdict is on file"))
            outcomes |= {spawn.key: verdict.ruling.status for spawn in spawns if spawn.role == "judge"}
        named = (verdict and verdict.ruling.leader) or (entry.leader and f"branch-{entry.leader}") or named
        yield CycleImported(
            number=number,
            phase=entry.phase or phases[max(0, number - 1)],
            phase_after=phases[number],
            leader=today if number == last else (named or today) if phases[number] == "exploit" else None,
            finished=finished,
            spawns=spawns,
            outcomes=outcomes,
            texts=moment.texts,
            items=moment.items,
            branches=moment.branches,
            verdict=verdict,
        )
