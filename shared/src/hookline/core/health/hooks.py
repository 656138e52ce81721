"""Whether Codex will run each of our hooks. Only Codex can say: a trust record is no proof."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli

from .. import entries, processes
from ..entries import Entry
from ..errors import HooklineError
from ..install import editors, launcher
from ..install.programs import Codex
from ..install.scope import Scope
from ..install.user_files import UserFile
from ..integration import HOOK_TOOL, Integration
from ..receipt import Receipt


@dataclass(frozen=True)
class Verdict:
    """`will_run` is None when Codex could not be asked. A `pending` one awaits only the user."""

    will_run: bool | None
    reason: str = ""
    pending: bool = False


@dataclass
class ScopeState:
    scope: Scope
    record: dict[str, Any]
    entries: list[Entry] = field(default_factory=list)
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by Hook.key
    server: dict[str, Any] | None = None
    problems: list[str] = field(default_factory=list)


def inspect(integration: Integration, scope: Scope, codex: Codex) -> ScopeState:
    state = ScopeState(scope, Receipt(integration.name).record(scope))
    reinstall = f"run `{scope.command(integration, 'install')}`"
    events = state.record.get("events", [])
    if scope.repo and not scope.repo.is_dir():
        gone = f"the project is gone; run `{scope.command(integration, 'uninstall')}`"
        state.verdicts = dict.fromkeys(events, Verdict(False, gone))
        return state
    for key in entries.unregistered(integration, state.record):
        state.verdicts[key] = Verdict(False, f"it is new in this version; {reinstall}")
    for event in events:
        state.verdicts[event] = Verdict(
            False, f"it is missing from {scope.hooks_file}; {reinstall}"
        )
    try:
        state.entries = [e for e in read_hooks(scope) if entries.is_ours(e.handler, integration)]
        config = read_config(scope)
    except HooklineError as error:
        state.problems.append(str(error))
        state.verdicts = dict.fromkeys(state.verdicts, Verdict(False, str(error)))
        return state
    server = config.get("mcp_servers", {}).get(integration.name)
    if editors.is_our_server(server, integration, state.record.get("server")):
        state.server = server
    server_problem = _server_problem(state, reinstall)
    if server_problem and state.record.get("server"):
        state.problems.append(f"The MCP tools are off: {server_problem}.")
    if not state.entries:
        return state
    listing = _list_hooks(codex, scope)
    features = config.get("features", {})
    if scope.repo:
        features = home_config().get("features", {}) | features
    start_problem = _start_problem(integration, reinstall)
    for entry in state.entries:
        problem = _local_problem(entry, state, features, reinstall) or start_problem
        state.verdicts[entry.key] = (
            Verdict(False, problem) if problem else _trust(entry, scope, listing)
        )
    return state


def read_hooks(scope: Scope) -> list[Entry]:
    file = UserFile(scope.hooks_file)
    with file.parsing():
        return list(entries.list_entries(entries.parse(file.text)))


def read_config(scope: Scope) -> dict[str, Any]:
    file = UserFile(scope.config_file)
    with file.parsing():
        config = tomli.loads(file.text)
        for key in ("mcp_servers", "features", "hooks", "plugins"):
            if not isinstance(config.get(key, {}), dict):
                raise ValueError(f"{key} is not a table")
    return config


def home_config() -> dict[str, Any]:
    """The layer below a project's own config. Codex itself complains if it is broken."""
    try:
        return read_config(Scope.home())
    except HooklineError:
        return {}


def _server_problem(state: ScopeState, reinstall: str) -> str:
    if state.server is None:
        return f"the server is missing from {state.scope.config_file}; {reinstall}"
    if state.server.get("enabled") is False:
        return f"the server is disabled in {state.scope.config_file}; remove `enabled = false`"
    return _program_problem(str(state.server.get("command")), reinstall)


def _program_problem(program: str, reinstall: str) -> str:
    is_missing = os.path.isabs(program) and not os.access(program, os.X_OK)
    return f"{program} is missing or cannot run; {reinstall}" if is_missing else ""


def _local_problem(
    entry: Entry, state: ScopeState, features: dict[str, Any], reinstall: str
) -> str:
    if features.get("hooks", features.get("codex_hooks")) is False:
        return "hooks are switched off; remove `hooks = false` under [features] in config.toml"
    if entry.handler["type"] != "mcp_tool":
        return _program_problem(entry.program, reinstall)
    if HOOK_TOOL in (state.server or {}).get("disabled_tools", ()):
        return f'its server has "{HOOK_TOOL}" in `disabled_tools`; remove it there'
    return _server_problem(state, reinstall)


def _start_problem(integration: Integration, reinstall: str) -> str:
    """The launcher may start another environment than the one in which we run."""
    for needed in Receipt(integration.name).stored.get("launches", []):
        if not os.path.exists(needed):
            return f"it starts {needed}, which is gone; {reinstall}"
    if not os.access(script := launcher.path(integration), os.X_OK):
        return ""  # The entries that name it say so.
    try:
        result = processes.run([str(script), "--version"], timeout=30)
    except HooklineError as error:
        return f"{script} cannot start the package ({error}); {reinstall}"
    return f"{script} cannot start the package; {reinstall}" if result.returncode else ""


def _list_hooks(codex: Codex, scope: Scope) -> dict[str, Any] | Verdict:
    if not codex.path:
        return Verdict(None, "Codex was not found; install it, then approve with /hooks", True)
    if not scope.repo and scope.key != Scope.home().key:
        return Verdict(None, f"set CODEX_HOME={scope.codex_dir} to ask Codex", pending=True)
    if not Scope.home().codex_dir.is_dir():
        return Verdict(False, "Codex has never run here; start it and approve with /hooks", True)
    try:
        return codex.list_hooks(scope.repo or scope.codex_dir)
    except (HooklineError, KeyError, IndexError, TypeError) as error:
        return Verdict(None, f"`codex app-server` could not be asked: {error}")


def _trust(entry: Entry, scope: Scope, listing: dict[str, Any] | Verdict) -> Verdict:
    if isinstance(listing, Verdict):
        return listing
    listed = next((hook for hook in listing["hooks"] if _is_same(hook, entry, scope)), None)
    if listed is None:
        warnings = [text for text in listing.get("warnings", []) if "hooks.json" in text]
        if scope.repo and not warnings:
            return Verdict(False, "trust the project in Codex, then approve with /hooks", True)
        return Verdict(False, f"Codex does not load it. {' '.join(warnings)}".strip())
    if listed["trustStatus"] == "modified":
        return Verdict(False, "changed since its approval; approve it in Codex with /hooks", True)
    if listed["trustStatus"] not in ("trusted", "managed"):
        return Verdict(False, "not approved yet; start Codex and approve it with /hooks", True)
    if not listed["enabled"]:
        return Verdict(False, "switched off in Codex; switch it on with /hooks")
    return Verdict(True)


def _is_same(listed: dict[str, Any], entry: Entry, scope: Scope) -> bool:
    same_file = Path(listed["sourcePath"]).resolve() == scope.hooks_file.resolve()
    return same_file and listed["key"].endswith(entry.position)
