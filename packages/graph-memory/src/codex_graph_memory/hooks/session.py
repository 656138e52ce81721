"""SessionStart, UserPromptSubmit and Stop."""

from __future__ import annotations

from .. import backends
from .._hookline.core.replies import Context
from ..backends import as_context
from . import load_backend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._hookline.core.events import Event, SessionStart, Stop, UserPromptSubmit
    from ..backends import Backend

_BRIEFING_SECONDS = 600
_BRIEFING_BYTES = 1600

_RULES = """\
Ask the graph before you search or read code. Read one symbol, not its whole file. Stop as soon as \
the question is answered. Say what the graph showed and what you inferred."""
_TOOLS = {
    "embedded": "MCP tools of graph-memory (search for them if they are not listed): graph_explore "
    "(a question in plain words), graph_find, graph_describe, graph_relations, graph_impact, "
    "graph_architecture.",
    "ix": "MCP tools of ix-memory (search for them if they are not listed): ix_locate, ix_text, "
    "ix_overview, ix_explain, ix_read, ix_callers, ix_callees, ix_impact, ix_subsystems.",
}
_COMMANDS = "Shell: `graph-memory locate|read|callers|impact TARGET --format llm`."


def start(event: SessionStart) -> Context | None:
    from ..__main__ import INTEGRATION
    from .._hookline.core.receipt import describe

    backend = _backend(event)
    heading = describe(INTEGRATION)
    if backend.refresh():
        text = f"{heading}\nThis project has a code graph.{_how_to_ask(event)}"
    else:
        text = f"{heading}\nThis folder has no code graph. {backend.how_to_start}"
    # A resumed thread still holds what it was told.
    return Context(text) if event.marks.first(text) else None


def prompt(event: UserPromptSubmit) -> Context | None:
    age = event.marks.age("briefing")
    if event.in_subagent or (age is not None and 0 <= age < _BRIEFING_SECONDS):
        return None
    briefing = _backend(event).briefing()
    if briefing is None:
        return None  # The graph may be there by the next prompt.
    event.marks.renew("briefing")
    if not briefing or not event.marks.first(briefing):
        return None
    return as_context([briefing], _BRIEFING_BYTES)


def stop(event: Stop) -> None:
    _backend(event).refresh()


def _backend(event: Event) -> Backend:
    return load_backend(backends.chosen(event.project), event, event.session_dir)


def _how_to_ask(event: Event) -> str:
    """Nothing where AGENTS.md says it. With no receipt, the install was done by hand."""
    records = backends.installs(event.project)
    parts = {part for record in records for part in record["parts"]} if records else {"mcp"}
    if {"mcp", "skills"} <= parts:
        return ""
    means = _TOOLS[backends.chosen(event.project)] if "mcp" in parts else _COMMANDS
    return f"\n{means}" if "skills" in parts else f"\n{_RULES}\n{means}"
