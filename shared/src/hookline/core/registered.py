"""What a session loads, read from Codex's own files.

A receipt would not do: a teammate's checkout and an install by hand have none. The files also look
the same whichever version of an integration wrote them.
"""

from __future__ import annotations

import os

import tomli

from . import dirs, entries
from .pause import Pauses
from .project import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from .events import Event


def codex_folders(event: Event) -> list[str]:
    """The Codex home, then each `.codex` down to the session's folder. Later ones win."""
    root, folder, below = event.project.root, event.session_dir, list[str]()
    while folder != root and is_within(folder, root):
        below.insert(0, folder)
        folder = os.path.dirname(folder)
    return [dirs.codex_home(), *(os.path.join(each, ".codex") for each in (root, *below))]


def has_server(name: str, event: Event) -> bool:
    """Whether the model has the tools of this MCP server."""
    is_on = False
    for config in _read(event, "config.toml", tomli.loads):
        match config:
            case {"mcp_servers": dict(servers)} if isinstance(servers.get(name), dict):
                is_on = servers[name].get("enabled") is not False
    return is_on


def starts_with_session(name: str, event: Event) -> bool:
    """Whether another integration's SessionStart hook is registered here, and not paused."""
    is_registered = any(
        entry.event == "SessionStart" and entries.hook_owner(entry.label) == name
        for hooks in _read(event, "hooks.json", entries.parse)
        for entry in entries.list_entries(hooks)
    )
    return is_registered and not Pauses(name, recover=True).covers(event.project)


def _read(event: Event, name: str, parse: Callable[[str], Any]) -> Iterator[Any]:
    for folder in codex_folders(event):
        try:
            with open(os.path.join(folder, name), encoding="utf-8-sig") as file:
                yield parse(file.read())
        except (OSError, ValueError):
            continue  # Codex loads nothing from it either.
