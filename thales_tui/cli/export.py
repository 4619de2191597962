"""The command that writes a run out as one file."""

from pathlib import Path
from typing import Annotated

import typer

from thales_tui.cli import app as shared
from thales_tui.cli.app import LOOK, app, out, say


@app.command(rich_help_panel=LOOK)
def export(
    name: shared.RunName,
    format: Annotated[
        str | None, typer.Option(metavar="md|html|json", help="By default, what the output's suffix says, else md.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Add the whole ledger, with its source code and logs.")] = False,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here.")] = None,
) -> None:
    """Write a run's result, and the evidence that it quotes, as one file."""
    from thales_tui.catalog import export as exporting
    from thales_tui.catalog.export.report import FULL

    folder = shared.find(name)
    text = exporting.export(folder, (format or exporting.format_for(output)).lower(), full)
    if output:
        exporting.check_destination(folder, output)
        output.write_text(text, encoding="utf-8")
        say(f"Wrote {output}")
    else:
        out(text.rstrip("\n"))
    if full:
        say(FULL)
