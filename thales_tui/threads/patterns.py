"""The regular expressions in transition rules, which are JavaScript's."""

import asyncio
import json
import re
import sys
from functools import lru_cache
from pathlib import Path

import regress

from thales_tui.text import encodable
from thales_tui.tools import processes

MAX_PATTERN = 2_000  # characters
TIME_LIMIT = 2.0  # seconds, for each pattern
_AT_ONCE = 4
_LITERAL = re.compile(r"(?:[^\\^$.|?*+()\[\]{}]|\\[^0-9A-Za-z])*+")
_MATCHER = """
import contextlib, json, resource, sys
with contextlib.suppress(ValueError, OSError):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
packages, pattern, text = json.load(sys.stdin)
sys.path.append(packages)
import regress
print(regress.Regex(pattern).find(text) is not None)
"""


@lru_cache(maxsize=1024)
def problem(pattern: str) -> str | None:
    """Why JavaScript would refuse `pattern`, if it would."""
    if len(pattern) > MAX_PATTERN:
        return f"it is over {MAX_PATTERN:,} characters long"
    try:
        regress.Regex(encodable(pattern))
    except regress.RegressError as error:
        return str(error)
    return None


async def matches(patterns: list[str], text: str) -> list[bool | None]:
    """Whether each is found in `text`. None if it ran out of time or memory, or is not valid."""
    turns = asyncio.Semaphore(_AT_ONCE)

    async def found(pattern: str) -> bool | None:
        if _LITERAL.fullmatch(pattern):
            return re.sub(r"(?s)\\(.)", r"\1", pattern) in text
        async with turns:
            return await _found_by_subprocess(pattern, text)

    return await asyncio.gather(*map(found, patterns))


async def _found_by_subprocess(pattern: str, text: str) -> bool | None:
    """A match cannot be interrupted, so it runs where it can be killed."""
    packages = Path(regress.__file__).parent.parent  # -I leaves out the user's own site-packages
    finished = await processes.run(
        [sys.executable, "-I", "-S", "-c", _MATCHER],
        cwd=Path("/"),
        env={},
        timeout=TIME_LIMIT,
        feed=json.dumps([str(packages), encodable(pattern), encodable(text)]).encode(),
    )
    return {"True": True, "False": False}.get(finished.output.strip())
