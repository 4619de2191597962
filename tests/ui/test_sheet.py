"""Splitting and rendering, without an app."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from textual.content import Content

from tests.ui.host import LINKS
from thales_tui.text import printable
from thales_tui.ui.widgets.document import Code, Markdown, Plain
from thales_tui.ui.widgets.document.blocks import MAX_CHARACTERS, OPEN_BLOCKS
from thales_tui.ui.widgets.document.inline import inline
from thales_tui.ui.widgets.document.sheet import Place, Sheet

PIECES = [
    *("\n", "\n\n", " ", "\t", "\r\n", "# ", "- ", "1. ", "> ", "---", "*", "**", "_", "`", "|", "\\", "+"),
    *("```", "```python\n", "\n```\n", "~~~diff\n", '"""', "a | b\n", "|-|:-:|\n", "[x](y)", "E14", "[/b]"),
    *(
        "漢字",
        "e\u0301",
        "👩\u200d🔬",
        "\u200d",
        "\x1b[2J",
        "\ud800",
        "word " * 70,
        "x" * 2100,
        "line\n" * 19,
    ),
    "| 1 | 2 |\n" * 20,
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
KINDS = st.sampled_from([Markdown, Markdown, Plain, lambda text: Code(text, "diff")])


def sheet_of(*parts, width=40):
    sheet = Sheet(LINKS)
    sheet.resize(width)
    sheet.replace_from(0, parts)
    return sheet


def rows(*parts, width=40):
    return [(row.gutter + row.text).rstrip() for _, row in sheet_of(*parts, width=width).rows_from(Place(0, 0))]


def styles(content):
    return [(content.plain[start:end], style) for start, end, style in content.spans]


@pytest.mark.parametrize(
    "text",
    [
        "<foo> and </foo> &amp; <https://example.org>",
        "test_a[case-1] list[int] [/tmp/x] [@click=app.quit]x[/] f[$x]",
        "__init__.py, __main__ and _private_name or obj._x_",
        "a*b*c and 2**8 + 3**2 and 2 * 3 * 4",
        "f(*args, **kwargs) and g(*more, **rest)",
        "src/**/*.py or *.txt and tests/*",
        r"C:\Users\me and \d+\.\d+",
        "handlers[name](event)",
        "#123 is not a heading",
    ],
)
def test_code_like_text_shows_as_written(text):
    assert rows(Markdown(text), width=100) == [text]


def test_inline_styles():
    content = inline("**a *b***, _c_, ~~d~~, 这**是**的 [site](https://example.org) \\*e\\*")
    assert content.plain == "a b, c, d, 这是的 site (https://example.org) *e*"
    expected = {("a b", "bold"), ("b", "italic"), ("c", "italic"), ("d", "strike"), ("是", "bold")}
    assert expected <= set(styles(content))
    assert inline("`**a**` ``b`c``").plain == "**a** b`c"


def test_block_syntax():
    text = "# Title\n**one\ntwo**\n\n- alpha beta gamma delta\n  - in\n7. seven\n- [x] done\n> said so"
    assert rows(Markdown(text), width=18) == [
        *("Title", "━━━━━", "one", "two", ""),
        *("• alpha beta gamma", "  delta", "  ◦ in", "7. seven", "✓ done", "▎ said so"),
    ]


def test_a_fence_holds_markdown_and_shorter_fences():
    assert rows(Markdown("````\n# a\n\n```\n````\n- b")) == [" # a", "", " ```", "• b"]


def test_tables_align_wide_characters_and_stack_when_narrow():
    table = Markdown("| name | n |\n|---|--:|\n| 漢字漢 | 1 |\n| `a|b` | 22 |\n")
    assert rows(table) == ["name   │  n", "───────┼───", "漢字漢 │  1", "a|b    │ 22"]
    assert rows(table, width=10)[1:4] == ["name:", "  漢字漢", "n: 1"]


def test_tabs_stop_by_cell():
    assert rows(Plain("漢\tx\nabc\ty")) == ["漢      x", "abc     y"]


def test_diff_lines_are_coloured():
    diff = sheet_of(Code("--- a/x\n+++ b/x\n-old\n+new", "diff")).render(0)
    assert [row.spans[0].style for row in diff.rows] == ["bold", "bold", "$text-error", "$text-success"]


def test_a_docstring_stays_a_string_across_blocks():
    sheet = sheet_of(Code('"""\n' + "if so\n" * 45 + '"""\nif x: pass', "python"))
    first, *_, last = sheet.render(1).rows
    assert (first.spans[0].style, last.spans[0].style) == ("$text-success", "$text-secondary")


@pytest.mark.parametrize("kind", [Markdown, Plain, Code, Content])
@pytest.mark.parametrize("unit", ["x", "word ", "a line\n"])
def test_huge_text_is_cut_small_and_nothing_is_lost(kind, unit):
    text = unit * (20_000 // len(unit)) + "end"
    sheet = sheet_of(kind(text))
    assert max(len(block.source) for block in sheet.blocks) <= MAX_CHARACTERS
    assert sheet.text_between(Place(0, 0), Place(len(sheet.blocks), 0)) == text


def test_a_fragment_touches_only_the_last_blocks():
    sheet = sheet_of(Markdown("A paragraph.\n\n" * 2000))
    closed = sheet.blocks[:-OPEN_BLOCKS]
    sheet.extend_last("more")
    assert all(old is new for old, new in zip(closed, sheet.blocks, strict=False))


@settings(max_examples=150, deadline=None, database=None, derandomize=True)
@given(KINDS, TEXTS, st.randoms(use_true_random=True))
def test_streaming_equals_showing_the_whole(kind, text, random):
    streamed = sheet_of(Content("before"), kind(""))
    done = 0
    while done < len(text):
        size = random.choice([1, 1, 2, 3, 7, 90])
        streamed.extend_last(text[done : done + size])
        done += size
    assert streamed.blocks == sheet_of(Content("before"), kind(text)).blocks


@settings(max_examples=100, deadline=None, database=None, derandomize=True)
@given(KINDS, TEXTS, st.integers(8, 90))
def test_any_text_is_printable_and_fits(kind, text, width):
    for row in rows(kind(text), width=width):
        assert row == printable(row)
        assert "\t" not in row
        assert cell_len(row) <= width


def test_importing_loads_no_lexer_or_validator():
    script = (
        "import sys, textual.app; before = set(sys.modules);"
        "import thales_tui.ui.widgets.document, thales_tui.ui.themes; print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not [name for name in loaded if name.startswith(("pygments", "markdown_it", "pydantic"))]
