"""Everything that `status` shows. Its keys are the JSON output, so they are only ever added to."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .. import entries, log
from ..errors import HooklineError
from ..extension import extension_of
from ..install.programs import MODERN, Codex, find_programs
from ..install.scope import Scope
from ..install.uninstaller import folders_of
from ..integration import Integration
from ..pause import Pauses
from ..project import Project
from ..receipt import Receipt
from . import hooks
from .hooks import ScopeState


class Inspection:
    """The state of an integration's installs, seen from one project."""

    def __init__(self, integration: Integration, project: Project) -> None:
        self.integration = integration
        self.project = project
        self.extension = extension_of(integration)
        self.receipt = Receipt(integration.name)
        known = self.receipt.stored.get("programs", {})
        self.programs = find_programs(integration, known, self.extension.codex_program())
        self.codex = Codex(self.programs)
        self.codex_version = self.codex.version()
        self.here = _loaded_scopes(integration, project)
        scopes = {scope.key: scope for scope in [*self.here, *Scope.recorded(integration)]}
        states = (hooks.inspect(integration, scope, self.codex) for scope in scopes.values())
        self.states = [state for state in states if state.record or state.entries or state.server]

    def limit_to_project(self) -> bool:
        """Drop the installs that a session here does not load, unless that leaves none."""
        keys = {scope.key for scope in self.here}
        loaded = [state for state in self.states if state.scope.key in keys]
        self.states = loaded or self.states
        return bool(loaded)

    def duplicates(self) -> list[str]:
        return _duplicates(self.integration, self.here, self.extension.conflicts)

    def problems(self) -> list[str]:
        """Errors outside the hooks' own verdicts, each with its fix."""
        found = [problem for state in self.states for problem in state.problems]
        if self.integration.settings:
            found += self.integration.settings.load().problems
        found += filter(None, [Pauses(self.integration.name, recover=True).problem])
        if self.receipt.problem:
            found.append(
                f"{self.receipt.problem}; run `{self.integration.command} install` in each place."
            )
        version = self.receipt.stored.get("version")
        if self.states and version and version != self.integration.version:
            found.append(
                f"Codex's files are from version {version}; "
                f"run `{self.integration.command} install` to bring them up to date."
            )
        return found

    def limits(self) -> list[str]:
        """What works less well than the user may think."""
        found = []
        old = self.codex_version is not None and self.codex_version < MODERN
        for state in self.states:
            if old and state.record.get("strict"):
                found.append(
                    "--strict cannot fail closed on a crash or timeout before Codex 0.177."
                )
            if old and any(entry.handler["type"] == "mcp_tool" for entry in state.entries):
                found.append("Before 0.177, Codex skips an mcp_tool hook while its server starts.")
            if "skills" in state.record.get("parts", ()):
                found += _hidden_guidance(state.scope)
        return list(dict.fromkeys(found))

    def report(self) -> dict[str, Any]:
        name, stored = self.integration.name, self.receipt.stored
        problems = self.problems()
        try:
            own = self.extension.status(self.project)
        except HooklineError as error:
            own = {"backend": None, "backlog": None}
            problems.append(str(error))
        pauses = Pauses(name, recover=True)
        return {
            "name": name,
            "version": self.integration.version,
            "installed": bool(self.states),
            "installed_at": stored.get("installed_at"),
            "commit": stored.get("commit"),
            "codex": self.codex_version and ".".join(map(str, self.codex_version)),
            "programs": {p: self.programs.get(p) for p in ("codex", *self.integration.programs)},
            "paused": pauses.covers(self.project),
            "pauses": pauses.in_force(),
            "installs": [_install(state) for state in self.states],
            "backend": "local",
            "backlog": 0,
            **own,
            "disk_bytes": sum(map(_size, folders_of([name, *self.integration.shares]))),
            "duplicates": self.duplicates(),
            "problems": problems,
            "limits": self.limits(),
            "errors": log.recent(name, 5),
        }


def _loaded_scopes(integration: Integration, project: Project) -> list[Scope]:
    """Codex loads the home, and each `.codex` from the project's top down to the session."""
    top, session = Path(project.root), Path.cwd()
    below = [
        scope
        for scope in Scope.recorded(integration)
        if scope.repo and top in scope.repo.parents and session.is_relative_to(scope.repo)
    ]
    scopes: dict[str, Scope] = {}
    for scope in (Scope.home(), Scope.of_project(project), *below):
        scopes.setdefault(scope.key, scope)
    return list(scopes.values())


def _hidden_guidance(scope: Scope) -> Iterator[str]:
    """Of a folder's instruction files, Codex reads only the first that it finds."""
    ours = scope.guidance_file
    if (override := ours.with_name("AGENTS.override.md")).exists():
        yield f"Codex reads {override} in place of the AGENTS.md beside it."
    elif scope.repo and ours.exists():
        for name in hooks.home_config().get("project_doc_fallback_filenames", []):
            if (hidden := scope.repo / name).is_file() and not hidden.samefile(ours):
                yield f"Codex reads {ours} in place of {name}; refer to that from it."


def _install(state: ScopeState) -> dict[str, Any]:
    transports = {entry.key: entry.handler["type"] for entry in state.entries}
    return {
        "scope": "repo" if state.scope.repo else "home",
        "path": str(state.scope.codex_dir),
        "parts": state.record.get("parts", []),
        "portable": bool(state.record.get("portable")),
        "strict": bool(state.record.get("strict")),
        "server": state.server is not None and state.server.get("enabled") is not False,
        "hooks": [
            {
                "event": key.partition(":")[0],
                "name": key.partition(":")[2] or None,
                "transport": transports.get(key),
                "will_run": verdict.will_run,
                "reason": verdict.reason,
            }
            for key, verdict in state.verdicts.items()
        ],
    }


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            try:
                total += os.lstat(os.path.join(parent, name)).st_size
            except FileNotFoundError:
                continue  # A running session has just removed it.
    return total


def _duplicates(
    integration: Integration, scopes: Sequence[Scope], conflicts: Sequence[str]
) -> list[str]:
    """Second registrations, and those of the system that the integration replaces.

    `scopes` are those that one session loads together.
    """
    found: list[str] = []
    places: dict[str, list[str]] = {}
    for scope in scopes:
        try:
            config = hooks.read_config(scope)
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
    for entry in hooks.read_hooks(scope):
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
