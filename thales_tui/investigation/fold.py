"""`apply`: how each event changes an investigation. Nothing is decided here."""

from typing import cast

from thales_tui.agents.events import CallFailed, CallFinished
from thales_tui.engine.events import Answer, Note, QuestionOpened, Strike
from thales_tui.engine.run import SCRIPTED, Run
from thales_tui.investigation import events, results, stalls
from thales_tui.investigation.clerk import Clerk
from thales_tui.investigation.delivery import take_delivery
from thales_tui.investigation.findings import take_result
from thales_tui.investigation.imported.fold import import_cycle
from thales_tui.investigation.ledger import wording
from thales_tui.investigation.ledger.book import TASK
from thales_tui.investigation.ledger.files import HISTORY, TITLES, task_statement
from thales_tui.investigation.planner import ESCALATED, next_action
from thales_tui.investigation.state import Criterion, Cycle, FollowUp, Investigation, Trigger
from thales_tui.investigation.steering import steer
from thales_tui.investigation.strikes import strike
from thales_tui.runs.events import Record
from thales_tui.text import code_span, one_line


def apply(run: Run[Investigation], record: Record) -> None:
    state = run.state
    state.book.seq, state.lab = record.seq, run.lab
    state.book.source = record.event.key if isinstance(record.event, CallFinished) else ""
    clerk = Clerk(state, record.time)
    match event := record.event:
        case events.TaskSet():
            _set_task(clerk, event)
            if run.script:
                clerk.log(wording.remark("Scripted", SCRIPTED))
        case events.CyclePlanned():
            _plan_cycle(run, clerk, event)
        case events.CycleClosed():
            _close_cycle(run, clerk, event)
        case events.CycleImported():
            import_cycle(run, event)
        case CallFinished():
            _finish_call(run, clerk, event)
        case CallFailed():
            _fail_call(state, event)
        case QuestionOpened(kind="checkpoint"):
            state.checkpoints.append((state.cycle, event.id))
            clerk.log(wording.remark("Checkpoint", f"{state.checkpoint_due}."))
            state.checkpoint_due = ""
        case Answer() | Note():
            _take_steering(run, clerk, event)
        case Strike():
            state.steering.append(event)
        case events.Checked():
            _take_check(run, clerk, event)
        case events.CheckpointRequested() if not any(q.kind == "checkpoint" for q in run.questions.values()):
            state.checkpoint_due = state.checkpoint_due or "you asked for it"
        case events.DeliveryRequested():
            state.delivery_requested, state.delivery_failure = True, ""
        case events.FollowUpAsked():
            state.follow_ups[f"ask-{event.id}"] = FollowUp(event.text)
    while state.steering and not run.in_flight:
        _steer(run, clerk, state.steering.pop(0))


def _steer(run: Run[Investigation], clerk: Clerk, command: Answer | Note | Strike) -> None:
    if isinstance(command, Strike):
        strike(run, clerk, command)
    else:
        steer(clerk, command)


def _take_check(run: Run[Investigation], clerk: Clerk, event: events.Checked) -> None:
    state, evidence = run.state, event.evidence
    state.checks[state.cycle] = evidence
    where = event.branch or "the untouched project"
    outcome = f"{'passes' if evidence.exit_status == 0 else 'fails'} on {where} [{evidence.id}]"
    clerk.log(wording.remark("Check", f"{code_span(state.check)} {outcome}"))
    run.progress.append(f"  your check {outcome}")


def _set_task(clerk: Clerk, event: events.TaskSet) -> None:
    state = clerk.state
    state.task, state.confirm, state.stage = event.task, event.confirm, "intake"
    state.kind_given, state.check = bool(event.kind or event.check), event.check
    _frame(state, event.criteria, event.kind or ("coding" if event.check else "research"), event.options)
    state.book.write(HISTORY, f"- {wording.stamp(clerk.time)} | init | explore\n")
    for file, title in TITLES.items():
        state.book.write(file, title)
    if state.criteria:
        _begin_cycles(clerk)


def _frame(state: Investigation, criteria: list[str], kind: results.Kind, options: list[str]) -> None:
    state.criteria = [Criterion(one_line(text)) for text in criteria if text.strip()]
    state.kind, state.options = kind, list(dict.fromkeys(one_line(text) for text in options if text.strip()))
    state.book.touch(TASK)


def _begin_cycles(clerk: Clerk) -> None:
    state = clerk.state
    state.stage = "cycles"
    state.book.tell(TASK, 0, task_statement(state))
    state.book.entries.insert(0, state.book.entries.pop())  # above any note or redirect sent during intake
    for number, option in enumerate(state.options, 1):
        branch = clerk.open_branch(number, option, f"The best choice is: {option}", "user", "low")
        branch.is_option = True
        clerk.log(wording.remark("Option", f"{branch.id}: {option}"))


def _take_steering(run: Run[Investigation], clerk: Clerk, command: Answer | Note) -> None:
    state = clerk.state
    question = command.question if isinstance(command, Answer) else None
    if isinstance(command, Answer) and question == "criteria" and command.choice == "approve":
        criteria = command.items or [criterion.text for criterion in state.criteria]
        framing = command if isinstance(command, events.Framing) else state
        _frame(state, criteria, framing.kind, framing.options)
        _begin_cycles(clerk)
        if command.text.strip():
            clerk.add_to_task("Note from the user", command.text)
    elif isinstance(command, Answer) and command.choice == "abort" and command.now:
        # What was said earlier applies first, or a waiting redirect would undo the abort.
        for each in [*state.steering, command]:
            _steer(run, clerk, each)
        state.steering.clear()
    elif question in (None, "criteria") or (state.checkpoints and question == state.checkpoints[-1][1]):
        state.steering.append(command)


def _plan_cycle(run: Run[Investigation], clerk: Clerk, event: events.CyclePlanned) -> None:
    state = clerk.state
    state.cycles.append(Cycle(event.number, state.phase, event.spawns))
    run.mark("cycle", event.number)
    for spawn in event.spawns:
        if spawn.why == ESCALATED and spawn.role == "challenger" and spawn.target:
            state.branches[spawn.target].escalated -= 1
    clerk.log(wording.cycle_opening(event.number, clerk.time, state.phase, event.spawns))
    run.progress.append(f"Cycle {event.number} ({state.phase}): {', '.join(map(wording.aim, event.spawns))}")


def _finish_call(run: Run[Investigation], clerk: Clerk, event: CallFinished) -> None:
    state, call = clerk.state, run.calls.by_key[event.key]
    match result := results.BY_ROLE[call.start.role].model_validate(event.result):
        case results.Intake():
            criteria = [criterion.text for criterion in state.criteria] or result.criteria
            _frame(state, criteria, state.kind if state.kind_given else result.kind, state.options or result.options)
            run.progress.append(f"Criteria for this {state.kind} task:\n{wording.bullets(criteria)}")
            state.stage = "confirm"
            if not state.confirm:
                _begin_cycles(clerk)
        case results.FollowUp():
            state.follow_ups[event.key].answer = result.answer
        case results.Deliverer():
            take_delivery(run, clerk, cast(Trigger, call.start.subject), result)
        case _:
            cycle = state.cycles[-1]
            spawn = next(spawn for spawn in cycle.spawns if spawn.key == event.key)
            cycle.outcomes[spawn.key] = take_result(clerk, spawn, result, call.began)
            run.progress.append(f"  {wording.aim(spawn)}: {cycle.outcomes[spawn.key]}")
            if spawn.role == "judge":
                run.mark("verdict", cycle.number)


def _fail_call(state: Investigation, event: CallFailed) -> None:
    if event.key in state.follow_ups:
        state.follow_ups[event.key].failure = event.reason
    elif event.key.endswith(".request"):
        state.delivery_requested, state.delivery_failure = False, event.reason


def _close_cycle(run: Run[Investigation], clerk: Clerk, closed: events.CycleClosed) -> None:
    state, cycle = clerk.state, clerk.state.cycles[-1]
    state.still_cycles = stalls.still_cycles(state, bool(closed.failed)) % stalls.STILL_LIMIT
    state.moved, state.signals, cycle.closed = False, [*state.signals, *closed.signals], closed
    state.failed_spawns += len(closed.failed)
    run.mark("end", cycle.number)
    for spawn in cycle.spawns:
        if spawn.key in closed.failed:
            cycle.summary.append(f"{wording.aim(spawn, '->')}: FAILED, no finding ({closed.failed[spawn.key]})")
        elif spawn.key not in cycle.outcomes:
            cycle.summary.append(f"{wording.aim(spawn, '->')}: skipped, its target was archived")
    if cycle.is_judge:
        state.unmet = closed.unmet
    elif state.phase == "exploit":
        state.leader_tested |= bool(cycle.outcomes)
    if closed.converged and not state.ending:
        state.ending, state.ending_delivered = "converged", False
    state.checkpoint_due = closed.checkpoint or state.checkpoint_due
    clerk.log(wording.cycle_closing(cycle.summary, closed, next_action(state)))
    if closed.phase:
        verdict = state.verdicts[-1]
        clerk.set_phase(closed.phase, f"Judge: {verdict.ruling.status}, gated by {verdict.file}")
        if not verdict.ruling.leader:
            clerk.set_leader(None)
        run.progress.append(f"  phase: {closed.phase}")
    run.progress += [f"  stall signal {signal.number}: {signal.cause}" for signal in closed.signals]
    run.progress += [f"  gate not met: {condition}" for condition in closed.unmet]
