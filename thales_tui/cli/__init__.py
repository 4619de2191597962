"""The command line. Commands import what they need when they run, which keeps `--help` and `list` quick."""

import sys

from thales_tui.errors import UserError
from thales_tui.text import encodable, printable


def main() -> None:
    from thales_tui.cli import look, steer, work  # noqa: F401 - each adds its commands
    from thales_tui.cli.app import USAGE, app

    try:
        app(args=[encodable(argument) for argument in sys.argv[1:]], prog_name="thales-tui")
    except UserError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(USAGE)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(printable(f"{where}{error.strerror or error}. Put that right, and try again."), file=sys.stderr)
        sys.exit(1)
