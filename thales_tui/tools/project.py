"""The user's project as agents may see it: tracked and unignored files, and nothing else."""

import asyncio
import os
import subprocess
import tempfile
from pathlib import Path

from thales_tui.errors import UserError
from thales_tui.runs.folder import HOMES

# Left out unless the project tracks them, since a folder without a .gitignore has secrets too.
UNSEEN = (".env", ".env.*", ".venv/", "venv/", "node_modules/", "__pycache__/")
OURS = (
    ".thales/",
    "_scratch/thales/",
    f"{HOMES['investigation']}/",
    "autoresearch/reason-",
    "tmp/threads/thr_",
)


def git(*arguments: str | Path, cwd: Path, timeout: float = 60) -> subprocess.CompletedProcess[bytes]:
    """Run git so that it changes nothing on its own and starts no program that a repository names."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        return subprocess.run(
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments],
            cwd=cwd,
            env=clean,
            capture_output=True,
            stdin=subprocess.DEVNULL,
            timeout=timeout,
        )
    except FileNotFoundError:
        raise UserError("git is not installed, and agents need it to read the project. Install git.") from None


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    async def files(self) -> list[str]:
        return await asyncio.to_thread(self._files)

    def _files(self) -> list[str]:
        listing = ["ls-files", "-z", "-co", "--exclude-standard", *(f"--exclude={name}" for name in UNSEEN)]
        listed = git(*listing, cwd=self.root)
        if listed.returncode or not listed.stdout:
            with tempfile.TemporaryDirectory() as empty:
                git("init", "-q", "--bare", empty, cwd=self.root)
                listed = git("--git-dir", empty, "--work-tree", ".", *listing, cwd=self.root)
        names = sorted(set(os.fsdecode(listed.stdout).split("\0")[:-1]))
        return [name for name in names if not name.startswith(OURS) and not name.endswith("/")]
