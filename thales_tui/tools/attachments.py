"""The user's own documents: read once when the run starts, then by page."""

import asyncio
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from thales_tui.errors import UserError
from thales_tui.text import encodable, one_line, plural
from thales_tui.tools.base import Arguments, Context, Output, Tool, ToolError
from thales_tui.tools.events import Attached, Evidence
from thales_tui.tools.pages import pages_of, single_page

FOLDER = "attachments"
MAX_BYTES = 50_000_000
MAX_FILES = 100
MAX_TOTAL_BYTES = 200_000_000
MAX_TOTAL_CHARACTERS = 50_000_000
MAX_HITS = 100


@dataclass(frozen=True)
class Attachment:
    event: Attached
    data: bytes

    @property
    def warning(self) -> str | None:
        pages, name = self.event.pages, self.event.name
        if not (blank := sum(not page.strip() for page in pages)):
            return None
        which = (
            f"{name} is only a scan, with no text layer"
            if blank == len(pages)
            else f"{name} has {plural(blank, 'page')} with no text layer"
        )
        return f"{which}. Claude models can look at such pages but not quote them; other models leave them unread."


def read_attachments(paths: Sequence[Path], most_characters: int = MAX_TOTAL_CHARACTERS) -> list[Attachment]:
    """Raises UserError, naming the file and the cause."""
    if len(paths) > MAX_FILES or sum(map(_size_of, paths)) > MAX_TOTAL_BYTES:
        raise UserError(f"Attach at most {MAX_FILES} files, and {MAX_TOTAL_BYTES // 1_000_000} MB in all.")
    read: dict[str, Attachment] = {}
    total = 0
    for path in paths:
        data = _bytes_of(path)
        pages = pages_of(path, data)
        if (total := total + sum(map(len, pages))) > most_characters:
            raise UserError(
                f"With {path}, the attachments have over {most_characters:,} characters of text, "
                "the most for this kind of run. Attach the parts that matter."
            )
        name = one_line(encodable(path.name))
        while name in read:
            name = f"2-{name}"
        read[name] = Attachment(Attached(name=name, pages=pages), data)
    return list(read.values())


def copy_attachments(names: Iterable[str], run: Path, to: Path) -> None:
    """For commands to read. A stranger's run may hold a link to any file of the user's, so none is followed."""
    (to / FOLDER).mkdir(parents=True, exist_ok=True)
    for name in names:
        path = run.resolve() / FOLDER / name
        if path.resolve() == path and path.is_file():
            shutil.copyfile(path, to / FOLDER / name)


def _size_of(path: Path) -> int:
    if not path.is_file():
        raise UserError(f"There is no file {path} to attach. Check its name.")
    if (size := path.stat().st_size) > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES // 1_000_000} MB. Attach the part that matters.")
    return size


def _bytes_of(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None


class ReadAttachment(Arguments):
    name: str
    page: int = Field(1, ge=1)


class SearchAttachments(Arguments):
    words: str = Field(min_length=1, description="Found in any case, as written.")


async def _read(arguments: ReadAttachment, context: Context) -> Output:
    bench, name, number = context.bench, arguments.name, arguments.page
    if number > bench.lab.attachments.get(name, 0):
        listed = ", ".join(f"{each} ({plural(pages, 'page')})" for each, pages in bench.lab.attachments.items())
        raise ToolError(f"There is no such page. The attachments: {listed or 'none'}.")
    title = f"{name}, page {number} of {bench.lab.attachments[name]}"
    if (text := bench.lab.pages_of(bench.journal, name)[number - 1]).strip():
        return Output(text, Evidence(kind="page", title=title, path=name))
    if context.takes_pdf and (pdf := await asyncio.to_thread(single_page, bench.folder.path / FOLDER / name, number)):
        return Output(f"{title} has no text layer. Here is the page itself; it cannot be quoted.", pdf=pdf)
    raise ToolError(f"{title} has no text layer, and is unread. Say so if it matters.")


async def _search(arguments: SearchAttachments, context: Context) -> Output:
    lab, wanted, hits = context.bench.lab, one_line(arguments.words).lower(), []
    for name in lab.attachments:
        for number, page in enumerate(map(one_line, lab.pages_of(context.bench.journal, name)), 1):
            if (at := page.lower().find(wanted)) >= 0:
                hits.append(f"{name}, page {number}: …{page[max(0, at - 80) : at + 160]}…")
    more = [f"[{len(hits) - MAX_HITS} more pages]"] * (len(hits) > MAX_HITS)
    return Output("\n".join(hits[:MAX_HITS] + more) or "No page has those words.")


ATTACHMENT_TOOLS = (
    Tool(
        "read_attachment",
        "Read one page of a file that the user attached. Commands find the files in $ATTACHMENTS.",
        ReadAttachment,
        _read,
    ),
    Tool("search_attachments", "Find the pages of the attachments that have some words.", SearchAttachments, _search),
)
