"""Runs one hook, as a command or through an MCP server."""

import json
import os
import re
import signal
import subprocess

from . import replies
from .mcp import McpError
from .replies import HookFailed, Reply

CONTEXT_TOKENS = 2500
PLACEHOLDER = re.compile(r"\$\{([^{}]+)\}")


def run(hook, payload, thread):
    try:
        if hook.handler["type"] == "command":
            reply = _run_command(hook, payload, thread.config.cwd)
        else:
            reply = _call_tool(hook, payload, thread)
    except (HookFailed, McpError) as error:
        reply = Reply(failure=str(error))
        if hook.handler.get("onFailure") == "block":
            reply.block = "a required hook failed"
    if reply.context:
        reply.context = _cut(reply.context, hook.handler.get("additionalContextLimit"))
    return reply


def _run_command(hook, payload, cwd):
    if os.name == "nt":
        command = f'cmd /C "{hook.handler.get("commandWindows", hook.handler["command"])}"'
    else:
        command = ["bash", "-c", hook.handler["command"]]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    process = subprocess.Popen(
        command, cwd=cwd, encoding="utf-8", errors="replace", start_new_session=True, **pipes
    )
    try:
        output = process.communicate(json.dumps(payload, ensure_ascii=False), hook.timeout)
    except subprocess.TimeoutExpired as error:
        if os.name == "nt":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
        raise HookFailed(f"hook timed out after {hook.timeout}s") from error
    return replies.from_process(hook.event, process.returncode, *output)


def _call_tool(hook, payload, thread):
    server = thread.servers.get(hook.handler["server"])
    if not server:
        raise HookFailed(f"unknown MCP server {hook.handler['server']}")
    arguments = _fill(hook.handler.get("input", {}), payload)
    result = server.call(hook.handler["tool"], arguments, {"threadId": thread.id}, hook.timeout)
    text = "\n".join(part.get("text", "") for part in result["content"])
    if result.get("isError"):
        raise HookFailed(text or "the tool failed")
    return replies.from_output(hook.event, text)


def _fill(template, payload):
    if isinstance(template, dict):
        return {key: _fill(value, payload) for key, value in template.items()}
    if isinstance(template, list):
        return [_fill(value, payload) for value in template]
    if not isinstance(template, str):
        return template
    if whole := PLACEHOLDER.fullmatch(template):
        return _look_up(whole[1], payload)
    return PLACEHOLDER.sub(lambda found: _as_text(_look_up(found[1], payload)), template)


def _look_up(path, value):
    for key in path.split("."):
        if not isinstance(value, dict) or key not in value:
            raise HookFailed(f"hook input placeholder `${{{path}}}` was not found")
        value = value[key]
    return value


def _as_text(value):
    return value if isinstance(value, str) else json.dumps(value)


def _cut(context, tokens):
    limit = 4 * (CONTEXT_TOKENS if tokens is None else tokens)
    data = context.encode()
    if not limit or len(data) <= limit:
        return context
    keep = limit // 2 - 50
    return (data[:keep] + b"\n[truncated]\n" + data[-keep:]).decode(errors="ignore")
