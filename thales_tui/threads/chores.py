"""A thread's work between its agents: reloading its configuration, planning a step, moving its patch."""

import asyncio
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from thales_tui.agents.events import Noticed
from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.runs.events import Event
from thales_tui.text import fenced
from thales_tui.threads import artifact, patterns, prompting
from thales_tui.threads.config.library import Library, load
from thales_tui.threads.events import PatternsTested, Reconfigured, StepPlanned, Synced
from thales_tui.threads.state import WORKSPACE, Thread
from thales_tui.threads.transitions import rules_after
from thales_tui.tools.base import Context, ToolError, shortened
from thales_tui.tools.patches import apply_patch


def own_library(state: Thread, project: Path) -> Library:
    """The configuration that the thread was started with, as it is now."""
    return load(project, project / state.setup.config if state.setup and state.setup.config else None)


def _reload(run: Run[Thread], context: Context) -> None:
    """Edits apply from the next step on. A configuration that is broken, or half saved, changes nothing."""
    state = run.state
    if run.script:
        return
    try:
        library = own_library(state, context.bench.project.root)
        pipeline = library.pipeline(state.pipeline.name or state.pipeline.entry)
        if broken := library.errors.get("profiles.json"):
            raise UserError(broken)
        if state.next[0] not in (*pipeline.agents, *state.added):
            raise UserError(f"it no longer has the agent {state.next[0]}")
    except UserError as error:
        context.bench.record(Noticed(text=f"The thread keeps its last good configuration: {error}"))
    else:
        if pipeline != state.pipeline:
            context.bench.record(Reconfigured(pipeline=pipeline))


async def plan_step(run: Run[Thread], context: Context) -> StepPlanned:
    _reload(run, context)
    state = run.state
    agent = state.agent(state.next[0])
    assert agent
    name = agent.stage_for(state.next[1])
    stage, touched = agent.stages[name], state.touched.get(state.steps[-1].agent.name, {}) if state.steps else {}
    values = {
        "input": state.message,
        "artifactPath": artifact.path_in(context),
        "previousOutput": state.last_output,
        "modifiedFiles": "\n".join(f"- {path}" for path in touched),
        "currentDateTime": clock(state, run.time),
    }
    if "modifiedFilesWithDiff" in stage.prompt:
        diffs = [await _diff(context, path, *trees) for path, trees in touched.items()]
        values["modifiedFilesWithDiff"] = "\n\n".join(diffs)
    prompt = prompting.step_prompt(state, agent, stage, values)
    return StepPlanned(agent=agent.name, stage=name, prompt=prompt, artifact=values["artifactPath"])


def clock(state: Thread, time: datetime) -> str:
    zone = state.setup and state.setup.timezone
    return f"{time.astimezone(ZoneInfo(zone)) if zone else time:%m/%d/%Y, %H:%M:%S}"


async def _diff(context: Context, path: str, first: str, last: str) -> str:
    trees = [await context.bench.restore(tree) for tree in (first, last)]
    shown = await asyncio.to_thread(
        context.bench.trees.git, "--literal-pathspecs", "diff-tree", "-p", *trees, "--", path
    )
    hunks = shown.decode(errors="replace").partition("\n@@")[2].rstrip("\n")
    return f"### {path}\n" + (fenced(shortened(f"@@{hunks}"), "diff") if hunks else "_(no textual change)_")


async def test_patterns(run: Run[Thread], context: Context) -> PatternsTested:
    _reload(run, context)
    state, step = run.state, run.state.last_own_step
    assert step
    wanted = [rule.pattern for rule in rules_after(state, step) if rule.kind.startswith("output_")]
    return PatternsTested(found=dict(zip(wanted, await patterns.matches(wanted, state.artifact), strict=True)))


async def apply(run: Run[Thread], context: Context) -> Event:
    """Put the thread's changes into the project, whole or not at all."""
    patch = await asyncio.to_thread(context.bench.trees.patch, context.bench.base, context.tree)
    if patch and run.script and run.forked:
        return Synced(tree=context.tree, conflict="Its changes are kept back: the script is about another project.")
    try:
        if patch:
            apply_patch(context.bench.project.root, patch)
    except UserError as conflict:
        return Synced(tree=context.tree, conflict=str(conflict))
    today = await asyncio.to_thread(context.bench.save_project)
    # In this order: after a crash, the old copy set against the new base would undo other people's changes.
    context.bench.record(Synced(applied=patch))
    return today


async def refresh(run: Run[Thread], context: Context) -> Synced:
    """See the project as it is now, with the thread's own changes on top."""
    bench = context.bench
    patch = "" if run.state.in_place else run.lab.patches.get(run.lab.kept.get(WORKSPACE, ""), "")
    try:
        if patch is None:  # too large for the journal
            patch = await asyncio.to_thread(bench.trees.patch, bench.base, context.tree)
        today = await asyncio.to_thread(bench.save_project)
        tree = await asyncio.to_thread(bench.trees.patched, today.tree, patch) if patch else today.tree
    except (ToolError, UserError) as error:
        return Synced(tree=context.tree, conflict=f"Its copy cannot take the project's latest changes: {error}")
    bench.record(today)
    return Synced(tree=await bench.keep(tree))
