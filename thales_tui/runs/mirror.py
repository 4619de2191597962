"""A run's readable files, kept in step with its journal without losing anything typed into them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

# A file's text in pieces, so that only what follows the first changed piece is written. None removes it.
Files = Mapping[str, Sequence[str] | None]


@dataclass(frozen=True)
class Edit:
    name: str
    kept_as: str
    added: str


@dataclass
class _Written:
    pieces: list[str]
    ends: list[int]
    stamp: tuple[int, int] | None


class Mirror:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._written: dict[str, _Written] = {}

    def update(self, files: Files) -> Iterator[Edit]:
        """Write the files. One that a person changed is first set aside, and reported."""
        for name, pieces in files.items():
            path = self._root / name
            known = self._written.get(name)
            if known is None or known.stamp != _stamp(path):
                ours = "".join(known.pieces if known else pieces or _renamed(name, files))
                theirs = path.read_text("utf-8-sig", "replace") if path.is_file() else None
                if theirs is not None and (added := _added_lines(theirs, ours)):
                    yield Edit(name, self._set_aside(path), added)
                known = _Written([], [0], None)
                if pieces is not None and theirs == "".join(pieces):
                    # Rewriting an intact file would make every resume touch every file.
                    self._written[name] = _Written([theirs], [0, path.stat().st_size], _stamp(path))
                    continue
            if pieces is None:
                path.unlink(missing_ok=True)
                self._written.pop(name, None)
            else:
                self._written[name] = _write(path, list(pieces), known)

    def edited(self) -> Files:
        """The files that something else has touched since we wrote them, as they should be."""
        return {name: known.pieces for name, known in self._written.items() if known.stamp != _stamp(self._root / name)}

    def _set_aside(self, path: Path) -> str:
        (self._root / "_edited").mkdir(exist_ok=True)
        names = (f"_edited/{path.stem}-{number}{path.suffix}" for number in count(1))
        name = next(name for name in names if not (self._root / name).exists())
        path.replace(self._root / name)
        return name


def _renamed(name: str, files: Files) -> Sequence[str]:
    """What a file that is to go may hold without having been edited: the text of those that stay."""
    return [piece for other, pieces in files.items() if other != name for piece in pieces or ()]


def _added_lines(theirs: str, ours: str) -> str:
    if ours.startswith(theirs):  # intact, or cut short by a crash
        return ""
    known = {line.rstrip() for line in ours.splitlines()}
    return "\n".join(line for line in theirs.splitlines() if line.strip() and line.rstrip() not in known)


def _write(path: Path, pieces: list[str], known: _Written) -> _Written:
    kept = len(known.pieces)
    if pieces[:kept] != known.pieces:
        pairs = enumerate(zip(pieces, known.pieces, strict=False))
        kept = next((index for index, (new, old) in pairs if new != old), len(pieces))
    ends = known.ends[: kept + 1]
    if known.stamp is None:
        path.parent.mkdir(parents=True, exist_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666), "wb") as file:
        file.seek(ends[-1])
        for piece in pieces[kept:]:
            ends.append(ends[-1] + file.write(piece.encode()))
        file.truncate()
    return _Written(pieces, ends, _stamp(path))


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size
