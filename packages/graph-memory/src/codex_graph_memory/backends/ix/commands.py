"""Ix outside the hooks: queries that pass through, its MCP server, and its health."""

import subprocess
import sys
from collections.abc import Iterator, Sequence

from ..._hookline.core.project import Project
from .client import Ix, IxError, find_program, items, text

_STATUS_SECONDS = 5
_BY_HAND = "Run `ix mcp install --host codex` to register Ix's tools."
_OUTCOMES = {
    "registered": "Ix's MCP server is registered as ix-memory.",
    "already-registered": "Ix's MCP server was registered already.",
    "conflict": "Another MCP server is named ix-memory; replace it with --force.",
    "not-installed": f"Ix did not find Codex. {_BY_HAND}",
}


def pass_through(project: Project, arguments: Sequence[str]) -> None:
    """Become `ix`, with its output and its exit code."""
    try:
        sys.exit(subprocess.call([Ix(find_program(project), project.root).program, *arguments]))
    except (IxError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def register_server(ix: Ix, timeout: float, force: bool) -> Iterator[str]:
    """Whatever happens is reported, and fails no install."""
    try:
        body = ix.ask("mcp", "install", "--host", "codex", *["--force"] * force, timeout=timeout)
    except IxError as error:
        yield f"{error} {_BY_HAND}"
        return
    host = next(iter(items(body, "hosts")), {})
    outcome = text(host, "outcome") or "no outcome"
    cause = ": ".join(filter(None, [outcome, text(host, "note").rstrip(".")]))
    yield _OUTCOMES.get(outcome, f"`ix mcp install` reported {cause}. {_BY_HAND}")


def fault(project: Project) -> str | None:
    """What keeps Ix from answering in this project, with its fix."""
    try:
        is_mapped = Ix(find_program(project), project.root).is_mapped(_STATUS_SECONDS)
    except IxError as error:
        return f"{error} The hooks are silent until `ix status` works."
    if project.git_dir and not is_mapped:
        return "Ix reports no finished map of this project, so it is not refreshed: run `ix map`."
    return None
