"""The user's own MCP servers, offered to agents as tools."""

import asyncio
import json
import os
import re
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from thales_tui.config import McpSettings
from thales_tui.text import one_line
from thales_tui.tools.approval import approve_again
from thales_tui.tools.base import Context, Output, Tool, ToolError
from thales_tui.tools.events import Evidence
from thales_tui.tools.processes import MAX_OUTPUT, watched

START_SECONDS = 60


class _Anything(BaseModel, extra="allow", defer_build=True):
    """The server checks its own arguments."""


class McpServers:
    """Started when first needed. One that does not start is reported, and the run goes on without it."""

    def __init__(self, settings: Mapping[str, McpSettings], cwd: Path, report: Callable[[str], None]) -> None:
        self._settings, self._cwd, self._report = settings, cwd, report
        self._listed: dict[str, asyncio.Future[list[Tool[Any]]]] = {}
        self._tasks: list[asyncio.Task[None]] = []

    async def tools(self) -> list[Tool[Any]]:
        for name in sorted(self._settings.keys() - self._listed.keys()):
            self._listed[name] = asyncio.get_running_loop().create_future()
            self._tasks.append(asyncio.create_task(self._serve(name)))
        listed = [tool for tools in self._listed.values() for tool in await asyncio.shield(tools)]
        return list({tool.name: tool for tool in listed}.values())

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _serve(self, name: str) -> None:
        """A connection must be opened and closed by one task, so each has its own."""
        import mcp

        server, listed = self._settings[name], self._listed[name]
        env = {key: value.get_secret_value() for key, value in server.env.items()}
        words = [server.command, *server.args]
        # One that is missing is started bare, so that the error names it.
        found_at = shutil.which(self._cwd / words[0] if "/" in words[0] else words[0], path=env.get("PATH"))
        command, *arguments = watched(words) if found_at else words
        parameters = mcp.StdioServerParameters(command=command, args=arguments, env=env, cwd=self._cwd)
        try:
            with Path(os.devnull).open("w") as nowhere:
                transport = mcp.stdio_client(parameters, errlog=nowhere)
                async with (
                    asyncio.timeout(START_SECONDS) as limit,
                    mcp.Client(transport, read_timeout_seconds=server.timeout) as client,
                ):
                    page = await client.list_tools()
                    found = list(page.tools)
                    while page.next_cursor:
                        page = await client.list_tools(cursor=page.next_cursor)
                        found += page.tools
                    limit.reschedule(None)
                    listed.set_result([_as_tool(name, client, tool) for tool in found])
                    await asyncio.Future()
        except Exception as error:
            self._report(
                f"The MCP server {name} is not available ({_cause(error)}). Check [mcp.{name}] in your settings."
            )
            if not listed.done():
                listed.set_result([])


def _as_tool(server: str, client: Any, offered: Any) -> Tool[_Anything]:
    def described(arguments: _Anything) -> str:
        return f"{server}: {offered.name} {json.dumps(arguments.model_dump(), ensure_ascii=False)}"

    async def run(arguments: _Anything, context: Context) -> Output:
        try:
            result = await client.call_tool(offered.name, arguments.model_dump())
        except Exception as error:
            raise ToolError(f"The MCP server {server} failed: {_cause(error)}") from None
        text = "\n".join(
            getattr(getattr(block, "resource", block), "text", f"[{block.type}, not shown]") for block in result.content
        )
        if result.is_error:
            raise ToolError(text[:MAX_OUTPUT])
        if text.strip() in ("", "[]", "{}"):
            return Output("It returned nothing.")
        return Output(text[:MAX_OUTPUT], Evidence(kind="tool", title=one_line(described(arguments), 200)))

    name = re.sub(r"[^\w-]", "_", f"mcp_{server}_{offered.name}", flags=re.ASCII)[:64]
    return Tool(
        name,
        offered.description or offered.name,
        _Anything,
        run,
        lambda arguments, context: approve_again(described(arguments), context),
        input_schema=json.dumps(offered.input_schema),
    )


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return one_line(str(error) or type(error).__name__, 200)
