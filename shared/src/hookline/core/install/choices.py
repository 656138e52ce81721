"""Filling in what a request leaves open, from the scope's last install and the defaults."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import HooklineError
from ..extension import Request
from ..integration import Integration
from . import commands, hooks_file
from .scope import Scope
from .user_files import UserFile


def complete(
    integration: Integration, request: Request, record: Mapping[str, Any], remembered: Sequence[str]
) -> Request:
    earlier = {"transport": "auto", "mode": "copy", "strict": False, "portable": False}
    earlier |= committed_choices(integration, request.scope) | dict(record)
    open_choices = [
        name
        for name in ("transport", "mode", "strict", "portable")
        if getattr(request, name) is None
    ]
    filled: dict[str, Any] = {name: earlier[name] for name in open_choices}
    options = dict(request.options)
    for name in remembered:
        if options.get(name) is None:
            options[name] = record.get("options", {}).get(name)
    request = dataclasses.replace(request, **filled, options=options)
    if request.portable and request.mode == "symlink":
        raise HooklineError("Links hold this machine's paths; use --mode copy with --portable.")
    request.parts = _parts(integration, request, frozenset(record.get("parts", ())))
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


def committed_choices(integration: Integration, scope: Scope) -> dict[str, bool]:
    """What a teammate's portable install chose. We have its files, but not its receipt."""
    try:
        handlers = [
            e.handler for e in hooks_file.ours(UserFile(scope.hooks_file).text, integration)
        ]
    except (ValueError, RecursionError, HooklineError):
        return {}  # Planning reports the file, or replaces it.
    if not any(commands.is_portable(str(handler.get("command"))) for handler in handlers):
        return {}
    return {"portable": True, "strict": any("onFailure" in handler for handler in handlers)}


def _parts(integration: Integration, request: Request, installed: frozenset[str]) -> frozenset[str]:
    parts = set(installed) | set(request.parts or integration.default_parts)
    if "skills" in request.parts and "plugin" not in request.parts:
        parts.discard("plugin")
    if "plugin" in parts:
        parts.add("skills")
    if request.transport == "mcp":
        parts.add("mcp")
    return frozenset(parts)
