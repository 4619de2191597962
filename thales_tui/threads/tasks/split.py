"""Turning subtasks into child tasks."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import count

from thales_tui.threads.tasks.fields import clean
from thales_tui.threads.tasks.task import Subtask, Task, cycles

MAX_SUBTASKS = 100
MAX_CHARACTERS = 8000


def ids_from(*seed: object) -> Iterator[str]:
    return (hashlib.sha256(ascii((seed, attempt)).encode()).hexdigest()[:4] for attempt in count())


def check_split(subtasks: Sequence[Subtask], tasks: Sequence[Task], parent: str = "") -> str | None:
    """Why the split would be refused, if it would. `parent` is the id of the task that is to wait for them."""
    if not 1 <= len(subtasks) <= MAX_SUBTASKS:
        return f"Give between 1 and {MAX_SUBTASKS} subtasks."
    keys = [subtask.key for subtask in subtasks if subtask.key]
    known = {*keys, *(task.id for task in tasks if task.id)}
    for number, subtask in enumerate(subtasks, 1):
        if len(str(subtask.model_dump())) > MAX_CHARACTERS:
            return f"Subtask {number} is longer than {MAX_CHARACTERS:,} characters. Put the detail in a plan file."
        if not clean(subtask.text):
            return f"Subtask {number} has no text."
        if subtask.key and keys.count(subtask.key) > 1:
            return f"More than one subtask has the key {subtask.key!r}."
        for name in subtask.depends_on:
            if name not in known:
                return f"Subtask {number} depends on {name!r}, which is neither a subtask's key nor a task's id."
    names = [f"subtask {number}" for number in range(1, len(subtasks) + 1)]
    by_key = {subtask.key: name for subtask, name in zip(subtasks, names, strict=True)}
    graph = {task.id: list(task.depends_on) for task in tasks if task.status != "done"}
    for subtask, name in zip(subtasks, names, strict=True):
        graph[name] = [by_key.get(needed, needed) for needed in subtask.depends_on]
    graph[parent] = names
    for cycle in cycles(graph):
        if set(cycle) & set(names):
            return f"These would wait for each other for ever: {' → '.join(cycle)}."
    return None


def children(parent: Task, subtasks: Sequence[Subtask], tasks: Sequence[Task], salt: str) -> list[Task]:
    """The tasks that `subtasks` become. One that an earlier attempt wrote gets the id it has."""
    taken = {task.id: (task.parent, task.text) for task in tasks}
    ids: list[str] = []
    for number, subtask in enumerate(subtasks):
        same = (parent.id, clean(subtask.text))
        offered = ids_from(salt, parent.id, number)
        ids.append(next(name for name in offered if name not in ids and taken.get(name, same) == same))
    by_key = {subtask.key: name for subtask, name in zip(subtasks, ids, strict=True)}
    return [
        Task(
            id=name,
            text=clean(subtask.text),
            why=clean(subtask.why or ""),
            done_when=clean(subtask.done_when or ""),
            priority=subtask.priority or "medium",
            template=clean(subtask.template or "") or parent.template,
            plan=clean(subtask.plan or "") or clean(parent.plan),
            parent=parent.id,
            depends_on=tuple(dict.fromkeys(by_key.get(needed, needed) for needed in subtask.depends_on)),
            markdown=parent.markdown,
        )
        for subtask, name in zip(subtasks, ids, strict=True)
    ]
