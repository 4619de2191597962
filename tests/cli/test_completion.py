import shutil


def test_the_shell_completes_runs_but_no_name_that_it_would_expand(cli, waiting, monkeypatch):
    shutil.copytree(waiting.path, waiting.path.with_name("two words*"))
    monkeypatch.setenv("_THALES_TUI_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", "thales-tui status ")
    monkeypatch.setenv("COMP_CWORD", "2")
    offered = cli().out.splitlines()
    assert {"last", waiting.id, "sample-receipts-debate"} <= set(offered)
    assert "two words*" not in offered
