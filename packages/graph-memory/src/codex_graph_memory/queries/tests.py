"""Which tests reach a symbol."""

from __future__ import annotations

from .graph import IDS, TYPE_KINDS, file_symbol_id, first, id_list
from .uses import overridden, possible_calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .graph import Data, Graph, Listing, Symbol

_NAMES_PER_FILE = 5
_USERS = f"SELECT DISTINCT source_id FROM edges WHERE target_id IN {IDS} AND known"
# Rust keeps unit tests in a module of the file that they test.
_IN_TESTS = f"""
    SELECT s.id, f.path, s.qualified_name FROM symbols s JOIN files f ON f.id = s.file_id
    WHERE s.id IN {IDS} AND (f.is_test OR f.language = 'rust' AND s.qualified_name GLOB 'tests.*')
    ORDER BY f.path, s.line"""


def tests_for(graph: Graph, symbol: Symbol, depth: int = 4, limit: int = 20) -> Data:
    known, possible = reaching(graph, [symbol], depth)
    return {
        "resolvedTarget": symbol.record(),
        "tests": first(known, limit),
        "possibleTests": first(possible, limit),
    }


def tests_to_run(graph: Graph, symbols: Sequence[Symbol], limit: int) -> dict[str, Listing]:
    """The nearest test files. The search goes no deeper once it has `limit` of them."""
    known, possible = reaching(graph, symbols, 4, enough=limit)
    return {"tests": first(known, limit), "possibleTests": first(possible, min(limit, 5))}


def reaching(
    graph: Graph, symbols: Sequence[Symbol], depth: int, enough: int | None = None
) -> tuple[list[Data], list[Data]]:
    """The test files that reach the symbols by known edges, and those that only may."""
    search = _Search(graph, depth, enough)
    inside = {member for symbol in symbols for member in graph.subtree(symbol)}
    search.collect({symbol.id for symbol in symbols}, 0)
    search.climb(inside, _importers(graph, symbols))
    known = search.take()
    reached = inside if enough else search.seen
    search.climb(set(overridden(graph, reached)), _guesses(graph, symbols))
    if not search.paths:
        # A method that the language calls, such as __iter__, runs in the tests of its class.
        parents = graph.by_id(symbol.parent_id or 0 for symbol in symbols).values()
        search.climb({parent.id for parent in parents if parent.kind in TYPE_KINDS}, set())
    return known, search.take()


class _Search:
    def __init__(self, graph: Graph, depth: int, enough: int | None) -> None:
        self._graph = graph
        self._depth = depth
        self._enough = enough
        self._found: dict[str, tuple[int, list[str]]] = {}
        self.paths: set[str] = set()
        self.seen: set[int] = set()

    def climb(self, start: set[int], also_near: set[int]) -> None:
        """Go from user to user. `also_near` joins the users of `start`."""
        frontier = start
        self.seen |= start
        for distance in range(1, self._depth + 1):
            frontier = {*self._graph.column(_USERS, id_list(frontier)), *also_near} - self.seen
            self.seen |= frontier
            self.collect(frontier, distance)
            if not frontier or (self._enough and len(self._found) >= self._enough):
                return

    def collect(self, ids: set[int], distance: int) -> None:
        for symbol_id, path, name in self._graph.rows(_IN_TESTS, id_list(ids)):
            if _is_runnable(path) and (path in self._found or path not in self.paths):
                names = self._found.setdefault(path, (distance, []))[1]
                self.paths.add(path)
                if symbol_id != file_symbol_id(symbol_id) and (case := _test_case(path, name)):
                    names.append(case)

    def take(self) -> list[Data]:
        """The files found since the last call: the nearest first, then those with most tests."""
        files = [(far, path, [*dict.fromkeys(names)]) for path, (far, names) in self._found.items()]
        self._found = {}
        return [
            {"path": path, "distance": far, "cases": first(names, _NAMES_PER_FILE)}
            for far, path, names in sorted(files, key=lambda f: (f[0], -len(f[2]), f[1]))
        ]


def _importers(graph: Graph, symbols: Sequence[Symbol]) -> set[int]:
    files = id_list(symbol.file_id for symbol in symbols if symbol.is_file)
    sql = f"SELECT file_id << 32 FROM imports WHERE target_file_id IN {IDS}"
    return set(graph.column(sql, files))


def _guesses(graph: Graph, symbols: Sequence[Symbol]) -> set[int]:
    uses = (possible_calls(graph, symbol) for symbol in symbols)
    return {caller for sql, parameters in uses for caller in graph.column(sql, *parameters)}


def _is_runnable(path: str) -> bool:
    """A Python test folder also holds fixtures and sample apps, which no runner takes."""
    name = path.rpartition("/")[2]
    return not name.endswith(".py") or name.startswith("test") or name.endswith("_test.py")


def _test_case(path: str, qualified_name: str) -> str | None:
    """The test that a definition is or lies in. Only Python's can be told by name."""
    if not path.endswith(".py"):
        return qualified_name
    parts = qualified_name.split(".")
    ends = [end for end, part in enumerate(parts, 1) if part.startswith("test")]
    return ".".join(parts[: ends[0]]) if ends else None
