"""The entry point of every integration's command."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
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
            from .cli.app import main

            main(integration)
