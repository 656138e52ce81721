"""Where things are and what they hold."""

from __future__ import annotations

from collections import Counter

from .graph import CALLABLE_KINDS, IDS, Listing, first, id_list, nesting, records
from .targets import path_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .graph import Data, Graph, Symbol

_KEY_ITEMS = 10


def locate(graph: Graph, symbol: Symbol) -> Data:
    parent = graph.parent(symbol)
    return {
        "resolvedTarget": symbol.record(),
        "resolutionMode": "exact",
        "signature": symbol.signature,
        "lineRange": {"start": symbol.start_line, "end": symbol.end_line},
        "container": parent.record() if parent and not parent.is_file else None,
    }


def contains(graph: Graph, symbol: Symbol, limit: int = 50, offset: int = 0) -> Data:
    members = [_entry(member) for member in graph.children(symbol)]
    return {"resolvedTarget": symbol.record(), "results": first(members, limit, offset)}


def inventory(
    graph: Graph, kind: str = "file", path: str | None = None, limit: int = 50, offset: int = 0
) -> Data:
    found = [s for s in graph.symbols("s.kind = ?", kind) if path_matches(s.path, path)]
    by_file: dict[str, list[str]] = {}
    for symbol in found[offset : offset + limit]:
        name = symbol.name if symbol.is_file else symbol.qualified_name
        by_file.setdefault(symbol.path, []).append(name)
    return {
        "kind": kind,
        "scope": path,
        "shown": sum(map(len, by_file.values())),
        "total": len(found),
        "byFile": [{"path": path, "items": names} for path, names in by_file.items()],
    }


def overview(graph: Graph, symbol: Symbol) -> Data:
    """A container's members, or anything else's siblings: the most used outside tests first."""
    parent = graph.parent(symbol)
    children = graph.children(symbol)
    answer: Data = {
        "resolvedTarget": symbol.record(),
        "path": symbol.path,
        "signature": symbol.signature,
        "lineRange": {"start": symbol.start_line, "end": symbol.end_line},
        "containedIn": parent and parent.record(),
        "childrenByKind": _by_kind(children),
        "keyItems": _most_used(graph, children),
    }
    if parent and not children:
        siblings = [other for other in graph.children(parent) if other.id != symbol.id]
        answer |= {"siblingsByKind": _by_kind(siblings), "keySiblings": _most_used(graph, siblings)}
    return answer


def symbols_at(graph: Graph, path: str, lines: Iterable[int]) -> list[Symbol]:
    """The definitions that an edit of these lines changes, as their users know them.

    A line in a nested function counts for the function around it; top-level code for nothing.
    """
    defined = graph.symbols("f.path = ? AND s.kind NOT IN ('file', 'namespace')", path)
    hidden: set[int] = set()
    owners: dict[int, Symbol] = {}
    for symbol in sorted(defined, key=nesting, reverse=True):
        # A field that a method assigns is part of that method's code.
        is_local = symbol.parent_id in hidden or (
            symbol.kind == "field" and owners.get(symbol.line, symbol).kind in CALLABLE_KINDS
        )
        if is_local or symbol.kind in CALLABLE_KINDS:
            hidden.add(symbol.id)
        if not is_local:
            owners |= dict.fromkeys(range(symbol.start_line, symbol.end_line + 1), symbol)
    return list(dict.fromkeys(owners[line] for line in sorted(lines) if line in owners))


def related(graph: Graph, symbol: Symbol, kind: str, *, upward: bool, limit: int = 10) -> Listing:
    """A symbol's bases or the methods it overrides, or else its subclasses or overrides."""
    near, far = ("source_id", "target_id") if upward else ("target_id", "source_id")
    where = f"s.id IN (SELECT {far} FROM edges WHERE {near} = ? AND kind = ?)"
    return records(graph.symbols(where, symbol.id, kind), limit)


def _entry(symbol: Symbol, **more: object) -> Data:
    return symbol.record(endLine=symbol.end_line, signature=symbol.signature, **more)


def _by_kind(symbols: list[Symbol]) -> dict[str, int]:
    return Counter(symbol.kind for symbol in symbols)


def _most_used(graph: Graph, symbols: list[Symbol]) -> Listing:
    sql = f"""
        SELECT target_id, count(DISTINCT source_id) FROM edges
        JOIN files ON files.id = source_id >> 32
        WHERE target_id IN {IDS} AND known AND kind != 'imports' AND NOT is_test GROUP BY 1"""
    uses = dict(graph.rows(sql, id_list(symbol.id for symbol in symbols)))
    ranked = sorted(symbols, key=lambda s: (-uses.get(s.id, 0), s.kind in ("variable", "field")))
    return first([symbol.record(users=uses.get(symbol.id, 0)) for symbol in ranked], _KEY_ITEMS)
