"""Running experiments: one command, one command many times, and the user's own check."""

import asyncio
import statistics
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace

from pydantic import Field

from thales_tui.tools import chance
from thales_tui.tools.approval import approve_command
from thales_tui.tools.base import Arguments, Context, Output, Tool, ToolError, shortened
from thales_tui.tools.bench import Bench
from thales_tui.tools.events import Evidence, Tally
from thales_tui.tools.processes import Finished

MAX_RUNS = 1_000
MEASURE_LIMITS = 5  # a measurement may take this many times one command's limit


class Run(Arguments):
    command: str = Field(min_length=1, max_length=100_000)
    timeout: float | None = Field(None, gt=0, description="Seconds, if it should be stopped early.")


class Measure(Arguments):
    command: str = Field(min_length=1, max_length=100_000, description="$TRIAL counts the runs from 1, for a seed.")
    runs: int = Field(ge=2, le=MAX_RUNS)
    control: bool = Field(True, description="If you changed your copy, also run it on the untouched project.")


def transcript(finished: Finished) -> str:
    return f"{finished.output.rstrip()}\n[{finished.ending}]".lstrip()


async def run_once(bench: Bench, command: str, tree: str) -> Finished:
    """Run a command on a tree, and keep nothing that it changes."""
    async with bench.workspace(tree) as workspace, bench.floor():
        return await bench.run(command, workspace)


async def _run(arguments: Run, context: Context) -> Output:
    bench = context.bench
    async with bench.workspace(context.tree) as workspace:
        command = arguments.command
        for name, content in context.lent.items():
            workspace.lend(name, content)
            if not (await bench.shell()).sandboxed:  # where the copy is not at the project's path
                command = command.replace(str(bench.project.root / name), str(workspace.root / name))
        async with bench.floor():
            finished = await bench.run(command, workspace, arguments.timeout)
        context.lent.update({name: workspace.take_back(name, content) for name, content in context.lent.items()})
        text = transcript(finished)
        try:
            tree = await bench.keep(await asyncio.to_thread(workspace.save))
        except (ToolError, OSError) as error:
            text, tree = f"{text}\n[its changes to files were not kept: {error}]", context.tree
    command = arguments.command
    evidence = Evidence(
        kind="command", title=f"$ {command}", tree=context.tree, command=command, exit_status=finished.status
    )
    return Output(text, evidence, tree)


async def trials(bench: Bench, command: str, runs: int, trees: Sequence[str]) -> list[list[Finished]]:
    """Run a command on each tree in turn, so that a drift in the machine's pace falls on all alike."""
    async with AsyncExitStack() as stack:
        workspaces = [await stack.enter_async_context(bench.workspace(tree)) for tree in trees]
        await stack.enter_async_context(bench.floor(alone=True))
        deadline = time.monotonic() + MEASURE_LIMITS * bench.settings.timeout
        results: list[list[Finished]] = [[] for _ in trees]
        for trial in range(1, runs + 1):
            for workspace, finished in zip(workspaces, results, strict=True):
                done = await bench.run(command, workspace, env={"TRIAL": str(trial)})
                finished.append(replace(done, output=shortened(done.output, 3_000)))
            if time.monotonic() > deadline:
                break
    return results


def tally(results: Sequence[Finished]) -> Tally:
    return Tally(runs=len(results), failures=sum(finished.status != 0 for finished in results))


def report(results: Sequence[Sequence[Finished]]) -> str:
    """What `trials` found: the first tree is the agent's, and any second the untouched one."""
    lines = []
    for name, finished in zip(("Your copy", "Untouched"), results, strict=False):
        seconds = [each.seconds for each in finished]
        timing = f"median {statistics.median(seconds):.3f} s, from {min(seconds):.3f} s to {max(seconds):.3f} s"
        lines.append(f"{name}: {chance.described(tally(finished))}; {timing}.")
    lines += chance.conclusion(tally(results[0]), tally(results[1]) if results[1:] else None)
    if failed := next(((trial, each) for trial, each in enumerate(results[0], 1) if each.status != 0), None):
        lines.append(f"First failure in your copy, at TRIAL={failed[0]}:\n{transcript(failed[1])}")
    return "\n".join(lines)


async def _measure(arguments: Measure, context: Context) -> Output:
    bench, command = context.bench, arguments.command
    trees = [context.tree, *[bench.base] * (arguments.control and context.tree != bench.base)]
    results = await trials(bench, command, arguments.runs, trees)
    own, *control = map(tally, results)
    text = report(results) + f"\n[time ran out after {own.runs} runs]" * (own.runs < arguments.runs)
    title = f"$ {command} ×{own.runs}"
    evidence = Evidence(
        kind="measurement",
        title=title,
        tree=context.tree,
        command=command,
        tally=own,
        control=next(iter(control), None),
    )
    return Output(text, evidence)


async def _permit(arguments: Run | Measure, context: Context) -> None:
    await approve_command(arguments.command, context)


RUN = Tool(
    "run",
    "Run a shell command at the root of your copy of the project. There is no network, and nothing can be "
    "installed. Changes to files stay in your copy; whatever git ignores, and /tmp, last for this one command.",
    Run,
    _run,
    _permit,
    writes=True,
)
MEASURE = Tool(
    "measure",
    "Run a command many times on a quiet machine. Reports how often it fails, with an interval, and its timing; "
    "and whether your changes made a difference beyond chance. Use it for anything flaky or slow.",
    Measure,
    _measure,
    _permit,
    writes=True,
)
