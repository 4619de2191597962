"""Every look at the disk: kept within bounds, and remembered so that a change is cheap to notice."""

import os
import stat
import time
from pathlib import Path

from thales_tui.errors import UserError

MAX_FILE_BYTES = 1_000_000
MAX_FILES = 2_000
MAX_TOTAL_BYTES = 20_000_000
_CLOCK_TICK_NS = 20_000_000

Stamp = tuple[int, int, int, int]


class TooLarge(Exception):
    """The configuration as a whole is past a limit. Not a `UserError`, so that no one entry takes the blame."""


def _stamp(path: str) -> Stamp | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (this is the hot path, and Path.stat is slower)
    except (OSError, ValueError):
        return None
    return status.st_ctime_ns, status.st_size, status.st_ino, status.st_mode


class Files:
    def __init__(self) -> None:
        self._began = time.time_ns()
        self._stamps: dict[str, Stamp | None] = {}
        self._folders: dict[str, bool] = {}
        self._texts: dict[Path, str] = {}
        self._bytes = 0
        self._too_fresh = False

    def unchanged(self) -> bool:
        return (
            not self._too_fresh
            and all(_stamp(path) == stamp for path, stamp in self._stamps.items())
            and all(os.path.isdir(path) == was for path, was in self._folders.items())  # noqa: PTH112
        )

    def is_folder(self, path: Path) -> bool:
        return self._folders.setdefault(str(path), os.path.isdir(path))  # noqa: PTH112 (never raises)

    def exists(self, path: Path) -> bool:
        return self._watch(path) is not None

    def listing(self, folder: Path) -> list[Path]:
        """Hidden names are left out: they are editors' locks and the like."""
        if not self.is_folder(folder):
            return []
        self._watch(folder)
        try:
            paths = [path for path in folder.iterdir() if not path.name.startswith(".")]
        except OSError as error:
            raise UserError(f"{folder} cannot be listed: {error.strerror}.") from None
        if len(paths) > MAX_FILES:
            raise TooLarge(f"{folder} holds over {MAX_FILES:,} files")
        return sorted(paths)

    def read(self, path: Path, within: Path | None) -> str:
        """`within` is the real folder that `path` must lie in, once its links are followed."""
        stamp = self._watch(path)
        if within and not real(path).is_relative_to(within):
            raise UserError(f"{path} leads outside {within}. Put the file itself there.")
        if path in self._texts:
            return self._texts[path]
        if stamp is None:
            raise UserError(f"{path} does not exist.")
        _, size, _, mode = stamp
        if not stat.S_ISREG(mode):  # reading a pipe or a device would never end
            raise UserError(f"{path} is not a plain file.")
        if size > MAX_FILE_BYTES:
            raise UserError(f"{path} is over {MAX_FILE_BYTES:,} bytes. Make it smaller.")
        self._bytes += size
        if self._bytes > MAX_TOTAL_BYTES or len(self._texts) >= MAX_FILES:
            raise TooLarge(f"it is over {MAX_FILES:,} files or {MAX_TOTAL_BYTES:,} bytes")
        try:
            return self._texts.setdefault(path, path.read_text("utf-8-sig"))
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise UserError(f"{path}, line {line}: this is not UTF-8 text. Save it as UTF-8.") from None
        except OSError as error:
            raise UserError(f"{path} cannot be read: {error.strerror}.") from None

    def _watch(self, path: Path) -> Stamp | None:
        stamp = self._stamps.setdefault(str(path), _stamp(str(path)))
        # A second write within one tick of the file system's clock would leave the stamp as it is.
        if stamp and self._began - _CLOCK_TICK_NS < stamp[0] <= time.time_ns():
            self._too_fresh = True
        return stamp


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, this bears a loop of links."""
    return Path(os.path.realpath(path))
