"""The shell commands that a thread has started. Codex's events only tell of those that ended."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from .fields import string, table
from .lines import parse, read_lines

_TAIL = 4 * 1024 * 1024
_JS_STRING = r"""(?s)(["'`])((?:(?!\1)[^\\]|\\.)*+)\1"""


def running_commands(path: str) -> list[str]:
    """The commands of the calls that have no output yet.

    For a code-mode cell these are all of its string literals, any of which may be a command.
    """
    calls: dict[str, dict[str, Any]] = {}
    for _, _, line in read_lines(path, max(0, os.path.getsize(path) - _TAIL)):
        item = table(parse(line).get("payload"))
        kind, id = string(item.get("type")), string(item.get("call_id"))
        if kind.endswith("_call"):
            calls[id] = item
        elif kind.endswith("_call_output"):
            calls.pop(id, None)
        elif kind == "task_started":
            calls.clear()
    return [command for call in calls.values() for command in _commands(call)]


def _commands(call: dict[str, Any]) -> Iterator[str]:
    arguments = parse(string(call.get("arguments")).encode())
    yield string(arguments.get("cmd") or arguments.get("command"))
    if call.get("name") == "exec":
        for _, body in re.findall(_JS_STRING, string(call.get("input"))):
            yield re.sub(r"(?s)(?:\\u[0-9a-fA-F]{4})+|\\.", _unescape, body)


def _unescape(match: re.Match[str]) -> str:
    try:
        return str(json.loads(f'"{match[0]}"'))
    except ValueError:  # JSON lacks the escapes that only stand for their own character.
        return match[0][1:]
