"""The command line. Commands import what they need when they run, which keeps `--help` and `list` quick."""

import gc
import io
import sys

from thales_tui.errors import UserError
from thales_tui.text import encodable

# We make many objects and few cycles, so the default pace of collection is waste.
GC_THRESHOLD = 15_000


def main() -> None:
    gc.set_threshold(GC_THRESHOLD)
    from thales_tui.cli import evidence, export, look, reason, steer, thread, work  # noqa: F401 - each adds its commands
    from thales_tui.cli.app import FAILED, USAGE, app, explained, say

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for a terminal that is not UTF-8
    try:
        app(args=[encodable(argument) for argument in sys.argv[1:]], prog_name="thales-tui")
    except (UserError, OSError) as error:
        say(explained(error))
        sys.exit(USAGE if isinstance(error, UserError) else FAILED)
