"""Filling in what a request leaves open, from the scope's last install and the defaults."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from .. import entries
from ..dispatch import STRICT
from ..errors import HooklineError
from ..extension import Request
from ..integration import Integration
from . import config_file
from .plugin import Plugin
from .scope import Scope
from .user_files import UserFile

_DEFAULTS = {"transport": "auto", "mode": "copy", "strict": False, "portable": False}


def complete(
    integration: Integration, request: Request, record: Mapping[str, Any], remembered: Sequence[str]
) -> Request:
    # Committed files beat the receipt: a teammate may have changed them since our last install.
    committed = committed_choices(integration, request.scope)
    earlier = {**_DEFAULTS, "strict": _is_strict(integration, request.scope), **record, **committed}
    filled = {name: earlier[name] for name in _DEFAULTS if getattr(request, name) is None}
    options = dict(request.options)
    for name in remembered:
        if options.get(name) is None:
            options[name] = record.get("options", {}).get(name)
    request = dataclasses.replace(request, **filled, options=options)
    if request.portable and request.mode == "symlink":
        raise HooklineError("Links hold this machine's paths; use --mode copy with --portable.")
    installed = {*record.get("parts", ()), *committed.get("parts", ())}
    request.parts = _parts(integration, request, installed)
    return request


def as_record(request: Request, remembered: Sequence[str]) -> dict[str, Any]:
    return {
        "codex_dir": str(request.scope.codex_dir),
        "repo": request.scope.repo and str(request.scope.repo),
        "codex_home": str(Scope.home().codex_dir),
        "parts": sorted(request.parts),
        "transport": request.transport,
        "mode": request.mode,
        "strict": request.strict,
        "portable": request.portable,
        "options": {name: request.options.get(name) for name in remembered},
    }


def committed_choices(integration: Integration, scope: Scope) -> dict[str, Any]:
    """What a teammate's portable install chose. We have its files, but not its receipt."""
    hooks = registered_hooks(integration, scope)
    try:
        server = config_file.server(UserFile(scope.config_file).text, integration)
    except (ValueError, RecursionError, HooklineError):
        return {}  # Planning reports the file, or replaces it.
    registered = [str(server), *(entry.label for entry in hooks)]
    if not any(map(entries.is_portable, registered)):
        return {}
    strict = _is_strict(integration, scope)
    found: dict[str, Any] = {"portable": True, "mode": "copy", "strict": strict}
    if any(entry.handler["type"] == "mcp_tool" for entry in hooks):
        found["transport"] = "mcp"
    if Plugin(integration, scope).folder.is_dir():
        found["parts"] = ["plugin"]
    return found


def registered_hooks(integration: Integration, scope: Scope) -> list[entries.Entry]:
    try:
        return entries.ours(UserFile(scope.hooks_file).text, integration)
    except (ValueError, RecursionError, HooklineError):
        return []  # Planning reports the file, or replaces it.


def _is_strict(integration: Integration, scope: Scope) -> bool:
    return any(STRICT in entry.flags for entry in registered_hooks(integration, scope))


def _parts(integration: Integration, request: Request, installed: set[str]) -> frozenset[str]:
    parts = installed | set(request.parts or integration.default_parts)
    if "skills" in request.parts and "plugin" not in request.parts:
        parts.discard("plugin")
    if "plugin" in parts:
        parts.add("skills")
    if request.transport == "mcp":
        parts.add("mcp")
    return frozenset(parts)
