"""What is wrong with a thread configuration and a task file, found before anything runs."""

from pathlib import Path

from thales_tui.text import plural
from thales_tui.threads.config.library import load
from thales_tui.threads.tasks import file, task


def problems(project: Path, config: Path | None, tasks: Path | None) -> list[tuple[str, str]]:
    """Each one's level, error or warning, and its text. With no `tasks`, the project's own file, if it has one."""
    known = load(project, config)
    found = [("error", text) for text in dict.fromkeys(known.errors.values())]
    found += [("warning", text) for text in known.warnings]
    if tasks or any(project.glob("[Tt][Aa][Ss][Kk][Ss].*")):
        path = tasks or file.find(project)
        linted = task.lint(file.TaskFile(path).read(), known.templates)
        found += [(each.level, f"{path.name}:{each.line}: {each.code}: {each.message}") for each in linted]
    return found


def totals(found: list[tuple[str, str]]) -> str:
    errors = sum(level == "error" for level, _ in found)
    return f"{plural(errors, 'error')}, {plural(len(found) - errors, 'warning')}."
