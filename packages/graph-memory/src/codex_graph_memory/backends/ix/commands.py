"""Ix outside the hooks: queries that pass through, its MCP server, and its health."""

import subprocess
import sys
from collections.abc import Iterator, Sequence

from ..._hookline.core.project import Project
from .client import Ix, IxError, find_program, items, text

_STATUS_SECONDS = 5
_LIMITS = {
    **dict.fromkeys(("callers", "callees", "imports", "imported-by", "contains", "inventory"), 50),
    "text": 20,
}
_BY_HAND = "Run `ix mcp install --host codex` to register Ix's tools."
_OUTCOMES = {
    "registered": "Ix's MCP server is registered as ix-memory.",
    "already-registered": "Ix's MCP server was registered already.",
    "conflict": "Another MCP server is named ix-memory; replace it with --force.",
    "not-installed": f"Ix did not find Codex. {_BY_HAND}",
}


def pass_through(project: Project, arguments: Sequence[str]) -> None:
    """Become `ix`, with its output and its exit code. Ix itself may not say that a list is cut."""
    try:
        status = subprocess.call([Ix(find_program(project), project.root).program, *arguments])
    except (IxError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    options = {argument.partition("=")[0] for argument in arguments}
    if status == 0 and arguments[0] in _LIMITS and options.isdisjoint({"--limit", "--help", "-h"}):
        print(f"Ix lists at most {_LIMITS[arguments[0]]}; --limit N gives more.", file=sys.stderr)
    sys.exit(status)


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
        return "Ix has no finished map of this project, so the hooks are silent: run `ix map`."
    return None
