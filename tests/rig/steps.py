"""What the scripted model can do.

A step is one of the values made here, a list of calls to make in parallel, or a function. A
function gets the request that it is to answer, while Codex waits, and returns a step, or None to
go on to the next one. When the steps run out, the model says "done".
"""

import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Subagent:
    task: str
    steps: tuple
    agent_type: str | None
    fork: bool


@dataclass(frozen=True)
class Compaction:
    summary: str


@dataclass(frozen=True)
class HttpError:
    status: int
    message: str


def say(text):
    """An assistant message. On its own, it ends the turn."""
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "content": content}


def call(name, arguments=None, namespace=None):
    """A call to any function tool."""
    item = {"type": "function_call", "name": name, "arguments": json.dumps(arguments or {})}
    return {**item, "namespace": namespace} if namespace else item


def shell(command, **options):
    """A shell call that really runs. Options are Codex's own, such as `workdir`."""
    defaults = {"login": False, "yield_time_ms": 30_000}
    return call("exec_command", {"cmd": command, **defaults, **options})


def patch(text):
    """An `apply_patch` call. The Begin and End lines are added where the text lacks them."""
    if not text.startswith("*** Begin Patch"):
        body = text.strip("\n")
        text = f"*** Begin Patch\n{body}\n*** End Patch"
    return {"type": "custom_tool_call", "name": "apply_patch", "input": text}


def mcp(server, tool, arguments=None):
    """A call to a tool of a registered MCP server."""
    return call(tool, arguments, namespace="mcp__" + server.replace("-", "_"))


def code(*calls):
    """A code-mode cell that makes these calls in order and prints each result or refusal.

    A string is taken as JavaScript, which only real Codex runs.
    """
    lines = [item if isinstance(item, str) else _as_javascript(item) for item in calls]
    return {"type": "custom_tool_call", "name": "exec", "input": "\n".join(lines)}


def subagent(task, *steps, agent_type=None, fork=False):
    """Start a subagent that takes these steps, and wait for it. `fork` gives it the history."""
    return Subagent(task, steps, agent_type, fork)


def compaction(summary="The work so far."):
    """Fill the context window, so that Codex compacts, and give it this summary."""
    return Compaction(summary)


def http_error(status, message="scripted failure"):
    """Fail the request, as a model provider does."""
    return HttpError(status, message)


def has_code_cell(step):
    if isinstance(step, Subagent):
        return has_code_cell(step.steps)
    if isinstance(step, list | tuple):
        return any(has_code_cell(item) for item in step)
    return isinstance(step, dict) and step.get("name") == "exec"


def _as_javascript(item):
    name = "__".join(filter(None, [item.get("namespace"), item["name"]]))
    argument = item.get("arguments") or json.dumps(item["input"])
    return f"try {{ text(await tools.{name}({argument})) }} catch (e) {{ text(String(e)) }}"
