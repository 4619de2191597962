"""Asking the user before something runs outside the sandbox, or runs for a second time."""

import re
import shlex
from collections.abc import Iterable

from thales_tui.text import fenced
from thales_tui.tools.base import Context, ToolError

CHOICES = ("approve", "always", "refuse")
# Anything with which the shell could run, expand or redirect more than the one command that is shown.
_MORE_THAN_WORDS = re.compile(r"[;&|<>$`\\(){}\n\r!]")


def words_of(command: str) -> list[str]:
    """A simple command's words. None at all for anything else."""
    unquoted = re.sub(r"""'[^']*'|"[^"$`\\]*\"""", "", command)
    try:
        return [] if _MORE_THAN_WORDS.search(unquoted) or "#" in unquoted else shlex.split(command)
    except ValueError:
        return []


def is_covered(command: str, prefixes: Iterable[str]) -> bool:
    words = words_of(command)
    return any(
        command == prefix or (bool(start := words_of(prefix)) and words[: len(start)] == start) for prefix in prefixes
    )


def prefix_of(command: str) -> str:
    """What "always" would allow: the program, and its module or subcommand. Else the whole command."""
    words = words_of(command)
    if words[1:2] == ["-m"] and len(words) > 2:
        return shlex.join(words[:3])
    if len(words) > 1 and not words[1].startswith("-") and "=" not in words[0]:
        return shlex.join(words[:2])
    return command


async def approve_command(command: str, context: Context) -> None:
    if (await context.bench.shell()).sandboxed:
        return
    if not is_covered(command, context.bench.lab.allowed):
        body = (
            f"There is no sandbox here, so it would run with your own rights, in a copy of the project.\n\n"
            f"{fenced(command, 'sh')}\n\nALWAYS allows this for the rest of the run, with any further arguments:"
            f"\n\n{fenced(prefix_of(command), 'sh')}"
        )
        choice, said = await context.ask(
            "approval", f"{context.who} wants to run a command", body, CHOICES, prefix_of(command)
        )
        if choice == "refuse":
            raise ToolError(f"The user refused to run this command. {said}".strip())
    await approve_again(command, context)


async def approve_again(what: str, context: Context) -> None:
    """Something outside the sandbox that was cut short may or may not have taken effect."""
    if context.starts:
        body = f"This was cut short, and whether it took effect is unknown.\n\n{fenced(what)}"
        choice, _ = await context.ask(f"again-{context.starts}", "Run it again?", body, ("approve", "refuse"))
        if choice == "refuse":
            raise ToolError("This was cut short, its outcome is unknown, and the user chose not to repeat it.")
