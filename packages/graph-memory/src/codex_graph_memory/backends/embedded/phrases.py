"""How notes name a symbol and its users."""

from __future__ import annotations

from ...queries.risk import USES
from ...queries.uses import edges_into, possible_calls
from ..wording import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...queries.graph import Graph, Symbol
    from ...queries.uses import Uses

_LINES_SHOWN = 3
_POSSIBLE = 3

# Code before tests, and the symbol's own top folder before examples and scripts.
_USERS = """
    SELECT other, path, sites FROM (
        SELECT other, group_concat(line) AS sites, min(line) AS first FROM uses GROUP BY other
    ) JOIN files ON id = other >> 32 ORDER BY is_test, instr(path, ?) != 1, path, first"""


def named(symbol: Symbol) -> str:
    if symbol.is_file:
        return symbol.path
    return f"{symbol.kind} {symbol.qualified_name} ({symbol.path}:{symbol.line})"


def users_of(graph: Graph, symbol: Symbol, limit: int, *, with_members: bool = False) -> list[str]:
    """A line of known users, and one of possible callers if those are few."""
    ids = graph.subtree(symbol) if with_members else [symbol.id]
    known, total = _places(graph, symbol, edges_into(ids, USES, ids), limit)
    lines = [listed("Used by", known, total) or "No known uses."]
    if total < limit and symbol.kind == "method":
        possible, total = _places(graph, symbol, possible_calls(graph, symbol), _POSSIBLE)
        lines.append(listed("Possibly called by", possible, total))
    return lines


def _places(graph: Graph, symbol: Symbol, uses: Uses, limit: int) -> tuple[list[str], int]:
    sql = f"WITH uses (other, line, how) AS ({uses[0]}) {_USERS}"
    rows = graph.rows(sql, *uses[1], symbol.path.partition("/")[0] + "/")
    places = []
    for user, path, lines in rows[:limit]:
        numbers = sorted(set(lines.split(",")), key=int)[:_LINES_SHOWN]
        sql = "SELECT qualified_name FROM symbols WHERE id = ? AND kind != 'file'"
        places.append(" ".join([f"{path}:{','.join(numbers)}", *graph.column(sql, user)]))
    return places, len(rows)
