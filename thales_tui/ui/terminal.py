"""Outliving the terminal, and what is left on it after a crash."""

import os
import re
import traceback
from contextlib import suppress
from typing import Any

from textual.drivers.linux_driver import LinuxDriver

from thales_tui.text import printable

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD")


class _Forgiving:
    """Textual's writing thread dies of an error, and the screen then blocks for ever on its queue."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._file.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._file.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


class Terminal(LinuxDriver):
    def start_application_mode(self) -> None:
        self._file = _Forgiving(self._file)  # type: ignore[assignment]
        super().start_application_mode()  # type: ignore[no-untyped-call]


def is_gone() -> bool:
    """A closed terminal does not always send SIGHUP: a shell may keep that to itself."""
    return not os.isatty(0)


def write_to_nowhere() -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)
    os.close(nowhere)


def crash_report(error: BaseException) -> str:
    """No local variables, unlike Textual's own: they may hold a key, and people paste these in public."""
    report = "".join(traceback.format_exception(getattr(error, "error", None) or error))
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value) >= 8:
            report = report.replace(value, f"${name}")
    return printable(f"{report}\nThe screen stopped on an error of its own. Nothing finished is lost.")
