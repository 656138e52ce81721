"""A stdio MCP server as Codex runs it: one per thread, never restarted."""

import contextlib
import itertools
import json
import os
import subprocess
import threading
from concurrent.futures import Future

from . import VERSION

PASSED_ON = "HOME PATH SHELL USER LOGNAME LANG LC_ALL TERM TMPDIR TZ"
PASSED_ON_WINDOWS = "APPDATA COMSPEC LOCALAPPDATA PATHEXT SYSTEMROOT TEMP USERPROFILE"


class McpError(Exception):
    pass


class Server:
    def __init__(self, settings, cwd):
        self.settings = settings
        self.tools = {}
        self._numbers = itertools.count()
        self._waiting = {}
        self._writing = threading.Lock()
        self._process = subprocess.Popen(
            [settings["command"], *settings.get("args", [])],
            cwd=settings.get("cwd", cwd),
            env=_environment(settings),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._gone = False
        threading.Thread(target=self._read, daemon=True).start()

    def shake_hands(self):
        timeout = self.settings.get("startup_timeout_sec", 30)
        with contextlib.suppress(McpError):
            self._request("server/discover", {"_meta": {}}, timeout)
        client = {"name": "codex-mcp-client", "title": "Codex", "version": VERSION}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self._request("initialize", hello, timeout)
        self._send({"method": "notifications/initialized"})
        tools = self._request("tools/list", {}, timeout)["tools"]
        self.tools = {tool["name"]: tool for tool in tools if self._is_visible(tool)}

    def call(self, tool, arguments, meta, timeout=float("inf")):
        if tool in self.settings.get("disabled_tools", []):
            raise McpError(f"tool {tool} is disabled")
        params = {"_meta": {**meta, "progressToken": 1}, "name": tool, "arguments": arguments}
        limit = min(timeout, self.settings.get("tool_timeout_sec", 300))
        return self._request("tools/call", params, limit)

    def needs_approval(self, tool):
        hints = self.tools[tool].get("annotations") or {}
        contained = hints.get("destructiveHint") is False and hints.get("openWorldHint") is False
        approved = self.settings.get("default_tools_approval_mode") == "approve"
        return not (hints.get("readOnlyHint") or contained or approved)

    def close(self):
        self._process.terminate()
        try:
            self._process.wait(2)
        except subprocess.TimeoutExpired:
            self._process.kill()

    def _is_visible(self, tool):
        visibility = tool.get("_meta", {}).get("ui", {}).get("visibility", ["model"])
        return "model" in visibility and tool["name"] not in self.settings.get("disabled_tools", [])

    def _request(self, method, params, timeout):
        number = next(self._numbers)
        answer = self._waiting[number] = Future()
        if self._gone:
            raise McpError("Transport closed")
        self._send({"id": number, "method": method, "params": params})
        try:
            reply = answer.result(timeout)
        except TimeoutError as error:
            self._send({"method": "notifications/cancelled", "params": {"requestId": number}})
            raise McpError(f"timed out awaiting {method}") from error
        if "error" in reply:
            raise McpError(f"Mcp error: {reply['error']['code']}: {reply['error']['message']}")
        return reply["result"]

    def _send(self, message):
        with self._writing, contextlib.suppress(OSError):  # the reader reports a dead server
            self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._process.stdin.flush()

    def _read(self):
        for line in self._process.stdout:
            with contextlib.suppress(ValueError, KeyError):
                reply = json.loads(line)
                self._waiting.pop(reply["id"]).set_result(reply)
        self._gone = True
        for answer in list(self._waiting.values()):
            answer.set_result({"error": {"code": -32000, "message": "Transport closed"}})


def start_servers(config):
    servers = {}
    for name, settings in config.get("mcp_servers", default={}).items():
        if settings.get("enabled", True) and "command" in settings:
            with contextlib.suppress(OSError):
                servers[name] = Server(settings, config.cwd)
    for server in servers.values():
        with contextlib.suppress(McpError):
            server.shake_hands()
    return servers


def _environment(settings):
    names = PASSED_ON.split() + settings.get("env_vars", [])
    if os.name == "nt":
        names += PASSED_ON_WINDOWS.split()
    inherited = {name: os.environ[name] for name in names if name in os.environ}
    return inherited | settings.get("env", {})
