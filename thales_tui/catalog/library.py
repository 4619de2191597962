"""Finding a project's runs, and saying where each stands, from its small summary alone."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from thales_tui import catalog
from thales_tui.errors import UserError
from thales_tui.runs.folder import HOMES, INTERRUPTED, JOURNAL, SUMMARY, RunFolder

Summary = dict[str, Any]
_TEXTS = ("protocol", "title", "state", "reason", "created", "updated")
_NUMBERS = ("cost_usd", "budget_usd", "unpriced_tokens")
_NEEDED: dict[str, Any] = dict.fromkeys(_TEXTS, str) | dict.fromkeys(_NUMBERS, int | float) | {"question": str | None}


def folders(project: Path) -> list[RunFolder]:
    found = (path for home in HOMES.values() for path in (project / home).glob(f"*/{JOURNAL}"))
    return [RunFolder(path.parent) for path in found]


def summary(folder: RunFolder) -> Summary:
    """The stored summary if it is up to date, else one folded from the journal."""
    told = _stored(folder) or catalog.load(folder)[0].summary()
    if folder.is_live():
        told["state"] = "running"
    elif told["state"] == "running":
        told |= {"state": "parked", "reason": INTERRUPTED}
    return {"id": folder.id, "path": str(folder.path)} | told


def summaries(project: Path) -> list[Summary]:
    """Runs that wait for an answer first, then the newest. A damaged run is listed as that."""
    listed = sorted(map(_summary_or_damage, folders(project)), key=lambda told: told["created"], reverse=True)
    return sorted(listed, key=lambda told: not told.get("question"))


def find(project: Path, name: str) -> RunFolder:
    """The run that a user means by an id, a unique prefix of one, a folder, or `last`."""
    known = folders(project)
    if name == "last" and known:
        return max(known, key=lambda folder: _summary_or_damage(folder)["created"])
    matches = [f for f in known if f.id == name] or [f for f in known if name and f.id.startswith(name)]
    with suppress(OSError, ValueError):
        if name and (Path(name) / JOURNAL).is_file():
            return RunFolder(Path(name).resolve())
    if len(matches) > 1:
        raise UserError(f"Several runs begin with {name}: {', '.join(f.id for f in matches[:6])}. Give more of the id.")
    if not matches:
        raise UserError(f"There is no run {name!r} in this project. See what there is with: thales-tui list")
    return matches[0]


def _stored(folder: RunFolder) -> Summary | None:
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        told: Summary = json.loads((folder.path / SUMMARY).read_bytes())
        is_current = told.pop("journal_bytes") == folder.journal.stat().st_size
        is_whole = all(isinstance(told[name], kind) for name, kind in _NEEDED.items())
        if is_current and is_whole:
            return {name: value for name, value in told.items() if name not in ("id", "path")}
    return None


def _summary_or_damage(folder: RunFolder) -> Summary:
    try:
        return summary(folder)
    except (UserError, OSError) as error:
        blank = dict.fromkeys(_TEXTS, "") | dict.fromkeys(_NUMBERS, 0)
        return blank | {
            "id": folder.id,
            "path": str(folder.path),
            "title": folder.id,
            "state": "damaged",
            "reason": str(error),
        }
