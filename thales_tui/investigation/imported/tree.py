"""The texts in a ledger's folder. No link is followed, and nothing is written."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from thales_tui.errors import UserError
from thales_tui.runs.folder import SUMMARY
from thales_tui.text import encodable
from thales_tui.tools.pages import COLOUR_CODE

MAX_FILES = 5_000
MAX_BYTES = 50_000_000
MAX_LINES = 1_000_000
STRAY_NULS = 8  # with more, a file is not text
# What pasting and appending leave behind: colour codes, NULs, and a byte order mark in mid-file.
_LITTER = re.compile(rf"{COLOUR_CODE.pattern}|[\x00\ufeff]")


@dataclass
class Tree:
    modified: datetime
    texts: dict[str, str] = field(default_factory=dict)  # by path; each reader takes its own, and the rest are stray
    warnings: list[str] = field(default_factory=list)

    def take(self, name: str) -> str:
        """A top-level file, however its name is spelt: `Ruled-Out.md` is `ruled_out.md`."""
        spellings = [path for path in self.texts if _plain(path) == _plain(name)]
        if not spellings:
            self.warnings.append(f"{name} is missing.")
            return ""
        chosen = name if name in spellings else spellings[0]
        if len(spellings) > 1:
            self.warnings.append(f"{' and '.join(spellings)} are two spellings of one file. {chosen} was read.")
        return self.texts.pop(chosen)


def _plain(path: str) -> str:
    return re.sub(r"\.(md|markdown|txt)|[ _-]", "", path.lower())


def read_tree(folder: Path) -> Tree:
    try:
        tree = Tree(datetime.fromtimestamp(folder.stat().st_mtime).astimezone())
        entries = sorted(_entries(folder), key=lambda entry: entry.path)
        if sum(entry.stat(follow_symlinks=False).st_size for entry in entries) > MAX_BYTES:
            raise _too_large(folder, f"{MAX_BYTES // 1_000_000} MB")
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from None
    for entry in entries:
        _read(tree, entry, encodable(os.path.relpath(entry.path, folder)))
    if sum(text.count("\n") for text in tree.texts.values()) > MAX_LINES:
        raise _too_large(folder, f"{MAX_LINES:,} lines")
    return tree


def _too_large(folder: Path, limit: str) -> UserError:
    return UserError(f"{folder} holds more than {limit}, the limit for a ledger. Move out what is not part of it.")


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    waiting, seen = [str(folder)], 0
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if (seen := seen + 1) > MAX_FILES:
                    raise _too_large(folder, f"{MAX_FILES:,} files")
                if entry.name.startswith(".") or entry.name == SUMMARY:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
                else:
                    yield entry


def _read(tree: Tree, entry: os.DirEntry[str], name: str) -> None:
    if not entry.is_file(follow_symlinks=False):
        tree.warnings.append(f"{name} is a link or a special file, so it was not read.")
        return
    try:
        descriptor = os.open(entry.path, os.O_RDONLY | os.O_NOFOLLOW)
        with os.fdopen(descriptor, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_BYTES)
    except OSError as error:
        tree.warnings.append(f"{name} could not be read: {error.strerror}.")
        return
    if text.count("\0") > STRAY_NULS:
        tree.warnings.append(f"{name} is not UTF-8 text, so it was not read. If it is text, save it as UTF-8.")
        return
    if "\ufffd" in text:
        tree.warnings.append(f"{name} has characters that are not UTF-8. They are shown as \ufffd.")
    tree.texts[name] = _LITTER.sub("", text)
