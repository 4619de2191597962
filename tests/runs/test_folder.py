import os
import subprocess

import pytest

from thales_tui.errors import UserError
from thales_tui.runs.folder import Busy, RunFolder


def test_runs_of_the_same_name_get_folders_of_their_own(tmp_path):
    assert [RunFolder.create(tmp_path, "run").id for _ in range(3)] == ["run", "run-2", "run-3"]


def test_a_run_stays_out_of_the_users_commits(project):
    RunFolder.create(project / "runs", "run")
    assert b"runs" not in subprocess.check_output(["git", "status", "--porcelain"])


def test_a_run_is_live_exactly_while_its_lock_is_held(tmp_path):
    folder = RunFolder.create(tmp_path, "run")
    descriptor = folder.lock()
    assert folder.is_live()
    with pytest.raises(Busy):
        folder.lock(patience=0)
    os.close(descriptor)
    assert not folder.is_live()


def test_a_run_that_holds_a_link_is_not_written_to(tmp_path):
    folder = RunFolder.create(tmp_path, "run")
    (folder.path / "ledger.md").symlink_to(tmp_path / "mine.md")
    with pytest.raises(UserError, match="is a link"):
        folder.lock()


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    folder = RunFolder.create(tmp_path, "run")
    folder.journal.write_text('{"data": {"format": 99, "protocol": "investigation"}}\n')
    with pytest.raises(UserError, match="Upgrade"):
        folder.protocol()
