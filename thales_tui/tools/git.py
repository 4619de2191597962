"""Running git so that it changes nothing on its own, and starts no program that a repository names."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from thales_tui.errors import UserError

TIME_LIMIT = 600


def git(
    *arguments: str | Path,
    cwd: Path,
    env: Mapping[str, str] | None = None,
    feed: bytes = b"",
    timeout: float = TIME_LIMIT,
) -> subprocess.CompletedProcess[bytes]:
    clean = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        return subprocess.run(
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments],
            cwd=cwd,
            env=clean | {"LC_ALL": "C.UTF-8", "GIT_NO_LAZY_FETCH": "1"} | dict(env or {}),
            input=feed,
            capture_output=True,
            timeout=timeout,
        )
    except FileNotFoundError:
        raise UserError("git is not installed, and agents need it to read the project. Install git.") from None


def names(listing: bytes) -> list[str]:
    """The output of a command that was given -z."""
    return os.fsdecode(listing).split("\0")[:-1]
