"""The entry point of every integration's command."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    import click

    from .integration import Integration


def run(integration: Integration) -> None:
    """Serve Codex's own calls at once, and load the command line only for people."""
    match sys.argv[1:]:
        case ["hook", *flags] if "--help" not in flags:
            from .hook import run_hook

            # No flag is refused: a usage error exits with 2, which Codex takes for a denial.
            run_hook(integration, flags)
        case ["serve"]:
            from .mcp.server import serve

            serve(integration)
        case ["job", job, *arguments]:
            from . import jobs

            sys.exit(jobs.run(integration, job, *arguments))
        case ["erase-copies"]:
            from . import erasure

            sys.exit(erasure.serve(integration))
        case _:
            from .cli.app import command_group

            run_cli(integration, command_group(integration))


def run_cli(
    integration: Integration, command: click.Command, arguments: Sequence[str] | None = None
) -> None:
    """Run a command for a person: safe output, and any failure as a sentence with exit 1."""
    from . import log, terminal
    from .errors import HooklineError

    terminal.protect_streams()
    try:
        command.main(arguments, prog_name=command.name)
    except HooklineError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        sys.exit(f"Error: {where}{error.strerror or error}.")
    except Exception as error:
        summary = log.exception(integration.name, "command line", error)
        sys.exit(f"Unexpected error: {summary}\nThe details are in {log.path(integration.name)}.")
