"""Answers for people."""

from __future__ import annotations

from . import changes, structure, symbols

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..queries.graph import Data

_RENDERERS = {
    "error": symbols.error,
    "locate": symbols.locate,
    "text": symbols.text,
    "read": symbols.read,
    "inventory": symbols.inventory,
    "overview": symbols.overview,
    "explain": symbols.explain,
    "contains": symbols.contains,
    "callers": symbols.callers,
    "callees": symbols.callees,
    "imports": symbols.imports,
    "imported-by": symbols.imported_by,
    "depends": changes.depends,
    "trace": changes.trace,
    "tests-for": changes.tests_for,
    "impact": changes.impact,
    "rank": structure.rank,
    "subsystems": structure.subsystems,
    "smells": structure.smells,
    "stats": structure.stats,
    "briefing": structure.briefing,
}


def render(query: str, answer: Data) -> str:
    return "\n".join(_RENDERERS[query](answer)).removeprefix("\n")
