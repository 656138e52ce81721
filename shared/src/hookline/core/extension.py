"""How an integration adds to `install`, `uninstall`, `status` and `doctor`.

This is all that a package imports of the installer. No hook imports this module, so a
subclass of Extension may import what it likes.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from .install import guidance, installer, transaction
from .install.plan import Plan
from .install.plugin import Plugin
from .install.programs import Codex
from .install.registration import Layout, Request
from .install.scope import Scope
from .install.uninstaller import Removal
from .install.user_files import Originals
from .integration import Integration
from .project import Project
from .receipt import Receipt

__all__ = [
    "Check",
    "Extension",
    "Layout",
    "Plugin",
    "Removal",
    "Request",
    "Sample",
    "Scope",
    "extension_of",
    "has_guidance",
    "hook_flags",
    "install",
    "run_codex",
    "write_guidance",
]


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
    """One line of `doctor`. A failed check has a `fix`; a `pending` one is only a next step.

    `doctor --quiet`, which follows an install, leaves out a step that is `told_at_install`.
    """

    title: str
    fix: str = ""
    detail: str = ""
    pending: bool = False
    told_at_install: bool = False


class Extension:
    """Override what you need. The steps that yield text have it printed, line by line."""

    # Names of install options that the next install keeps unless they are given again. Give
    # them the default None. They go into the receipt, so never name a secret.
    remembered: Sequence[str] = ()

    # Text that marks a hook command or MCP server of the system that this one replaces.
    conflicts: Sequence[str] = ()

    def __init__(self, integration: Integration) -> None:
        self.integration = integration

    def codex_program(self) -> str | None:
        """The Codex to ask and to run, in place of the one on PATH."""
        return None

    def install_options(self) -> list[click.Option]:
        return []

    def before_install(self, request: Request) -> None:
        """Check options and ask questions. Write nothing: this runs for a dry run too."""

    def customize_layout(self, request: Request, layout: Layout) -> None:
        """Change what will be registered."""

    def before_plugin(self, request: Request) -> Iterable[str]:
        """Clear the way, just before the plugin is added to Codex."""
        return ()

    def after_install(self, request: Request) -> Iterable[str]:
        """Save settings and run outside commands, once the files are in place.

        A line that starts with "Next: " is a step for the user, and is held back until the end.
        """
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


def install(integration: Integration, request: Request) -> Iterator[str]:
    """Do what the `install` command does. Nothing happens until the lines are read."""
    return installer.install(extension_of(integration), request)


def hook_flags(integration: Integration, scope: Scope) -> set[str]:
    """The flags that the hooks are registered with, perhaps by a teammate."""
    return {flag for hook in installer.registered_hooks(integration, scope) for flag in hook.flags}


def run_codex(integration: Integration, *arguments: str) -> None:
    """Run the Codex that the last install found. A failure raises ProgramError."""
    Codex(Receipt(integration.name).stored["programs"]).run(*arguments)


def has_guidance(name: str, scope: Scope) -> bool:
    """Whether a scope has an integration's block. Incomplete markers raise HooklineError."""
    return guidance.has_block(scope, name)


def write_guidance(name: str, scope: Scope, block: str | None) -> None:
    """Set an integration's block in AGENTS.md outside an install, or remove it with None."""
    with transaction.exclusive():
        plan, originals = Plan(), Originals()
        guidance.set_block(scope, name, block, plan, originals)
        originals.save(plan)
        transaction.apply(plan.changes)
