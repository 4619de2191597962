"""A run's readable files, kept in step with its journal without losing anything typed into them."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, count
from pathlib import Path

from thales_tui.errors import UserError
from thales_tui.runs.folder import write_at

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
    """Paths are plain strings here: this runs after every step, and pathlib would double its cost."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._written: dict[str, _Written] = {}
        self._gone: set[str] = set()
        self._changed: set[str] = set()

    def update(self, files: Files, left_by_us: Callable[[str, bytes], bool] | None = None) -> Iterator[Edit]:
        """Write the files. One that a person changed is first set aside, and reported."""
        for name, pieces in files.items():
            if pieces is None and name in self._gone:
                continue
            path, known = f"{self._root}/{name}", self._written.get(name)
            if known is None and (".." in name.split("/") or "\0" in name):  # only a forged journal gives such a name
                raise UserError(f"The journal in {self._root} names a file outside the run: {name[:200]!r}.")
            stamp = _stamp(path)
            if stamp is None:
                known = _Written([], [0], None)
                if blocker := self._in_the_way_of(name):
                    yield self._set_aside(blocker, "")
            elif known is None or known.stamp != stamp:
                theirs = Path(path).read_bytes() if Path(path).is_file() else None
                ours = "".join(known.pieces if known else pieces or ())
                if pieces is not None and theirs == "".join(pieces).encode():
                    known = _laid_out(pieces, stamp)  # or every resume would touch every file
                else:
                    known = _Written([], [0], None)
                    # An empty file is what a power cut leaves, and holds nothing to keep.
                    if theirs is None or not (
                        theirs in (b"", ours.encode()) or (left_by_us and left_by_us(name, theirs))
                    ):
                        yield self._set_aside(name, ours)
            if pieces is None:
                Path(path).unlink(missing_ok=True)
                self._written.pop(name, None)
                self._gone.add(name)
            else:
                self._written[name] = written = _write(path, list(pieces), known)
                if written is not known:
                    self._changed.add(name)
                self._gone.discard(name)

    def edited(self) -> Files:
        """The files that something else has touched since we wrote them, as they should be."""
        return {
            name: known.pieces for name, known in self._written.items() if known.stamp != _stamp(f"{self._root}/{name}")
        }

    def changed(self) -> Iterator[bytes]:
        """What is now in each file that we wrote to."""
        return ("".join(known.pieces).encode() for name, known in self._written.items() if name in self._changed)

    def _in_the_way_of(self, name: str) -> str | None:
        """A file that stands where we need a folder."""
        top, below, _ = name.partition("/")
        return top if below and (self._root / top).is_file() else None

    def _set_aside(self, name: str, ours: str) -> Edit:
        path = self._root / name
        theirs = path.read_text("utf-8-sig", "replace") if path.is_file() else ""
        (self._root / "_edited").mkdir(exist_ok=True)
        places = (f"_edited/{path.stem}-{number}{path.suffix}" for number in count(1))
        kept_as = next(place for place in places if not (self._root / place).exists())
        path.replace(self._root / kept_as)
        return Edit(name, kept_as, _added_lines(theirs, ours))


def _added_lines(theirs: str, ours: str) -> str:
    known = {line.rstrip() for line in ours.splitlines()}
    return "\n".join(line for line in theirs.splitlines() if line.strip() and line.rstrip() not in known)


def _laid_out(pieces: Sequence[str], stamp: tuple[int, int]) -> _Written:
    return _Written(list(pieces), [0, *accumulate(len(piece.encode()) for piece in pieces)], stamp)


def _write(path: str, pieces: list[str], known: _Written) -> _Written:
    if pieces == known.pieces and known.stamp:
        return known
    kept = _common_length(pieces, known.pieces)
    ends, fresh = known.ends[: kept + 1], [piece.encode() for piece in pieces[kept:]]
    if known.stamp is None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o666)
    try:
        write_at(descriptor, b"".join(fresh), ends[-1])
        ends[-1:] = accumulate(map(len, fresh), initial=ends[-1])
        if known.stamp is None or ends[-1] < known.ends[-1]:
            os.ftruncate(descriptor, ends[-1])
        status = os.fstat(descriptor)
    finally:
        os.close(descriptor)
    return _Written(pieces, ends, (status.st_mtime_ns, status.st_size))


def _common_length(new: list[str], old: list[str]) -> int:
    """Nearly always a file has grown at its end, or just above its last piece."""
    for length in (len(old), len(old) - 1):
        if new[:length] == old[:length]:
            return length
    return next((index for index, (a, b) in enumerate(zip(new, old, strict=False)) if a != b), len(new))


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_mtime_ns, status.st_size
