"""Read what `codex exec --json` printed."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .._hookline.core.rollout.fields import string, table
from .._hookline.core.rollout.lines import parse
from ..failures import Code, Failure

# Anything else, including a kind that a later Codex adds, is taken for a tool.
_HARMLESS_ITEMS = ("agent_message", "reasoning", "error")
_OVERFLOW = re.compile(r"(?i)context.(window|length)|input_too_large|prompt is too long")


@dataclass
class Events:
    answer: str = ""
    error: str = ""
    failed: bool = False
    completed: bool = False
    usage: dict[str, int] = field(default_factory=dict)


def read_events(stdout: bytes) -> Events:
    """Raises a Failure as soon as the output shows a tool at work."""
    events = Events()
    for event in map(parse, stdout.splitlines()):
        item = table(event.get("item"))
        if item and item.get("type") not in _HARMLESS_ITEMS:
            raise Failure(
                Code.TOOL_USE,
                f"The reviewer used a tool ({string(item.get('type'))}), so its answer was thrown"
                " away. Check for tools in Codex's system-wide config, or choose another model.",
            )
        match event.get("type"):
            case "item.completed" if item.get("type") == "agent_message":
                events.answer = string(item.get("text")).strip() or events.answer
            case "error":
                events.error = string(event.get("message"))
            case "turn.failed":
                events.failed = True
                events.error = string(table(event.get("error")).get("message")) or events.error
            case "turn.completed":
                events.completed = True
                usage = table(event.get("usage"))
                events.usage = {name: n for name, n in usage.items() if isinstance(n, int)}
    return events


def is_overflow(error: str) -> bool:
    return bool(_OVERFLOW.search(error))
