"""The one declaration from which an integration is installed, checked and run.

Code is named by references of the form "module:attribute", relative to the integration's
package, so that reading a declaration imports none of it. Files are found by convention:

    assets/skills/<name>/SKILL.md   assets/agents/<name>.toml   assets/guidance.md (for AGENTS.md)

The package's `__main__` module has a `main()` that calls `core.main.run` with the declaration.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    from .events import Event
    from .settings import Settings

    Reference = str | Callable[..., Any]


class Hook:
    """A handler for one event. It takes the event and returns one of its `replies`, or None.

    Without a handler the hook only lets the core see the event: PostCompact then empties the
    thread's marks. A `guard` stays a command hook unless the user asks otherwise, denies a
    payload past the size limit, and fails closed after `install --strict`. `flags`, such as
    "--verbose", are written into the registration and come back as the event's `flags`: they
    suit a choice that belongs to one install.
    """

    __slots__ = ("event", "flags", "guard", "handler", "matcher", "timeout")

    def __init__(
        self,
        event: type[Event],
        handler: Reference | None = None,
        *,
        matcher: str | None = None,
        timeout: int = 5,
        guard: bool = False,
        flags: Sequence[str] = (),
    ) -> None:
        self.event = event
        self.handler = handler
        self.matcher = matcher
        self.timeout = timeout
        self.guard = guard
        self.flags = flags


class Integration:
    """
    name           the folder of its state and the name of its MCP server
    package        its import name
    command        its console script, if that differs from `name`
    hooks          at most one per event
    tools          names a list of `mcp.tools.Tool`, or a function that returns one
    instructions   what the MCP server tells the model about its tools
    env_vars       variables that its server needs, besides those of its settings
    programs       programs that it runs; install records where they are, for hooks with a bare PATH
    default_parts  what `install` registers when given no part
    shares         data folders that it has in common with other integrations
    jobs           functions for `jobs.start`, which take their arguments as text
    commands       its own subcommands, each naming a click command
    extension      names its subclass of `extension.Extension`
    """

    def __init__(
        self,
        *,
        name: str,
        package: str,
        version: str,
        summary: str,
        command: str | None = None,
        hooks: Sequence[Hook] = (),
        tools: Reference | None = None,
        instructions: str = "",
        settings: Settings | None = None,
        env_vars: Sequence[str] = (),
        programs: Sequence[str] = (),
        default_parts: Sequence[str] = ("hooks", "mcp", "skills"),
        shares: Sequence[str] = (),
        jobs: Mapping[str, Reference] | None = None,
        commands: Mapping[str, Reference] | None = None,
        extension: Reference | None = None,
    ) -> None:
        self.name = name
        self.package = package
        self.version = version
        self.summary = summary
        self.command = command or name
        self.hooks = {hook.event.__name__: hook for hook in hooks}
        self.tools = tools
        self.instructions = instructions
        self.settings = settings
        self.env_vars = env_vars
        self.programs = programs
        self.default_parts = default_parts
        self.shares = shares
        self.jobs = jobs or {}
        self.commands = commands or {}
        self.extension = extension
        if len(self.hooks) != len(hooks):
            raise ValueError(f"{name} declares two hooks for one event")

    @property
    def folder(self) -> str:
        """Where the package is installed."""
        return os.path.abspath(__import__(self.package).__path__[0])

    @property
    def has_guard(self) -> bool:
        return any(hook.guard for hook in self.hooks.values())

    def resolve(self, reference: Reference) -> Any:
        """Import what a reference names."""
        if not isinstance(reference, str):
            return reference
        module, _, attribute = reference.partition(":")
        # importlib.import_module would import importlib and warnings on every hook.
        __import__(f"{self.package}.{module}")
        return getattr(sys.modules[f"{self.package}.{module}"], attribute)
