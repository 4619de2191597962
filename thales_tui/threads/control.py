"""The three tools by which an agent controls its own thread."""

from typing import Any, Literal

from pydantic import Field

from thales_tui.agents.results import Text
from thales_tui.errors import UserError
from thales_tui.threads.chores import own_library
from thales_tui.threads.dispatching import task_file
from thales_tui.threads.events import Control
from thales_tui.threads.state import Thread
from thales_tui.threads.tasks.split import check_split
from thales_tui.threads.tasks.task import Subtask
from thales_tui.tools.base import Arguments, Context, Output, Tool, ToolError


class Abort(Arguments):
    kind: Literal["too-big", "mis-scoped", "blocked-external"]
    diagnosis: Text = Field(description="What stands in the way, for whoever takes it up next.")


class Split(Arguments):
    subtasks: list[Subtask] = Field(min_length=1)


class Wait(Arguments):
    on_tasks: list[str] = Field([], description="Task ids. By default, your task's children and dependencies.")
    on_threads: list[str] = []
    subtasks: list[Subtask] = Field([], description="New children of your task, to create and wait for.")


def control_tools(state: Thread) -> list[Tool[Any]]:
    def signal(action: Literal["abort", "split", "wait"], about: str, arguments: type[Arguments]) -> Tool[Any]:
        async def run(given: Abort | Split | Wait, context: Context) -> Output:
            if state.steps[-1].plan.hook:
                raise ToolError("A step that a hook asked for cannot control the thread.")
            if state.control:
                raise ToolError(f"This step has already signalled {state.control.action}, and that stands.")
            if not isinstance(given, Abort) and given.subtasks:
                _check_subtasks(state, given, context)
            control = Control(action=action, **given.model_dump())
            return Output("Accepted. It takes effect when you end your step.", effect={"control": control.model_dump()})

        return Tool(f"thread_{action}", about, arguments, run, writes=True)

    return [
        signal("abort", "End the thread, because its work cannot be done as set.", Abort),
        signal("split", "End the thread, and hand its task back as smaller ones.", Split),
        signal("wait", "Sleep until child tasks or other threads have ended.", Wait),
    ]


def _check_subtasks(state: Thread, given: Split | Wait, context: Context) -> None:
    if not (state.task and (file := task_file(state, context))):
        if isinstance(given, Wait):
            raise ToolError("This thread has no task, so it cannot have subtasks. Do them yourself, or split.")
        problem = check_split(given.subtasks, [])
    else:
        try:
            problem = check_split(given.subtasks, file.read(), state.task.id)
            if named := {each.template for each in given.subtasks if each.template}:
                known = own_library(state, context.bench.project.root).templates
                if unknown := named - known.keys():  # such a task would never start
                    problem = f"There is no template {min(unknown)!r}. There are: {', '.join(known)}."
        except UserError as error:
            problem = str(error)
    if problem:
        raise ToolError(problem)
