"""A real MCP server: on standard input and output, or on the loopback port that is given."""

import os
import sys

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server, notes = MCPServer("notes"), []


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def count_notes() -> str:
    """Count the notes."""
    return f"{len(notes)} in the {os.environ.get('BOOK')} book"


@server.tool()
def add_note(text: str, weight: float = 1) -> str:
    """Add a note."""
    if text == "crash":
        os._exit(1)
    if not text:
        raise ToolError("A note can't be empty")
    notes.append(text)
    return f"Added {text} at {weight}"


if __name__ == "__main__":
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
