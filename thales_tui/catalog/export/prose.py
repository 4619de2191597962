"""Markdown from outside, with its structure kept and everything that could load or link shown as text."""

import re
from collections.abc import Container

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from markupsafe import Markup, escape

from thales_tui.text import code_span, fenced, one_line, printable, quoted
from thales_tui.tools.evidence import EVIDENCE_ID

_PARSER = MarkdownIt("js-default", {"breaks": True}).disable(
    ["link", "image", "autolink", "reference", "entity", "strikethrough"]
)
_SPECIAL = re.compile(
    r"[\\`*<|~$@]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(:]|:(?=//)|(?<=www)\."  # anywhere
    r"|^[#>+=-]|(?<= )#+$"  # at the ends of a line
)


def _parse(text: str) -> list[Token]:
    tokens = _PARSER.parse(printable(text))
    for token in tokens:
        for child in token.children or ():
            if child.tag in ("em", "strong") and child.markup.startswith("_"):  # as in __init__.py
                child.type, child.tag, child.nesting, child.content = "text", "", 0, child.markup
    return tokens


def linked(text: str, ids: Container[str]) -> Markup:
    """Plain text as HTML, in which each of `ids` leads to its evidence."""
    link = '<a class="ref" href="#{0}">{0}</a>'
    return Markup(EVIDENCE_ID.sub(lambda name: link.format(name[0]) if name[0] in ids else name[0], escape(text)))


def to_html(text: str, ids: Container[str]) -> Markup:
    tokens = _parse(text)
    for token in tokens:
        for child in token.children or ():
            if child.type == "text":
                child.type, child.content = "html_inline", str(linked(child.content, ids))
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def literal(text: str) -> str:
    """Markdown that shows `text` as written, on one line."""
    return _escaped(one_line(printable(text)))


def _escaped(text: str) -> str:
    return re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", text))


def to_markdown(text: str) -> str:
    """Written afresh from the parsed tree, so that a reader who parses the original otherwise is safe too."""
    return _blocks(SyntaxTreeNode(_parse(text)))


def _blocks(parent: SyntaxTreeNode) -> str:
    written = ""
    for node in parent.children:
        before = node.previous_sibling
        tight = before and before.hidden and node.type == "bullet_list"
        written += ("" if not before else "\n" if tight else "\n\n") + _block(node)
    return written


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "heading":
            return f"{'#' * int(node.tag[1])} {one_line(_inline(node))}"
        case "fence" | "code_block":
            return fenced(node.content.removesuffix("\n"), node.info if node.info.isalnum() else "")
        case "blockquote":
            return quoted(_blocks(node))
        case "hr":
            return "***"
        case "bullet_list":
            return "\n".join(_item("- ", item) for item in node.children)
        case "ordered_list":
            return "\n".join(
                _item(f"{n}. ", item) for n, item in enumerate(node.children, int(node.attrs.get("start", 1)))
            )
        case "table":
            head, *body = ([_inline(cell) for cell in row.children] for part in node.children for row in part.children)
            return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *body])
    return _inline(node)


def _item(bullet: str, item: SyntaxTreeNode) -> str:
    return bullet + _blocks(item).replace("\n", "\n" + " " * len(bullet))


def _inline(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text":
            return _escaped(node.content)
        case "code_inline" if node.content.strip():
            # A bar would end a table's cell, and let the rest out of the span.
            return _escaped(node.content) if "|" in node.content else code_span(node.content)
        case "softbreak" | "hardbreak":
            return "  \n"
    inside = "".join(map(_inline, node.children))
    return f"{node.markup}{inside}{node.markup}" if node.type in ("em", "strong") else inside
