"""Second registrations of an integration, and those of the system that it replaces."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .. import entries
from ..errors import HooklineError
from ..install.scope import Scope
from ..integration import Integration
from .installs import read_config, read_hooks


def find(integration: Integration, scopes: Sequence[Scope], conflicts: Sequence[str]) -> list[str]:
    """`scopes` are those that one session loads together."""
    found: list[str] = []
    places: dict[str, list[str]] = {}
    for scope in scopes:
        try:
            config = read_config(scope)
            handlers = list(_handlers(scope, config))
        except HooklineError:
            continue  # The scope's own report names the broken file.
        for path, entry in handlers:
            if entries.is_ours(entry.handler, integration):
                places.setdefault(entry.key, []).append(str(path))
            elif _mentions(entry.handler, conflicts):
                found.append(f"{path} also has a hook of the original system; remove it.")
        found += _conflicting_entries(integration, scope, config, conflicts)
    for paths in places.values():
        if len(paths) > 1:
            found.append(f"The hooks are registered twice, in {' and '.join(paths)}; remove one.")
    return list(dict.fromkeys([*found, *_duplicate_skills(integration, scopes)]))


def _handlers(scope: Scope, config: dict[str, Any]) -> Iterator[tuple[Path, entries.Entry]]:
    for entry in read_hooks(scope):
        yield scope.hooks_file, entry
    try:
        inline = entries.parse(json.dumps({"hooks": config.get("hooks", {})}, default=str))
    except ValueError:
        return
    for entry in entries.list_entries(inline):
        yield scope.config_file, entry


def _conflicting_entries(
    integration: Integration, scope: Scope, config: dict[str, Any], conflicts: Sequence[str]
) -> Iterator[str]:
    for section in ("mcp_servers", "plugins"):
        for name, table in config.get(section, {}).items():
            if name.partition("@")[0] == integration.name or not isinstance(table, dict):
                continue
            words = [name, table.get("command"), table.get("args")]
            if table.get("enabled") is not False and _mentions(words, conflicts):
                yield f"{scope.config_file} also has the original system as {section}.{name}."


def _mentions(value: object, conflicts: Sequence[str]) -> bool:
    text = json.dumps(value, default=str).replace("\\\\", "/")
    return any(marker in text for marker in conflicts)


def _duplicate_skills(integration: Integration, scopes: Sequence[Scope]) -> Iterator[str]:
    """Codex loads a `$skill` from neither place when two have it."""
    folders = [Path.home() / ".agents/skills"]
    for scope in scopes:
        folders.append(scope.codex_dir / "skills")
        folders += [scope.repo / ".agents/skills"] if scope.repo else []
    for skill in sorted(Path(integration.folder).glob("assets/skills/*")):
        copies = {(folder / skill.name).resolve() for folder in folders}
        holders = sorted(str(copy.parent) for copy in copies if (copy / "SKILL.md").exists())
        if len(holders) > 1:
            yield f"Codex loads no skill that is in both {' and '.join(holders)}; remove one copy."
