"""The user's own programs, run at a thread's start, between its steps and at its end."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from thales_tui import trust
from thales_tui.config import problems
from thales_tui.engine.run import Run
from thales_tui.text import fenced, one_line, printable
from thales_tui.threads.config.places import expanded
from thales_tui.threads.events import HookFinished, HookStarted, StepPlanned
from thales_tui.threads.pipeline import ACTIVE, Agent, Hook, HookPhase
from thales_tui.threads.state import Step, Thread
from thales_tui.tools import processes
from thales_tui.tools.approval import approve_again
from thales_tui.tools.base import Context, ToolError

MAX_SCRIPT = 1_000_000  # bytes; a larger file is an installed program
_CODE = re.compile(r"\.([cm]?[jt]s|py|rb|pl|php|lua|awk|mk|\w*sh)$")
_INTERPRETER = re.compile(r"(^|/)((ba|da|z)?sh|source|\.|node|deno|bun|python[\d.]*|ruby|perl|php|lua|awk|make)$")


class HookResult(BaseModel, strict=True, defer_build=True):
    insertAgent: bool | None = None
    targetAgent: str | None = None
    prompt: str | None = None
    profile: str | None = None
    directive: str | None = None


def grant(hook: Hook, home: Path) -> str:
    """What trusting a hook means. It covers the scripts that it names, so a change to one is asked about again."""
    digest = hashlib.sha256(b"".join(_scripts(hook, home)))
    return f"run the hook {hook.command!r} with {hook.args!r} in {home} (#{digest.hexdigest()[:16]})"


def _scripts(hook: Hook, home: Path) -> Iterator[bytes]:
    """Not the other files that it names: a hook that keeps a log would lose its trust by running."""
    lexer = shlex.shlex(hook.command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = [*lexer, *hook.args]
    except ValueError:  # quoting that only the shell understands
        words = [*hook.command.split(), *hook.args]
    for before, word in pairwise(["", *(word for word in words if not word.startswith("-"))]):
        path = home / expanded(os.path.expandvars(word))
        with suppress(OSError, ValueError):
            is_code = _CODE.search(word) or _INTERPRETER.search(before) or os.access(path, os.X_OK)
            if is_code and path.is_file() and path.stat().st_size < MAX_SCRIPT:
                yield path.read_bytes()


async def run_hook(run: Run[Thread], phase: HookPhase, context: Context) -> HookFinished:
    """A hook cannot veto or redirect. Whatever goes wrong with it is shown, and the thread goes on."""
    state = run.state
    assert state.setup
    hook, home = state.setup.pipeline.hooks[phase], (context.bench.project.root / state.setup.home).resolve()
    try:
        await _permit(run, grant(hook, home), context)
        await approve_again(hook.command, replace(context, starts=state.hook_starts))
        context.bench.record(HookStarted())
        finished = await processes.run(
            ["/bin/sh", "-c", f'{hook.command.strip()} "$@"' if hook.args else hook.command, "hook", *hook.args],
            cwd=home,
            env=os.environ | {"CORTEX_THREAD_ID": context.bench.folder.id},
            timeout=hook.timeout_ms / 1000,
            feed=json.dumps(_told(run, phase, context.bench.folder.id)).encode(),
        )
        if finished.status != 0:
            raise ToolError(f"{finished.ending}. {printable(one_line(finished.errors[-2000:], 300))}".strip())
        return HookFinished(phase=phase, step=_asked_step(state, phase, finished.output))
    except (ToolError, OSError, ValueError) as problem:
        return HookFinished(phase=phase, problem=str(problem))


async def _permit(run: Run[Thread], wanted: str, context: Context) -> None:
    if trust.is_trusted(wanted):
        return None
    if run.attended:
        body = f"This thread's configuration wants to do this, with your own rights:\n\n{fenced(wanted)}"
        name = hashlib.sha256(wanted.encode()).hexdigest()[:12]
        if (await context.ask(name, "Trust this hook?", body, ("approve", "refuse")))[0] == "approve":
            return trust.trust([wanted])
    raise ToolError(f"it is not trusted, so it did not run. To let it {wanted}, start the thread with --trust")


def _asked_step(state: Thread, phase: HookPhase, output: str) -> StepPlanned | None:
    try:
        result = HookResult.model_validate_json(output)
    except ValidationError as error:
        raise ToolError(f"it printed {one_line(output, 80)!r}, not one JSON object ({problems(error)[0]})") from None
    if not (result.targetAgent or result.insertAgent):
        if result.insertAgent is None:
            raise ToolError("its result has neither insertAgent nor targetAgent")
        return None
    if not (result.prompt and result.prompt.strip()):
        raise ToolError("it asked for an agent, and gave no prompt")
    prompt = "\n\n".join(filter(None, [result.directive, result.prompt]))
    if not result.targetAgent:
        profile = result.profile if result.profile in state.pipeline.profiles else ACTIVE
        models = state.pipeline.profiles.get(profile, [])
        inserted = state.with_named_model(Agent(name=f"hook:{phase}", profile=profile, models=models))
        return StepPlanned(agent=inserted.name, prompt=prompt, hook=phase, inserted=inserted)
    if state.agent(result.targetAgent) is None:
        raise ToolError(f"this thread has no agent {one_line(result.targetAgent, 80)!r}")
    return StepPlanned(agent=result.targetAgent, prompt=prompt, hook=phase)


def _told(run: Run[Thread], phase: HookPhase, thread_id: str) -> dict[str, Any]:
    state, previous = run.state, run.state.last_own_step
    return {
        "threadId": thread_id,
        "templateName": state.pipeline.name,
        "phase": phase,
        "currentStepIndex": len(state.steps),
        "steps": [_step_record(step) for step in state.steps if step.ended],
        "activeAgent": state.next[0],
        **({"previousAgent": previous.agent.name} if previous and phase != "start" else {}),
        "artifactContent": state.artifact,
        "userMessage": state.message,
        "totalCostUsd": run.calls.spent.usd,
        "pendingControlAction": state.control and state.control.action,
    }


def _step_record(step: Step) -> dict[str, Any]:
    assert step.ended
    return {
        "stepIndex": step.index,
        "agentSlotId": step.agent.name,
        "stage": step.plan.stage or None,
        "input": step.plan.prompt,
        "output": step.output,
        "costUsd": step.usd,
        "numTurns": step.turns,
        "durationS": (step.ended - step.began).total_seconds(),
        "startedAt": step.began.isoformat(),
        "endedAt": step.ended.isoformat(),
    }
