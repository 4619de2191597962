"""A text file or a PDF, as the text of its pages."""

import base64
import io
import logging
import re
from pathlib import Path

from thales_tui.errors import UserError
from thales_tui.text import encodable, one_line

MAX_CHARACTERS = 10_000_000  # of text in one file: escaped, it still fits a line of the journal
MAX_PAGES = 3_000
MAX_PAGE_BYTES = 5_000_000
PAGE_CHARACTERS = 12_000  # of a text file
COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")  # in a saved log, it would split what is searched for or quoted


def pages_of(path: Path, data: bytes) -> list[str]:
    """Raises UserError, naming the file and the cause."""
    is_pdf = data.startswith(b"%PDF-") or path.suffix.lower() == ".pdf"
    pages = _pdf_pages(path, data) if is_pdf else _text_pages(path, data)
    if len(pages) > MAX_PAGES:
        raise UserError(f"{path} has over {MAX_PAGES:,} pages. Attach the part that matters.")
    if sum(map(len, pages)) > MAX_CHARACTERS:
        raise UserError(f"{path} has over {MAX_CHARACTERS:,} characters of text. Attach the part that matters.")
    return pages


def _text_pages(path: Path, data: bytes) -> list[str]:
    try:
        text = COLOUR_CODE.sub("", io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read())
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UserError(f"{path} is neither a PDF nor UTF-8 text. Save it as one of those.")
    if not text.strip():
        raise UserError(f"{path} is empty, so there is nothing to attach.")
    pages, start = [], 0
    while start < len(text):
        end = start + PAGE_CHARACTERS
        end = text.rfind("\n", start, end) + 1 or end if end < len(text) else end
        pages.append(text[start:end])
        start = end
    return [page for page in pages if page.strip()]


def _pdf_pages(path: Path, data: bytes) -> list[str]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            raise UserError(f"{path} is encrypted. Save a copy without its password, and attach that.")
        if len(reader.pages) > MAX_PAGES:
            return [""] * len(reader.pages)
        pages, characters = [], 0
        for page in reader.pages:
            pages.append(encodable(page.extract_text()))
            if (characters := characters + len(pages[-1])) > MAX_CHARACTERS:
                break  # enough to be refused
    except UserError:
        raise
    except Exception as error:  # a damaged file can raise anything from inside the parser
        raise UserError(f"{path} is a damaged PDF ({one_line(str(error), 100)}). Get or export it again.") from None
    if not pages:
        raise UserError(f"{path} is a damaged PDF (it has no pages). Get or export it again.")
    return pages


def single_page(path: Path, number: int) -> str:
    """One page as a PDF of its own, in base64. Empty if that cannot be made, or is too large to send."""
    import pypdf

    writer, page = pypdf.PdfWriter(), io.BytesIO()
    try:
        writer.add_page(pypdf.PdfReader(path).pages[number - 1])
        writer.write(page)
    except Exception:
        return ""
    return base64.b64encode(page.getvalue()).decode() if page.tell() <= MAX_PAGE_BYTES else ""
