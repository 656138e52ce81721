"""Turn one line's JSON into a record.

Records come from Codex's events, not from the messages sent to the model. Only the events keep
typed text apart from injected text, and list the calls made inside a code-mode cell.
"""

from __future__ import annotations

import os
import re

from .fields import integer, passthrough, string, table, tables, text_of
from .records import (
    Answer,
    Change,
    Choice,
    Compaction,
    FileChange,
    HookContext,
    McpCall,
    Record,
    Rollback,
    ShellCall,
    Task,
    TurnEnded,
    TurnStarted,
    UserText,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from .records import Thread

# The IDE extension and the desktop app put open files, selections and pages before the request.
_CLIENT_OPENING = (
    r"<[a-z]+[-_][\w-]+[ >]|##? (?:Context from my IDE|Files (?:mentioned|pasted)|In app browser"
    r"|Selected text|Referenced |Chrome tabs|Applications mentioned)"
)
_REQUEST_HEADING = r"## My request(?: for Codex)?:"
_CLIENT_BLOCK = (
    r"(?s)\s*<(in-app-browser-context|external_codex_apps_open_page|recommended_plugins|heartbeat"
    r"|codex_internal_context|environment_context|user_instructions)\b.*?</\1>"
)
_SCRIPT_FLAGS = ("-c", "-lc", "-Command", "/c")


def decode(entry: dict[str, Any], thread: Thread) -> Record | None:
    payload = table(entry.get("payload"))
    if entry.get("type") == "compacted":
        texts = (
            text_of(item.get("content")) for item in tables(payload.get("replacement_history"))
        )
        return Compaction(string(payload.get("message")), kept=[text for text in texts if text])
    if entry.get("type") == "response_item":
        return _hook_context(payload)
    if entry.get("type") not in ("event_msg", "retained_context"):
        return None
    record = _event(payload, thread)
    if record is not None:
        record.turn = string(payload.get("turn_id"))
        record.id = string(table(payload.get("item")).get("id") or payload.get("call_id"))
    return record


def typed_text(prompt: str) -> str:
    """A prompt without the context that Codex's apps wrap it in."""
    if not prompt.lstrip().startswith(("<", "#")):
        return prompt
    position = 0
    while block := re.compile(_CLIENT_BLOCK).match(prompt, position):
        position = block.end()
    rest = prompt[position:].strip()
    if re.match(f"{_CLIENT_OPENING}|{_REQUEST_HEADING}", rest):
        *context, request = re.split(_REQUEST_HEADING, rest)
        if context:
            return request.strip()
    return rest if position else prompt


def choice(answers: Iterable[tuple[str, str]]) -> Choice | None:
    lines = [f'To "{question}" I answer: {answer}' for question, answer in answers if answer]
    return Choice("\n".join(lines)) if lines else None


def _hook_context(message: dict[str, Any]) -> HookContext | None:
    notes = passthrough(message)
    if notes.get("content_item_kinds") != ["hooks.additional_context"]:
        return None
    record = HookContext(text_of(message.get("content")))
    record.turn = string(notes.get("turn_id"))
    return record


def _event(event: dict[str, Any], thread: Thread) -> Record | None:
    match event.get("type"):
        case "item_completed":
            return _item(table(event.get("item")), thread)
        case "task_started":
            return TurnStarted()
        case "task_complete" | "turn_aborted":
            return TurnEnded(interrupted=event["type"] == "turn_aborted")
        case "verified_answer":
            asked = tables(event.get("questions"))
            return choice((string(q.get("question")), string(q.get("answer"))) for q in asked)
        # The rest are those of a legacy thread.
        case "thread_rolled_back":
            return Rollback(integer(event.get("num_turns")) or 0)
        case "patch_apply_end":
            return _file_change(event)
        case "mcp_tool_call_end":
            result = table(event.get("result"))
            outcome = {"result": result.get("Ok"), "error": {"message": result.get("Err")}}
            status = "completed" if "Ok" in result else "failed"
            return _mcp_call({**table(event.get("invocation")), **outcome, "status": status})
        case "user_message":
            return _prompt(string(event.get("message")), thread)
        case "agent_message":
            return _answer(string(event.get("message")), event)
    return None


def _item(item: dict[str, Any], thread: Thread) -> Record | None:
    match item.get("type"):
        case "UserMessage":
            return _prompt(text_of(item.get("content")), thread)
        case "AgentMessage":
            return _answer(text_of(item.get("content")), item)
        case "Plan":
            return _answer(string(item.get("text")), item)
        case "CommandExecution":
            return _shell_call(item)
        case "FileChange":
            return _file_change(item)
        case "McpToolCall":
            return _mcp_call(item)
    return None


def _prompt(text: str, thread: Thread) -> Record | None:
    text = typed_text(text)
    if not text.strip():
        return None
    return UserText(text) if thread.by_user else Task(text)


def _answer(text: str, message: dict[str, Any]) -> Answer | None:
    return Answer(text, commentary=message.get("phase") == "commentary") if text.strip() else None


def _shell_call(item: dict[str, Any]) -> ShellCall:
    return ShellCall(
        script_of(item.get("command")),
        cwd=_local_path(string(item.get("cwd"))),
        exit_code=integer(item.get("exit_code")),
        output=string(item.get("aggregated_output")),
        by_user=item.get("source") == "user_shell",
    )


def script_of(command: object) -> str:
    """The command as the model wrote it, without the shell that Codex wrapped around it."""
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    if len(words) >= 3 and words[-2] in _SCRIPT_FLAGS:
        return words[-1]
    import shlex

    return shlex.join(words)


def _local_path(location: str) -> str:
    path = location.removeprefix("file://")
    if path == location:
        return path
    if "%" in path:
        from urllib.parse import unquote

        path = unquote(path)
    return os.path.normpath(path[1:]) if path[2:3] == ":" else path


def _file_change(item: dict[str, Any]) -> FileChange:
    changes = [_change(path, table(change)) for path, change in table(item.get("changes")).items()]
    output = string(item.get("stdout")) + string(item.get("stderr"))
    ok = item.get("status") == "completed" or item.get("success") is True
    return FileChange(changes, ok=ok, output=output)


def _change(path: str, change: dict[str, Any]) -> Change:
    return Change(
        string(path),
        kind=string(change.get("type")),
        diff=string(change.get("unified_diff") or change.get("content")),
        moved_to=string(change.get("move_path")),
    )


def _mcp_call(item: dict[str, Any]) -> McpCall:
    result, error = table(item.get("result")), table(item.get("error"))
    return McpCall(
        string(item.get("server")),
        string(item.get("tool")),
        arguments=item.get("arguments"),
        ok=item.get("status") == "completed" and not result.get("isError"),
        output=text_of(result.get("content")) or string(error.get("message")),
    )
