"""Following edges for several steps: trees, and the path between two symbols."""

from __future__ import annotations

from .graph import IDS, TYPE_KINDS, id_list
from .targets import resolve, resolve_each

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .graph import Data, Graph, Symbol

    # A neighbour, how it is related, and the line of the use if there is one.
    Step = tuple[Symbol, str, int | None]

_PATH_STEPS = 12
_EDGE_KINDS = {
    "calls": "kind = 'calls'",
    "depends": "kind IN ('calls', 'references', 'inherits', 'overrides')",
}
_MAKING = "kind IN ('calls', 'references')"
_IMPORTERS = """SELECT file_id << 32, 'imports', line FROM imports
                WHERE target_file_id = ? ORDER BY line"""
_IMPORTED = """SELECT target_file_id << 32, 'imports', line FROM imports
               WHERE file_id = ? AND target_file_id NOT NULL ORDER BY line"""


def depends(
    graph: Graph,
    symbol: Symbol,
    depth: int = 2,
    cap: int = 100,
    include_tests: bool = False,
    tests_only: bool = False,
) -> Data:
    """The tree of what depends on a symbol. For a file, its nodes are files."""
    walk = _Walk(graph, "depends", upstream=True, tests=include_tests or tests_only)
    tree = walk.tree(symbol, depth, cap)
    if tests_only:
        tree = _leading_to_tests(tree)
    return {"resolvedTarget": symbol.record(), "tree": tree, "traversal": walk.summary()}


def trace(
    graph: Graph,
    target: str,
    to: str | None = None,
    upstream: bool = False,
    downstream: bool = False,
    kind: str = "calls",
    depth: int | None = None,
    cap: int = 100,
    include_tests: bool = False,
    path: str | None = None,
    pick: int | None = None,
) -> Data:
    """Trees of what leads to a symbol and what it leads to, or the shortest path to another."""
    if to:
        start, goal = resolve_each(graph, [target, to], path=path, pick=pick)
        return path_between(graph, start, goal, kind, depth or _PATH_STEPS)
    symbol = resolve(graph, target, path=path, pick=pick)
    depth = depth or 3
    answer: Data = {"mode": "directional", "target": symbol.record(), "kind": kind, "depth": depth}
    for name, wanted in (("upstream", upstream), ("downstream", downstream)):
        if wanted or upstream == downstream:
            walk = _Walk(graph, kind, name == "upstream", include_tests or symbol.is_test)
            side = {"tree": walk.tree(symbol, depth, cap), "summary": walk.summary()}
            answer |= {name: side} if upstream == downstream else {"direction": name, **side}
    return answer


def path_between(graph: Graph, start: Symbol, goal: Symbol, kind: str, depth: int) -> Data:
    walk = _Walk(graph, kind, upstream=False, tests=start.is_test or goal.is_test)
    route = walk.route(start, goal, depth)
    answer: Data = {"mode": "path", "from": start.record(), "to": goal.record(), "kind": kind}
    if route is None:
        message = f"No known path of at most {depth} steps leads there. Try the other way round."
        return {**answer, "path": None, "diagnostics": [{"code": "no_path", "message": message}]}
    return {**answer, "path": route, "summary": {"path_length": len(route) - 1}}


class _Walk:
    def __init__(self, graph: Graph, kind: str, upstream: bool, tests: bool) -> None:
        self._graph = graph
        self._kind = kind
        self._upstream = upstream
        self._tests = tests
        self._near, self._far = ("target", "source") if upstream else ("source", "target")
        self._visited = self._deepest = 0
        self._truncated = False
        self._steps: Callable[[Symbol, bool], list[Step]] = self._edges

    def summary(self) -> Data:
        return {
            "nodesVisited": self._visited,
            "maxDepthReached": self._deepest,
            "truncated": self._truncated,
        }

    def tree(self, start: Symbol, depth: int, cap: int) -> list[Data]:
        """Breadth first, so that each symbol stands once and a cap cuts the farthest."""
        start = self._begin(start)
        top: Data = {}
        seen = {start.id}
        queue = [(start, top, [start.id])]
        for symbol, node, ancestors in queue:
            for other, relation, line in self._next(symbol, symbol is start):
                if other.id in seen and other.id not in ancestors:
                    continue
                if self._visited == cap:
                    self._truncated = True
                    return list(top.get("children", ()))
                child = _node(other, relation, line)
                node.setdefault("children", []).append(child)
                self._visited += 1
                self._deepest = len(ancestors)
                if other.id in seen:
                    child["cycle"] = True
                elif len(ancestors) < depth:
                    queue.append((other, child, [*ancestors, other.id]))
                seen.add(other.id)
        return list(top.get("children", ()))

    def route(self, start: Symbol, goal: Symbol, depth: int) -> list[Data] | None:
        start = self._begin(start)
        by_file = self._steps == self._files
        ends = {self._graph.file_of(goal).id} if by_file else set(self._graph.subtree(goal))
        seen = {start.id}
        queue = [(start, [start.record()])]
        for symbol, route in queue:
            if symbol.id in ends:
                return route
            for other, relation, line in self._next(symbol, symbol is start):
                if other.id not in seen and len(route) <= depth:
                    seen.add(other.id)
                    queue.append((other, [*route, _node(other, relation, line)]))
        return None

    def _begin(self, start: Symbol) -> Symbol:
        if self._kind == "contains":
            self._steps = self._nesting
        elif self._kind == "imports" or (self._kind == "depends" and start.is_file):
            self._steps = self._files
            return self._graph.file_of(start)
        return start

    def _next(self, symbol: Symbol, is_start: bool) -> list[Step]:
        return [
            step for step in self._steps(symbol, is_start) if self._tests or not step[0].is_test
        ]

    def _nesting(self, symbol: Symbol, _: bool) -> list[Step]:
        found = [self._graph.parent(symbol)] if self._upstream else self._graph.children(symbol)
        return [(other, "contains", None) for other in found if other]

    def _files(self, file: Symbol, _: bool) -> list[Step]:
        rows = self._graph.rows(_IMPORTERS if self._upstream else _IMPORTED, file.file_id)
        if self._kind == "depends":
            sql = f"""SELECT {self._far}_id >> 32 << 32, kind, line FROM edges
                      WHERE {self._near}_id BETWEEN ?1 AND ?1 + 0xFFFFFFFF AND known
                      ORDER BY line"""
            rows += [row for row in self._graph.rows(sql, file.id) if row[0] != file.id]
        return self._in_order(rows)

    def _edges(self, symbol: Symbol, is_start: bool) -> list[Step]:
        """The start stands for all that it holds. Farther on, a class stands for its making."""
        whole = is_start or (not self._upstream and symbol.kind not in TYPE_KINDS)
        ids = self._graph.subtree(symbol) if whole else [symbol.id]
        kinds = _EDGE_KINDS[self._kind]
        if self._upstream and symbol.kind == "constructor":
            kinds = _EDGE_KINDS["depends"] if self._kind == "depends" else _MAKING
        sql = f"""SELECT {self._far}_id, kind, line FROM edges
                  WHERE {self._near}_id IN {IDS} AND {kinds} AND known ORDER BY line"""
        rows = self._graph.rows(sql, id_list(ids))
        inner = set(ids) - ({symbol.id} if len(ids) == 1 else set())
        rows = [row for row in rows if row[0] not in inner]
        if self._kind == "calls":
            rows += self._graph.rows(self._dispatch(symbol, is_start), symbol.id)
        return self._in_order(rows)

    def _dispatch(self, symbol: Symbol, is_start: bool) -> str:
        """Where a call goes on without a call edge: into an override, or into a constructor."""
        if self._upstream:
            return """SELECT target_id, 'overridden', NULL FROM edges
                      WHERE source_id = ? AND kind = 'overrides'"""
        if symbol.kind in TYPE_KINDS and not is_start:
            return """SELECT id, 'constructor', NULL FROM symbols
                      WHERE file_id = ?1 >> 32 AND parent_id = ?1 AND kind = 'constructor'"""
        return """SELECT source_id, 'override', NULL FROM edges
                  WHERE target_id = ? AND kind = 'overrides'"""

    def _in_order(self, rows: list[tuple[int, str, int | None]]) -> list[Step]:
        """Each neighbour once: users by their path, and what is used in the order of its use."""
        uses = {other: (relation, line) for other, relation, line in reversed(rows)}
        steps = [(other, *uses[other.id]) for other in self._graph.by_id(uses).values()]
        return steps if self._upstream else sorted(steps, key=lambda s: (s[2] is None, s[2]))


def _node(symbol: Symbol, relation: str, line: int | None) -> Data:
    return symbol.record(rel=relation, useLine=line, isTest=symbol.is_test)


def _leading_to_tests(tree: list[Data]) -> list[Data]:
    kept = []
    for node in tree:
        children = _leading_to_tests(node.pop("children", []))
        if children or node["isTest"]:
            kept.append({**node, "children": children} if children else node)
    return kept
