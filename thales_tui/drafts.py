"""Typed text that has not reached a journal yet, kept so that an error or a crash cannot lose it."""

import hashlib
from contextlib import suppress
from pathlib import Path

from thales_tui.paths import state_folder
from thales_tui.text import encodable


class Draft:
    def __init__(self, owner: Path, name: str) -> None:
        """`owner` is the project or the run that the text was typed for."""
        folder = hashlib.sha256(bytes(owner)).hexdigest()[:12]
        self.path = state_folder() / "drafts" / folder / f"{name}.txt"

    def read(self) -> str:
        with suppress(OSError):
            return self.path.read_text("utf-8", "replace")
        return ""

    def write(self, text: str) -> bool:
        """An empty text discards the draft. False if it could not be kept."""
        try:
            if text:
                self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                self.path.write_text(encodable(text), "utf-8")
            else:
                self.path.unlink(missing_ok=True)
        except OSError:
            return False
        return True
