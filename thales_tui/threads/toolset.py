"""The tools of a thread's agent that its `tools` field names."""

import asyncio
from dataclasses import replace
from typing import Any

from pydantic import Field

from thales_tui.agents.results import Text
from thales_tui.engine.run import Run
from thales_tui.errors import UserError
from thales_tui.threads.artifact import with_artifact
from thales_tui.threads.events import Delegated
from thales_tui.threads.pipeline import Agent
from thales_tui.threads.state import WORKSPACE, Thread
from thales_tui.tools import files
from thales_tui.tools.attachments import ATTACHMENT_TOOLS
from thales_tui.tools.base import Arguments, Context, Output, Tool, ToolError
from thales_tui.tools.commands import RUN
from thales_tui.tools.patches import apply_patch

_ON_FILES: dict[str, Tool[Any]] = {
    "Read": files.READ,
    "Glob": files.GLOB,
    "Grep": files.GREP,
    "Edit": files.EDIT,
    "Write": files.WRITE,
    "Bash": RUN,
}


class Question(Arguments):
    question: Text


class Todos(Arguments):
    todos: list[str] = Field(description="The whole list. Begin an item with [x] once it is done.")


class LoadSkill(Arguments):
    name: str


class Delegate(Arguments):
    prompt: Text = Field(description="The whole task: the helper sees nothing else.")


def working_tools(run: Run[Thread], agent: Agent) -> list[Tool[Any]]:
    """Without Read, Write and Edit of its own, an agent still gets them for the artifact alone."""
    tools = [
        with_artifact(_in_project(tool, run) if name in agent.tools else _for_the_artifact(tool), run.state)
        for name, tool in _ON_FILES.items()
        if name in agent.tools or name in ("Read", "Edit", "Write")
    ]

    async def load_skill(arguments: LoadSkill, context: Context) -> Output:
        if skill := next((skill for skill in agent.skills if skill.name == arguments.name), None):
            return Output(skill.text, whole=True)
        raise ToolError(f"There is no skill {arguments.name}.")

    if "Skill" in agent.tools and agent.skills:
        tools.append(Tool("skill", "Load one of your skills, to follow its instructions.", LoadSkill, load_skill))
    return [*tools, *(ATTACHMENT_TOOLS if run.lab.attachments else ())]


def conversing_tools(run: Run[Thread], agent: Agent) -> list[Tool[Any]]:
    async def delegate(arguments: Delegate, context: Context) -> Output:
        if (known := run.state.delegations.get(context.place)) and known.report is not None:
            return Output(known.report, tree=run.lab.kept.get(WORKSPACE, ""))
        if not known:
            context.bench.record(Delegated(place=context.place, prompt=arguments.prompt))
        # The engine now stops this call to run the helper, and then takes it up here again.
        return await asyncio.Future()

    offered: dict[str, Tool[Any]] = {
        "AskUserQuestion": Tool(
            "ask_user", "Ask the user something that only they can tell you, and wait.", Question, _ask, writes=True
        ),
        "TodoWrite": Tool("todo_write", "Keep a list of what you have to do, which the user sees.", Todos, _note_todos),
        "Agent": Tool(
            "agent", "Hand a task to a helper with your tools, and get its report.", Delegate, delegate, writes=True
        ),
    }
    return [tool for name, tool in offered.items() if name in agent.tools]


async def _ask(arguments: Question, context: Context) -> Output:
    _, reply = await context.ask("question", "An agent asks you", arguments.question, ["reply"])
    return Output(reply)


async def _note_todos(arguments: Todos, context: Context) -> Output:
    return Output("Noted.", effect={"todos": arguments.todos})


def _for_the_artifact(tool: Tool[Any]) -> Tool[Any]:
    async def refuse(arguments: Any, context: Context) -> Output:
        raise ToolError(f"You may {tool.name} only the artifact.")

    return replace(tool, description=f"{tool.name.capitalize()} the artifact. No other file.", run=refuse)


def _in_project(tool: Tool[Any], run: Run[Thread]) -> Tool[Any]:
    """Notes which file an edit touched. In place, a tool sees the project as it is, and changes it at once."""

    async def use(arguments: Any, context: Context) -> Output:
        bench, in_place = context.bench, run.state.in_place
        try:
            if in_place:
                context = replace(context, tree=(await asyncio.to_thread(bench.save_project)).tree)
            output = await tool.run(arguments, context)
            if in_place and output.tree not in ("", context.tree):
                apply_patch(bench.project.root, await asyncio.to_thread(bench.trees.patch, context.tree, output.tree))
        except UserError as error:
            raise ToolError(str(error)) from None
        if isinstance(arguments, files.Edit | files.Write):
            return replace(output, effect={"wrote": [files.inside(arguments.path, context), context.tree]})
        return output

    return replace(tool, run=use)
