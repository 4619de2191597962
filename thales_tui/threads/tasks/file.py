"""A project's task file, and the edits that dispatch makes to it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from thales_tui.errors import UserError
from thales_tui.threads.tasks import storage
from thales_tui.threads.tasks.fields import FormError, clean
from thales_tui.threads.tasks.markdown_form import MarkdownForm
from thales_tui.threads.tasks.split import check_split, children, ids_from
from thales_tui.threads.tasks.task import Subtask, Task
from thales_tui.threads.tasks.yaml_form import YamlForm

MAX_REASON = 280
MAX_NOTE = 2000
_UNCLAIMED = {"claimed_by": "", "claimed_at": ""}
_Result = TypeVar("_Result")


def present(project: Path) -> list[Path]:
    return [project / name for name in ("TASKS.md", "TASKS.yaml", "TASKS.yml") if os.path.lexists(project / name)]


def find(project: Path, named: str | Path | None = None) -> Path:
    """A link is not followed here, so that reading it can still refuse one that leads outside."""
    if named:
        return (project / named).parent.resolve() / Path(named).name
    if not (found := present(project)):
        raise UserError(f"{project} has no TASKS.md or TASKS.yaml. Write your tasks in one of them.")
    if len(found) > 1:
        raise UserError(f"{project} has both {found[0].name} and {found[1].name}. Keep one, or name the one to use.")
    return found[0]


@lru_cache(maxsize=2)  # an edit reads what the one before it checked
def _parsed(text: str, markdown: bool) -> MarkdownForm | YamlForm:
    return MarkdownForm(text) if markdown else YamlForm(text)


class _Draft:
    """The file's text while it is edited. Each change is read back before it counts."""

    def __init__(self, path: Path, text: str) -> None:
        self._path, self._markdown = path, path.suffix.lower() == ".md"
        self.text = text.removeprefix("\ufeff")
        self.bom = text[: len(text) - len(self.text)]
        self._form = _parsed(self.text, self._markdown)

    @property
    def tasks(self) -> list[Task]:
        return list(self._form.tasks)

    def index(self, id: str) -> int:
        found = [index for index, task in enumerate(self.tasks) if id and task.id == id]
        if not found:
            raise UserError(f"{self._path} no longer has a task with the id {id!r}.")
        if len(found) > 1:
            raise FormError(self.tasks[found[1]].line, f"the id {id!r} is used twice. Change one.")
        return found[0]

    def find_again(self, wanted: Task) -> int:
        tasks = self.tasks
        if wanted.id and any(task.id == wanted.id for task in tasks):
            return self.index(wanted.id)
        found = [index for index, task in enumerate(tasks) if task.text == wanted.text and not (wanted.id and task.id)]
        if not found:
            raise UserError(f"{self._path} no longer has the task {clean(wanted.text, 60)!r}.")

        def distance(index: int) -> tuple[bool, ...]:
            task = tasks[index]
            differs = (task.template, task.why, task.done_when) != (wanted.template, wanted.why, wanted.done_when)
            return task.status != "open", differs, task.line != wanted.line, bool(task.id)

        return min(found, key=distance)

    def change(self, index: int, **values: Any) -> None:
        expected = self.tasks
        task = expected[index]
        if changes := {name: value for name, value in values.items() if getattr(task, name) != value}:
            expected[index] = replace(task, **changes)
            self._accept(self._form.changed(index, changes), expected, task)

    def insert(self, after: int, new: list[Task]) -> None:
        if new:
            self._accept(self._form.with_tasks(after, new), self.tasks + new, self.tasks[after])

    def _accept(self, text: str, expected: list[Task], edited: Task) -> None:
        try:
            form = _parsed(text, self._markdown)
        except FormError:
            form = None
        # New tasks may land anywhere after their parent, so they are compared last.
        added = {task.id for task in expected[len(self.tasks) :]}
        found = sorted(form.tasks, key=lambda task: task.id in added) if form else []
        if form is None or [replace(task, line=0) for task in found] != [replace(task, line=0) for task in expected]:
            cause = "the task cannot be edited without changing something else. Write it out plainly."
            raise FormError(edited.line, cause)
        self.text, self._form = text, form


class TaskFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> list[Task]:
        with self._explained():
            return _Draft(self.path, storage.load(self.path)).tasks

    def claim(self, task: Task, by: str) -> Task:
        def edit(draft: _Draft) -> Task:
            index = draft.find_again(task)
            found = draft.tasks[index]
            if found.claimed_by not in ("", clean(by)):
                raise FormError(found.line, f"the task is already claimed by {clean(found.claimed_by, 60)}.")
            if found.status != "open":
                raise FormError(found.line, f"the task is {found.status}, so it cannot be claimed.")
            taken = {name for other in draft.tasks for name in (other.id, other.parent, *other.depends_on)}
            id = found.id or task.id or next(name for name in ids_from(os.urandom(8)) if name not in taken)
            draft.change(index, id=id, claimed_by=clean(by))
            return draft.tasks[index]

        return self._edit(edit)

    def hand_over(self, id: str, to: str) -> None:
        """Pass a claim on to the thread that takes the task up, which ends any block."""
        self._edit(lambda draft: draft.change(draft.index(id), claimed_by=clean(to), blocked_by=""))

    def release(self, id: str) -> None:
        self._edit(lambda draft: draft.change(draft.index(id), **_UNCLAIMED))

    def block(self, id: str, reason: str) -> None:
        reason = clean(reason, MAX_REASON)
        if reason in ("", "false"):  # either would read back as not blocked
            reason = "no reason given"
        self._edit(lambda draft: draft.change(draft.index(id), blocked_by=reason, **_UNCLAIMED))

    def finish(self, id: str, note: str = "") -> None:
        """Mark the task done. `note` is added to any note that it has."""

        def edit(draft: _Draft) -> None:
            index = draft.index(id)
            old, new = draft.tasks[index].note, clean(note, MAX_NOTE)
            notes = old if old.endswith(new) else f"{old} {new}".strip()
            draft.change(index, status="done", note=notes, blocked_by="", **_UNCLAIMED)

        self._edit(edit)

    def add_children(self, id: str, subtasks: Sequence[Subtask], salt: str, depend: bool) -> list[str]:
        def edit(draft: _Draft) -> list[str]:
            index, tasks = draft.index(id), draft.tasks
            if reason := check_split(subtasks, tasks, id if depend else ""):
                raise UserError(reason)
            new, present = children(tasks[index], subtasks, tasks, salt), {task.id for task in tasks}
            draft.insert(index, [child for child in new if child.id not in present])
            ids = [child.id for child in new]
            if depend:
                draft.change(index, depends_on=tuple(dict.fromkeys([*tasks[index].depends_on, *ids])), **_UNCLAIMED)
            return ids

        return self._edit(edit)

    def _edit(self, edit: Callable[[_Draft], _Result]) -> _Result:
        with self._explained(), storage.locked(self.path.parent):
            for _ in range(3):
                old = storage.load(self.path)
                draft = _Draft(self.path, old)
                result = edit(draft)
                new = draft.bom + draft.text
                if new == old or storage.swap(self.path, old, new):
                    return result
        raise UserError(f"Another program keeps rewriting {self.path}. Try again when it is done.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except FormError as error:
            raise UserError(f"{self.path}, {clean(str(error), 400)}") from None
        except OSError as error:
            raise UserError(f"Cannot use {self.path}: {error.strerror}.") from None
