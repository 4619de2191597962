"""Telling the user, by a command of their choice, that a run needs them."""

import os
import subprocess
import threading
from contextlib import suppress

from thales_tui.config import Settings
from thales_tui.engine.events import QuestionOpened
from thales_tui.runs.folder import RunFolder
from thales_tui.text import one_line, printable
from thales_tui.tools.processes import watched

TIME_LIMIT = 10


def notify(settings: Settings, folder: RunFolder, question: QuestionOpened) -> None:
    """The question's title is the command's last argument, and never meets a shell."""
    if not settings.notify:
        return
    with suppress(OSError):
        process = subprocess.Popen(
            watched([*settings.notify, f"thales-tui: {printable(one_line(question.title))}"]),
            env=os.environ | {"THALES_RUN": str(folder.path)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        # A run that parks at the question exits at once, but for this thread.
        threading.Thread(target=_reap, args=(process,), daemon=False).start()


def _reap(process: subprocess.Popen[bytes]) -> None:
    with process, suppress(subprocess.TimeoutExpired):
        try:
            process.wait(TIME_LIMIT)
        finally:
            process.kill()
