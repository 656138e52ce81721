"""The two commands that Codex runs. `core.main` answers them early; these give them their help."""

import click

from ..dispatch import STRICT
from ..hook import run_hook
from ..integration import Integration
from ..mcp import server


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
        server.serve(integration)

    return command
