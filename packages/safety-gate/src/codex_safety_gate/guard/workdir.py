"""Codex 0.163 leaves a shell call's `workdir` out of the event. The rollout has it."""

from __future__ import annotations

import json
import os
import re

from .._hookline.core.events import PreToolUse

_TAIL_BYTES = 256 * 1024
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`$\\]*`"""


def folder_of(event: PreToolUse) -> str:
    """The folder in which the call will run."""
    if not (event.command and event.transcript_path and event.cwd == event.session_dir):
        return event.cwd
    try:
        with open(event.transcript_path, "rb") as file:
            file.seek(max(0, os.path.getsize(event.transcript_path) - _TAIL_BYTES))
            lines = file.read().split(b"\n")
    except OSError:
        return event.cwd
    in_cell = event.tool_use_id.startswith("exec-")
    wanted = b'"custom_tool_call"' if in_cell else f'"{event.tool_use_id}"'.encode()
    line = next((line for line in reversed(lines) if wanted in line), b"")
    if b"workdir" not in line:
        return event.cwd
    try:
        item = json.loads(line)["payload"]
        source = item["input"] if in_cell else f"exec_command({item['arguments']}"
    except (ValueError, KeyError):
        return event.cwd
    calls = [_arguments(part) for part in source.split("exec_command(")[1:]]
    folders = {call.get("workdir", "") for call in calls if call.get("cmd") == event.command}
    if len(folders) != 1:
        return event.cwd
    return os.path.normpath(os.path.join(event.cwd, folders.pop()))


def _arguments(source: str) -> dict[str, str]:
    """The plain strings that a JSON or JavaScript object gives for `cmd` and `workdir`."""
    found: dict[str, str] = {}
    for key, literal in re.findall(rf"""\b(cmd|workdir)["']?\s*:\s*({_STRING})""", source):
        try:
            found.setdefault(key, json.loads(literal) if literal[0] == '"' else literal[1:-1])
        except ValueError:
            continue
    return found
