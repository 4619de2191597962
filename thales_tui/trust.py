"""What the user has agreed to.

A project's settings or a run folder may come from a stranger. Whatever in them would run a program,
widen a permission or send requests elsewhere is put in words, as a *grant*, and applies only once the
user has trusted those very words. A changed value makes new words, so it is asked about again.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from thales_tui.errors import UserError
from thales_tui.paths import state_folder


class Untrusted(UserError):
    def __init__(self, source: str, grants: list[str]) -> None:
        self.source, self.grants = source, grants
        listed = "".join(f"\n  - {grant}" for grant in grants)
        super().__init__(f"{source} wants to:{listed}\nIf that is fine by you, run again with --trust.")


def _token(grant: str) -> Path:
    return state_folder() / "trusted" / hashlib.sha256(grant.encode(errors="replace")).hexdigest()


def is_trusted(grant: str) -> bool:
    return _token(grant).exists()


def trust(grants: Iterable[str]) -> None:
    for grant in grants:
        token = _token(grant)
        token.parent.mkdir(parents=True, exist_ok=True)
        token.touch()


def require(source: str, grants: Iterable[str], *, agreed: bool = False) -> None:
    """Raise `Untrusted` unless each grant was trusted before, or the user has `agreed` just now."""
    unknown = [grant for grant in grants if not is_trusted(grant)]
    if unknown and not agreed:
        raise Untrusted(source, unknown)
    trust(unknown)
