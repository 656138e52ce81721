"""Files whose place in the graph deserves a look."""

from __future__ import annotations

from .graph import first
from .links import file_links, neighbours
from .targets import path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .graph import Data, Graph

_ORDER = ("god_module", "mutual_dependency", "orphan_file", "weak_component_member")
# An import that serves only annotations ties nothing together at run time.
_IMPORTS = """
    SELECT DISTINCT a.path, b.path FROM imports
    JOIN files a ON a.id = file_id JOIN files b ON b.id = target_file_id
    WHERE NOT a.is_test AND EXISTS (
        SELECT 1 FROM edges WHERE source_id BETWEEN a.id << 32 AND (a.id << 32) + 0xFFFFFFFF
        AND target_id >> 32 = b.id AND kind IN ('calls', 'inherits') AND known)"""


def smells(
    graph: Graph, path: str | None = None, stored: bool = False, limit: int = 50, **bars: int
) -> Data:
    found = [smell for smell in find_smells(graph, **bars) if path_matches(smell["file"], path)]
    counts = {name: sum(s["smell"] == f"has_smell.{name}" for s in found) for name in _ORDER}
    key = "smells" if stored else "candidates"
    return {"count": len(found), "bySmell": counts, key: first(found, limit)}


def find_smells(
    graph: Graph,
    god_module_chunks: int = 20,
    god_module_fan: int = 15,
    orphan_max_connections: int = 0,
    weak_max_neighbors: int = 1,
) -> list[Data]:
    """The worst first. Tests are not judged, and count only as a tie for a loose file."""
    definitions = definitions_per_file(graph)
    used, using = neighbours(file_links(graph, include_tests=True))
    tests = set(graph.column("SELECT path FROM files WHERE is_test"))
    imports = set(graph.rows(_IMPORTS))
    found: list[tuple[str, int, str, Data]] = []
    for path, chunks in definitions.items():
        uses, users = used.get(path, set()), using.get(path, set())
        ties, fan = len(uses | users), len((uses | users) - tests)
        if path in tests:
            continue
        if chunks >= god_module_chunks and fan >= god_module_fan:
            signals = {"chunks": chunks, "fan_in": len(users - tests), "fan_out": len(uses - tests)}
            found.append(("god_module", chunks * fan, path, signals))
        if mutual := sorted(p for p in uses if (path, p) in imports and (p, path) in imports):
            found.append(("mutual_dependency", len(mutual), path, {"with": first(mutual, 5)}))
        if ties <= orphan_max_connections:
            found.append(("orphan_file", chunks, path, {"connections": ties, "chunks": chunks}))
        elif ties <= weak_max_neighbors:
            found.append(("weak_component_member", chunks, path, {"neighbors": ties}))
    found.sort(key=lambda smell: (_ORDER.index(smell[0]), -smell[1], smell[2]))
    return [
        {"file": path, "smell": f"has_smell.{name}", "signals": signals}
        for name, _, path, signals in found
    ]


def definitions_per_file(graph: Graph) -> dict[str, int]:
    """Functions, methods and types. A file with none, such as a list of settings, is left out."""
    sql = """SELECT path, count(*) FROM files JOIN symbols ON file_id = files.id
             WHERE kind NOT IN ('file', 'namespace', 'variable') GROUP BY path"""
    return dict(graph.rows(sql))
