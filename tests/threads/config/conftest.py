import json

import pytest

from thales_tui.threads.config.library import load


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.delenv("CORTEX_HOME", raising=False)
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


@pytest.fixture
def write(root):
    def write(name, content):
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
        return path

    return write


@pytest.fixture
def configure(root, write):
    """Loads a project with agents `a` and `b`, and a template `t` that has the given fields."""

    def configure(a=None, **fields):
        template = {"agents": ["a", "b"], "entryAgent": "a", "maxTotalSteps": 4} | fields
        write(".thales/thread-templates.json", {"agents": {"a": a or {}, "b": {}}, "templates": {"t": template}})
        return load(root)

    return configure
