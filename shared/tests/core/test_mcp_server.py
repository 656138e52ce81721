import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import mcp
import pytest

from hookline.core.dispatch import MAX_PAYLOAD_BYTES
from rig import wait_for


class Client:
    def __init__(self, process):
        self.process = process

    def send(self, message):
        line = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, message):
        self.send(message)
        return self.receive()

    def call(self, name, arguments, **meta):
        params = {"name": name, "arguments": arguments, "_meta": meta}
        return self.ask({"id": "c", "method": "tools/call", "params": params})

    def text(self, name, arguments, **meta):
        result = self.call(name, arguments, **meta)["result"]
        return result["isError"], result["content"][0]["text"]

    def hang(self, pid_file):
        """Start a call that runs a child, and return the child's id."""
        params = {"name": "hang", "arguments": {"pid_file": str(pid_file)}}
        self.send({"id": 99, "method": "tools/call", "params": params})
        wait_for(pid_file.exists)
        return int(pid_file.read_text())


def serve(sample, wrapper=()):
    argv = [*wrapper, *sample.argv, "serve"]
    pipe = subprocess.PIPE
    return subprocess.Popen(argv, cwd=sample.project, env=sample.env, stdin=pipe, stdout=pipe)


@pytest.fixture
def client(sample):
    with serve(sample) as process:
        yield Client(process)


def is_gone(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


def test_official_client_lists_and_calls_tools(sample):
    async def talk():
        command, *arguments = [*sample.argv, "serve"]
        server = mcp.StdioServerParameters(command=command, args=arguments, env=sample.env)
        async with (
            mcp.stdio_client(server, errlog=sys.__stderr__) as streams,
            mcp.ClientSession(*streams) as session,
        ):
            await session.initialize()
            return (await session.list_tools()).tools, await session.call_tool("divide", {"a": 8})

    tools, result = asyncio.run(talk())
    assert [(t.name, t.annotations.read_only_hint) for t in tools] == [
        ("divide", True),
        ("hang", False),
    ]
    assert result.content[0].text == "8"


def test_codex_opening_is_answered(client, captures):
    discover, initialize = (captures / f"mcp/{n}.json" for n in ("server-discover", "initialize"))
    assert client.ask(json.loads(discover.read_text()))["error"]["code"] == -32601
    result = client.ask(json.loads(initialize.read_text()))["result"]
    assert result["protocolVersion"] == "2025-06-18"


def test_no_request_crashes_the_server(client):
    def call(params):
        return {"id": 1, "method": "tools/call", "params": params}

    for request in [
        b"{",
        b"\xff\x00",
        b"[" * 100_000,
        b"9" * 10_000,
        [],
        7,
        {"id": 1},
        {"id": 1, "method": 5},
        call([1]),
        call({"name": ["divide"]}),
        call({"name": "unknown \ud800"}),
        call({"name": "divide", "arguments": "a"}),
        call({"name": "divide", "_meta": 3}),
        call({"name": "divide", "arguments": {"a": "x" * MAX_PAYLOAD_BYTES, "b": "x" * 5000}}),
    ]:
        assert "error" in client.ask(request)
    client.send({"method": "notifications/cancelled", "params": {"requestId": [1]}})
    assert client.ask({"id": 2, "method": "ping"}) == {"jsonrpc": "2.0", "id": 2, "result": {}}


def test_bad_arguments_and_faults_are_error_results(client):
    assert client.text("divide", {"a": 8, "b": None}) == (False, "8")
    assert client.text("divide", {}) == (True, "divide needs a.")
    assert client.text("divide", {"a": True}) == (True, "a must be of type integer.")
    assert client.text("divide", {"a": 100}) == (True, "a must be at most 99.")
    assert client.text("divide", {"c": 1})[1].endswith("it takes a, b.")
    assert client.text("divide", {"a": 13}) == (True, "Not that number.")
    assert "ZeroDivisionError" in client.text("divide", {"a": 1, "b": 0})[1]


def test_hook_tool_answers_codex_and_refuses_the_model(client):
    call = {"tool_name": "Bash", "tool_input": {"command": "forbidden fruit"}}
    event = {"hook_event_name": "PreToolUse", "session_id": "s", **call}
    assert "no fruit" in client.text("hook", event, threadId="s")[1]
    assert "error" in client.call("hook", event, threadId="s", callId="call_1")
    event["tool_input"]["command"] = "x" * (MAX_PAYLOAD_BYTES + 5000)
    assert "64 MB" in client.text("hook", event, threadId="s")[1]


def test_running_server_follows_a_pause(client, sample):
    sample.run("pause")
    assert "paused" in client.text("divide", {"a": 1})[1]
    sample.run("resume")
    assert client.text("divide", {"a": 1}) == (False, "1")


def test_calls_overlap_and_a_cancelled_one_ends_its_child_unanswered(client, tmp_path):
    child = client.hang(tmp_path / "pid")
    assert client.text("divide", {"a": 6, "b": 3}) == (False, "2")
    client.send({"method": "notifications/cancelled", "params": {"requestId": 99}})
    wait_for(lambda: is_gone(child))
    client.process.stdin.close()
    assert client.process.stdout.read() == b""


@pytest.mark.parametrize("how", ["end of input", "signal"])
def test_server_and_its_children_go_in_mid_call(client, tmp_path, how):
    child = client.hang(tmp_path / "pid")
    if how == "signal":
        client.process.send_signal(signal.SIGTERM)
    else:
        client.process.stdin.close()
    assert client.process.wait(60) == 0
    assert is_gone(child)


@pytest.mark.linux_only
@pytest.mark.parametrize("old_libc", [False, True])
def test_server_goes_with_its_parent_though_its_input_stays_open(sample, tmp_path, old_libc):
    if old_libc:
        sample.use_python_built_on_an_old_libc()
    with serve(sample, wrapper=["sh", "-c", '"$@"; true', "parent"]) as parent:
        child = Client(parent).hang(tmp_path / "pid")
        parent.kill()
        parent.stdout.read()
        assert is_gone(child)


@pytest.mark.linux_only
def test_idle_server_never_wakes(client):
    def switches():
        statuses = Path(f"/proc/{client.process.pid}/task").glob("*/status")
        return [line for s in statuses for line in s.read_text().splitlines() if "ctxt" in line]

    def is_still():
        before = switches()
        with pytest.raises(subprocess.TimeoutExpired):
            client.process.wait(1.2)
        return switches() == before

    client.ask({"id": 1, "method": "ping"})
    assert wait_for(is_still)
