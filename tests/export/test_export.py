import json
import re
import shutil
import sys
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.export.test_plays import BREAD, TIE, sample
from thales_tui import catalog
from thales_tui.catalog import launch
from thales_tui.catalog.export import export, prose
from thales_tui.catalog.export.lanes import chart_of
from thales_tui.catalog.export.page import as_html
from thales_tui.catalog.export.report import FULL, report_of
from thales_tui.catalog.fork import fork_run
from thales_tui.cli import main
from thales_tui.engine.events import Strike
from thales_tui.engine.run import SCRIPTED
from thales_tui.runs.folder import RunFolder

ODD = "<img src=x> ![a](b.png) [c](javascript:d) <ab:e> test_a[case-1] __init__.py &lt;"
render = MarkdownIt("commonmark").enable("table").render


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.ids, self.text = set(), set(), set(), ""
        self.feed(str(html))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links |= {value for name, value in attributes if name in ("href", "src")}
        self.ids |= {f"#{value}" for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("name", [BREAD, TIE, "sample-flaky-test"])
@pytest.mark.parametrize("full", [False, True])
def test_a_page_links_only_to_its_own_evidence(name, full):
    page = Page(export(sample(name), "html", full))
    assert page.links and page.links <= page.ids
    assert "svg" in page.tags and not page.tags & {"script", "img", "link"}
    assert SCRIPTED in page.text and (FULL in page.text) == full


def test_only_a_full_export_has_the_files_and_the_uncited_evidence():
    run, _ = catalog.load(sample(BREAD))
    brief, full = (json.loads(export(sample(BREAD), "json", each)) for each in (False, True))
    assert {each["id"] for each in brief["evidence"]} == set(re.findall(r"\bE\d+", run.result))
    assert len(brief["evidence"]) < len(full["evidence"]) == len(run.lab.evidence)
    assert not brief["files"]
    assert full["files"]["ledger.md"] == (sample(BREAD).path / "ledger.md").read_text()


def test_the_tree_shows_a_revival_and_a_merge():
    lanes = chart_of(catalog.load(sample(BREAD))[0].state).lanes
    assert [lane.spans for lane in lanes] == [[(1, 9)], [(1, 3), (4, 7)], [(4, 7)], [(7, 11)]]
    assert [lane.merged_into for lane in lanes] == [None, 3, 3, None]


def test_struck_evidence_makes_its_claims_stale(project):
    folder = fork_run(project, sample(TIE), launch.Options())
    cited = catalog.load(folder)[0].state.deliveries[-1].result.evidence_anchors[0].citations[0].evidence
    launch.send(folder, Strike(evidence=cited, reason="A bad export."))
    assert '"mark stale">stale' in export(folder, "html", False)
    assert "**stale**" in export(folder, "md", False)


def test_a_run_with_no_result_says_so_and_its_title_stays_text(harness):
    folder = harness.create(f"{ODD} \x1b[2J\u202e")
    for html in (export(folder, "html", True), render(export(folder, "md", True))):
        page = Page(html)
        assert ODD in page.text and "no result yet" in page.text
        assert not page.links and not {"\x1b", "\u202e"} & set(html)
    assert json.loads(export(folder, "json", False))["summary"]["title"] == f"{ODD} \ufffd[2J\ufffd"


def test_any_protocol_gets_a_page():
    report = report_of(sample(TIE), False)
    page = Page(as_html(replace(report, run=replace(report.run, state=None, result=f"## Won\n\n{ODD} [E1]"))))
    assert ODD in page.text and "svg" not in page.tags and "Phone call" in page.text


@pytest.mark.parametrize("shape", ["{}", "## {}", "- a\n  - {}", "> {}", "| a |\n|---|\n| {} |", "```\n{}"])
def test_prose_shows_as_written(shape):
    for html in (prose.to_html(shape.format(ODD), ()), render(prose.to_markdown(shape.format(ODD)))):
        assert ODD in Page(html).text


PIECES = ["<img src=x>", "[a]", "(b)", ": b", "!", "`", "```", "\n", "\n\n", "|", "\n|-|\n", "\\", "- ", "> ", "*", "_"]


@given(st.lists(st.sampled_from([*PIECES, "    ", "1. "]), max_size=25).map("".join))
def test_no_markdown_can_link_or_load(text):
    assert not Page(render(prose.to_markdown(text))).links


def test_the_command_picks_a_format_and_leaves_the_run_alone(project, monkeypatch, capsys):
    folder = RunFolder(shutil.copytree(sample(TIE).path, project / "run"))
    (project / "link.md").symlink_to(folder.path / "ledger.md")

    def contents():
        return {path: path.read_bytes() for path in folder.path.rglob("*") if path.is_file()}

    def status(*arguments):
        monkeypatch.setattr(sys, "argv", ["thales-tui", "export", "./run", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    before = contents()
    assert status() == 0 and capsys.readouterr().out.startswith("# Should our bike workshop")
    assert status("--output", "out.HTML") == 0 and (project / "out.HTML").read_text().startswith("<!doctype")
    assert status("--output", "run/new.md") == status("--output", "link.md") == status("--format", "pdf") == 2
    assert contents() == before
