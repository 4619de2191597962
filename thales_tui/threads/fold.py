"""`apply`: how each event changes a thread, and what it puts on the agenda."""

from collections import Counter

from thales_tui.agents.events import CallEvent, CallFailed, CallFinished, RequestFailed, ToolFinished, TurnFinished
from thales_tui.engine.events import Cancel, Ended, Note, Resumed
from thales_tui.engine.run import Run
from thales_tui.runs.events import Event, Record
from thales_tui.threads import artifact, events, report
from thales_tui.threads.pipeline import HookPhase, endpoint
from thales_tui.threads.state import COST_CAP, WORKSPACE, Delegation, Job, Sleeper, Step, Thread


def apply(run: Run[Thread], record: Record) -> None:
    state = run.state
    match event := record.event:
        case CallEvent():
            _follow_call(run, event)
        case events.ThreadSet():
            state.setup, state.pipeline, state.message = event, event.pipeline, event.message
            state.ad_hoc, state.artifact_at = not event.pipeline.name, record.seq
            _enter(state, event.pipeline.entry, event.pipeline.entry_stage)
        case events.Reconfigured():
            state.pipeline = event.pipeline
        case events.AgentAdded():
            _add_agent(run, event)
        case events.PatchTaken():
            _sync(run, events.Synced(applied=run.lab.patch_of(WORKSPACE)))
        case events.HookStarted():
            state.hook_starts += 1
        case events.Delegated():
            state.delegations[event.place] = Delegation(f"helper-{record.seq}", event.prompt)
        case Note():
            state.queue.append(event.text)
        case Resumed() if state.agenda[:1] == ["wait"]:
            state.agenda[0] = "check children"
        case Ended() | Cancel():
            run.result = state.result
            run.progress.append(report.summary(run))
        case _ if isinstance(event, _JOB_ENDERS):
            state.agenda[:1] = _finish_job(run, event)


_JOB_ENDERS = (
    events.StepPlanned | events.PatternsTested | events.Transitioned | events.Stopped | events.HookFinished
    | events.Synced | events.TaskSettled | events.Awaiting | events.ChildrenChecked
)  # fmt: skip


def _finish_job(run: Run[Thread], event: Event) -> list[Job]:
    """The first job on the agenda is done. Returns those that take its place."""
    state = run.state
    match event:
        case events.StepPlanned():
            state.queue.clear()
            return _begin_step(run, event)
        case events.PatternsTested():
            state.found = event.found
        case events.Transitioned():
            state.next, state.counts[event.edge] = endpoint(event.to), state.counts.get(event.edge, 0) + event.counted
            return [*_hook(state, "transition"), "plan"]
        case events.Stopped():
            return _stop(state, event)
        case events.HookFinished():
            state.hook_starts = 0
            if event.problem:
                run.notice(f"The {event.phase} hook is ignored: {event.problem}")
            return _begin_step(run, event.step) if event.step else []
        case events.Synced():
            _sync(run, event)
        case events.TaskSettled():
            state.task_settled = True
            run.progress.append(f"Its task is {event.outcome}")
        case events.Awaiting() | events.ChildrenChecked():
            return _wait(run, event)
    return []


def _hook(state: Thread, phase: HookPhase) -> list[Job]:
    """Hooks stay as they were when the thread began."""
    jobs: dict[HookPhase, Job] = {"start": "hook start", "transition": "hook transition", "end": "hook end"}
    return [jobs[phase]] if state.setup and phase in state.setup.pipeline.hooks else []


def _settle(state: Thread) -> list[Job]:
    """Only once: by the time that an agent is added, the task may be another thread's."""
    return ["settle"] if state.task and not state.task_settled else []


def _enter(state: Thread, agent: str, stage: str) -> None:
    state.next, state.agenda = (agent, stage), [*_hook(state, "start"), "plan"]


def _add_agent(run: Run[Thread], event: events.AgentAdded) -> None:
    state = run.state
    state.sleeper = None
    if state.awaiting and not run.ended:
        state.sleeper = Sleeper(state.awaiting, state.next, state.message, state.ad_hoc, dict(state.added))
    state.added[event.agent.name], state.message, state.ad_hoc = event.agent, event.message or state.message, True
    state.stopped, state.control, state.awaiting, state.error = None, None, None, ""
    _enter(state, event.agent.name, "")
    state.agenda.insert(0, "refresh")
    run.status, run.reason = "parked", f"{event.agent.name} is added."


def _begin_step(run: Run[Thread], plan: events.StepPlanned) -> list[Job]:
    state = run.state
    agent = plan.inserted or state.agent(plan.agent)
    assert agent
    # A hook's prompt goes to its target's last conversation, even if that agent keeps none of its own accord.
    session = state.sessions.get(agent.name) if agent.persists or (plan.hook and not plan.inserted) else None
    if session is None:
        state.touched[agent.name] = {}
    state.steps.append(Step(len(state.steps), plan, agent, run.time, session))
    state.artifact_before = state.artifact
    state.delegations.clear()
    run.mark("cycle", len(state.steps))
    run.progress.append(f"Step {len(state.steps)}: {state.steps[-1].label}")
    return ["call"]


def _follow_call(run: Run[Thread], event: CallEvent) -> None:
    state, step = run.state, run.state.steps[-1]
    helper = next((each for each in state.delegations.values() if each.key == event.key), None)
    if isinstance(event, TurnFinished | CallFinished):
        step.turns, step.usd = step.turns + 1, step.usd + (event.turn.charge.usd or 0)
    match event:
        case RequestFailed():
            step.usd += event.charge.usd or 0
        case ToolFinished():
            _take_effects(run, step, event)
        case CallFinished() if helper:
            helper.report = event.turn.text
        case CallFinished():
            step.output, state.sessions[step.agent.name] = event.turn.text, event.key
            state.last_output = event.turn.text or state.last_output
            _end_step(run, step)
            waits = state.control and state.control.action == "wait"
            state.agenda[:1] = [] if step.plan.hook else ["await"] if waits else ["test", "route"]
        case CallFailed() if helper and not event.resumable and event.reason != COST_CAP:
            helper.report = f"The helper failed: {event.reason}."
        case CallFailed():
            _fail_step(run, step, event)


def _take_effects(run: Run[Thread], step: Step, event: ToolFinished) -> None:
    state, effect = run.state, event.effect
    if event.tree:
        _keep_tree(run, event.tree)
    if "artifact" in effect:
        state.artifact, state.artifact_at = artifact.changed(state.artifact, effect["artifact"]), run.seq
    if "wrote" in effect:
        (path, before), touched = effect["wrote"], state.touched.setdefault(step.agent.name, {})
        touched[path] = touched.get(path, (before,))[0], event.tree
    if "control" in effect:
        state.control = events.Control.model_validate(effect["control"])
    state.todos = [str(item) for item in effect.get("todos", state.todos)]


def _keep_tree(run: Run[Thread], tree: str) -> None:
    """Unlike a branch, a thread keeps the changes of a step that fails, so that they can be offered."""
    if run.lab.base and tree == run.lab.base.tree:
        tree = ""  # any patch on record for it is from an earlier base, and is in the project by now
    run.lab.kept[WORKSPACE], run.lab.kept_at[WORKSPACE] = tree, run.seq


def _end_step(run: Run[Thread], step: Step) -> None:
    before, now = run.state.artifact_before, run.state.artifact
    if now.startswith(before):
        step.written = now[len(before) :].splitlines()
    else:
        step.written = list((Counter(now.splitlines()) - Counter(before.splitlines())).elements())
    step.ended = run.time
    run.mark("end", step.index + 1)


def _fail_step(run: Run[Thread], step: Step, event: CallFailed) -> None:
    """An outage with no fallback left parks the thread. Any other failure ends it."""
    state = run.state
    if event.reason == COST_CAP:
        _end_step(run, step)
        state.control = None
        state.agenda = _stop(state, events.Stopped(reason="cost_limit", cut_short=True))
    elif step.fallbacks + 1 < len(step.agent.models):
        step.fallbacks, state.control = step.fallbacks + 1, None
        state.delegations.clear()
        run.notice(f"{step.label} falls back on {step.agent.models[step.fallbacks]}: {event.reason}.")
    elif not event.resumable:
        _end_step(run, step)
        state.error, state.control = event.reason, None
        state.agenda = [*_settle(state), "end"]


def _stop(state: Thread, stopped: events.Stopped) -> list[Job]:
    """The patch goes in, and the task is settled, before the last hook; then what that hook's agent changed."""
    state.stopped = stopped
    if state.succeeded and state.cut_short:
        state.stopped = state.cut_short
    elif stopped.cut_short:
        state.cut_short = stopped
    applies: list[Job] = ["apply"] if state.succeeded and not state.in_place else []
    hook = _hook(state, "end")
    return [*applies, *_settle(state), *hook, *(applies if hook else []), "end"]


def _sync(run: Run[Thread], event: events.Synced) -> None:
    state = run.state
    _keep_tree(run, event.tree)
    state.conflict = event.conflict
    if event.applied:
        state.applied, state.applied_at = [*state.applied, event.applied], run.seq
    if event.conflict:
        run.notice(event.conflict)
        state.queue += [event.conflict] * (state.agenda[0] == "refresh")


def _wait(run: Run[Thread], event: events.Awaiting | events.ChildrenChecked) -> list[Job]:
    state = run.state
    if isinstance(event, events.Awaiting):
        state.control, state.awaiting = None, event if event.names else None
        state.queue += [event.problem] * bool(event.problem)
        _back_to_sleep(state, event)
        if state.awaiting:
            return ["check children"]
        if not state.queue:
            return ["test", "route"]
    elif event.results is None:
        assert state.awaiting
        run.progress.append(f"Waiting for {', '.join(state.awaiting.names)}")
        return ["wait"]
    else:
        state.awaiting = None
        state.queue.append(event.results)
    if not state.ad_hoc and len(state.steps) >= (state.pipeline.max_steps or len(state.steps) + 1):
        return _stop(state, events.Stopped(reason="max_iterations", cut_short=True))
    return ["refresh", *_hook(state, "start"), "plan"]


def _back_to_sleep(state: Thread, more: events.Awaiting) -> None:
    """`more` is what the added agent itself asked to wait for."""
    if was := state.sleeper:
        state.next, state.message, state.ad_hoc, state.added = was.next, was.message, was.ad_hoc, was.added
        tasks, threads = was.awaiting.tasks + more.tasks, was.awaiting.threads + more.threads
        state.awaiting, state.sleeper = events.Awaiting(tasks=tasks, threads=threads), None
