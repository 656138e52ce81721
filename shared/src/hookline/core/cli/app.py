"""The click group, which imports a subcommand only when it is used."""

import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

import click

from .. import log, terminal
from ..errors import HooklineError
from ..integration import Integration

# The module of each common subcommand. Its function of the same name builds the command.
_COMMON = {
    "install": "installing",
    "uninstall": "installing",
    "status": "status",
    "doctor": "doctor",
    "pause": "pausing",
    "resume": "pausing",
    "settings": "settings",
    "hook": "transports",
    "serve": "transports",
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


def main(integration: Integration, arguments: Sequence[str] | None = None) -> None:
    """Run a subcommand. It gets the Integration as click's `obj`."""
    version = click.version_option(integration.version, message="%(prog)s %(version)s")
    group = version(_Commands(integration))
    guarded(integration, lambda: group.main(arguments, prog_name=integration.command))


def guarded(integration: Integration, action: Callable[[], object]) -> None:
    """Run a command for a person: safe output, and any failure as a sentence with exit 1."""
    terminal.protect_streams()
    try:
        action()
    except HooklineError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        sys.exit(f"Error: {where}{error.strerror or error}.")
    except Exception as fault:
        summary = log.exception(integration.name, "command line", fault)
        sys.exit(f"Unexpected error: {summary}\nThe details are in {log.path(integration.name)}.")
