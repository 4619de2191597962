"""A run as one file to hand to someone: Markdown, HTML or JSON. The run itself is only read."""

from pathlib import Path

from thales_tui.catalog.export import plain
from thales_tui.catalog.export.page import as_html
from thales_tui.catalog.export.report import report_of
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder
from thales_tui.text import printable

FORMATS = {"md": plain.as_markdown, "html": as_html, "json": plain.as_json}


def export(folder: RunFolder, format: str, full: bool) -> str:
    if format not in FORMATS:
        raise UserError(f"There is no format {format!r}. Choose from: {', '.join(FORMATS)}.")
    report = report_of(folder, full)
    with report.run.consistent():
        return printable(FORMATS[format](report))


def format_for(path: Path | None) -> str:
    suffix = path.suffix.lower()[1:] if path else ""
    return {"htm": "html", "html": "html", "json": "json"}.get(suffix, "md")


def check_destination(folder: RunFolder, path: Path) -> None:
    """Compares folders by identity, so that neither a link nor letter case can lead into the run."""
    if any(parent.exists() and parent.samefile(folder.path) for parent in path.resolve().parents):
        raise UserError(f"{path} is inside the run, which an export never changes. Choose a place outside it.")
