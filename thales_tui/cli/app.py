"""The Typer application, and the arguments and options that its commands share."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from thales_tui.catalog import library
from thales_tui.drafts import Draft
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.text import printable

if TYPE_CHECKING:
    from thales_tui.catalog.launch import Options
    from thales_tui.debate.setup import Setup

FAILED, USAGE, PARKED = 1, 2, 3
MAX_INPUT_BYTES = 2_000_000
WORK, STEER, LOOK = "Start or go on", "Steer a run", "Look and check"

app = typer.Typer(
    help="Supervise teams of model agents on a hard problem. With no command, it opens the screen.",
    epilog="Exit status: 0 a result, 1 failed or cancelled, 2 wrong usage or input, 3 parked.",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _run_names() -> list[str]:
    """For the shell to complete. It inserts a name unquoted, and a stranger may have named the folder."""
    ids = [folder.id for folder in (*library.folders(Path.cwd()), *library.samples())]
    return ["last", *(name for name in ids if re.fullmatch(r"\w[\w.-]*", name))]


RunName = Annotated[
    str,
    typer.Argument(metavar="RUN", help="An id, a unique prefix of one, a folder, or last.", autocompletion=_run_names),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Headless = Annotated[bool, typer.Option("--headless", help="No screen: progress on stderr, the result on stdout.")]
Wait = Annotated[bool, typer.Option("--wait", help="Headless: stay up for an answer instead of parking.")]
Model = Annotated[str | None, typer.Option(help="The model for every role that has none of its own.")]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="Another server with the Messages API.")]
Budget = Annotated[float | None, typer.Option(metavar="USD", help="The most that the whole run may cost.")]
TokenCap = Annotated[int | None, typer.Option(metavar="N", help="The limit for a model with no known price.")]
Allow = Annotated[
    list[str] | None, typer.Option(metavar="PREFIX", help="With no sandbox: run commands that begin so, unasked.")
]
Attach = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="A text file or a PDF for agents to read.")]
Source = Annotated[str | None, typer.Option("--from", metavar="RUN", help="Start from another run's result.")]
NoWeb = Annotated[bool, typer.Option("--no-web", help="Keep agents off the web.")]
Trust = Annotated[bool, typer.Option("--trust", help="Allow what the project's settings or the run ask for.")]


def find(name: str) -> RunFolder:
    return library.find(Path.cwd(), name)


def options(trust: bool = False, attach: list[Path] | None = None, **flags: object) -> "Options":
    from thales_tui.catalog.launch import Options

    return Options(flags, trust, attach or ())


def show(
    folder: RunFolder | None = None, drive: "Options | None" = None, replay: bool = False, form: "Setup | None" = None
) -> NoReturn:
    """Open the screen, on the library or on a run."""
    if not has_terminal():
        raise UserError("The screen needs a terminal. For commands that work without one: thales-tui --help")
    if folder:
        folder.protocol()  # what is no run at all is one line, before there is a screen
    from thales_tui.ui.app import ThalesApp

    raise typer.Exit(ThalesApp(folder.project if folder else Path.cwd(), folder, drive, replay, form).show())


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


@contextmanager
def typed(argument: str, what: str) -> Iterator[str]:
    """The argument, or standard input for `-`. No shell history holds that, so it is kept if it is refused."""
    text = _standard_input() if argument == "-" else argument
    try:
        yield text
    except (UserError, OSError) as error:
        if argument == "-" and text.strip() and (draft := Draft(Path.cwd(), what)).write(text):
            raise UserError(f"{explained(error)}\nYour {what} is kept in {draft.path}") from None
        raise


def explained(error: UserError | OSError) -> str:
    if isinstance(error, UserError):
        return str(error)
    where = f"{error.filename}: " if error.filename else ""
    return f"{where}{error.strerror or error}. Put that right, and try again."


def _standard_input() -> str:
    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1) if sys.stdin else b""
    if len(data) > MAX_INPUT_BYTES:
        raise UserError(f"Standard input is over {MAX_INPUT_BYTES:,} bytes. Put the bulk in a file, and point to that.")
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise UserError("Standard input is not UTF-8 text. Save it as UTF-8, and try again.") from None


def out(text: str) -> None:
    print(printable(text), flush=True)


def say(text: str) -> None:
    """Progress. A run outlives a terminal or a pipe that has gone away."""
    with suppress(OSError):
        print(printable(text), file=sys.stderr, flush=True)
