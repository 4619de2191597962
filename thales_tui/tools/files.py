"""Reading, searching and editing an agent's copy of the project."""

import asyncio
import fnmatch
import posixpath
import subprocess
from pathlib import PurePosixPath

from pydantic import Field

from thales_tui.tools.base import MAX_SHOWN, Arguments, Context, Output, Tool, ToolError
from thales_tui.tools.events import Evidence
from thales_tui.tools.project import UNSEEN, is_ours
from thales_tui.tools.trees import LINK, Trees

MAX_LISTED = 300
MAX_LINE = 400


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


class Edit(Arguments):
    path: str
    old: str = Field(description="Text that occurs exactly once in the file, without line numbers.")
    new: str


class Write(Arguments):
    path: str
    content: str


def inside(path: str, context: Context) -> str:
    root = str(context.bench.project.root)
    name = posixpath.relpath(posixpath.join(root, path), root)
    if name.split("/")[0] in (".", "..") or "\0" in name:
        raise ToolError(f"{path} is not a file inside the project.")
    return name


async def _file(path: str, context: Context) -> tuple[str, bytes]:
    found = await asyncio.to_thread(context.bench.trees.read, context.tree, path)
    if found is None:
        raise ToolError(f"The project has no file {path} that you may read. Find files with glob.")
    if found[0] == LINK:
        raise ToolError(f"{path} is a link to {found[1].decode(errors='replace')}. Name the file itself.")
    if b"\0" in found[1]:
        raise ToolError(f"{path} is not a text file.")
    return found


def as_lines(data: bytes) -> list[str]:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").removesuffix("\n").split("\n")


async def _read(arguments: Read, context: Context) -> Output:
    path, first = inside(arguments.path, context), arguments.first_line
    lines = as_lines((await _file(path, context))[1])
    if first > len(lines):
        raise ToolError(f"{path} has only {len(lines):,} lines.")
    shown: list[str] = []
    room = MAX_SHOWN
    for line in lines[first - 1 : first - 1 + arguments.lines]:
        if (room := room - len(line) - 8) < 0 and shown:
            break
        shown.append(line[:1_000_000])
    title = f"{path}, lines {first}–{first + len(shown) - 1} of {len(lines)}"
    return Output("\n".join(shown), Evidence(kind="file", title=title, tree=context.tree, path=path, first_line=first))


def _matches(name: str, pattern: str) -> bool:
    """A pattern with no folder in it matches at any depth."""
    pattern = pattern.removeprefix("./") if "/" in pattern else f"**/{pattern}"
    return any(fnmatch.fnmatchcase(name, pattern.replace("**/", folders)) for folders in ("", "*/"))


def search(trees: Trees, tree: str, arguments: Glob | Grep) -> str:
    """What glob or grep finds. Blocks."""
    if isinstance(arguments, Glob):
        found = [name for name in trees.paths(tree) if _matches(name, arguments.pattern)]
    else:
        options = ["grep", "-nIzE", *["-i"] * arguments.ignore_case, "-e", arguments.pattern, tree]
        try:
            listing = trees.git(*options, timeout=60).decode(errors="replace")
        except subprocess.TimeoutExpired:
            raise ToolError("The search took too long. Simplify the pattern.") from None
        hits = (line[len(tree) + 1 :].split("\0", 2) for line in listing.split("\n") if line)
        found = [":".join(hit).rstrip("\r") for hit in hits if _matches(hit[0], arguments.glob)]
    more = [f"[{len(found) - MAX_LISTED:,} more; narrow the search]"] * (len(found) > MAX_LISTED)
    return "\n".join([line[:MAX_LINE] for line in found[:MAX_LISTED]] + more) or "Nothing matches."


async def _search(arguments: Glob | Grep, context: Context) -> Output:
    text = await asyncio.to_thread(search, context.bench.trees, context.tree, arguments)
    tool = type(arguments).__name__.lower()
    given = {"tool": tool, **arguments.model_dump()}
    return Output(
        text, Evidence(kind="search", title=f"{tool} {arguments.pattern}", tree=context.tree, arguments=given)
    )


async def _save(path: str, mode: str, data: bytes, context: Context) -> Output:
    tree = await asyncio.to_thread(context.bench.trees.write, context.tree, path, mode, data)
    return Output(f"Saved {path} in your copy.", tree=await context.bench.keep(tree))


def _with_crlf(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


async def _edit(arguments: Edit, context: Context) -> Output:
    path = inside(arguments.path, context)
    mode, data = await _file(path, context)
    old, new = arguments.old.encode(), arguments.new.encode()
    if b"\r\n" in data and _with_crlf(old) in data:  # the agent was shown it without them
        old, new = _with_crlf(old), _with_crlf(new)
    if not old or data.count(old) != 1:
        raise ToolError(f"`old` occurs {data.count(old) if old else 0} times in {path}. It must occur exactly once.")
    return await _save(path, mode, data.replace(old, new), context)


async def _write(arguments: Write, context: Context) -> Output:
    path = inside(arguments.path, context)
    existing = await asyncio.to_thread(context.bench.trees.read, context.tree, path)
    hidden = any(fnmatch.fnmatch(part, pattern) for part in PurePosixPath(path).parts for pattern in UNSEEN)
    if is_ours(path) or (hidden and not existing) or (existing and existing[0] == LINK):
        raise ToolError(f"{path} is not a file that you may write.")
    return await _save(path, existing[0] if existing else "100644", arguments.content.encode(), context)


READ = Tool("read", "Read a text file of the project, with line numbers.", Read, _read)
GLOB = Tool("glob", "List the project's files whose paths match a pattern.", Glob, _search)
GREP = Tool("grep", "Search the project's files, line by line.", Grep, _search)
EDIT = Tool("edit", "Replace one passage of a file in your copy of the project.", Edit, _edit, writes=True)
WRITE = Tool("write", "Create or replace a whole file in your copy of the project.", Write, _write, writes=True)
