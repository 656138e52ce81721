"""How an integration adds to `install`, `uninstall`, `status` and `doctor`.

No hook imports this module, so a subclass of Extension may import what it likes.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from .install.scope import Scope
from .integration import Hook, Integration
from .project import Project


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
class Removal:
    """One uninstall. `remaining` are the scopes in which the integration stays."""

    scopes: Sequence[Scope]
    remaining: Sequence[Scope]
    purge: bool = False
    interactive: bool = False
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Sample:
    """An event that `doctor` sends through the registered hook, in a scratch home and project.

    `event` is a Hook's key, such as "Stop" or "PreToolUse:mcp". `fields` add to the payload's
    common ones. The hook's output must contain `expect`.
    """

    event: str
    title: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    expect: str = ""


@dataclass(frozen=True)
class Check:
    """One line of `doctor`. A failed check has a `fix`; a `pending` one is only a next step."""

    title: str
    fix: str = ""
    detail: str = ""
    pending: bool = False


class Extension:
    """Override what you need. The steps that yield text have it printed, line by line."""

    # Names of install options that the next install keeps unless they are given again. Give
    # them the default None. They go into the receipt, so never name a secret.
    remembered: Sequence[str] = ()

    # Text that marks a hook command or MCP server of the system that this one replaces.
    rivals: Sequence[str] = ()

    def __init__(self, integration: Integration) -> None:
        self.integration = integration

    def codex_program(self) -> str | None:
        """The Codex to ask and to run, in place of the one on PATH."""
        return None

    def install_options(self) -> list[click.Option]:
        return []

    def before_install(self, request: Request) -> None:
        """Check options and ask questions. Write nothing: this runs for a dry run too."""

    def shape(self, request: Request, layout: Layout) -> None:
        """Change what will be registered."""

    def before_plugin(self, request: Request) -> Iterable[str]:
        """Clear the way, just before the plugin is added to Codex."""
        return ()

    def after_install(self, request: Request) -> Iterable[str]:
        """Save settings and run outside commands, once the files are in place."""
        return ()

    def uninstall_options(self) -> list[click.Option]:
        return []

    def before_uninstall(self, removal: Removal) -> None:
        """Ask questions, or refuse, while nothing has been removed."""

    def after_uninstall(self, removal: Removal) -> Iterable[str]:
        return ()

    def before_pause(self) -> None:
        """Refuse a pause by raising HooklineError."""

    def after_pause(self, project: Project) -> Iterable[str]:
        return ()

    def purge_paths(self) -> list[Path]:
        """What `--purge` removes besides the settings and the config, data and cache folders."""
        return []

    def status(self, project: Project) -> dict[str, object]:
        """More rows for `status`, such as `backend` and `backlog`, as JSON values."""
        return {}

    def samples(self, project: Path, env: dict[str, str]) -> list[Sample]:
        """Events for `doctor`, in order. A hook without one gets a plain event first.

        `project` is a scratch git repository to fill, and `env` the hooks' environment to add to.
        """
        return []

    def checks(self, project: Project) -> Iterable[Check]:
        """More checks for `doctor`, on the user's real settings. They must change nothing."""
        return ()


def extension_of(integration: Integration) -> Extension:
    kind = integration.resolve(integration.extension) if integration.extension else Extension
    extension: Extension = kind(integration)
    return extension
