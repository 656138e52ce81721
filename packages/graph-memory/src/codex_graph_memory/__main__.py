"""The declaration of graph-memory, and its command."""

import sys

from . import __version__
from ._hookline.core.events import (
    PostCompact,
    PostToolUse,
    PreToolUse,
    SessionStart,
    Stop,
    UserPromptSubmit,
)
from ._hookline.core.integration import Hook, Integration
from ._hookline.core.main import run
from .settings import SETTINGS

QUERIES = (
    *("locate", "text", "read", "inventory", "overview", "explain", "contains"),
    *("callers", "callees", "imports", "imported-by", "depends", "trace", "tests-for"),
    *("impact", "rank", "subsystems", "smells", "stats", "briefing"),
)

# Ix has none of these, so the embedded engine answers them with either backend.
OWN_QUERIES = ("explore", "routes", "unused")

INTEGRATION = Integration(
    name="graph-memory",
    package="codex_graph_memory",
    version=__version__,
    summary="A code graph for the Codex CLI: definitions, callers, impact and structure.",
    hooks=(
        Hook(SessionStart, "hooks.session:start", title="opening the code graph", timeout=10),
        Hook(UserPromptSubmit, "hooks.session:prompt", title="summarizing the project", timeout=10),
        Hook(
            PreToolUse,
            "hooks.tool_calls:before",
            title="looking up related code",
            matcher="Bash|apply_patch",
            timeout=10,
        ),
        Hook(
            PostToolUse,
            "hooks.tool_calls:after",
            title="following the edit",
            matcher="Bash|apply_patch",
            timeout=10,
        ),
        Hook(PostCompact, title="resetting its notes"),
        Hook(Stop, "hooks.session:stop", title="updating the code graph", timeout=10),
    ),
    tools="tools:TOOLS",
    instructions="Definitions, callers, routes, tests.",
    settings=SETTINGS,
    env_vars=("IX_ENDPOINT", "IX_HOME"),
    programs=("git",),
    jobs={"refresh": "backends.embedded.refresh:refresh", "ix-map": "backends.ix.refresh:refresh"},
    counts=("notes",),
    extension="extension:GraphExtension",
    commands={
        "index": "cli.indexing:index",
        "map": "cli.indexing:map_alias",
        **{name: f"cli.queries:{name}" for name in (*OWN_QUERIES, *QUERIES)},
        "export": "cli.exporting:export",
        "view": "cli.exporting:view",
    },
)


def main() -> None:
    if sys.argv[1:] and sys.argv[1] in (*QUERIES, "map"):
        INTEGRATION.resolve("backends:hand_over_to_ix")(sys.argv[1:])
    run(INTEGRATION)


if __name__ == "__main__":
    main()
