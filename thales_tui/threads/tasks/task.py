"""What a task is, when it may run, and what is wrong with a list of them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from graphlib import CycleError, TopologicalSorter
from typing import Literal

from pydantic import BaseModel, Field

Priority = Literal["high", "medium", "low"]
Status = Literal["open", "done", "pending"]
PRIORITIES = ("high", "medium", "low")


@dataclass(frozen=True)
class Task:
    id: str = ""
    line: int = 0
    text: str = ""
    why: str = ""
    done_when: str = ""
    priority: Priority = "medium"
    status: Status = "open"
    template: str = ""
    plan: str = ""
    parent: str = ""
    depends_on: tuple[str, ...] = ()
    blocked_by: str = ""
    claimed_by: str = ""
    claimed_at: str = ""
    paused: bool = False
    approval_needed: bool = False
    approved_at: str = ""
    not_before: datetime | None = None
    note: str = ""
    details: str = ""
    """Whatever else is written under a Markdown task."""
    markdown: bool = False

    @property
    def is_over(self) -> bool:
        return self.status == "done" or bool(self.blocked_by)


class Subtask(BaseModel):
    """One piece of a task that is being split."""

    text: str = Field(description="What to do, in a sentence that makes sense without the parent task.")
    key: str | None = Field(None, description="A short name by which other subtasks in this call can depend on it.")
    template: str | None = Field(None, description="The template to run it with. Defaults to the parent's.")
    why: str | None = Field(None, description="Why it is needed.")
    done_when: str | None = Field(None, description="A result that can be checked to tell that it is finished.")
    priority: Priority | None = Field(None, description="Defaults to medium.")
    plan: str | None = Field(None, description="The path of a plan to read first. Defaults to the parent's.")
    depends_on: list[str] = Field([], description="What must be done first: keys of other subtasks, or task ids.")


@dataclass(frozen=True)
class Problem:
    level: Literal["error", "warning"]
    code: str
    line: int
    message: str


def eligible(tasks: Sequence[Task], templates: Collection[str], now: datetime) -> list[Task]:
    """The tasks that may start, first to run first."""
    ready = [task for task, obstacle in obstacles(tasks, templates, now) if not obstacle]
    return sorted(ready, key=lambda task: (not task.done_when, PRIORITIES.index(task.priority)))


def obstacles(tasks: Sequence[Task], templates: Collection[str], now: datetime) -> Iterator[tuple[Task, str]]:
    """Each task that is not done, and what keeps it from starting, if anything. A time without a zone is local."""
    uses = Counter(task.id for task in tasks if task.id)
    done = {task.id for task in tasks if task.status == "done" and uses[task.id] == 1}
    for task in (task for task in tasks if task.status != "done"):
        needed = [name for name in task.depends_on if name not in done]
        causes = (
            (task.status == "pending", "It is pending."),
            (task.claimed_by, f"It is claimed by {task.claimed_by}."),
            (task.blocked_by, f"It is blocked: {task.blocked_by}"),
            (task.paused, "It is paused."),
            (task.approval_needed and not task.approved_at, "It needs approval. Give it an approved-at."),
            (needed, f"It waits for {', '.join(needed)}."),
            (task.not_before and task.not_before > now.astimezone(), f"It waits until {task.not_before}."),
            (task.template not in templates, "It names no known template."),
            (uses[task.id] > 1, "Its id is used twice."),
        )
        yield task, next((words for applies, words in causes if applies), "")


def lint(tasks: Sequence[Task], templates: Collection[str]) -> list[Problem]:
    by_id = {task.id: task for task in reversed(tasks) if task.id}
    problems = [problem for task in tasks for problem in _problems(task, by_id, templates)]
    for code, subject, graph in (
        ("dependency-cycle", "dependencies", {name: task.depends_on for name, task in by_id.items()}),
        ("parent-cycle", "parents", {name: (task.parent,) for name, task in by_id.items()}),
    ):
        for cycle in cycles(graph):
            line = min(by_id[name].line for name in cycle)
            problems.append(Problem("error", code, line, f"These {subject} go in a circle: {' → '.join(cycle)}."))
    return sorted(problems, key=lambda problem: problem.line)


def cycles(graph: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    """Up to 20 circles that share no member. Each ends with the name it starts with."""
    left = dict(graph)
    for _ in range(20):
        try:
            TopologicalSorter(left).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
        else:
            return
        yield cycle
        for name in cycle[1:]:
            del left[name]


def _problems(task: Task, by_id: Mapping[str, Task], templates: Collection[str]) -> Iterator[Problem]:
    live = task.status != "done"
    for missing, name, message in (
        (live and not task.markdown and not task.id, "id", "The task has no id. It gets one when it is claimed."),
        (not task.why, "why", "The task does not say why it is needed."),
        (not task.done_when, "done-when", "The task does not say when it is done."),
        (live and not task.template, "template", "The task names no template, so it will not be dispatched."),
        (live and not task.markdown and not task.plan, "plan", "The task names no plan."),
    ):
        if missing:
            yield Problem("warning", f"missing-{name}", task.line, message)
    if live and task.template and task.template not in templates:
        yield Problem("error", "unknown-template", task.line, f"There is no template called {task.template!r}.")
    if (first := by_id.get(task.id, task)) is not task:
        yield Problem("error", "duplicate-id", task.line, f"The id {task.id!r} is also used on line {first.line}.")
    for name in task.depends_on:
        if name not in by_id:
            yield Problem("error", "missing-dependency", task.line, f"The dependency {name!r} is no task's id.")
    if task.parent and task.parent not in by_id:
        yield Problem("error", "missing-parent", task.line, f"The parent {task.parent!r} is no task's id.")


def as_input(task: Task, project_name: str, children: Sequence[Task] = ()) -> str:
    """The task as a thread's `{{input}}`."""
    facts = {
        "Project": project_name,
        "Task": task.text,
        "Why": task.why,
        "Done when": task.done_when,
        "Task ID": task.id,
        "Plan (MUST read)": task.plan,
        "Details": task.details,
        "Note": task.note,
        "Subtasks that exist already, so do not add them again": "".join(
            f"\n- {each.id} ({'blocked' if each.blocked_by else each.status}): {each.text}" for each in children
        ),
    }
    lines = [f"**{label}:** {value}".replace("\n", "\n  ") for label, value in facts.items() if value]
    guidance = (
        "Do this task and no other, and check the result before you finish. If it cannot be done as written, "
        "abort and give the cause. If it is really several tasks, split it. "
        "Leave the task file alone: the dispatcher records the outcome there."
    )
    return "\n".join(["## Task", "", *lines, "", guidance])
