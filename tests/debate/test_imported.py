import json

import pytest

from thales_tui import catalog
from thales_tui.catalog import library
from thales_tui.catalog.export import export
from thales_tui.errors import UserError
from thales_tui.runs.folder import RunFolder

TODAY = (
    "round\ttimestamp\tcandidate_label\tjudge_verdict\tconvergence_count\tdescription\n"
    "1\t09:15\topening\tKEEP-80\t0\tA [bold]first go\n"
    "2\t2026-03-01\tCandidate-Q\tall agreed\t7\tWith a\ttab\n"
)
OLDER = "round\twinner\tvotes_A\tvotes_B\tvotes_AB\tconsecutive_wins\n1\tAB\t0\t1\t2\t1\n"


def foreign(project, tsv=TODAY, where="autoresearch/reason-260301-0915", **files):
    (path := project / where).mkdir(parents=True)
    (path / "reason-results.tsv").write_bytes(tsv.encode())
    for name, text in files.items():
        (path / name.replace("_", ".")).write_text(text)
    return RunFolder(path)


@pytest.mark.parametrize(
    "saved", [TODAY, "\ufeff" + TODAY.replace("\n", "\r\n"), f"# a note\nMy debate\n\n{TODAY}\t\t\n"]
)
def test_cells_are_shown_as_they_are_and_never_recounted(project, saved):
    rows = catalog.load(foreign(project, saved))[0].state.imported_rows
    assert [list(row.values()) for row in rows] == [
        ["1", "09:15", "opening", "KEEP-80", "0", "A [bold]first go"],
        ["2", "2026-03-01", "Candidate-Q", "all agreed", "7", "With a\ttab"],
    ]


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ('"1"\t"Two\nlines, ""quoted"""', ["1", 'Two\nlines, "quoted"']),
        ('1\t"Never closed', ["1", '"Never closed']),
        ("#N/A\tKept\t", ["#N/A", "Kept"]),
    ],
)
def test_a_spreadsheets_quoting_is_undone_and_no_row_is_lost(project, row, cells):
    rows = catalog.load(foreign(project, f"round\tdescription\t\n{row}\n2\tLast\n"))[0].state.imported_rows
    assert [list(each.values()) for each in rows] == [cells, ["2", "Last"]]


def test_both_layouts_are_listed_under_their_tasks(project):
    foreign(project, handoff_json=json.dumps({"config": {"task": "Tabs?"}}))
    older = foreign(
        project, OLDER, "reason/260101-0900-spaces", handoff_json='{"task": "Spaces?"}', overview_md="Four."
    )
    listed = {told["title"]: told["cycle"] for told in library.summaries(project) if not told["sample"]}
    assert listed == {"Tabs?": 2, "Spaces?": 1}
    run = catalog.load(older)[0]
    assert run.result == "Four." and run.state.imported_rows[0]["votes_ab"] == "2"


@pytest.mark.parametrize("handoff", ["", "[]", '{"config": null}', '{"findings": ["one"]}'])
def test_a_handoff_of_another_shape_only_costs_the_title(project, handoff):
    folder = foreign(project, handoff_json=handoff)
    assert catalog.load(folder)[0].title == folder.id


def test_a_table_without_tabs_is_refused_with_the_cure(project):
    with pytest.raises(UserError, match="Save it with tabs"):
        catalog.load(foreign(project, TODAY.replace("\t", ";")))


def test_a_lone_table_is_exported_and_nothing_is_written_beside_it(project):
    folder = foreign(project)
    assert "KEEP-80" in export(folder, "md", full=False)
    assert [path.name for path in folder.path.iterdir()] == ["reason-results.tsv"]
