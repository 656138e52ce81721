"""What the server answers to each MCP request."""

from __future__ import annotations

from .. import dispatch, log
from ..errors import HooklineError
from ..integration import HOOK_TOOL
from ..pause import Pauses
from .tools import Call, Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    import threading
    from typing import Any

    from ..integration import Integration

PROTOCOL_VERSIONS = ("2025-06-18", "2025-11-25", "2025-03-26", "2024-11-05")

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603


class RequestError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def respond(
    integration: Integration, method: str, params: dict[str, Any], cancelled: threading.Event
) -> dict[str, object]:
    match method:
        case "initialize":
            return _initialize(integration, params.get("protocolVersion"))
        case "ping":
            return {}
        case "tools/list":
            return {"tools": [tool.listing() for tool in _tools(integration)]}
        case "tools/call":
            call = Call(_object(params, "arguments"), _object(params, "_meta"), cancelled)
            return _call(integration, params.get("name"), call)
        case _:
            # Codex opens with server/discover, and waits ten seconds unless it is refused.
            raise RequestError(METHOD_NOT_FOUND, f"Unknown method {method}")


def text_result(text: str, *, failed: bool = False) -> dict[str, object]:
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def _initialize(integration: Integration, wanted: object) -> dict[str, object]:
    result: dict[str, object] = {
        "protocolVersion": wanted if wanted in PROTOCOL_VERSIONS else PROTOCOL_VERSIONS[0],
        "capabilities": {"tools": {}},
        "serverInfo": {"name": integration.name, "version": integration.version},
    }
    if integration.instructions:
        result["instructions"] = integration.instructions
    return result


def _tools(integration: Integration) -> list[Tool]:
    tools = integration.resolve(integration.tools) if integration.tools else []
    return list(tools() if callable(tools) else tools)


def _call(integration: Integration, name: object, call: Call) -> dict[str, object]:
    # Only a model's call has a callId, and a model must not be able to forge an event.
    if name == HOOK_TOOL and "callId" not in call.meta:
        return text_result(_answer_hook(integration, call))
    tool = next((tool for tool in _tools(integration) if tool.name == name), None)
    if tool is None:
        raise RequestError(INVALID_PARAMS, f"Unknown tool {name}")
    try:
        return text_result(_run(integration, tool, call))
    except HooklineError as error:
        return text_result(str(error), failed=True)
    except Exception as fault:
        summary = log.exception(integration.name, f"{tool.name} tool", fault)
        return text_result(f"{tool.name} failed: {summary}", failed=True)


def _run(integration: Integration, tool: Tool, call: Call) -> str:
    pauses = Pauses(integration.name)
    if pauses and pauses.covers(call.project):
        raise HooklineError(f"The user has paused {integration.name}. Go on without it.")
    return tool.run(Call(tool.checked(call.arguments), call.meta, call.cancelled))


def _answer_hook(integration: Integration, call: Call) -> str:
    # A hook's input template cannot name agent_id, which is missing outside subagents.
    payload = {**call.arguments, "agent_id": call.thread_id}
    return dispatch.answer(integration, payload, str(call.arguments.get("flags", "")).split())


def _object(params: dict[str, Any], key: str) -> dict[str, Any]:
    value = params.get(key)
    if value is not None and not isinstance(value, dict):
        raise RequestError(INVALID_PARAMS, f"{key} must be an object")
    return value or {}
