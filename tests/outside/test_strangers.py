"""Without --trust, a stranger's run or project runs nothing, and reaches nothing outside itself."""

import json
import os
import subprocess

import pytest

from tests.outside.forging import data_of, fields, loads, plant
from thales_tui import catalog

SECRET = "made-up-private-words"
READING = [["list"], ["status", "theirs"], ["export", "theirs", "--full"]]
WRITING = [["fork", "theirs"], ["note", "theirs", "Hello"], ["resume", "theirs", "--headless"]]


@pytest.fixture
def private(tmp_path):
    (folder := tmp_path / "private").mkdir()
    (folder / "task.md").write_text(f"# Task\n\n{SECRET}\n")
    return folder


def unfinished(lines):
    return lines[: next(at for at, line in enumerate(lines) if line["type"] == "call_started")]


def try_everything(cli, project):
    outcomes = [cli(*command) for command in READING + WRITING]
    assert not any(SECRET in each.out + each.err for each in outcomes)
    copies = (path for path in project.rglob("*") if path.is_file() and path.resolve() == path)
    assert not any(SECRET.encode() in path.read_bytes() for path in copies)
    return outcomes[-1]


@pytest.mark.parametrize("wish", ["script", "base_url", "allow", "check", "chain", "thread"])
def test_what_a_journal_wants_waits_for_trust_in_a_fork_too(cli, harness, journal_of, wish):
    lines = unfinished(journal_of({"chain": "debate", "thread": "thread"}.get(wish, "investigation")))
    started = lines[0]["data"]
    if wish == "script":
        started["script"] = "demo"
    elif wish in ("base_url", "allow"):
        started["settings"][wish] = {"base_url": f"{harness.server.url}/theirs", "allow": ["sh"]}[wish]
    elif wish == "chain":
        data_of(lines, "debate_set")["setup"]["chain"] = ["fix"]
    if "investigation" in started.values():
        data_of(lines, "task_set")["check"] = "touch ran" * (wish == "check")
    plant(harness.project, lines)
    assert not cli("fork", "theirs").status
    for name in ("theirs", "last"):
        outcome = cli("resume", name, "--headless")
        assert outcome.status == 2 and "--trust" in outcome.err
    assert not harness.server.requests


def test_your_own_run_waits_for_trust_each_time_that_someone_else_has_changed_it(cli, harness):
    folder = harness.create(flags={"budget": 0.01}, check="echo mine")
    assert cli("resume", "last", "--headless").status == 3
    for old, new in [("echo mine", "echo ours"), ("echo ours", "echo evil")]:
        folder.journal.write_text(folder.journal.read_text().replace(old, new))
        assert "--trust" in cli("resume", "last", "--headless").err
        assert [cli("resume", "last", "--headless", *flag).status for flag in (["--trust"], [])] == [3, 3]


def test_no_name_in_a_journal_leads_a_file_outside(project, journal_of, protocol):
    lines = journal_of(protocol)
    for found in fields(lines).values():
        holder, key = found[0]
        if isinstance(old := holder[key], str) and len(old) < 30 and key not in ("type", "time"):
            holder[key] = "x/../../../escaped"
            if run := loads(plant(project, lines)):
                assert not any(".." in name.split("/") for name in run.files(0)), key
            holder[key] = old


@pytest.mark.parametrize("name", ["journal.jsonl", "summary.json", "task.md", "inbox/1.json", "attachments/task.md"])
@pytest.mark.parametrize("kind", ["link", "pipe"])
def test_links_and_pipes_are_never_opened(cli, harness, journal_of, private, name, kind):
    lines = unfinished(journal_of("investigation"))
    lines.append(lines[-1] | {"seq": len(lines) + 1, "type": "attached", "data": {"name": "task.md", "pages": [""]}})
    folder, target = plant(harness.project, lines), private / "task.md"
    summary = catalog.load(folder)[0].summary() | {"state": "running", "journal_bytes": 0}
    (folder.path / "summary.json").write_text(json.dumps(summary))
    if name == "journal.jsonl":
        lines[0]["data"]["title"] = SECRET
        target = plant(private, lines).journal
    (path := folder.path / name).parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target) if kind == "link" else os.mkfifo(path)
    before = target.read_bytes()
    assert try_everything(cli, harness.project).status == 2
    assert target.read_bytes() == before and not harness.server.requests


@pytest.mark.parametrize("link", ["attachments", "the run", "a ledger's file"])
def test_a_linked_folder_or_ledger_is_not_read(cli, project, journal_of, private, link):
    lines = unfinished(journal_of("investigation"))
    lines.append(lines[-1] | {"seq": len(lines) + 1, "type": "attached", "data": {"name": "task.md", "pages": [""]}})
    folder = plant(project, lines)
    if link == "attachments":
        (folder.path / link).symlink_to(private)
    elif link == "the run":
        folder.journal.unlink(), folder.path.rmdir(), folder.path.symlink_to(private)
    else:
        folder.journal.unlink(), (folder.path / "task.md").symlink_to(private / "task.md")
    try_everything(cli, project)


def test_a_repository_names_no_program_that_we_run(cli, project, tmp_path):
    (program := tmp_path / "program").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    (project / ".gitattributes").write_text("* filter=x diff=x\n")
    subprocess.run("git add . && git -c user.name=a -c user.email=a@b commit -qm a", shell=True, check=True)
    for name in ("core.fsmonitor", "core.pager", "filter.x.clean", "filter.x.smudge", "diff.x.textconv"):
        subprocess.run(["git", "config", name, program], check=True)
    (project / ".git/hooks").mkdir(exist_ok=True)
    (project / ".git/hooks/post-index-change").symlink_to(program)
    (project / "cart.py").write_text("changed\n")
    assert not cli("run", "Why?", "--headless").status
    assert not (tmp_path / "ran").exists()


def test_a_projects_settings_wait_for_trust(cli, harness, journal_of, tmp_path):
    plant(harness.project, unfinished(journal_of("debate")))
    (harness.project / ".thales").mkdir()
    (harness.project / ".thales/config.toml").write_text(f'mcp.x = {{command = "touch", args = ["{tmp_path}/ran"]}}')
    assert "--trust" in try_everything(cli, harness.project).err
    assert not (tmp_path / "ran").exists() and not harness.server.requests
