"""The model's tools, each between its PreToolUse and PostToolUse hooks."""

import json
import os
import re
import subprocess

from . import VERSION, instructions, patches
from .mcp import McpError
from .rollout import new_id

CELL_LINE = re.compile(r"try \{ text\(await tools\.(\w+)\((.*)\)\) \} catch .*")
HEREDOC_PATCH = re.compile(r"(?:cd (\S+) && )?apply_patch <<['\"]?(\w+)['\"]?\n(.*)\n\2\n?", re.S)
NO_APPROVAL = "MCP tool call cancelled: interactive approval is unavailable in exec mode"
RESPONSE_LIMIT = 40_000


class Refused(Exception):
    """The model gets this text in place of a result. In a cell, it is thrown."""


def run(thread, item):
    """The output of one call in the model's answer."""
    if item["name"] == "exec":
        return _run_cell(thread, item)
    name = "__".join(filter(None, [item.get("namespace"), item["name"]]))
    argument = json.loads(item["arguments"]) if "arguments" in item else item["input"]
    try:
        return Call(thread, item["call_id"], item["id"]).make(name, argument)[0]
    except Refused as refusal:
        return str(refusal)


def _run_cell(thread, item):
    texts = ["Script completed\nWall time 0.0 seconds\nOutput:\n"]
    for line in item["input"].split("\n"):
        found = CELL_LINE.fullmatch(line)
        assert found, f"the stub runs no JavaScript; mark this test real_codex: {line}"
        try:
            value = Call(thread, new_id("exec-"), item["id"]).make(found[1], json.loads(found[2]))[
                1
            ]
            texts.append(_compact(value))
        except Refused as refusal:
            texts.append(str(refusal))
    return [{"type": "input_text", "text": text} for text in texts]


class Call:
    """Each tool returns what the model sees of a direct call, and the value that a cell gets."""

    def __init__(self, thread, call_id, item_id):
        self.thread = thread
        self.item_id = item_id
        self.call_id = call_id
        self.fields = {"tool_use_id": call_id}
        self.cwd = thread.config.cwd

    def make(self, name, argument):
        if name == "exec_command":
            return self._shell(argument)
        if name == "apply_patch":
            return self._patch(argument)
        if name.endswith(("__spawn_agent", "__wait_agent")):
            return self._agent(*name.split("__"), argument)
        for server_name, server in self.thread.servers.items():
            tool = name.removeprefix(f"mcp__{server_name.replace('-', '_')}__")
            if tool in server.tools and tool != name:
                return self._mcp(name, server_name, tool, argument)
        raise Refused(f"unsupported call: {name}")

    def _shell(self, arguments):
        self.cwd = self.cwd / arguments.get("workdir", "")
        command = self._before("Bash", {"command": arguments["cmd"]})["command"]
        if heredoc := HEREDOC_PATCH.fullmatch(command):
            self.fields = {"tool_use_id": new_id(), "parent_tool_use_id": self.call_id}
            self.fields["workspace_cwd"] = str(self.thread.config.cwd)
            self.cwd = self.cwd / (heredoc[1] or "")
            return self._patch(heredoc[3])
        code, output = self._execute(command)
        self._record(
            "CommandExecution",
            command=["/bin/bash", "-c", command],
            cwd=self.cwd.as_uri(),
            source="unified_exec_startup",
            status="failed" if code else "completed",
            aggregated_output=output,
            exit_code=code,
        )
        output = output[:RESPONSE_LIMIT]
        self._after(output)
        text = f"Wall time: 0 seconds\nProcess exited with code {code}\nOutput:\n{output}"
        return text, {"exit_code": code, "output": output}

    def _execute(self, command):
        variables = {
            "CODEX_THREAD_ID": self.thread.id,
            "CODEX_SESSION_ID": self.thread.session_id,
            "CODEX_TOOL_CALL_ID": self.call_id,
        }
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.cwd,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        return done.returncode, done.stdout.decode(errors="replace")

    def _patch(self, text):
        self.fields["tool_target_is_remote"] = False
        text = self._before("apply_patch", {"command": text})["command"]
        try:
            changes, summary = patches.apply(text, self.cwd)
        except patches.PatchError as error:
            raise Refused(f"apply_patch verification failed: {error}") from error
        self._record("FileChange", changes=changes, status="completed", stdout=summary, stderr="")
        output = f"Exit code: 0\nWall time: 0 seconds\nOutput:\n{summary}"
        self._after(output)
        return output, {}

    def _mcp(self, name, server_name, tool, arguments):
        server = self.thread.servers[server_name]
        arguments = self._before(name, arguments)
        try:
            if server.needs_approval(tool):
                raise McpError(NO_APPROVAL)
            result = server.call(tool, arguments, self._meta())
            outcome = {"result": result}
        except McpError as error:
            result = {"content": [{"type": "text", "text": str(error)}], "isError": True}
            outcome = {"error": {"message": str(error)}}
        status = "failed" if result.get("isError") else "completed"
        called = {"server": server_name, "tool": tool, "arguments": arguments}
        self._record("McpToolCall", **called, status=status, **outcome)
        if status == "completed":
            self._after(result)
        if result.get("structuredContent") is not None:
            text = _compact(result["structuredContent"])
        else:
            text = "\n".join(part.get("text", "") for part in result["content"])
        return f"Wall time: 0 seconds\nOutput:\n{text}", result

    def _meta(self):
        thread = self.thread
        turn = {
            "session_id": thread.session_id,
            "thread_id": thread.id,
            "turn_id": thread.rollout.turn_id,
            "model": thread.model,
            "reasoning_effort": thread.config.get("model_reasoning_effort", default="medium"),
            "sandbox_mode": thread.config.get("sandbox_mode"),
            "codex_version": VERSION,
        }
        return {
            "callId": self.call_id,
            "itemId": self.item_id,
            "threadId": thread.id,
            "sessionId": thread.session_id,
            "x-codex-turn-metadata": turn,
        }

    def _agent(self, namespace, name, arguments):
        is_plain = (namespace, name) == ("multi_agent_v1", "spawn_agent")
        self._before(name if is_plain else namespace + name, arguments)
        if name == "wait_agent":
            result = {"status": self.thread.wait_for_subagents(), "timed_out": False}
        else:
            agent_type = arguments.get("agent_type", "default")
            if agent_type not in instructions.agents(self.thread.config):
                raise Refused(f"unknown agent_type '{agent_type}'")
            result = {"agent_id": self.thread.spawn(agent_type, arguments["message"])}
        self._after(_compact(result))
        return _compact(result), result

    def _record(self, kind, **fields):
        self.thread.rollout.completed(kind, id=self.call_id, **fields)

    def _before(self, name, tool_input):
        self.fields |= {"cwd": str(self.cwd), "tool_name": name, "tool_input": tool_input}
        replies = self._fire("PreToolUse")
        if reason := next((reply.block for reply in replies if reply.block), None):
            if name in ("Bash", "apply_patch"):
                raise Refused(f"Command blocked by PreToolUse hook: {reason}")
            raise Refused(f"Tool call blocked by PreToolUse hook: {reason}. Tool: {name}")
        for reply in replies:
            self.fields["tool_input"] = reply.updated_input or self.fields["tool_input"]
        return self.fields["tool_input"]

    def _after(self, response):
        for reply in self._fire("PostToolUse", tool_response=response):
            if replacement := reply.block or reply.stop:
                raise Refused(replacement)

    def _fire(self, event, **extra):
        name = self.fields["tool_name"]
        names = [name, "Edit", "Write"] if name == "apply_patch" else [name]
        return self.thread.fire(event, names, **self.fields, **extra)


def _compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
