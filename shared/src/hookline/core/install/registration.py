"""From a declaration and the user's choices to the exact entries and files to write."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .. import dirs
from ..dispatch import STRICT
from ..events import PostToolUse, ToolEvent
from ..integration import ENTRY_FLAG, HOOK_TOOL, Hook, Integration
from . import launcher
from .editors import Group
from .plan import Link, Node, copy_of
from .plugin import Plugin
from .scope import Scope

# The fields that every kind of tool call has. A template that names a missing one fails.
_TOOL_FIELDS = (
    *("hook_event_name", "session_id", "turn_id", "cwd", "transcript_path", "model"),
    *("tool_name", "tool_use_id", "tool_input"),
)


@dataclass
class Request:
    """One install. What is left at None keeps the choice of this scope's last install.

    Parts ("hooks", "mcp", "skills", "plugin") add to those that are installed already.
    `options` holds the values of the extension's own options, under their names.
    """

    scope: Scope
    parts: frozenset[str] = frozenset()
    transport: str | None = None
    mode: str | None = None
    strict: bool | None = None
    portable: bool | None = None
    force: bool = False
    dry_run: bool = False
    interactive: bool = False
    options: dict[str, Any] = field(default_factory=dict)


@dataclass
class Layout:
    """What an install is about to register, made from the declaration and the chosen parts.

    `server` is the table under `mcp_servers`. Once it is None or has another command, every
    hook is a command hook. `guidance` is the text of the block in AGENTS.md.
    """

    hooks: list[Hook]
    server: dict[str, Any] | None
    skills: dict[str, Path]
    agents: dict[str, Path]
    guidance: str | None


@dataclass
class Registration:
    """All that one scope should hold of ours. An empty one uninstalls."""

    groups: dict[str, Group] = field(default_factory=dict)
    server: dict[str, Any] | None = None
    guidance: str | None = None
    assets: dict[str, Node] = field(default_factory=dict)
    plugin: str | None = None


def default_layout(integration: Integration, request: Request) -> Layout:
    layout = Layout(hooks=[], server=None, skills={}, agents={}, guidance=None)
    if "hooks" in request.parts:
        layout.hooks = list(integration.hooks.values())
    if "mcp" in request.parts:
        own = integration.settings.variables if integration.settings else []
        variables = list(dict.fromkeys([*dirs.VARIABLES, *own, *integration.env_vars]))
        command = launcher.server_command(integration, portable=bool(request.portable))
        layout.server = {**command, "env_vars": variables}
    if "skills" in request.parts:
        assets = Path(integration.folder, "assets")
        layout.skills = {p.parent.name: p.parent for p in sorted(assets.glob("skills/*/SKILL.md"))}
        layout.agents = {path.stem: path for path in sorted(assets.glob("agents/*.toml"))}
        if (guidance := assets / "guidance.md").exists():
            layout.guidance = guidance.read_text(encoding="utf-8")
    return layout


def registration_for(
    integration: Integration,
    request: Request,
    layout: Layout,
    *,
    codex_waits: bool,
    transports: Mapping[str, str],
) -> Registration:
    """`transports` has the handler type of each entry that must keep it, by Hook.key.

    `codex_waits` says whether Codex is known to wait for a server that a hook needs.
    """
    ours = launcher.server_command(integration, portable=bool(request.portable))
    has_server = layout.server is not None and ours.items() <= layout.server.items()
    wanted = Registration(server=layout.server, guidance=layout.guidance)
    for hook in layout.hooks:
        if hook.key in transports:
            served = transports[hook.key] == "mcp_tool"
        else:
            served = _prefers_server(hook, request, codex_waits)
        wanted.groups[hook.key] = _group(integration, hook, request, served and has_server)
    if "plugin" in request.parts and layout.skills:
        wanted.assets = assets_of(replace(layout, skills={}), request)
        _add_plugin(wanted, Plugin(integration, request.scope), layout, request.scope.codex_dir)
    else:
        wanted.assets = assets_of(layout, request)
    return wanted


def assets_of(layout: Layout, request: Request) -> dict[str, Node]:
    """The agents and skills, by their paths in the Codex folder."""
    # Codex cannot spawn an agent whose file is a link, so agents are always copied.
    assets = {f"agents/{name}.toml": copy_of(path) for name, path in layout.agents.items()}
    for name, path in layout.skills.items():
        assets[f"skills/{name}"] = Link(str(path)) if request.mode == "symlink" else copy_of(path)
    return assets


def _add_plugin(wanted: Registration, plugin: Plugin, layout: Layout, codex_dir: Path) -> None:
    wanted.plugin = plugin.id
    wanted.assets[plugin.folder.relative_to(codex_dir).as_posix()] = plugin.contents(layout.skills)
    wanted.guidance = layout.guidance and plugin.qualify(layout.guidance, layout.skills)


def _prefers_server(hook: Hook, request: Request, codex_waits: bool) -> bool:
    if not issubclass(hook.event, ToolEvent):
        return False
    if request.transport == "auto":
        # Codex never restarts a crashed server, and a teammate's Codex may be older than ours.
        return codex_waits and not hook.guard and not request.portable
    return request.transport == "mcp"


def _group(integration: Integration, hook: Hook, request: Request, served: bool) -> Group:
    """A `served` hook goes to our MCP server, and any other starts a process."""
    strict = hook.guard and bool(request.strict)
    flags = [*hook.flags, STRICT] if strict else [*hook.flags]
    if hook.name:
        flags.append(ENTRY_FLAG + hook.name)
    handler: dict[str, Any]
    if served:
        fields = [*_TOOL_FIELDS, "tool_response"] if hook.event is PostToolUse else _TOOL_FIELDS
        template = {name: f"${{{name}}}" for name in fields}
        handler = {"type": "mcp_tool", "server": integration.name, "tool": HOOK_TOOL}
        handler["input"] = {**template, "flags": " ".join(flags)} if flags else template
    else:
        portable = bool(request.portable)
        forms = launcher.hook_commands(integration, hook, flags, portable=portable)
        handler = {"type": "command", **forms}
    handler["timeout"] = _timeout(hook)
    if strict:
        handler["onFailure"] = "block"
    handler["statusMessage"] = f"{integration.name}: {hook.title or _default_title(hook)}"
    return {"matcher": hook.matcher, "hooks": [handler]} if hook.matcher else {"hooks": [handler]}


def _default_title(hook: Hook) -> str:
    return "checking the call" if hook.guard else f"{hook.key} hook"


def _timeout(hook: Hook) -> int:
    """Codex warns in every session about more than 3 s for these two."""
    return (
        min(hook.timeout, 3) if hook.event.__name__ in ("SessionEnd", "Interrupt") else hook.timeout
    )
