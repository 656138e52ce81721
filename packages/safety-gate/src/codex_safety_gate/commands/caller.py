"""Keeps the user's commands from the agent."""

import os

from .._hookline.core.errors import HooklineError


def refuse_agents(action: str = "loosen the gate") -> None:
    """A second lock, for when the command is hidden in a script that the guard cannot read."""
    if os.environ.get("CODEX_TOOL_CALL_ID"):
        raise HooklineError(f"Only the user can {action}; ask them to run this themselves.")
