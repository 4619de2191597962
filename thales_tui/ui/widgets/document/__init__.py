"""A scrolling view for any text that grows."""

from thales_tui.ui.widgets.document.parts import Code, Markdown, Part, Plain, labelled, link
from thales_tui.ui.widgets.document.view import Document

__all__ = ["Code", "Document", "Markdown", "Part", "Plain", "labelled", "link"]
