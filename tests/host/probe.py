"""A hook and MCP server for these tests, run as a script.

`probe.py log FILE` appends its payload to the file. `probe.py serve` offers tools that return
their arguments as the result, and logs each call to $PROBE_LOG.
"""

import json
import os
import sys

TOOLS = {
    "reads": {"readOnlyHint": True},
    "contained": {"destructiveHint": False, "openWorldHint": False},
    "unannotated": {},
}


def log(path, value):
    with open(path, "a", encoding="utf-8") as file:
        file.write(json.dumps(value) + "\n")


def answer(method, params):
    if method == "initialize":
        info = {"name": "probe", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
    if method == "tools/list":
        schema = {"type": "object"}
        return {
            "tools": [{"name": n, "inputSchema": schema, "annotations": TOOLS[n]} for n in TOOLS]
        }
    if method == "tools/call":
        log(os.environ["PROBE_LOG"], {**params, "variables": sorted(os.environ)})
        arguments = params["arguments"]
        if arguments.get("crash"):
            sys.exit(1)
        content = [{"type": "text", "text": arguments.get("text", "")}]
        return {"content": content, "isError": arguments.get("fail", False)}
    return None


def serve():
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            result = answer(message["method"], message.get("params"))
            reply = {"result": result} if result else {"error": {"code": -32601, "message": "no"}}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve()
    else:
        log(sys.argv[2], json.load(sys.stdin.buffer))
