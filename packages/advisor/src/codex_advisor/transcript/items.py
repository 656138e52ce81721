"""Put one item of the model's history into words."""

from __future__ import annotations

import json
import re
from typing import Any

from .._hookline.core.rollout.fields import passthrough, string, tables, text_of
from ..names import FAILURE_HEADING, TOOL

Item = dict[str, Any]

ENCRYPTED_SUMMARY = (
    "The executor's context was compacted here into an encrypted summary. The records above are"
    " the originals, which the executor may no longer remember in detail."
)
PAUSED = "The user had paused the advisor here, so that part of the session is left out."
WITHHELD_SUMMARY = (
    "The executor's context was compacted here. The summary is left out, since it covers a pause."
)
MISSING_BASE = "This thread continues an earlier one, whose file is deleted or compressed."

# Codex's own prompt, and its lists of the user's skills, servers and plugins, are not the session.
_SETUP_KINDS = ("model.base_instructions", "host_skills.", "tools.", "plugins.", "apps.")
_SETUP_TAGS = (
    "<skills_instructions>",
    "<tools>",
    "<plugins_instructions>",
    "<apps_instructions>",
    "<recommended_plugins>",
)
_INJECTED_TAGS = (
    "# AGENTS.md instructions",
    "<environment_context>",
    "<skill>",
    "<hook_prompt",
    "<turn_aborted>",
    "<user_shell_command>",
)
_ADVISOR_CALL = re.compile(rf"(?:mcp__\w*{TOOL}\w*?_*)?{TOOL}")
_CIPHERTEXT = re.compile(r"gAAAA\S*|[\w+/=.-]{60,}")
_CELL_CALL = re.compile(r"\btools(?:\.(\w+)|\[)")


def describe(item: Item) -> tuple[str, str]:
    """A label and a text. The text is empty for an item that the reviewer has no use for."""
    item_type = string(item.get("type"))
    if item_type == "message":
        return _speaker(item), _message_text(item)
    if item_type == "agent_message":
        return f"message from agent {string(item.get('author'))}", _message_text(item)
    call_id = string(item.get("call_id"))
    if item_type.endswith("_call"):
        name = _tool_name(item) or item_type.removesuffix("_call")
        return f"tool call {call_id}: {name}", _arguments(item)
    return f"tool result {call_id}", output_text(item)


def output_text(item: Item) -> str:
    if item.get("type") == "tool_search_output":
        return "[tool definitions]"
    output = item.get("output")
    if isinstance(output, dict):
        output = output.get("content")
    if isinstance(output, list):
        return "\n".join(_unwrap(_part_text(part)) for part in tables(output)) or "[no output]"
    return string(output) or "[no output]"


def only_consults(call: Item) -> bool:
    """Whether a call, or a code-mode cell, does nothing but ask the advisor."""
    if call.get("name") != "exec":
        return bool(_ADVISOR_CALL.fullmatch(_tool_name(call).replace(".", "__")))
    called = _CELL_CALL.findall(string(call.get("input")))
    return bool(called) and all(_ADVISOR_CALL.fullmatch(name) for name in called)


def is_failure(result: str) -> bool:
    return FAILURE_HEADING in result[:100] or "aborted by user" in result[:100]


def is_injected(message: Item) -> bool:
    if message.get("role") != "user":
        return message.get("role") in ("developer", "system")
    if "user.text" in _kinds(message):
        return False
    return text_of(message.get("content")).lstrip().startswith((*_INJECTED_TAGS, *_SETUP_TAGS))


def is_encrypted(summary: str, history: list[Item]) -> bool:
    if summary.strip():
        return False
    return not history or any(
        item.get("encrypted_content") and item.get("type") != "reasoning" for item in history
    )


def mark_summary(item: Item, summary: str) -> Item:
    """Codex files a compaction's summary as a user message, which the user never wrote."""
    is_summary = summary and summary in text_of(item.get("content"))
    return {**item, "role": "compaction summary"} if is_summary else item


def summary_item(text: str) -> Item:
    return {"type": "message", "role": "compaction summary", "content": text}


def note_item(text: str) -> Item:
    return {"type": "message", "role": "note", "content": text}


def _speaker(message: Item) -> str:
    role = string(message.get("role"))
    return "context from Codex" if role == "user" and is_injected(message) else role


def _kinds(message: Item) -> list[str]:
    kinds = passthrough(message).get("content_item_kinds")
    return [string(kind) for kind in kinds] if isinstance(kinds, list) else []


def _message_text(message: Item) -> str:
    content = message.get("content")
    if isinstance(content, str):
        return string(content)
    texts = [_part_text(part) for part in tables(content)]
    if is_injected(message):
        kinds = _kinds(message) + [""] * len(texts)
        texts = [
            text for text, kind in zip(texts, kinds, strict=False) if not _is_setup(text, kind)
        ]
    return "\n".join(texts)


def _is_setup(text: str, kind: str) -> bool:
    return kind.startswith(_SETUP_KINDS) or text.lstrip().startswith(_SETUP_TAGS)


def _part_text(part: Item) -> str:
    if "text" in part:
        return string(part["text"])
    # A subagent's task comes in this field, which only OpenAI's own service really encrypts.
    content = string(part.get("encrypted_content"))
    if content and not _CIPHERTEXT.fullmatch(content):
        return content
    return f"[{string(part.get('type')).removeprefix('input_').replace('_', ' ')} not shown]"


def _tool_name(call: Item) -> str:
    return ".".join(filter(None, [string(call.get("namespace")), string(call.get("name"))]))


def _arguments(call: Item) -> str:
    arguments = call.get("arguments") or call.get("input") or call.get("action") or "{}"
    if not isinstance(arguments, str):
        return string(json.dumps(arguments, ensure_ascii=False))
    return _spell_out(_json_object(arguments)) or string(arguments)


def _unwrap(text: str) -> str:
    """A cell prints a command's result as JSON, whose escapes hide its lines from redaction."""
    if text.startswith('{"chunk_id"'):
        return _spell_out(_json_object(text)) or text
    return text


def _json_object(text: str) -> Item:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _spell_out(fields: Item) -> str:
    lines = []
    for name, value in fields.items():
        if name not in ("chunk_id", "wall_time_seconds", "original_token_count"):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            lines.append(f"{name}:\n{text}" if "\n" in text else f"{name}: {text}")
    return string("\n".join(lines))
