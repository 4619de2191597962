"""Sending a command to a run, by the same route from the screen and from another terminal."""

import time
from contextlib import suppress
from typing import Any

from thales_tui.engine.events import Command
from thales_tui.engine.recorder import Recorder
from thales_tui.engine.run import Protocol, Run
from thales_tui.errors import UserError
from thales_tui.runs import inbox
from thales_tui.runs.folder import Busy, RunFolder

PATIENCE = 30


def send(folder: RunFolder, protocol: Protocol[Any], command: Command) -> Run[Any]:
    """Return the run once the command is in its journal. Raises UserError if it was refused. Blocks."""
    folder.check_writable()
    run, journal = protocol.load(folder)
    if command.id not in run.commands:
        run.admit(command)
        inbox.post(folder, command)
    deadline = time.monotonic() + PATIENCE
    while command.id not in run.commands:
        if time.monotonic() > deadline:
            raise UserError("The run's process is not responding. It will take the command when it next can.")
        if folder.is_live():
            time.sleep(0.02)
        else:
            with suppress(Busy), Recorder(folder, protocol, patience=0) as recorder:
                recorder.take_commands()
        run.follow(journal)
    if refusal := run.commands[command.id]:
        raise UserError(refusal)
    return run
