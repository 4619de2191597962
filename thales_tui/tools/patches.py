"""Bringing an agent's changes into the user's project, which happens only when the user asks."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from thales_tui.errors import UserError
from thales_tui.tools.base import ToolError
from thales_tui.tools.trees import Trees

_TEST_FILE = re.compile(r"(^|/)(tests?|specs?|__tests__)/|(^|/)(test_[^/]*|conftest\.py)$|[._-](test|spec)s?\.\w+$")


def changed_files(patch: str) -> list[str]:
    return re.findall(r'^diff --git "?a/(.+?)"? "?b/\1"?$', patch, re.MULTILINE)


def changed_tests(patch: str) -> list[str]:
    return [name for name in changed_files(patch) if _TEST_FILE.search(name)]


def _is_as_copied(project: Path, patch: str) -> bool:
    """Whether its files are as the patch found them. That it also fits in reverse then proves nothing."""
    for name, old in re.findall(r"^diff --git a/(.+) b/\1\n(?:.* mode \d+\n)*index (\w+)", patch, re.MULTILINE):
        data = (project / name).read_bytes() if (project / name).is_file() else None
        found = "0" * 40 if data is None else hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
        if not found.startswith(old):
            return False
    return '\ndiff --git "' not in f"\n{patch}"  # a quoted name was not looked at


def apply_patch(project: Path, patch: str) -> bool:
    """Apply it whole, or raise UserError and change nothing. False if the project already has it."""
    trees = Trees()
    if not _is_as_copied(project, patch):
        with suppress(ToolError):
            trees.apply(project, patch, "--reverse", "--check")
            return False
    try:
        trees.apply(project, patch)
    except ToolError as error:
        raise UserError(
            f"The patch does not apply, so nothing was changed ({error}). This is not the project as the run copied "
            "it. If it has changed since, undo that, or merge the patch by hand from the run's patches folder."
        ) from None
    return True
