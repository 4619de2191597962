import io

import pypdf
import pytest
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from tests.support.agents import story, submit
from tests.support.probe import in_order, one_cycle
from tests.tools.using import call, citing, needs_sandbox, results, sh, write
from thales_tui.catalog import launch
from thales_tui.scripted import Reply, Say, ScriptedServer


def pdf(*pages, password=None):
    writer, data = pypdf.PdfWriter(), io.BytesIO()
    font = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Courier")}
    )
    for text in pages:
        page, stream = writer.add_blank_page(200, 200), StreamObject()
        stream.set_data(f"BT /F 9 Tf ({text}) Tj ET".encode())
        page[NameObject("/Resources")][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(data)
    return data.getvalue()


def attach(harness, folder, files, **flags):
    write(folder, files)
    options = launch.Options(harness.options(**flags).flags, attach=[folder / name for name in files])
    harness.folder = launch.start_investigation(harness.project, options, "Why?", criteria=["Say why"], kind="coding")
    for name in files:
        (folder / name).unlink()


def test_text_and_pdfs_are_searched_read_by_page_and_cited(harness, tmp_path):
    attach(
        harness,
        tmp_path,
        {"paper.pdf": pdf("Preface", "Sets have no order"), "notes.md": "\x1b[1mSe\x1b[0mts, and %PDF-1.7"},
    )
    calls = (
        call("search_attachments", words="sets"),
        *(call("read_attachment", name="paper.pdf", page=n) for n in (2, 3)),
    )
    one_cycle(harness, Reply(*calls), submit("prober", claims=[citing(("E1", "no order"))]))
    found, page, beyond = results(harness)
    assert "paper.pdf, page 2" in found.text and "notes.md, page 1" in found.text
    assert "Sets have no order" in page.text and "paper.pdf (2 pages)" in beyond.text


@needs_sandbox
def test_commands_read_attachments_but_never_a_link_in_their_place(cli, harness, tmp_path):
    attach(harness, tmp_path, {"rows.csv": "a,b\n1,2\n"})
    harness.script = story(
        prober=in_order(Reply(sh("rm $ATTACHMENTS/rows.csv; cat $ATTACHMENTS/rows.csv"))),
        deliverer={"evidence_anchors": [citing(("E1", "1,2"))]},
    )
    assert harness.drive().status == "completed" and cli("verify", "last").status == 0
    (kept := harness.folder.path / "attachments/rows.csv").rename(tmp_path / "private.csv")
    kept.symlink_to(tmp_path / "private.csv")
    assert cli("verify", "last").out.startswith("broken")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", pdf("Hidden", password="made-up"), "is encrypted"),
        ("a.pdf", pdf("Cut")[:150], "is a damaged PDF"),
        ("a.png", b"\x89PNG\0", "is neither a PDF nor UTF-8 text"),
        ("a.txt", b"\n", "is empty"),
    ],
    ids=["encrypted", "damaged", "binary", "empty"],
)
def test_an_unreadable_file_is_refused_with_its_cause_before_a_run_exists(cli, project, name, data, cause):
    write(project, {name: data})
    assert f"{name} {cause}" in cli("run", "Why?", "--attach", name).err
    assert not (project / "_scratch").exists()


@pytest.mark.parametrize(("model", "shown"), [("claude-opus-5-6", True), ("local", False)])
def test_a_scan_is_named_as_one_and_shown_only_to_a_model_that_takes_pdfs(harness, tmp_path, model, shown):
    def reply(request):  # a local server may be sent a prompt of no role, to see how much of it is read
        return harness.script(request) if request.role else Reply(Say("Read."))

    harness.server = harness.enter_context(ScriptedServer(reply, models=[model]))
    attach(harness, tmp_path, {"scan.pdf": pdf("")}, model=model)
    run = one_cycle(harness, Reply(call("read_attachment", name="scan.pdf")))
    assert "scan.pdf is only a scan" in run.notices[0] and not run.lab.evidence
    sent = str(harness.requests("prober")[-1].body)
    assert ("application/pdf" in sent) == shown and ("is unread" in sent) != shown
