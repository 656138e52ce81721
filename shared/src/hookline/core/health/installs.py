"""Whether Codex will run the hooks and the MCP server of one install, and if not, why."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli

from .. import entries, processes
from ..entries import Entry
from ..errors import HooklineError
from ..events import PreToolUse
from ..extension import Extension
from ..install import editors, guidance, launcher, layers
from ..install.scope import Scope
from ..install.user_files import UserFile
from ..integration import HOOK_TOOL, Hook, Integration
from ..receipt import Receipt
from . import assets
from .session import Session, lookup

_REQUIREMENTS = f"Codex's requirements (usually {layers.system_folder() / 'requirements.toml'})"


@dataclass(frozen=True)
class Verdict:
    """`will_run` is None when Codex could not be asked. A `pending` one awaits only the user."""

    will_run: bool | None
    reason: str = ""
    pending: bool = False


_UNTRUSTED = Verdict(False, "trust the project in Codex, then approve with /hooks", pending=True)


@dataclass
class Install:
    """What one scope holds of an integration. `server` is its table in the scope's config.toml."""

    scope: Scope
    record: dict[str, Any]
    command: str  # makes the same install again
    entries: list[Entry] = field(default_factory=list)
    server: dict[str, Any] | None = None
    verdicts: dict[str, Verdict] = field(default_factory=dict)  # by Hook.key
    # Set if Codex does not load the scope at all, or cannot be asked.
    obstacle: Verdict | None = None
    server_problem: str = ""
    problems: list[str] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)

    @property
    def exists(self) -> bool:
        return bool(self.record or self.entries or self.server)

    @property
    def serves_itself(self) -> bool:
        """False also where an extension has registered another program under our name."""
        return self.server is not None and self.server.get("args", [])[-1:] == ["serve"]

    def faults(self) -> list[str]:
        """All that keeps a part of it from working."""
        reasons = [each.reason for each in (*self.verdicts.values(), self.obstacle) if each]
        return list(filter(None, [*reasons, *self.problems, *self.limits]))


def inspect(
    extension: Extension, scope: Scope, ask: Callable[[Scope], Session | Verdict]
) -> Install:
    """`ask` gives Codex's view of a session that loads the scope, or why there is none."""
    integration = extension.integration
    record = Receipt(integration.name).record(scope)
    install = Install(scope, record, _install_command(integration, scope, record))
    reinstall = f"run `{install.command}`"
    events = install.record.get("events", [])
    if scope.repo and not scope.repo.is_dir():
        gone = f"the project is gone; run `{scope.command(integration, 'uninstall')}`"
        install.obstacle = Verdict(False, gone)
        install.verdicts = dict.fromkeys(events, install.obstacle)
        return install
    for key in entries.unregistered(integration, install.record):
        install.verdicts[key] = Verdict(False, f"it is new in this version; {reinstall}")
    for key in events:
        install.verdicts[key] = Verdict(
            False, f"the entry is missing from {scope.hooks_file}; {reinstall}"
        )
    try:
        install.entries = [e for e in read_hooks(scope) if entries.is_ours(e.handler, integration)]
        server = read_config(scope).get("mcp_servers", {}).get(integration.name)
    except HooklineError as error:
        install.problems.append(str(error))
        install.verdicts = dict.fromkeys(install.verdicts, Verdict(False, str(error)))
        return install
    if editors.is_our_server(server, integration, install.record.get("server")):
        install.server = server
    if install.exists:
        _Judge(extension, install, ask(scope)).fill_in()
    return install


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


class _Judge:
    """A fault comes before a missing approval, since approving would not mend it."""

    def __init__(self, extension: Extension, install: Install, answer: Session | Verdict) -> None:
        self.extension = extension
        self.integration = extension.integration
        self.install = install
        self.scope = install.scope
        self.answer = answer
        self.session = answer if isinstance(answer, Session) else None
        self.reinstall = f"run `{install.command}`"
        self.start_problem = self._start_problem()

    def fill_in(self) -> None:
        install = self.install
        if isinstance(self.answer, Verdict):
            install.obstacle = self.answer
        elif self.scope.repo and Path(self.scope.key) not in self.answer.project_folders():
            install.obstacle = _UNTRUSTED
        install.server_problem = self._server_problem()
        install.verdicts |= {entry.key: self._judge_hook(entry) for entry in install.entries}
        if install.server or install.record.get("server"):
            self._judge_tools()
        if install.obstacle and not install.obstacle.pending and not install.entries:
            install.problems.append(install.obstacle.reason)
        self._judge_assets()

    def _judge_assets(self) -> None:
        install, record = self.install, self.install.record
        try:
            problems = list(
                assets.problems(self.extension, self.scope, record, self.session, self.reinstall)
            )
        except HooklineError as error:
            problems = [str(error)]
        install.problems += problems
        if self.session:
            install.limits += assets.switched_off(self.scope, record, self.session)
        if "skills" in record.get("parts", ()) and not problems:
            install.limits += guidance.limits(self.scope)

    # Hooks

    def _judge_hook(self, entry: Entry) -> Verdict:
        verdict = self._ask(entry)
        if verdict.will_run is False and not verdict.pending:
            return verdict
        return Verdict(False, problem) if (problem := self._entry_problem(entry)) else verdict

    def _entry_problem(self, entry: Entry) -> str:
        if entry.handler["type"] == "mcp_tool":
            problem = self.install.server_problem or self._tool_filter(HOOK_TOOL)
        else:
            problem = self._program_problem(entry.program)
        return problem or self.start_problem or self._guard_problem(entry)

    def _guard_problem(self, entry: Entry) -> str:
        """Codex runs an edited entry once it is approved, whether or not it still guards."""
        hook = self.integration.hooks.get(entry.key)
        if hook is None or not hook.guard:
            return ""
        restore = f"run `{self.install.command} --force`"
        if entry.handler.get("async") and entry.handler["type"] == "command":
            return f"it is async in {self.scope.hooks_file}, so it cannot deny a call; {restore}"
        edited = Hook(PreToolUse, matcher=str(entry.matcher or ""))
        for names in (["Bash"], ["apply_patch", "Edit", "Write"]):  # Codex's names for one tool
            if any(map(hook.matches, names)) and not _matches(edited, names):
                return f"its matcher in {self.scope.hooks_file} leaves out {names[0]}; {restore}"
        return ""

    def _ask(self, entry: Entry) -> Verdict:
        if isinstance(self.answer, Verdict):
            return self.answer
        listed = (hook for hook in self.answer.hooks if _is_same(hook, entry, self.scope))
        match next(listed, None):
            case None:
                return self._why_unlisted(self.answer)
            case {"enabled": False}:
                return Verdict(False, "switched off in Codex; switch it on with /hooks")
            case {"trustStatus": "trusted" | "managed"}:
                return Verdict(True)
            case {"trustStatus": "modified"}:
                reason = "changed since its approval; approve it in Codex with /hooks"
            case _:
                reason = "not approved yet; start Codex and approve it with /hooks"
        return Verdict(False, reason, pending=True)

    def _why_unlisted(self, session: Session) -> Verdict:
        if problem := _hooks_switch(session):
            return Verdict(False, problem)
        if session.requirements.get("allowManagedHooksOnly"):
            return Verdict(
                False,
                f"{_REQUIREMENTS} allow only managed hooks; ask your administrator to remove "
                "`allow_managed_hooks_only`",
            )
        said = " ".join(session.warnings) or "It gives no reason"
        unknown = f"Codex does not load it ({said.rstrip('.')}); see /hooks in Codex"
        return self.install.obstacle or Verdict(False, unknown)

    # The MCP server

    def _judge_tools(self) -> None:
        if problem := self.install.server_problem or self.start_problem:
            is_told = Verdict(False, problem) in self.install.verdicts.values()
            cause = " too, for the same reason as the hooks" if is_told else f": {problem}"
            self.install.problems.append(f"The MCP tools are off{cause}.")
            return
        filters = {name: self._tool_filter(name) for name in self._tool_names()}
        hidden = {name: problem for name, problem in filters.items() if problem}
        if hidden and hidden == filters:
            self.install.problems.append(f"The MCP tools are off: {next(iter(hidden.values()))}.")
        elif hidden:
            self.install.limits.append(f"Your config hides these MCP tools: {', '.join(hidden)}.")

    def _tool_names(self) -> list[str]:
        reference = self.install.serves_itself and self.integration.tools
        tools = self.integration.resolve(reference) if reference else []
        return [tool.name for tool in (tools() if callable(tools) else tools)]

    def _server_problem(self) -> str:
        if self.install.server is None:
            return f"the server is missing from {self.scope.config_file}; {self.reinstall}"
        command = str(self.install.server.get("command"))
        if self.session is None or self.session.server is None:
            return self._program_problem(command)
        server, table = self.session.server, f"mcp_servers.{self.integration.name}"
        if cause := server.get("disabled_reason"):
            line = f"{table}.identity.command = {json.dumps(command, ensure_ascii=False)}"
            fix = f"ask your administrator to add `{line}` as their first line"
            if any(entry.handler["type"] == "mcp_tool" for entry in self.install.entries):
                fix += f", or take the hooks off it: `{self.install.command} --transport command`"
            return f"Codex's {cause} do not allow the server; {fix}"
        if not server["enabled"]:
            origin = self.session.origin(f"{table}.enabled")
            return f"the server is disabled in {origin}; remove `enabled = false` under [{table}]"
        written = self.install.record.get("server")
        if not editors.is_our_server(server["transport"], self.integration, written):
            origin = self.session.origin(table)
            return f"{origin} gives the server another command; remove it under [{table}]"
        return self._program_problem(command)

    def _tool_filter(self, tool: str) -> str:
        """Which setting keeps Codex from calling a tool of our server."""
        if self.session is None or (server := self.session.server) is None:
            return ""
        table = f"mcp_servers.{self.integration.name}"
        if tool in (server.get("disabled_tools") or ()):
            origin = self.session.origin(f"{table}.disabled_tools")
            return f'"{tool}" is in the server\'s `disabled_tools` in {origin}; remove it there'
        if server.get("enabled_tools") is not None and tool not in server["enabled_tools"]:
            origin = self.session.origin(f"{table}.enabled_tools")
            return f'"{tool}" is not in the server\'s `enabled_tools` in {origin}; add it there'
        return ""

    # Our own programs

    def _program_problem(self, program: str) -> str:
        is_missing = os.path.isabs(program) and not os.access(program, os.X_OK)
        return f"{program} is missing or cannot run; {self.reinstall}" if is_missing else ""

    def _start_problem(self) -> str:
        """The launcher may start another environment than the one in which we run."""
        for needed in Receipt(self.integration.name).stored.get("launches", []):
            if not os.path.exists(needed):
                return f"it starts {needed}, which is gone; {self.reinstall}"
        if not os.access(script := launcher.path(self.integration), os.X_OK):
            return ""  # The entries that name it say so.
        try:
            result = processes.run([str(script), "--version"], timeout=30)
        except HooklineError as error:
            return f"{script} cannot start the package ({error}); {self.reinstall}"
        return f"{script} cannot start the package; {self.reinstall}" if result.returncode else ""


def _install_command(integration: Integration, scope: Scope, record: Mapping[str, Any]) -> str:
    """Without a part, `install` would add the default ones that the user has left out."""
    parts = record.get("parts", ())
    flags = [] if set(integration.default_parts) <= set(parts) else [f"--{p}" for p in parts]
    return " ".join([scope.command(integration, "install"), *flags])


def _hooks_switch(session: Session) -> str:
    """Where hooks are switched off. A requirement beats the config, either way."""
    required = session.requirements.get("featureRequirements") or {}
    if name := _hooks_feature(required):
        fix = f"ask your administrator to remove `{name} = false` under [features]"
        return "" if required[name] else f"hooks are switched off by {_REQUIREMENTS}; {fix}"
    name = _hooks_feature(session.config.get("features") or {})
    if name and lookup(session.config, key := f"features.{name}") is False:
        fix = f"remove `{name} = false` under [features]"
        return f"hooks are switched off in {session.origin(key)}; {fix}"
    return ""


def _hooks_feature(features: Mapping[str, Any]) -> str:
    """Codex still heeds the feature's old name, unless the new one is set."""
    return next((name for name in ("hooks", "codex_hooks") if features.get(name) is not None), "")


def _matches(hook: Hook, names: list[str]) -> bool:
    try:
        return any(map(hook.matches, names))
    except re.error:
        return True  # Codex's regular expressions are not Python's, and it has the last word.


def _is_same(listed: dict[str, Any], entry: Entry, scope: Scope) -> bool:
    same_file = Path(listed["sourcePath"]).resolve() == scope.hooks_file.resolve()
    return same_file and listed["key"].endswith(entry.position)
