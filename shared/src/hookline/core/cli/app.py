"""The click group, which imports a subcommand only when it is used."""

from importlib import import_module

import click

from ..dispatch import STRICT
from ..hook import run_hook
from ..integration import Integration

# The module of each common subcommand. Its function of the same name builds the command.
_COMMON = {
    "install": "install",
    "uninstall": "install",
    "status": "status",
    "doctor": "doctor",
    "pause": "pause",
    "resume": "pause",
    "settings": "settings",
    "hook": "app",
    "serve": "app",
}


class _Commands(click.Group):
    def __init__(self, integration: Integration) -> None:
        super().__init__(
            integration.command,
            help=integration.summary,
            context_settings={
                "help_option_names": ["-h", "--help"],
                "obj": integration,
                "color": True,  # Or click would drop escape sequences that are to be shown.
            },
        )
        self._integration = integration
        self._common = [name for name in _COMMON if name != "settings" or integration.settings]

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(dict.fromkeys([*self._common, *self._integration.commands]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command | None = None
        if reference := self._integration.commands.get(cmd_name):
            command = self._integration.resolve(reference)
        elif cmd_name in self._common:
            module = import_module(f".{_COMMON[cmd_name]}", __package__)
            command = getattr(module, cmd_name)(self._integration)
        return command


def command_group(integration: Integration) -> click.Command:
    """Its subcommands get the Integration as click's `obj`."""
    version = click.version_option(integration.version, message="%(prog)s %(version)s")
    return version(_Commands(integration))


# `main.run` answers the two commands that Codex runs. These give them their help.


def hook(integration: Integration) -> click.Command:
    @click.command("hook")
    @click.option("--strict", is_flag=True, help="Deny a tool call that cannot be checked.")
    def command(strict: bool) -> None:
        """Answer one hook event from standard input."""
        run_hook(integration, [STRICT] if strict else [])

    return command


def serve(integration: Integration) -> click.Command:
    @click.command("serve")
    def command() -> None:
        """Run the MCP server on standard input and output."""
        from ..mcp import server

        server.serve(integration)

    return command
