"""Direct neighbours: who calls or imports a symbol, and what it calls or imports."""

from __future__ import annotations

from .graph import IDS, Listing, family_of, first, id_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Mapping, Sequence

    from .graph import Data, Graph, Symbol

    # A SELECT of (the other symbol's id, line, how it was resolved), and its parameters.
    Uses = tuple[str, Sequence[object]]

_MOST_POSSIBLE = 10


def callers(graph: Graph, symbol: Symbol, limit: int = 50, offset: int = 0) -> Data:
    """Known callers, and apart from them possible ones and uses that are not calls."""
    ids = graph.subtree(symbol) if symbol.is_file else [symbol.id]
    outside = ids if symbol.is_file else []
    fewer = limit if limit > 50 or offset else min(limit, _MOST_POSSIBLE)
    return {
        "resolvedTarget": symbol.record(),
        "resultSource": "graph",
        "results": users(graph, edges_into(ids, ["calls"], outside), limit, offset),
        "possible": users(graph, possible_calls(graph, symbol), fewer, offset),
        "references": users(graph, edges_into(ids, ["references"], outside), fewer, offset),
    }


def callees(graph: Graph, symbol: Symbol, limit: int = 50, offset: int = 0) -> Data:
    """What a symbol and the definitions inside it call, in the order of the calls."""
    ids = id_list(graph.subtree(symbol))
    calls = f"FROM edges WHERE source_id IN {IDS} AND kind = 'calls'"
    known = f"SELECT target_id, line, resolution {calls} AND known"
    possible = f"""
        SELECT target_id, line, resolution {calls} AND NOT known
        UNION SELECT o.source_id, c.line, 'override'
        FROM (SELECT target_id, line {calls}) c
        JOIN edges o ON o.target_id = c.target_id AND o.kind = 'overrides'"""
    sql = f"SELECT name, line, reason FROM unresolved WHERE source_id IN {IDS} ORDER BY line, name"
    unresolved: dict[str, list[Data]] = {}
    for name, line, reason in graph.rows(sql, ids):
        unresolved.setdefault(name, []).append({"line": line, "resolution": reason})
    names = [{"name": name, "sites": sites} for name, sites in unresolved.items()]
    return {
        "resolvedTarget": symbol.record(),
        "resultSource": "graph",
        "results": users(graph, (known, [ids]), limit, offset, by_line=True),
        "possible": users(graph, (possible, [ids, ids]), limit, offset, by_line=True),
        "unresolved": first(names, limit, offset),
    }


def imports(graph: Graph, symbol: Symbol, limit: int = 50, offset: int = 0) -> Data:
    """The project's files that a symbol's file imports, and the modules from outside."""
    inside = """SELECT target_file_id << 32, line, 'import' FROM imports
                WHERE file_id = ? AND target_file_id NOT NULL"""
    outside = """SELECT module, min(line) FROM imports WHERE file_id = ? AND target_file_id IS NULL
                 GROUP BY module ORDER BY 2, 1"""
    external = [{"name": name, "line": line} for name, line in graph.rows(outside, symbol.file_id)]
    return {
        "resolvedTarget": symbol.record(),
        "resultSource": "graph",
        "results": users(graph, (inside, [symbol.file_id]), limit, offset, by_line=True),
        "external": first(external, limit, offset),
    }


def imported_by(graph: Graph, symbol: Symbol, limit: int = 50, offset: int = 0) -> Data:
    return {
        "resolvedTarget": symbol.record(),
        "resultSource": "graph",
        "results": users(graph, imports_of(symbol), limit, offset),
    }


def left_behind(
    graph: Graph, path: str, names: Iterable[str], limit: int = 10, fields: Container[str] = ()
) -> list[Data]:
    """For each of these names that the file at `path` no longer defines, who still uses it.

    `fields` are known to have been the file's own, so a library's base class does not explain them.
    """
    found = []
    for name in sorted(set(names)):
        lacking = "FROM unresolved WHERE name = ? AND reason IN ('missing', ?)"
        given = [name, "inherited" if name in fields else None]
        owners = graph.column(f"SELECT DISTINCT owner_id {lacking}", *given)
        if owners := [owner for owner in owners if _leads_to(graph, owner, path)]:
            sql = f"SELECT source_id, line, 'missing' {lacking} AND owner_id IN {IDS}"
            callers_left = users(graph, (sql, [*given, id_list(owners)]), limit)
            found.append({"name": name, "path": path, "callers": callers_left})
    return found


def mismatches(
    graph: Graph, callees: Iterable[int], lines: Mapping[str, Container[int]]
) -> list[Data]:
    """The calls that surely do not fit, of these callees or on these lines.

    A class counts with its subclasses, and a method with those that it overrides.
    """
    sql = """
        WITH RECURSIVE changed (id) AS (
            SELECT value FROM json_each(?)
            UNION SELECT source_id FROM changed JOIN edges ON target_id = id AND kind = 'inherits'
            UNION SELECT target_id FROM changed JOIN edges ON source_id = id AND kind = 'overrides')
        SELECT f.path, m.line, caller.qualified_name, callee.qualified_name, problem,
               m.target_id IN changed
        FROM mismatches m JOIN files f ON f.id = m.source_id >> 32
        JOIN symbols caller ON caller.id = m.source_id
        JOIN symbols callee ON callee.id = m.target_id
        ORDER BY f.is_test, f.path, m.line"""
    return [
        dict(zip(("path", "line", "caller", "callee", "problem"), row, strict=True))
        for *row, is_changed in graph.rows(sql, id_list(callees))
        if is_changed or row[1] in lines.get(row[0], ())
    ]


def edges_into(ids: Sequence[int], kinds: Sequence[str], outside: Sequence[int] = ()) -> Uses:
    """The known edges into `ids`, but for those that start at one of `outside`."""
    sql = f"""
        SELECT source_id, line, resolution FROM edges
        WHERE target_id IN {IDS} AND kind IN ({", ".join("?" * len(kinds))})
        AND known = 1 AND source_id NOT IN {IDS}"""
    return sql, [id_list(ids), *kinds, id_list(outside)]


def variables_holding(graph: Graph, ids: Sequence[int]) -> list[int]:
    """The variables and aliases outside tests that are made from these, and so stand for them."""
    sql = f"""SELECT DISTINCT s.id FROM edges JOIN symbols s ON s.id = source_id
              JOIN files ON files.id = s.file_id WHERE target_id IN {IDS} AND known
              AND s.kind IN ('variable', 'type') AND NOT is_test AND s.id NOT IN {IDS}"""
    return graph.column(sql, id_list(ids), id_list(ids))


def imports_of(symbol: Symbol) -> Uses:
    if not symbol.is_file:
        return edges_into([symbol.id], ["imports"])
    sql = "SELECT file_id << 32, line, 'import' FROM imports WHERE target_file_id = ?"
    return sql, [symbol.file_id]


def possible_calls(graph: Graph, symbol: Symbol, by_name: bool = True) -> Uses:
    """Uses of a candidate that fits too, of a member that it overrides, or of its name alone."""
    calls = """SELECT source_id, line, {} FROM edges
               WHERE kind IN ('calls', 'references') AND target_id"""
    sql = f"{calls.format('resolution')} = ? AND known = 0"
    parameters: list[object] = [symbol.id]
    if bases := overridden(graph, [symbol.id]):
        # `super().run()` inside an override is a call of the base alone.
        sql += f""" UNION ALL {calls.format("'override'")} IN {IDS} AND NOT EXISTS (
            SELECT 1 FROM edges o WHERE o.source_id = edges.source_id AND o.kind = 'overrides'
            AND o.target_id = edges.target_id)"""
        parameters.append(id_list(bases))
    if by_name:
        guesses, more = calls_by_name(symbol)
        return f"{sql} UNION ALL {guesses}", [*parameters, *more]
    return sql, parameters


def calls_by_name(symbol: Symbol) -> Uses:
    """Calls of a method of this name on something of unknown type, in the same language."""
    family = (*family_of(symbol.language), "template")
    sql = f"""
        SELECT source_id, line, 'name' FROM unresolved JOIN files ON files.id = source_id >> 32
        WHERE name = ? AND reason = 'receiver' AND language IN ({",".join("?" * len(family))})"""
    return sql, [symbol.name if symbol.kind in ("method", "property") else None, *family]


def overridden(graph: Graph, ids: Iterable[int]) -> list[int]:
    """The methods that these override, at any distance."""
    sql = f"""
        WITH RECURSIVE bases (id) AS (
            SELECT target_id FROM edges WHERE source_id IN {IDS} AND kind = 'overrides'
            UNION SELECT target_id FROM bases JOIN edges ON source_id = id AND kind = 'overrides'
        ) SELECT id FROM bases"""
    return graph.column(sql, id_list(ids))


def users(graph: Graph, uses: Uses, limit: int, offset: int = 0, by_line: bool = False) -> Listing:
    """One record for each symbol, with its `sites`. Code comes before tests."""
    order = "min(line), path" if by_line else "is_test, path, min(line)"
    common = f"WITH uses (other, line, how) AS ({uses[0]})"
    # All are counted and ordered from an index alone, and only the shown ones are looked up.
    sql = f"""{common} SELECT other FROM uses JOIN files ON id = other >> 32
              GROUP BY other ORDER BY {order}, other"""
    others = graph.column(sql, *uses[1])
    sites: dict[int, dict[int, str]] = {other: {} for other in others[offset : offset + limit]}
    if not sites:
        return Listing((), len(others))
    sql = f"{common} SELECT * FROM uses WHERE other IN {IDS} ORDER BY line, how"
    for other, line, how in graph.rows(sql, *uses[1], id_list(sites)):
        sites[other][line] = how
    symbols = graph.by_id(sites)
    found = (symbols[other].record(sites=_sites(lines)) for other, lines in sites.items())
    return Listing(found, len(others))


def _sites(lines: dict[int, str]) -> list[Data]:
    return [{"line": line, "resolution": how} for line, how in lines.items()]


def _leads_to(graph: Graph, owner: int | None, path: str) -> bool:
    """Whether a name looked for in a class or module could have come from the file at `path`."""
    if owner is None:
        return False
    sql = """
        WITH RECURSIVE homes (id) AS (
            VALUES (?)
            UNION SELECT target_id FROM homes JOIN edges ON source_id = id AND kind = 'inherits'
            UNION SELECT target_file_id << 32 FROM homes
                  JOIN imports ON file_id = id >> 32 AND id = file_id << 32 AND name = '*'
        ) SELECT 1 FROM homes JOIN files ON files.id = homes.id >> 32 WHERE path = ?"""
    return bool(graph.rows(sql, owner, path))
