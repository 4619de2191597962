"""What an imported cycle does to an investigation."""

from datetime import datetime

from thales_tui.engine.run import Run
from thales_tui.investigation.events import (
    CycleClosed,
    CycleImported,
    ImportedBranch,
    ImportedItem,
    ImportedText,
    Spawn,
)
from thales_tui.investigation.ledger.book import DEAD_ENDS, QUESTIONS, TASK
from thales_tui.investigation.ledger.files import HISTORY, NOTES
from thales_tui.investigation.planner import Candidate, judge_spawn, spawns_for
from thales_tui.investigation.results import OpenQuestion
from thales_tui.investigation.state import MAX_SPAWNS, Branch, Cycle, Investigation, Ruling, Verdict
from thales_tui.text import quoted


def import_cycle(run: Run[Investigation], event: CycleImported) -> None:
    state, number = run.state, event.number
    assert number == state.cycle + bool(number) and not state.open_cycle
    if number:
        state.stage = "cycles"
    else:  # the files' own beginnings replace ours
        for text in event.texts:
            state.book.pieces.pop(text.file, None)
    for item in event.items:
        _take_item(state, item)
    for change in event.branches:
        _change_branch(state, number, change)
    if any(change.name for change in event.branches):
        state.branches = dict(sorted(state.branches.items(), key=lambda item: item[1].number))
    for text in event.texts:
        _take_text(state, number, text)
    state.issued["branch"] = event.highest_branch
    if event.verdict:
        state.book.pieces.setdefault(event.verdict.file, [])
        state.verdicts.append(Verdict(cycle=number, file=event.verdict.file, ruling=event.verdict.ruling))
    if state.leader:
        state.book.touch(state.leader.file)
    state.phase, state.leader_id = event.phase_after, event.leader if state.is_active(event.leader) else None
    if state.leader:
        state.book.touch(state.leader.file)
    state.book.touch(TASK)
    if number:
        _add_cycle(run, event)


def _add_cycle(run: Run[Investigation], event: CycleImported) -> None:
    state, number = run.state, event.number
    run.mark("cycle", number)
    if event.verdict:
        run.mark("verdict", number)
    if not event.finished:
        state.cycles.append(Cycle(number, event.phase, _runnable(state, number, event.spawns)))
        return
    closed = CycleClosed(phase=event.phase_after if event.phase_after != event.phase else None)
    state.cycles.append(Cycle(number, event.phase, event.spawns, dict(event.outcomes), closed=closed))
    state.asked.update(spawn.question for spawn in event.spawns)
    state.undelivered_results += 1
    if any(spawn.role == "critic" for spawn in event.spawns):
        state.criticised_in = number
    run.mark("end", number)


def _take_text(state: Investigation, cycle: int, text: ImportedText) -> None:
    state.book.write(text.file, text.text)
    if text.file != HISTORY and not text.file.startswith("imported/"):
        state.book.tell(TASK if text.file == NOTES else text.file, cycle, quoted(text.text))


def _take_item(state: Investigation, item: ImportedItem) -> None:
    if (kind := item.id[0]) in "QR":
        state.issued[kind] = max(state.issued.get(kind, 0), int(item.id[1:]))
    if item.file == QUESTIONS:
        state.questions.pop(item.id, None)
        if not item.undoes:
            question, why = item.subject or "Not given.", item.reason or "Not given."
            state.questions[item.id] = OpenQuestion(question=question, blocking=item.blocking, why=why)
    elif not item.undoes:
        state.rulings[item.id] = Ruling(item.id, item.file, f"{item.subject} — {item.reason}", item.subject, [])
    elif item.id in state.rulings:
        state.rulings[item.id].lifted = True


def _change_branch(state: Investigation, cycle: int, change: ImportedBranch) -> None:
    name = f"branch-{change.number}"
    if change.name:
        assert change.moves
        created = datetime.fromisoformat(change.created)
        branch = state.branches[name] = Branch(change.number, change.name, change.claim, change.creator, created, [])
        state.book.tell(branch.file, cycle, f"Opened by the {branch.creator}: {branch.name}\n{quoted(branch.claim)}")
        state.pivots.append((cycle, f"{name} opened ({branch.name})"))
    branch = state.branches[name]
    branch.trajectory += [(cycle, level, why) for level, why in change.moves]
    branch.sub_questions = list(change.sub_questions) or branch.sub_questions
    branch.probed_in = cycle if change.probed else branch.probed_in
    if change.attack:
        branch.attacks.append((cycle, change.attack))
    if change.archived is not None:
        branch.archived, subject = change.archived, f"{name} ({branch.name})"
        # Without a ruling, a branch that dead_ends.md leaves out could never be revived.
        state.rulings.setdefault(name, Ruling(name, DEAD_ENDS, subject, subject, [])).lifted = not branch.archived
    state.book.touch(branch.file)


def _runnable(state: Investigation, number: int, planned: list[Spawn]) -> list[Spawn]:
    """An unfinished cycle's plan, cut to what our rules allow. If nothing is left, the Judge takes stock."""
    chosen: list[Candidate] = []
    for spawn in planned:
        role, target = spawn.role, spawn.target
        if role == "bridger" or (role in ("prober", "challenger") and target not in state.branches):
            target = None  # the skill names the branch that a spawn is to open
        whole = bool(target and spawn.merge_with) if role == "synthesizer" else True
        repeated = (target or role == "critic") and any((each.role, each.target) == (role, target) for each in chosen)
        if whole and not repeated and state.can_run(role, target, spawn.merge_with):
            chosen.append(Candidate(role, spawn.why, target, spawn.question, merge_with=spawn.merge_with))
    if not chosen and not state.branches:
        chosen = [Candidate("prober", "the imported plan names no agent that can run")]
    if chosen and all(each.role != "judge" for each in chosen):
        return spawns_for(state, number, chosen[:MAX_SPAWNS])
    why = "the imported ledger planned it" if chosen else "the imported plan names no agent that can run"
    return [judge_spawn(number, why)]
