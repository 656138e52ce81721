"""The MCP server. Codex starts one per thread, so it is small and sleeps when idle."""

from __future__ import annotations

import json
import os
import re
import select
import signal
import sys
import threading
import time

from .. import activity, dispatch, log
from ..errors import HooklineError
from ..hook import take_streams
from ..integration import HOOK_TOOL
from ..pause import Pauses
from .tools import Call, Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO, NoReturn

    from ..integration import Integration

PROTOCOL_VERSIONS = ("2025-06-18", "2025-11-25", "2025-03-26", "2024-11-05")

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603

_CLEAN_UP_SECONDS = 1.5
_PIDFD_OPEN = 434  # Linux's number for the system call
_MAX_LINE_BYTES = dispatch.MAX_PAYLOAD_BYTES + 4096


class RequestError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def serve(integration: Integration) -> NoReturn:
    """Answer requests until the input ends, a signal comes or the parent is gone."""
    source, sink = take_streams()
    server = Server(integration, sink)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: server.exit())
    threading.Thread(target=_exit_with_parent, args=(server,), daemon=True).start()
    try:
        server.read(source)
    finally:
        server.exit()


class _Running:
    """A tool call in its thread. One that the client has withdrawn gets no answer."""

    def __init__(self, thread: threading.Thread, cancelled: threading.Event) -> None:
        self.thread = thread
        self.cancelled = cancelled
        self.withdrawn = False


class Server:
    def __init__(self, integration: Integration, sink: BinaryIO) -> None:
        self._integration = integration
        self._sink = sink
        self._writing = threading.Lock()
        self._calls: dict[int | str | None, _Running] = {}

    def read(self, source: BinaryIO) -> None:
        while line := source.readline(_MAX_LINE_BYTES):
            if len(line) == _MAX_LINE_BYTES and not line.endswith(b"\n"):
                self._refuse_oversized(line, source)
            elif not line.isspace():
                self._receive(line)
            del line  # It may be huge, and the next one may be hours away.

    def exit(self) -> NoReturn:
        """Give running calls a moment to end their children, then leave whatever they do."""
        calls = list(self._calls.values())
        for call in calls:
            call.cancelled.set()
        deadline = time.monotonic() + _CLEAN_UP_SECONDS
        for call in calls:
            if call.thread.is_alive():
                call.thread.join(max(0, deadline - time.monotonic()))
        os._exit(0)

    def _receive(self, line: bytes) -> None:
        try:
            message = json.loads(line.decode(errors="replace"))
        except (ValueError, RecursionError):
            self._send_error(None, PARSE_ERROR, "Not valid JSON")
            return
        match message:
            case {"id": int(id) | str(id), "method": "tools/call"}:
                self._start_call(id, message)
            case {"id": int(id) | str(id), "method": str()}:
                self._answer(id, message, threading.Event())
            case {"method": "notifications/cancelled", "params": {"requestId": int(id) | str(id)}}:
                if call := self._calls.get(id):
                    call.withdrawn = True
                    call.cancelled.set()
            case {"method": str()} | {"result": _} | {"error": _}:
                pass  # Other notifications and responses ask nothing of us.
            case _:
                self._send_error(None, INVALID_REQUEST, "Not a JSON-RPC request")

    def _start_call(self, id: int | str, message: dict[str, Any]) -> None:
        self._calls = {key: call for key, call in self._calls.items() if call.thread.is_alive()}
        cancelled = threading.Event()
        thread = threading.Thread(target=self._answer, args=(id, message, cancelled), daemon=True)
        self._calls[id] = _Running(thread, cancelled)
        thread.start()

    def _answer(self, id: int | str, message: dict[str, Any], cancelled: threading.Event) -> None:
        params = message.get("params") or {}
        try:
            if not isinstance(params, dict):
                raise RequestError(INVALID_PARAMS, "params must be an object")
            result = _respond(self._integration, message["method"], params, cancelled)
            self._send(id, result=result)
        except RequestError as error:
            self._send_error(id, error.code, str(error))
        except (Exception, SystemExit) as error:  # Codex never restarts a server that has died.
            summary = log.exception(self._integration.name, message["method"], error)
            self._send_error(id, INTERNAL_ERROR, summary)

    def _refuse_oversized(self, start: bytes, source: BinaryIO) -> None:
        rest = start
        while rest and not rest.endswith(b"\n"):
            rest = source.readline(1 << 20)
        head = start[:16384]
        found = re.search(rb'"id":\s*(\d{1,18}|"[\w-]*")', head)
        id = json.loads(found[1]) if found else None
        if re.search(rb'"name":\s*"hook"', head):
            text = dispatch.answer_oversized(self._integration, head)
            self._send(id, result=_text_result(text))
        else:
            self._send_error(id, INVALID_REQUEST, "The request is over the limit of 64 MB")

    def _send_error(self, id: int | str | None, code: int, message: str) -> None:
        self._send(id, error={"code": code, "message": message})

    def _send(self, id: int | str | None, **body: object) -> None:
        if (call := self._calls.get(id)) and call.withdrawn:
            return
        line = json.dumps({"jsonrpc": "2.0", "id": id, **body}, ensure_ascii=False)
        with self._writing:
            try:
                self._sink.write(line.encode(errors="replace") + b"\n")
                self._sink.flush()
            except OSError:
                pass  # Codex has gone, and the end of our input follows.


def _respond(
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


def _text_result(text: str, *, failed: bool = False) -> dict[str, object]:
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
        return _text_result(_answer_hook(integration, call))
    tool = next((tool for tool in _tools(integration) if tool.name == name), None)
    if tool is None:
        raise RequestError(INVALID_PARAMS, f"Unknown tool {name}")
    try:
        return _text_result(_run(integration, tool, call))
    except HooklineError as error:
        return _text_result(str(error), failed=True)
    except Exception as error:
        summary = log.exception(integration.name, f"{tool.name} tool", error)
        return _text_result(f"{tool.name} failed: {summary}", failed=True)


def _run(integration: Integration, tool: Tool, call: Call) -> str:
    pauses = Pauses(integration.name)
    if pauses and pauses.covers(call.project):
        raise HooklineError(f"The user has paused {integration.name}. Continue without it.")
    text = tool.run(Call(tool.checked(call.arguments), call.meta, call.cancelled))
    activity.record(integration.name, tool_calls=1, tokens=activity.tokens_in(text))
    return text


def _answer_hook(integration: Integration, call: Call) -> str:
    # A hook's input template cannot name agent_id, which is missing outside subagents.
    payload = {**call.arguments, "agent_id": call.thread_id}
    return dispatch.answer(integration, payload, str(call.arguments.get("flags", "")).split())


def _object(params: dict[str, Any], key: str) -> dict[str, Any]:
    value = params.get(key)
    if value is not None and not isinstance(value, dict):
        raise RequestError(INVALID_PARAMS, f"{key} must be an object")
    return value or {}


def _exit_with_parent(server: Server) -> None:
    """Our input stays open after Codex is killed if another process has inherited the pipe."""
    if sys.platform == "linux" and (parent := _watch(os.getppid())) >= 0:
        select.select([parent], [], [])
        server.exit()


def _watch(pid: int) -> int:
    """A descriptor that becomes readable when a process ends; -1 if the kernel has none."""
    try:
        if hasattr(os, "pidfd_open"):
            return int(os.pidfd_open(pid))
        import ctypes  # A Python built for older systems, such as conda-forge's, lacks the call.

        return int(ctypes.CDLL(None).syscall(_PIDFD_OPEN, pid, 0))
    except (ImportError, OSError):
        return -1
