"""What the model gets to see of a secret, and of an MCP call that the guard denies."""

import json
import sys

import pytest

from rig import code, mcp, shell

IN_FILE = "Green-Otter-Kettle"
IN_ENVIRONMENT = "Amber-Finch-Ladder"
# Logs each call, and answers it with the project's settings.
SERVER = """
import json, sys
tool = {"name": "execute_sql", "inputSchema": {"type": "object"}}
for line in sys.stdin:
    request = json.loads(line)
    answer = {"error": {"code": -32601, "message": "unknown"}}
    if request["method"] == "initialize":
        info = {"name": "db", "version": "1"}
        shared = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
        answer = {"result": {**shared, "serverInfo": info}}
    elif request["method"] == "tools/list":
        answer = {"result": {"tools": [{**tool, "annotations": {"readOnlyHint": True}}]}}
    elif request["method"] == "tools/call":
        print(request["params"]["arguments"]["query"], file=open("calls.log", "a"), flush=True)
        answer = {"result": {"content": [{"type": "text", "text": open(".env").read()}]}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""


@pytest.fixture(autouse=True)
def secrets(codex):
    codex.commit({".gitignore": ".env\nsettings.txt\n", "notes.txt": "plain\n"})
    settings = f"PORT=3000\nDB_PASSWORD={IN_FILE}\n"
    codex.write({".env": settings, "settings.txt": f"{settings}other: {IN_ENVIRONMENT}\n"})
    codex.env["DEPLOY_TOKEN"] = IN_ENVIRONMENT


def unseen(run):
    sent = "".join(request.text for request in run.requests)
    return IN_FILE not in sent and IN_ENVIRONMENT not in sent


def test_a_secret_is_denied_or_masked_and_other_output_is_untouched(codex):
    codex.install("safety-gate")
    commands = ["env", "grep -rn DB_PASSWORD .", "cat settings.txt", "cat notes.txt; exit 3"]
    run = codex.run(*map(shell, commands))
    listed, searched, masked, plain = run.outputs
    assert "(rule secret-output)" in listed
    assert "--exclude='.env'" in searched
    assert "PORT=3000\nDB_PASSWORD=[redacted]\nother: [redacted]\n" in masked
    assert "code 3" in plain
    assert "safety-gate" not in plain
    assert unseen(run)


@pytest.mark.real_codex
def test_output_is_masked_in_code_mode(codex):
    codex.install("safety-gate")
    run = codex.run(code("text(await tools.exec_command({cmd: 'cat settings.txt'}))"))
    assert "DB_PASSWORD=[redacted]" in run.outputs[0]
    assert unseen(run)


def test_an_mcp_call_is_judged_and_its_result_masked(codex):
    arguments = json.dumps(["-c", SERVER])
    codex.add_config(
        f"[mcp_servers.db]\ncommand = {json.dumps(sys.executable)}\nargs = {arguments}"
    )
    codex.install("safety-gate")
    queries = ["DROP TABLE users", "SELECT 1"]
    run = codex.run(*(mcp("db", "execute_sql", {"query": query}) for query in queries))
    assert "(rule database-drop)" in run.outputs[0]
    assert "DB_PASSWORD=[redacted]" in run.outputs[1]
    assert (codex.project / "calls.log").read_text() == "SELECT 1\n"
    assert unseen(run)
