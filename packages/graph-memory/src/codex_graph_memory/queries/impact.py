"""What a change would reach, and what to test afterwards."""

from __future__ import annotations

from .._hookline.core.errors import HooklineError
from .graph import IDS, Listing, first, id_list, records
from .risk import LEVELS, USES, highest, risk
from .targets import resolve, resolve_each
from .tests import tests_to_run
from .uses import edges_into, possible_calls, users

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .graph import Data, Graph, Symbol


def impact(
    graph: Graph,
    targets: Sequence[str] = (),
    diff: str | None = None,
    kind: str | None = None,
    path: str | None = None,
    pick: int | None = None,
    depth: int = 1,
    limit: int = 10,
) -> Data:
    if bool(targets) == (diff is not None):
        raise HooklineError("impact takes either targets or a diff.")
    if diff is not None:
        from .diff import impact_of_diff

        return impact_of_diff(graph, diff, path, limit)
    if len(targets) > 1:
        return impact_of_edit(graph, resolve_each(graph, targets, kind, path, pick), limit)
    return impact_of(graph, resolve(graph, targets[0], kind, path, pick), depth, limit)


def impact_of(graph: Graph, symbol: Symbol, depth: int = 1, limit: int = 10) -> Data:
    """One symbol in full: with its members, the subsystems reached and farther dependents."""
    rings = _rings(graph, symbol, depth)
    farther = [user.record(distance=n) for n, ring in enumerate(rings[1:], 2) for user in ring]
    return {
        "resolvedTarget": symbol.record(),
        "depth": depth,
        **_assess(graph, symbol, limit),
        "indirectDependents": first(farther, limit),
        "topImpactedMembers": _impacted_members(graph, symbol, limit),
        "propagationBuckets": first(_by_subsystem(graph, rings), limit),
        **tests_to_run(graph, [symbol], limit),
    }


def impact_of_edit(graph: Graph, symbols: Sequence[Symbol], limit: int = 10) -> Data:
    """Several symbols, the riskiest first, with the tests to run for all of them."""
    symbols = list({symbol.id: symbol for symbol in symbols}.values())
    risks = {symbol.id: risk(graph, symbol) for symbol in symbols}

    def weight(symbol: Symbol) -> tuple[int, int]:
        found = risks[symbol.id]
        return LEVELS.index(found["riskLevel"]), found["summary"]["directDependents"]

    riskiest = sorted(symbols, key=weight, reverse=True)[: 3 * limit]
    changes = (s.record(**risks[s.id], **_dependents(graph, s, limit)) for s in riskiest)
    return {
        "riskLevel": highest(found["riskLevel"] for found in risks.values()),
        "changes": Listing(changes, len(symbols)),
        "sharedDependents": _shared_dependents(graph, symbols, limit),
        **tests_to_run(graph, symbols, limit),
    }


def _assess(graph: Graph, symbol: Symbol, limit: int) -> Data:
    found = risk(graph, symbol)
    summary = f"{found['riskLevel']}: {'; '.join(found['reasons'])}"
    return {**found, "riskSummary": summary, **_dependents(graph, symbol, limit)}


def _dependents(graph: Graph, symbol: Symbol, limit: int) -> Data:
    inside = graph.subtree(symbol)
    return {
        "callerList": users(graph, edges_into(inside, USES, inside), limit),
        "possible": users(graph, possible_calls(graph, symbol), min(limit, 5)),
    }


def _users_of(graph: Graph, ids: Sequence[int]) -> set[int]:
    sql, parameters = edges_into(ids, USES, ids)
    return set(graph.column(sql, *parameters))


def _rings(graph: Graph, symbol: Symbol, depth: int) -> list[list[Symbol]]:
    """The dependents outside tests at each distance."""
    frontier = graph.subtree(symbol)
    seen = set(frontier)
    rings = []
    for _ in range(depth):
        found = _users_of(graph, frontier) - seen
        seen |= found
        rings.append(graph.symbols(f"s.id IN {IDS} AND NOT f.is_test", id_list(found)))
        frontier = [user.id for user in rings[-1]]
    return rings


def _impacted_members(graph: Graph, symbol: Symbol, limit: int) -> Listing:
    inside = graph.subtree(symbol)
    sql = f"""
        SELECT target_id, count(DISTINCT source_id) FROM edges
        JOIN files ON files.id = source_id >> 32
        WHERE target_id IN {IDS} AND source_id NOT IN {IDS}
        AND known AND kind != 'imports' AND NOT is_test GROUP BY target_id"""
    counts = dict(graph.rows(sql, id_list(set(inside) - {symbol.id}), id_list(inside)))
    members = sorted(graph.by_id(counts).values(), key=lambda member: -counts[member.id])
    return first([member.record(callerCount=counts[member.id]) for member in members], limit)


def _by_subsystem(graph: Graph, rings: list[list[Symbol]]) -> list[Data]:
    from .regions import Layout

    layout = Layout(graph)
    counts: dict[str, int] = {}
    for ring in rings:
        for user in ring:
            label = layout.label_of(user.path)
            counts[label] = counts.get(label, 0) + 1
    ranked = sorted(counts, key=lambda label: -counts[label])
    return [{"region": label, "count": counts[label]} for label in ranked]


def _shared_dependents(graph: Graph, symbols: Sequence[Symbol], limit: int) -> Listing:
    """Code that uses two or more of the symbols, and so meets their changes together."""
    once: set[int] = set()
    twice: set[int] = set()
    for symbol in symbols if len(symbols) > 1 else ():
        found = _users_of(graph, graph.subtree(symbol))
        twice |= once & found
        once |= found
    return records(graph.symbols(f"s.id IN {IDS} AND NOT f.is_test", id_list(twice)), limit)
