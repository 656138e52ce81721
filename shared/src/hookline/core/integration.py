"""The one declaration from which an integration is installed, checked and run.

Code is named by references of the form "module:attribute", relative to the integration's
package, so that reading a declaration imports none of it. Files are found by convention:

    assets/skills/<name>/SKILL.md   assets/agents/<name>.toml   assets/guidance.md (for AGENTS.md)

The package's `__main__` module holds the declaration, as INTEGRATION, and a `main()` that passes
it to `core.main.run`.
"""

from __future__ import annotations

import os
import re
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    from .events import Event
    from .settings import Settings

    Reference = str | Callable[..., Any]

# Tells the handler's process which of an event's entries Codex has run.
ENTRY_FLAG = "--entry="
# Codex calls this tool for `mcp_tool` hooks. It is left out of tools/list, so no model sees it.
HOOK_TOOL = "hook"


class Hook:
    """A handler for one event. It takes the event and returns one of its `replies`, or None.

    Without a handler the hook only lets the core see the event: PostCompact then empties the
    thread's marks. A `guard` stays a command hook unless the user asks otherwise, and denies
    a call when it fails, or when two thirds of its `timeout` have passed. `flags`, such as
    "--verbose", are written into the registration and come back as the event's `flags`: they
    suit a choice that belongs to one install.

    `title` says in a few words what the hook does, as in "checking the call". Codex shows it after
    the integration's name, in its hook review and while the hook runs.

    Codex skips an entry that has changed since its approval, so a released Hook never changes,
    but for its title, which only new entries get. For another matcher or event, append a Hook with
    a `name`. If two hooks of one event have the same handler, a call that both match goes to the
    first alone.
    """

    __slots__ = ("event", "flags", "guard", "handler", "matcher", "name", "timeout", "title")

    def __init__(
        self,
        event: type[Event],
        handler: Reference | None = None,
        *,
        title: str = "",
        name: str = "",
        matcher: str | None = None,
        timeout: int = 5,
        guard: bool = False,
        flags: Sequence[str] = (),
    ) -> None:
        self.event = event
        self.handler = handler
        self.title = title
        self.name = name
        self.matcher = matcher
        self.timeout = timeout
        self.guard = guard
        self.flags = flags
        if name.strip("abcdefghijklmnopqrstuvwxyz0123456789-"):
            raise ValueError(f"A hook's name takes only a-z, 0-9 and hyphens, not {name!r}")

    @property
    def key(self) -> str:
        return hook_key(self.event.__name__, [ENTRY_FLAG + self.name])

    def matches(self, tool_name: str) -> bool:
        """As Codex reads a matcher: plain names match whole, and anything else is a regex."""
        if not self.matcher or self.matcher == "*":
            return True
        if re.fullmatch(r"[\w|]+", self.matcher):
            return tool_name in self.matcher.split("|")
        return re.search(self.matcher, tool_name) is not None


def hook_key(event: str, flags: Sequence[str]) -> str:
    """What identifies an entry among its integration's: `Stop`, or `PreToolUse:mcp`."""
    names = (flag.removeprefix(ENTRY_FLAG) for flag in flags if flag.startswith(ENTRY_FLAG))
    return f"{event}:{name}" if (name := next(names, "")) else event


class Integration:
    """
    name           the folder of its state and the name of its MCP server
    package        its import name
    command        its console script, if that differs from `name`
    hooks          its entries in hooks.json
    tools          names a list of `mcp.tools.Tool`, or a function that returns one
    instructions   what the MCP server tells the model about its tools
    env_vars       variables that its server needs, besides those of its settings
    programs       programs that it runs; install records where they are, for hooks with a bare PATH
    default_parts  what `install` registers when given no part
    shares         data folders that it has in common with other integrations
    counts         what `status` counts of the last week, shown even at zero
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
        counts: Sequence[str] = (),
        jobs: Mapping[str, Reference] | None = None,
        commands: Mapping[str, Reference] | None = None,
        extension: Reference | None = None,
    ) -> None:
        self.name = name
        self.package = package
        self.version = version
        self.summary = summary
        self.command = command or name
        self.hooks = {hook.key: hook for hook in hooks}
        self.tools = tools
        self.instructions = instructions
        self.settings = settings
        self.env_vars = env_vars
        self.programs = programs
        self.default_parts = default_parts
        self.shares = shares
        self.counts = counts
        self.jobs = jobs or {}
        self.commands = commands or {}
        self.extension = extension
        if len(self.hooks) != len(hooks):
            raise ValueError(f"{name} declares two hooks of one name for one event")

    @property
    def folder(self) -> str:
        """Where the package is installed."""
        return os.path.abspath(import_module(self.package).__path__[0])

    @property
    def has_guard(self) -> bool:
        return any(hook.guard for hook in self.hooks.values())

    def hook_for(self, event: str, flags: Sequence[str], tool_name: str) -> Hook | None:
        """The hook of the entry that Codex has run, unless an earlier one handles this call."""
        hook = self.hooks.get(hook_key(event, flags))
        if hook is None:
            return None
        for earlier in self.hooks.values():
            if earlier is hook:
                break
            same = (earlier.event, earlier.handler) == (hook.event, hook.handler)
            if same and earlier.matches(tool_name):
                return None
        return hook

    def resolve(self, reference: Reference) -> Any:
        """Import what a reference names."""
        if not isinstance(reference, str):
            return reference
        module, _, attribute = reference.partition(":")
        return getattr(import_module(f"{self.package}.{module}"), attribute)
