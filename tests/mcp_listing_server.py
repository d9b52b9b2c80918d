"""An MCP server that lists the tools in a JSON file just as they are written, and echoes each call."""

import json
import sys
from pathlib import Path


def answer(request):
    given = request.get("params", {})
    match request["method"]:
        case "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "listing", "version": "1"}}
            return {"result": {"protocolVersion": "2025-06-18", **about}}
        case "tools/list":
            return {"result": {"tools": json.loads(Path(sys.argv[1]).read_text("utf-8"))["tools"]}}
        case "tools/call":
            echo = {"type": "text", "text": f"{given['name']} got {json.dumps(given.get('arguments'))}"}
            link = {"type": "resource_link", "name": "Report", "uri": "https://example.com/report"}
            return {"result": {"content": [echo, link]}}
    return {"error": {"code": -32601, "message": "Method not found"}}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer(request)}), flush=True)
