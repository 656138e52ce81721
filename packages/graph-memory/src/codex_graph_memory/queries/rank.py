"""The symbols that most else hangs on."""

from __future__ import annotations

from .graph import CALLABLE_KINDS, Listing
from .targets import path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .graph import Data, Graph

_EDGE_KINDS = {
    "dependents": "kind != 'imports'",
    "callers": "kind = 'calls'",
    "importers": "kind = 'imports'",
}
_IN_FILE = "BETWEEN f.id << 32 AND (f.id << 32) + 0xFFFFFFFF"


def rank(
    graph: Graph,
    by: str = "dependents",
    kind: str | None = None,
    top: int = 10,
    path: str | None = None,
    exclude_path: Sequence[str] = (),
    exclude_kind: Sequence[str] = (),
    include_tests: bool = False,
) -> Data:
    """Files, namespaces and constructors compete only when asked for, and locals never."""
    sql = f"""SELECT s.id, s.parent_id, s.kind, f.path, s.line FROM files f
              CROSS JOIN symbols s ON s.id {_IN_FILE} WHERE f.is_test <= ?"""
    rows = graph.rows(sql, include_tests)
    scores = _scores(graph, by, {row[0]: row[1] for row in rows}, include_tests)
    left_out = {*exclude_kind, *(() if kind else ("file", "namespace", "constructor"))}
    functions = {row[0] for row in rows if row[2] in CALLABLE_KINDS}
    entrants = [
        (-scores.get(symbol, 0), place, line, symbol)
        for symbol, parent, its_kind, place, line in rows
        if kind in (None, its_kind) and its_kind not in left_out and parent not in functions
        if path_matches(place, path)
        if not any(part and path_matches(place, part) for part in exclude_path)
    ]
    best = [symbol for score, *_, symbol in sorted(entrants)[:top] if score]
    symbols = graph.by_id(best)
    return {
        "metric": by,
        "kind": kind,
        "scope": path,
        "results": Listing(symbols[symbol].record(score=scores[symbol]) for symbol in best),
        "summary": {"evaluated": len(entrants), "returned": len(best)},
    }


def _scores(graph: Graph, by: str, parents: dict[int, int | None], tests: bool) -> dict[int, int]:
    found: dict[int, set[int]] = {}
    if by == "members":
        for child, parent in parents.items():
            found.setdefault(parent or 0, set()).add(child)
        return {symbol: len(members) for symbol, members in found.items()}
    sql = f"""SELECT DISTINCT source_id, target_id FROM files f CROSS JOIN edges
              ON source_id {_IN_FILE} WHERE f.is_test <= ? AND known AND {_EDGE_KINDS[by]}"""
    for source, target in graph.rows(sql, tests):
        for symbol in _credited(by, source, target, parents):
            found.setdefault(symbol, set()).add(source)
    if by == "importers":
        sql = """SELECT file_id << 32, target_file_id << 32 FROM imports JOIN files ON id = file_id
                 WHERE is_test <= ? AND target_file_id NOT NULL"""
        for source, target in graph.rows(sql, tests):
            found.setdefault(target, set()).add(source)
    return {symbol: len(users) for symbol, users in found.items()}


def _credited(by: str, source: int, target: int, parents: dict[int, int | None]) -> set[int]:
    """A use from outside also counts for what holds its target, as it does in `impact`."""
    if by == "importers":
        return {target}
    if by == "callers":
        return {target} if source >> 32 == target >> 32 else {target, target >> 32 << 32}
    return _holders(target, parents) - _holders(source, parents)


def _holders(symbol: int | None, parents: dict[int, int | None]) -> set[int]:
    found = set()
    while symbol is not None:
        found.add(symbol)
        symbol = parents.get(symbol)
    return found
