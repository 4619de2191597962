"""The file that a thread's agents share. It lives in the journal, and their tools see it at its usual path."""

import os
import re
from dataclasses import replace
from typing import Any

from thales_tui.runs.folder import HOMES
from thales_tui.threads.state import ARTIFACT, Thread
from thales_tui.tools.base import Context, Output, Tool, ToolError
from thales_tui.tools.commands import Run
from thales_tui.tools.evidence import numbered
from thales_tui.tools.files import Edit, Read, Write

MAX_CHARACTERS = 5_000_000
# Any thread's, since a fork's agents remember the path of its parent's.
_ITS_PATH = re.compile(rf"{HOMES['thread']}/[\w-]+/{re.escape(ARTIFACT)}")


def path_in(context: Context) -> str:
    return str(context.bench.project.root / HOMES["thread"] / context.bench.folder.id / ARTIFACT)


def change(old: str, new: str) -> dict[str, Any]:
    """An effect that holds only what differs, so that the journal grows no faster than the artifact."""
    if len(new) > MAX_CHARACTERS:
        raise ToolError(f"The artifact may hold {MAX_CHARACTERS:,} characters. Keep bulk in other files.")
    start = len(old) if new.startswith(old) else len(os.path.commonprefix([old, new]))
    tail = len(os.path.commonprefix([old[start:][::-1], new[start:][::-1]]))
    return {"artifact": [start, len(old) - tail, new[start : len(new) - tail]]} if new != old else {}


def changed(old: str, effect: list[Any]) -> str:
    start, end, inserted = effect
    return f"{old[:start]}{inserted}{old[end:]}"


def with_artifact(tool: Tool[Any], state: Thread) -> Tool[Any]:
    async def run(arguments: Any, context: Context) -> Output:
        if isinstance(arguments, Run):
            return await _run_beside_it(tool, arguments, context, state.artifact)
        if isinstance(arguments, Read | Edit | Write) and re.search(f"{_ITS_PATH.pattern}$", arguments.path):
            return _on_the_artifact(arguments, state.artifact)
        return await tool.run(arguments, context)

    return replace(tool, run=run)


def _on_the_artifact(arguments: Read | Edit | Write, artifact: str) -> Output:
    if isinstance(arguments, Read):
        lines, first = artifact.splitlines(), arguments.first_line
        shown = lines[first - 1 : first - 1 + arguments.lines]
        more = f"\n[the artifact has {len(lines):,} lines]" * (len(shown) < len(lines))
        return Output(numbered("\n".join(shown), first) + more if artifact else "The artifact is empty.")
    if isinstance(arguments, Write):
        return Output("Saved the artifact.", effect=change(artifact, arguments.content))
    if (count := artifact.count(arguments.old)) != 1:
        raise ToolError(f"`old` occurs {count} times in the artifact. It must occur exactly once.")
    return Output("Saved the artifact.", effect=change(artifact, artifact.replace(arguments.old, arguments.new)))


async def _run_beside_it(tool: Tool[Any], arguments: Run, context: Context, artifact: str) -> Output:
    name = next(iter(_ITS_PATH.findall(arguments.command) or _ITS_PATH.findall(path_in(context))), "")
    lent = {name: artifact}
    output = await tool.run(arguments, replace(context, lent=lent))
    return replace(output, effect=change(artifact, lent[name]))
