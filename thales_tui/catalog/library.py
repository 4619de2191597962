"""Finding a project's runs, and saying where each stands, from its small summary alone."""

import os
from collections import defaultdict
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from thales_tui import catalog
from thales_tui.errors import UserError
from thales_tui.paths import shipped
from thales_tui.runs.folder import HOMES, INTERRUPTED, SKILL_LEDGER, RunFolder, is_readable

OLDER_DEBATES = Path("reason")
DEMO_FOLDER = "thales-demo"
MAX_HITS = 30

Summary = dict[str, Any]
_TEXTS = ("protocol", "title", "state", "reason", "created", "updated")
_STATES = ("running", "parked", "completed", "aborted", "failed", "cancelled")
_OPTIONAL = ("question", "parent")
_NUMBERS = ("cost_usd", "budget_usd", "unpriced_tokens")
_NEEDED: dict[str, Any] = (
    dict.fromkeys(_TEXTS, str) | dict.fromkeys(_NUMBERS, int | float) | dict.fromkeys(_OPTIONAL, str | None)
)


def folders(project: Path) -> list[RunFolder]:
    """The project's runs, those that other tools wrote too, and those of the demos that were set up in it."""
    homes = [project / home for home in (*HOMES.values(), OLDER_DEBATES)]
    demos = [path for path in project.glob(f"{DEMO_FOLDER}*") if not path.is_symlink()]
    homes += [demo / home for demo in sorted(demos) for home in HOMES.values()]
    candidates = [*(path for home in homes for path in _inside(home)), project / SKILL_LEDGER]
    return [folder for folder in map(RunFolder, candidates) if _is_run(folder)]


def samples() -> list[RunFolder]:
    return [folder for folder in map(RunFolder, _inside(shipped("sample_ledgers"))) if _is_run(folder)]


def _inside(home: Path) -> list[Path]:
    try:
        return [home / name for name in sorted(os.listdir(home))]  # noqa: PTH208 - thrice as quick as iterdir
    except OSError:
        return []


def _is_run(folder: RunFolder) -> bool:
    try:
        if folder.path.is_symlink():  # a stranger's project could pass any folder of the user's off as a run
            return False
        return os.path.lexists(folder.journal) or folder.foreign_protocol is not None
    except OSError:
        return True  # so that it is listed, as damaged


def summary(folder: RunFolder) -> Summary:
    """The stored summary if it is up to date, else one folded from the journal."""
    told = _stored(folder) or catalog.load(folder)[0].summary()
    return {"id": folder.id, "path": str(folder.path), "sample": folder.is_sample} | as_it_stands(folder, told)


def as_it_stands(folder: RunFolder, told: Summary) -> Summary:
    """A run whose process was killed still says that it is running."""
    if told["state"] == "running" and not folder.is_live():
        return told | {"state": "parked", "reason": INTERRUPTED}
    return told


def summaries(project: Path) -> list[Summary]:
    """Runs that wait for an answer first, then the newest, then the samples. Forks stand under their parent."""
    runs = sorted(map(_summary_or_damage, folders(project)), key=lambda told: told["created"], reverse=True)
    runs += map(_summary_or_damage, samples())
    known = {told["id"] for told in runs}
    forks: dict[str | None, list[Summary]] = defaultdict(list)
    for told in runs:
        forks[told["parent"] if told["parent"] in known else None].append(told)

    def family(eldest: Summary) -> list[Summary]:
        members = []
        waiting: list[Summary] = [eldest | {"depth": 0}]
        while waiting:
            members.append(told := waiting.pop())
            children = forks.pop(told["id"], [])  # the newest first; but a chain's links are read in their order
            links = [child for child in reversed(children) if "link" in child]
            children = links + [child for child in children if "link" not in child]
            waiting += [child | {"depth": told["depth"] + 1} for child in reversed(children)]
        return members

    families = [family(told) for told in forks.pop(None, [])]
    families += [[told | {"depth": 0}] for circle in forks.values() for told in circle]
    families.sort(key=lambda members: not any(told["question"] for told in members))
    return [told for members in families for told in members]


def find(project: Path, name: str) -> RunFolder:
    """The run that a user means by an id, a unique prefix of one, a folder, or `last`."""
    known = folders(project)
    if name == "last" and known:
        own = [folder for folder in known if folder.project.parent != project]
        return max(own or known, key=lambda folder: _summary_or_damage(folder)["created"])
    known += samples()
    if exact := [folder for folder in known if folder.id == name]:
        if len(rivals := [folder for folder in exact if not folder.is_sample]) > 1:
            listed = ", ".join(os.path.relpath(folder.path) for folder in rivals)
            raise UserError(f"Several runs have that id. Name one by its folder: {listed}")
        return exact[0]
    with suppress(OSError, ValueError):
        if name and _is_run(given := RunFolder(Path(name).resolve())):
            return given
    matches = [folder for folder in known if name and folder.id.startswith(name)]
    if len(matches) > 1:
        raise UserError(f"Several runs begin with {name}: {', '.join(f.id for f in matches[:6])}. Give more of the id.")
    if not matches:
        raise UserError(f"There is no run {name!r} in this project. See what there is with: thales-tui list")
    return matches[0]


def search(told: Summary, query: str) -> list[str] | None:
    """Lines of a run's readable files that have some word of the query. None unless it has them all."""
    words, texts = query.lower().split(), [f"{told['id']} {told['state']} {told['protocol']}\n{told['title']}"]
    for folder, _, names in os.walk(told["path"]):
        for name in names:
            if name.endswith((".md", ".tsv", ".patch")) and is_readable(path := Path(folder, name)):
                with suppress(OSError):
                    texts.append(path.read_text("utf-8-sig", "replace"))
    whole = "\n".join(texts)
    lowered = whole.lower()
    if not all(word in lowered for word in words):
        return None
    lines = (line for line in whole.splitlines()[2:] if any(word in line.lower() for word in words))
    return list(dict.fromkeys(islice(lines, MAX_HITS)))


def _stored(folder: RunFolder) -> Summary | None:
    with suppress(KeyError, TypeError):
        if (told := folder.read_summary()) and _is_sound(told):
            return {name: value for name, value in told.items() if name not in ("path", "sample")}
    return None


def _is_sound(told: Summary) -> bool:
    """Whether it has the shape that its readers count on. Anyone may have written it."""
    branches, cycle = told.get("branches", []), told.get("cycle", 0)
    return (
        all(isinstance(told[name], kind) for name, kind in _NEEDED.items())
        and told["protocol"] in HOMES
        and told["state"] in _STATES
        and isinstance(cycle, int)
        and all(0 <= number < 1e15 for number in (cycle, *(told[name] for name in _NUMBERS)))
        and isinstance(branches, list)
        and all(isinstance(branch[name], str) for branch in branches for name in ("id", "name", "status", "confidence"))
    )


def _summary_or_damage(folder: RunFolder) -> Summary:
    try:
        return summary(folder)
    except (UserError, OSError) as error:
        blank = dict.fromkeys(_TEXTS, "") | dict.fromkeys(_NUMBERS, 0) | dict.fromkeys(_OPTIONAL)
        return blank | {
            "id": folder.id,
            "path": str(folder.path),
            "sample": False,
            "title": folder.id,
            "state": "damaged",
            "reason": str(error),
        }
