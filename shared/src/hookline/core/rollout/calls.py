"""Tool calls as the model made them, for where Codex's events do not tell of them.

A legacy thread has no event for a command, and no thread has one for a call that is still running.
"""

from __future__ import annotations

import json
import os
import re

from ..patch import parse_patch
from .decode import choice, script_of
from .fields import integer, passthrough, string, table, tables, text_of
from .lines import parse, read_lines
from .records import Change, FileChange, McpCall, ShellCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .records import Record

_TAIL = 4 * 1024 * 1024
_SHELLS = ("shell", "shell_command", "exec_command", "container.exec", "local_shell")
_JS_STRING = r"""(?s)(["'`])((?:(?!\1)[^\\]|\\.)*+)\1"""
_CELL_COMMAND = r"""\bcmd["']?\s*:\s*(?=["'`])"""
_OUTPUT_HEADER = r"((?:[A-Z][^\n]{0,80}\n){1,6}?)Output:\n?"
_MAX_OUTPUT = 1_000_000
_MAX_WAITING = 50


class CallPairing:
    """Joins each call with its output. Give it a file's items in order."""

    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._waiting: dict[str, dict[str, Any]] = {}
        self._running: dict[str, ShellCall] = {}

    def discard(self, call_id: str) -> None:
        """An event has told of this call."""
        self._waiting.pop(call_id, None)

    def add(self, item: dict[str, Any]) -> Record | None:
        kind, id = string(item.get("type")), string(item.get("call_id"))
        if kind.endswith("_call"):
            self._waiting[id] = item
        for calls in (self._waiting, self._running):
            if len(calls) > _MAX_WAITING:  # An interrupted call never gets its output.
                del calls[next(iter(calls))]
        if not kind.endswith("_call_output") or not (call := self._waiting.pop(id, None)):
            return None
        if record := self._record(call, item.get("output")):
            record.id, record.turn = record.id or id, string(passthrough(item).get("turn_id"))
        return record

    def _record(self, call: dict[str, Any], result: object) -> Record | None:
        name, arguments = string(call.get("name")) or "local_shell", _arguments(call)
        if name == "exec":
            return self._cell(string(call.get("input")), result)
        output, exit_code, process = _result(text_of(result))
        command = arguments.get("cmd") or arguments.get("command")
        if name == "apply_patch":
            return _patch(string(call.get("input") or arguments.get("input")), output, exit_code)
        if isinstance(command, list) and command[:1] == ["apply_patch"]:
            return _patch(string(command[-1]), output, exit_code)
        if name in _SHELLS or name == "write_stdin":
            shell = self._running.pop(str(arguments.get("session_id")), None)
            if name in _SHELLS:
                cwd = os.path.join(self._cwd, string(arguments.get("workdir")))
                shell = ShellCall(
                    script_of(command), cwd=cwd, exit_code=0, output="", by_user=False
                )
                shell.id = string(call.get("call_id"))
            if shell:
                shell.output, shell.exit_code = shell.output[-_MAX_OUTPUT:] + output, exit_code
                if process:
                    self._running[process] = shell
            return None if process else shell
        if name == "request_user_input":
            answers = table(parse(output.encode()).get("answers"))
            return choice(
                (string(each.get("question")), _joined(answers.get(string(each.get("id")))))
                for each in tables(arguments.get("questions"))
            )
        namespace = string(call.get("namespace")).removesuffix("__")
        server, _, tool = f"{namespace}__{name}".strip("_").removeprefix("mcp__").rpartition("__")
        is_mcp = server and (not namespace or namespace.startswith("mcp__"))
        return (
            McpCall(server, tool, arguments=arguments, ok=True, output=output) if is_mcp else None
        )

    def _cell(self, source: str, result: object) -> ShellCall | None:
        """Only what a code-mode cell printed is known, so its commands count as one."""
        starts = (found.end() for found in re.finditer(_CELL_COMMAND, source))
        literals = filter(None, (re.compile(_JS_STRING).match(source, at) for at in starts))
        if not (commands := [_unescaped(literal[2]) for literal in literals]):
            return None
        texts = [string(part.get("text")) for part in tables(result)] or [string(result)]
        printed = [parse(text.encode()) or {"output": text} for text in texts if text != "{}"]
        exit_code = next(filter(None, (integer(each.get("exit_code")) for each in printed)), 0)
        output = "".join(_result(string(each.get("output")))[0] for each in printed)
        return ShellCall(
            "\n".join(commands), cwd=self._cwd, exit_code=exit_code, output=output, by_user=False
        )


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
    commands = []
    for call in calls.values():
        arguments = _arguments(call)
        commands.append(script_of(arguments.get("cmd") or arguments.get("command")))
        source = string(call.get("input")) if call.get("name") == "exec" else ""
        commands += [_unescaped(body) for _, body in re.findall(_JS_STRING, source)]
    return commands


def _arguments(call: dict[str, Any]) -> dict[str, Any]:
    return parse(string(call.get("arguments")).encode()) or table(call.get("action"))


def _result(text: str) -> tuple[str, int | None, str]:
    """A tool's output, its exit code, and the id of a process that goes on running."""
    if text.startswith('{"output":') and (whole := parse(text.encode())):
        exit_code = integer(table(whole.get("metadata")).get("exit_code"))
        return string(whole.get("output")), exit_code, ""
    if not (header := re.match(_OUTPUT_HEADER, text)):
        return text, None, ""
    code = re.search(r"(?:Exit code:|exited with code) (-?\d{1,10})", header[1])
    process = re.search(r"running with session ID (\d+)", header[1])
    return text[header.end() :], int(code[1]) if code else None, process[1] if process else ""


def _patch(text: str, output: str, exit_code: int | None) -> FileChange:
    changes = [
        Change(
            change.path,
            kind=change.action,
            diff="\n".join(line for hunk in change.hunks for line in hunk.lines),
            moved_to=change.move_to or "",
        )
        for change in parse_patch(text[:_MAX_OUTPUT])
    ]
    return FileChange(changes, ok=exit_code == 0 or output.startswith("Success"), output=output)


def _joined(answer: object) -> str:
    given = table(answer).get("answers")
    return ", ".join(map(string, given)) if isinstance(given, list) else ""


def _unescaped(literal: str) -> str:
    return string(re.sub(r"(?s)(?:\\u[0-9a-fA-F]{4})+|\\.", _character, literal))


def _character(escape: re.Match[str]) -> str:
    try:
        return str(json.loads(f'"{escape[0]}"'))
    except ValueError:  # JSON lacks the escapes that only stand for their own character.
        return escape[0][1:]
