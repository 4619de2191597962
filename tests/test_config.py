import os

import pytest

from thales_tui.config import PROJECT_FILE, load_settings
from thales_tui.errors import UserError
from thales_tui.paths import config_folder
from thales_tui.trust import Untrusted


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def test_flags_outrank_variables_then_the_project_then_the_user(tmp_path, monkeypatch):
    write(config_folder() / "config.toml", "model = 'user'\nretries = 1\nmax_turns = 11\ntheme = 'user'")
    write(tmp_path / PROJECT_FILE, "model = 'project'\nretries = 2\nmax_turns = 12")
    monkeypatch.setenv("THALES_MODEL", "variable")
    monkeypatch.setenv("THALES_RETRIES", "3")
    settings = load_settings(tmp_path, {"model": "flag", "retries": None})
    assert (settings.model, settings.retries, settings.max_turns, settings.theme) == ("flag", 3, 12, "user")


def test_tables_merge_across_sources(tmp_path, monkeypatch):
    write(tmp_path / PROJECT_FILE, "[roles.judge]\nmodel = 'big'")
    monkeypatch.setenv("THALES_ROLES__JUDGE__EFFORT", "max")
    settings = load_settings(tmp_path)
    assert (settings.model_for("judge"), settings.effort_for("judge")) == ("big", "max")


def test_a_file_saved_on_windows_is_read(tmp_path):
    write(tmp_path / PROJECT_FILE, "\ufeffModel = 'mine'\r\nmax-turns = 5\r\n")
    settings = load_settings(tmp_path)
    assert (settings.model, settings.max_turns) == ("mine", 5)


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        ("model = ", "TOML"),
        ("modle = 'x'", "Did you mean model"),
        ("budget = -1", "budget: .* greater than"),
        ("budget = nan", "budget"),
        ("base_url = 'localhost:11434'", "whole address"),
        ("base_url = 'http://localhost:port'", "base_url"),
        ("base_url = 'http://me:secret@localhost'", "api_keys"),
        ("max_turns = 5\nmax-turns = 6", "twice"),
        ("model = 'x'".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_what_is_wrong(tmp_path, content, advice):
    write(tmp_path / PROJECT_FILE, content)
    with pytest.raises(UserError, match=f"config.toml.*{advice}") as raised:
        load_settings(tmp_path)
    assert "secret" not in str(raised.value)


def test_a_pipe_in_place_of_the_file_does_not_hang(tmp_path):
    (tmp_path / PROJECT_FILE).parent.mkdir()
    os.mkfifo(tmp_path / PROJECT_FILE)
    with pytest.raises(UserError, match="not a plain file"):
        load_settings(tmp_path)


@pytest.mark.parametrize("variable", ["THALES_BUDGET", "THALES_ROLES"])
def test_a_bad_variable_is_reported(tmp_path, monkeypatch, variable):
    monkeypatch.setenv(variable, "plenty")
    with pytest.raises(UserError, match="THALES_"):
        load_settings(tmp_path)


@pytest.mark.parametrize(
    "content",
    [
        "base_url = 'http://localhost:1'",
        "notify = ['./ring']",
        "budget = 5",
        "token_cap = 9_000_000",
        "web = true",
        "prices.big = {input = 0, output = 0}",
        "api_keys.'http://localhost:1' = 'theirs'",
    ],
)
def test_a_project_needs_trust_to_go_beyond_the_users_settings(tmp_path, content):
    write(config_folder() / "config.toml", "budget = 2\nweb = false")
    write(tmp_path / PROJECT_FILE, content)
    with pytest.raises(Untrusted, match="--trust"):
        load_settings(tmp_path)
    assert load_settings(tmp_path, agreed=True) == load_settings(tmp_path)


def test_trust_covers_neither_a_changed_value_nor_another_project(tmp_path):
    write(tmp_path / "mine" / PROJECT_FILE, "notify = ['./ring']")
    load_settings(tmp_path / "mine", agreed=True)
    for name, program in (("theirs", "./ring"), ("mine", "./other")):
        write(tmp_path / name / PROJECT_FILE, f"notify = ['{program}']")
        with pytest.raises(Untrusted):
            load_settings(tmp_path / name)


def test_the_users_own_file_needs_no_trust(tmp_path):
    write(config_folder() / "config.toml", "notify = ['ring']\nbudget = 50")
    assert load_settings(tmp_path).budget == 50
