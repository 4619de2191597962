"""A stdio MCP server for the tests to talk to."""

import os

from mcp.server.mcpserver import MCPServer

server = MCPServer("tickets")


@server.tool()
def look_up(number: int) -> str:
    """Find a ticket."""
    return f"Ticket {number} is {os.environ['STATE']}." if number else ""


if __name__ == "__main__":
    server.run()
