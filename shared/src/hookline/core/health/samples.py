"""Sending sample events through the registered hooks and server, on scratch data."""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .. import files, git, processes, rpc
from ..entries import Entry
from ..extension import Check, Extension, Sample
from ..install import launcher
from ..integration import HOOK_TOOL
from ..mcp.server import PROTOCOL_VERSIONS
from ..processes import ProgramError
from .installs import Install

_TIMEOUT = 20
_THREAD = "00000000-0000-7000-8000-000000000000"
_SYSTEM_VARIABLES = ("LANG", "LC_ALL", "TMPDIR", "TEMP", "SYSTEMROOT", "COMSPEC", "PATHEXT")
_PLAIN_FIELDS = {
    "source": "startup",
    "prompt": "Hello",
    "tool_name": "Bash",
    "tool_input": {"command": "true"},
    "tool_response": "",
}


def run(extension: Extension, install: Install) -> Iterator[Check]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        runner = _SampleRun(extension, install, Path(folder).resolve())
        with contextlib.ExitStack() as stack:
            if install.serves_itself:  # Another program would use its real data.
                yield runner.handshake(stack)
            yield from runner.send_samples()


class _SampleRun:
    def __init__(self, extension: Extension, install: Install, folder: Path) -> None:
        self.integration = extension.integration
        self.install = install
        self.project = folder / "project"
        self.project.mkdir()
        self.log = folder / "hookline/data" / self.integration.name / "errors.jsonl"
        self.env = _scratch_environment(folder, launcher.path(self.integration).parent)
        self.reinstall = f"Run `{install.command}`."
        git.ask(self.project, "init", "-qb", "main", "--template=")  # Without git, a plain folder.
        self.samples = extension.samples(self.project, self.env)
        self.client: rpc.Client | None = None

    def handshake(self, stack: contextlib.ExitStack) -> Check:
        server = self.install.server or {}
        command = [server["command"], *server["args"]]
        hello = {"protocolVersion": PROTOCOL_VERSIONS[0], "capabilities": {}}
        try:
            client = stack.enter_context(
                rpc.connect(command, cwd=self.project, env=self.env, timeout=_TIMEOUT)
            )
            client.request("initialize", hello | {"clientInfo": {"name": "doctor", "version": "1"}})
            client.notify("notifications/initialized")
            names = [tool["name"] for tool in client.request("tools/list", {})["tools"]]
        except ProgramError as error:
            return Check("The MCP server does not start", fix=self.reinstall, detail=str(error))
        self.client = client
        return Check(f"The MCP server answers, with the tools: {', '.join(names) or 'none'}")

    def send_samples(self) -> Iterator[Check]:
        entries = {entry.key: entry for entry in self.install.entries}
        covered = {sample.event for sample in self.samples}
        plain = {
            key: self._send(Sample(key, "a sample event"), entry, number)
            for number, (key, entry) in enumerate(entries.items())
            if key not in covered
        }
        yield from (check for check in plain.values() if check.fix)
        if passed := [key for key, check in plain.items() if not check.fix]:
            yield Check(f"A sample event goes through {', '.join(passed)}")
        for number, sample in enumerate(self.samples, start=len(entries)):
            if sample.event in entries:
                yield self._send(sample, entries[sample.event], number)

    def _send(self, sample: Sample, entry: Entry, number: int) -> Check:
        title = f"{sample.event}: {sample.title}"
        files.remove(str(self.log))
        try:
            output = self._deliver(entry, self._payload(sample, number))
            shown = _explain(json.loads(output or "{}"))
        except (ProgramError, ValueError) as error:
            return Check(title, fix=self.reinstall, detail=str(error))
        if errors := files.read_json_lines(str(self.log)):
            return Check(title, fix=self.reinstall, detail=errors[-1]["message"])
        if sample.expect not in output:
            detail = f"Expected {sample.expect!r}, but Codex would get: {shown or 'nothing'}"
            return Check(title, fix=self.reinstall, detail=detail)
        return Check(title, detail=shown)

    def _payload(self, sample: Sample, number: int) -> dict[str, Any]:
        return {
            "hook_event_name": sample.event.partition(":")[0],
            "session_id": _THREAD,
            "turn_id": f"turn-{number}",
            "tool_use_id": f"call-{number}",
            "cwd": str(self.project),
            "transcript_path": None,
            "model": "doctor",
            **_PLAIN_FIELDS,
            **sample.fields,
        }

    def _deliver(self, entry: Entry, payload: Mapping[str, Any]) -> str:
        handler = entry.handler
        if handler["type"] == "mcp_tool":
            if self.client is None:
                raise ProgramError("The hook's MCP server is not running.")
            arguments = {key: _filled(v, payload) for key, v in handler.get("input", {}).items()}
            call = {"name": HOOK_TOOL, "arguments": arguments, "_meta": {"threadId": _THREAD}}
            return str(self.client.request("tools/call", call)["content"][0]["text"])
        result = self._run_command(handler, json.dumps(payload))
        if result.returncode != 0:
            raise ProgramError(f"Exit status {result.returncode}. {result.stderr.strip()[-400:]}")
        return result.stdout.strip()

    def _run_command(
        self, handler: Mapping[str, Any], payload: str
    ) -> subprocess.CompletedProcess[str]:
        if sys.platform == "win32":
            shell = ["powershell", "-NoProfile", "-Command", handler["commandWindows"]]
        else:
            shell = ["/bin/sh", "-c", handler["command"]]
        return processes.run(shell, timeout=_TIMEOUT, cwd=self.project, env=self.env, input=payload)


def _scratch_environment(folder: Path, launchers: Path) -> dict[str, str]:
    """No variable of the user's can lead to real data or a backend, and PATH is a bare one."""
    env = {name: os.environ[name] for name in _SYSTEM_VARIABLES if name in os.environ}
    system = os.environ.get("PATH", "") if sys.platform == "win32" else os.defpath
    return env | {
        "PATH": os.pathsep.join([str(launchers), system]),
        "HOME": str(folder),
        "USERPROFILE": str(folder),
        "CODEX_HOME": str(folder / "codex"),
        "HOOKLINE_HOME": str(folder / "hookline"),
    }


def _filled(template: object, payload: Mapping[str, Any]) -> object:
    field = re.fullmatch(r"\$\{(\w+)\}", str(template))
    return payload.get(field[1]) if field else template


def _explain(output: Mapping[str, Any]) -> str:
    specific = output.get("hookSpecificOutput", {})
    if reason := specific.get("permissionDecisionReason"):
        # The rule, the harm and the safe way. The rest has a code that only the scratch home knows.
        return "Denied: " + "\n".join(reason.splitlines()[:3])
    parts = {
        "The model is told": specific.get("additionalContext"),
        "The turn continues with": output.get("reason"),
        "You are shown": output.get("systemMessage"),
    }
    return "\n".join(f"{label}: {text}" for label, text in parts.items() if text)
