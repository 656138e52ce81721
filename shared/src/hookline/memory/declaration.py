"""The hooks and commands that a memory package declares. This loads nothing of the engine."""

from __future__ import annotations

from ..core import events
from ..core.integration import Hook

_COMMANDS = {
    "search": "reading:search",
    "save": "saving:save",
    "sessions": "reading:sessions",
    "why": "reading:why",
    "view": "reading:view",
    "forget": "writing:forget",
    "export": "reading:export",
    "import": "writing:import_",
    "repair": "repairing:repair",
    "projects": "projects:projects",
    "exclude": "projects:exclude",
    "include": "projects:include",
    "allowlist": "projects:allowlist",
}
COMMANDS = {name: f"_hookline.memory.commands.{where}" for name, where in _COMMANDS.items()}


def hooks(handler: str, *, tool_calls: bool) -> list[Hook]:
    """`handler` names a function that passes its event on to `memory.hooks.handle`.

    With `tool_calls`, a backend hears of each call as it happens, not at the end of the turn.
    """
    return [
        Hook(events.SessionStart, handler, timeout=10),
        Hook(events.UserPromptSubmit, handler, timeout=10),
        *([Hook(events.PostToolUse, handler)] if tool_calls else []),
        Hook(events.PreCompact, handler, timeout=10),
        Hook(events.Stop, handler, timeout=10),
        # An interrupted subagent may fire no other hook. This one makes its rollout known.
        Hook(events.SubagentStart, handler, timeout=10),
        Hook(events.SubagentStop, handler, timeout=10),
        Hook(events.Interrupt, handler, timeout=3),
        Hook(events.SessionEnd, handler, timeout=3),
    ]
