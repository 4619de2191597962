"""Reading, listing and searching the project."""

import asyncio
import fnmatch
import os
import subprocess

from pydantic import Field

from thales_tui.tools.base import MAX_SHOWN, Arguments, Context, Output, Tool, ToolError
from thales_tui.tools.project import git

MAX_FILE_BYTES = 20_000_000
MAX_LISTED = 300


class Read(Arguments):
    path: str = Field(description="From the project's root.")
    first_line: int = Field(1, ge=1)
    lines: int = Field(400, ge=1)


class Glob(Arguments):
    pattern: str = Field(description="Such as `*.py` or `src/**/test_*.py`.")


class Grep(Arguments):
    pattern: str = Field(description="A POSIX extended regular expression.")
    glob: str = Field("*", description="Search only files that match.")
    ignore_case: bool = False


def _matching(names: list[str], pattern: str) -> list[str]:
    return fnmatch.filter(names, pattern.removeprefix("./").replace("**/", "*"))


def _listed(lines: list[str], nothing: str) -> Output:
    more = [f"[{len(lines) - MAX_LISTED:,} more; narrow the search]"] if len(lines) > MAX_LISTED else []
    return Output("\n".join([line[:400] for line in lines[:MAX_LISTED]] + more) or nothing)


async def _read(arguments: Read, context: Context) -> Output:
    root = context.project.root
    path = (root / arguments.path).resolve()
    if not path.is_file() or os.path.relpath(path, root) not in await context.project.files():
        raise ToolError(f"The project has no file {arguments.path} that you may read. Find files with glob.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ToolError(f"{arguments.path} is over {MAX_FILE_BYTES:,} bytes. Search it with grep.")
    text = path.read_text("utf-8-sig", "replace")
    if "\0" in text:
        raise ToolError(f"{arguments.path} is not a text file.")
    lines = text.removesuffix("\n").split("\n")
    shown, size = [], 0
    for number, line in enumerate(lines[arguments.first_line - 1 :][: arguments.lines], arguments.first_line):
        shown.append(f"{number}\t{line}")
        if (size := size + len(line) + 8) > MAX_SHOWN * 0.9:
            break
    if arguments.first_line - 1 + len(shown) != len(lines):
        shown.append(f"[the file has {len(lines):,} lines]")
    return Output("\n".join(shown))


async def _glob(arguments: Glob, context: Context) -> Output:
    return _listed(_matching(await context.project.files(), arguments.pattern), "No file matches.")


async def _grep(arguments: Grep, context: Context) -> Output:
    names = set(_matching(await context.project.files(), arguments.glob))
    options = [
        "grep",
        "--no-index",
        "--exclude-standard",
        "--no-color",
        "-nIzE",
        *["-i"] * arguments.ignore_case,
    ]
    try:
        found = await asyncio.to_thread(git, *options, "-e", arguments.pattern, cwd=context.project.root)
    except subprocess.TimeoutExpired:
        raise ToolError("The search took too long. Simplify the pattern.") from None
    if found.returncode > 1:
        raise ToolError(found.stderr.decode(errors="replace"))
    hits = (line.split("\0", 2) for line in found.stdout.decode(errors="replace").split("\n"))
    return _listed([":".join(hit) for hit in hits if hit[0] in names], "No line matches.")


READ = Tool("read", "Read a text file of the project, with line numbers.", Read, _read)
GLOB = Tool("glob", "List the project's files whose paths match a pattern.", Glob, _glob)
GREP = Tool("grep", "Search the project's files, line by line.", Grep, _grep)
