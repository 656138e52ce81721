"""What graph-memory registers with Codex."""

from . import __version__
from ._hookline.core.integration import Integration
from .settings import SETTINGS

QUERIES = (
    *("locate", "text", "read", "inventory", "overview", "explain", "contains"),
    *("callers", "callees", "imports", "imported-by", "depends", "trace", "tests-for"),
    *("impact", "rank", "subsystems", "smells", "stats", "briefing"),
)

INTEGRATION = Integration(
    name="graph-memory",
    package="codex_graph_memory",
    version=__version__,
    summary="A code graph for the Codex CLI: definitions, callers, impact and structure.",
    tools="tools:TOOLS",
    instructions=(
        "These tools answer from a graph of this project's code, which follows every edit. "
        "Ask them where something is defined, who calls it and what a change would affect "
        "before you search or read whole files. `possible` records are not known to be true."
    ),
    settings=SETTINGS,
    programs=("git",),
    commands={
        "index": "cli.indexing:index",
        "map": "cli.indexing:map_alias",
        **{name: f"cli.queries:{name}" for name in QUERIES},
        "export": "cli.exporting:export",
        "view": "cli.exporting:view",
    },
)
