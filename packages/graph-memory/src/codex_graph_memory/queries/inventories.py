"""Lists that look at the whole project: its routes, and the definitions that nothing uses."""

from __future__ import annotations

import re

from .blind_spots import blind_spots
from .graph import CALLABLE_KINDS, IDS, TYPE_KINDS, Listing, first, id_list, is_vendored
from .targets import path_matches
from .tests import Reach

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .graph import Data, Graph, Symbol

_ROUTES = """
    SELECT handler_id, method, routes.path, name, framework, files.path, line
    FROM routes JOIN files ON files.id = file_id WHERE is_test <= ? ORDER BY 3, 2, 6, 7"""
# An import counts, since a package offers names to its users that way.
_UNUSED = """
    NOT f.is_test AND s.kind IN {kinds} AND NOT EXISTS (
        SELECT 1 FROM edges JOIN files user ON user.id = source_id >> 32
        WHERE target_id = s.id AND source_id != s.id AND NOT user.is_test
        AND (SELECT parent_id FROM symbols WHERE id = source_id) IS NOT s.id
        UNION ALL SELECT 1 FROM edges WHERE source_id = s.id AND kind = 'overrides')"""


def routes(
    graph: Graph,
    url: str | None = None,
    path: str | None = None,
    include_tests: bool = False,
    limit: int = 50,
    offset: int = 0,
) -> Data:
    """`url` is a part of a route's pattern, name or handler, or a URL that the route matches."""
    rows = graph.rows(_ROUTES, include_tests)
    handlers = graph.by_id(row[0] for row in rows)

    def is_wanted(handler: Symbol, pattern: str, name: str, declared_in: str) -> bool:
        is_there = path_matches(handler.path, path) or path_matches(declared_in, path)
        texts = (pattern, name, handler.qualified_name)
        return is_there and (not url or any(url in t for t in texts) or _matches(pattern, url))

    rows = [row for row in rows if is_wanted(handlers[row[0]], row[2], row[3], row[5])]
    found = []
    for number, method, pattern, name, framework, declared_in, line in rows[offset:][:limit]:
        handler = handlers[number]
        tests = [] if handler.is_file else Reach(graph, [handler], depth=3).known_tests()
        route = {"method": method or "ANY", "url": pattern, "routeName": name or None}
        route |= {"framework": framework, "declaredAt": f"{declared_in}:{line}"}
        found.append({**route, **handler.record(), "tests": first([t["path"] for t in tests], 3)})
    return {"routes": Listing(found, len(rows))}


def _matches(pattern: str, url: str) -> bool:
    parts = re.split(r"(\{[^}]*\})", pattern.rstrip("/"))
    holes = (".*" if "*" in part or "?" in part else "[^/]+" for part in parts[1::2])
    regex = "".join(re.escape(text) + next(holes, "") for text in parts[::2])
    return bool(re.fullmatch(regex, url.partition("?")[0][:200].rstrip("/")))


def unused(
    graph: Graph, kind: str | None = None, path: str | None = None, limit: int = 50, offset: int = 0
) -> Data:
    """What may have a user that the graph cannot see is only counted, as `undecided`."""
    kinds = (kind,) if kind else ("function", "method", "property", *TYPE_KINDS)
    symbols = graph.symbols(_UNUSED.format(kinds=f"({', '.join('?' * len(kinds))})"), *kinds)
    symbols = [s for s in symbols if path_matches(s.path, path) and not is_vendored(s.path)]
    symbols = [
        s for s in symbols if s.kind in CALLABLE_KINDS or not _has_users(graph, s, tests=False)
    ]
    reasons = blind_spots(graph, symbols, count_exports=True)
    dead = {symbol.id: symbol for symbol in symbols if not reasons[symbol.id]}
    outermost = [symbol for symbol in dead.values() if symbol.parent_id not in dead]
    tested = {symbol.id for symbol in outermost if _has_users(graph, symbol, tests=True)}

    def page(in_tests: bool) -> Listing:
        found = [symbol for symbol in outermost if (symbol.id in tested) == in_tests]
        return first([s.record(lines=s.end_line - s.start_line + 1) for s in found], limit, offset)

    return {
        "undecided": len(symbols) - len(dead),
        "unused": page(False),
        "usedOnlyByTests": page(True),
    }


def _has_users(graph: Graph, symbol: Symbol, tests: bool) -> bool:
    """Whether anything outside the symbol uses it or a member, in tests or else in other code."""
    inside = id_list(graph.subtree(symbol))
    sql = f"""SELECT 1 FROM edges JOIN files ON files.id = source_id >> 32
              WHERE target_id IN {IDS} AND source_id NOT IN {IDS} AND is_test = ?"""
    guesses = """SELECT 1 FROM unresolved JOIN files ON files.id = source_id >> 32
                 WHERE name = ? AND is_test = ?"""
    if graph.rows(f"{sql} UNION ALL {guesses} LIMIT 1", inside, inside, tests, symbol.name, tests):
        return True
    sql = (
        "SELECT 1 FROM imports JOIN files ON id = file_id WHERE target_file_id = ? AND is_test = ?"
    )
    return symbol.is_file and bool(graph.rows(sql, symbol.file_id, tests))
