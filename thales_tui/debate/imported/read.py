"""Reading a debate's folder that has no journal. Only the table's header is relied on, and nothing is recounted."""

import csv
import io
import json
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from thales_tui.debate.events import ReportImported, RowImported
from thales_tui.debate.files import TSV
from thales_tui.engine.events import Ended
from thales_tui.errors import UserError
from thales_tui.runs.events import Event, Reading

MAX_BYTES = 50_000_000
MAX_ROWS = 10_000


def read_ledger(folder: Path) -> Reading:
    paths = [path for path in sorted(folder.iterdir()) if _is_report(path)]
    if sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise UserError(f"{folder} holds over {MAX_BYTES // 1_000_000} MB of reports, which is too much to open.")
    texts = {re.sub(r"[^\w .-]", "_", path.name.lower()): path.read_text("utf-8-sig", "replace") for path in paths}
    table = [row for row in _rows(texts.get(TSV, "")) if "".join(row).strip() and not row[0].startswith(("# ", "```"))]
    if len(table) > MAX_ROWS:
        raise UserError(f"{folder / TSV} has over {MAX_ROWS:,} rows, which is too many to open.")
    start = next((index for index, row in enumerate(table) if "round" in map(_name, row)), None)
    if start is None:
        raise UserError(f"{folder / TSV} has no header with a round column. Save it with tabs between its cells.")
    header = [_name(cell) for cell in "\t".join(table[start]).rstrip().split("\t")]
    events: list[Event] = [RowImported(cells=_cells(header, row)) for row in table[start + 1 :]]
    events += [ReportImported(name=name, text=text) for name, text in texts.items()]
    events.append(Ended(state="completed", reason="It has no journal, so its files are shown as they are."))
    time = datetime.fromtimestamp(max(path.stat().st_mtime for path in paths)).astimezone()
    return Reading(_task(texts) or folder.name, [(time, event) for event in events])


def _is_report(path: Path) -> bool:
    named = re.fullmatch(r"\w.*\.(md|tsv|json|jsonl|txt)", path.name, re.IGNORECASE)
    return bool(named) and not path.is_symlink() and path.is_file()


def _rows(text: str) -> list[list[str]]:
    """A spreadsheet quotes its cells. The original does not, so its quotes need not pair up."""
    try:
        return list(csv.reader(io.StringIO(text), delimiter="\t", strict=True))
    except csv.Error:
        return [line.split("\t") for line in text.split("\n")]


def _name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip(' "').lower())


def _cells(header: list[str], row: list[str]) -> dict[str, str]:
    """A tab inside the last cell does not lose the rest of it."""
    return dict(zip(header, [*row[: len(header) - 1], "\t".join(row[len(header) - 1 :]).rstrip("\t")], strict=False))


def _task(texts: dict[str, str]) -> str:
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        handoff = json.loads(texts["handoff.json"])
        return str(handoff.get("config", handoff)["task"])
    return ""
