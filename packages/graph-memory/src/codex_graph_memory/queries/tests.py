"""Which tests reach a symbol, the likeliest to fail first.

The search goes from user to user, first by known edges alone and to any depth. Then it goes on by
links that only may hold: a call of a base method, of one of several candidates, or of the name on a
value of unknown type, and the use of a class whose method the language or a library calls. Those
lead almost everywhere in the end. So each costs more steps the more targets it has, and the search
stops a few steps beyond the nearest test.
"""

from __future__ import annotations

import math
import posixpath
import sys

from .graph import IDS, TYPE_KINDS, family_of, file_symbol_id, first, id_list
from .uses import overridden

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from .graph import Data, Graph, Symbol

_NAMES_PER_FILE = 5
_FILES_PER_COMMAND = 30
_STEPS_BEYOND_NEAREST = 3
_FEWEST_FILES = 3
_WEAK_LINK = 3
_CONTAINER_METHODS = """add append clear close copy delete extend get has items join keys pop push
    read remove replace set split update values write"""

# A link to a page, as in a navigation bar, does not run the page's handler.
_USERS = f"""SELECT DISTINCT source_id, known FROM edges
             WHERE target_id IN {IDS} AND known >= ? AND resolution NOT GLOB '*:link' LIMIT ?"""
_CALLERS_OF_BASES = f"""
    SELECT source_id, (SELECT count(*) FROM edges o
                       WHERE o.target_id = e.target_id AND o.kind = 'overrides')
    FROM edges e WHERE target_id IN {IDS} AND kind IN ('calls', 'references') LIMIT ?"""
_CALLERS_BY_NAME = f"""
    WITH named AS (
        SELECT DISTINCT s.name, f.language, (
            SELECT count(*) FROM symbols other JOIN files ON files.id = other.file_id
            WHERE other.name = s.name AND NOT is_test) AS definitions
        FROM symbols s JOIN files f ON f.id = s.file_id
        WHERE s.id IN {IDS} AND s.kind IN ('method', 'property') AND NOT f.is_test)
    SELECT DISTINCT source_id, definitions, name, named.language, files.language
    FROM named JOIN unresolved USING (name) JOIN files ON files.id = source_id >> 32
    WHERE reason = 'receiver' LIMIT ?"""
# The class of a method that the language calls, or that nothing in the project does.
_OWNERS = f"""
    SELECT owner.id FROM symbols s JOIN symbols owner ON owner.id = s.parent_id
    WHERE s.id IN {IDS} AND owner.kind IN {TYPE_KINDS} AND (
        s.name GLOB '__*__' AND s.kind = 'method' OR NOT EXISTS (
            SELECT 1 FROM edges WHERE target_id = s.id AND kind IN ('calls', 'references')
            UNION ALL SELECT 1 FROM edges WHERE source_id = s.id AND kind = 'overrides'))"""
# Rust keeps unit tests in a module of the file that they test.
_IN_TESTS = f"""
    SELECT s.id, s.parent_id, s.kind, f.path, s.qualified_name
    FROM symbols s JOIN files f ON f.id = s.file_id
    WHERE s.id IN {IDS} AND (f.is_test OR f.language = 'rust' AND s.qualified_name GLOB 'tests.*')
    ORDER BY f.path, s.line"""
_SET_UP = ("setUp", "setUpClass", "setUpTestData", "asyncSetUp", "setup_method", "tearDown")


def tests_for(graph: Graph, symbol: Symbol, depth: int | None = None, limit: int = 20) -> Data:
    return {"resolvedTarget": symbol.record(), **tests_to_run(graph, [symbol], limit, depth)}


def tests_to_run(
    graph: Graph, symbols: Sequence[Symbol], limit: int, depth: int | None = None
) -> Data:
    from .runners import commands_for

    search = Reach(graph, symbols, depth)
    known, possible = search.known_tests(), search.possible_tests()
    paths = [test["path"] for test in known + possible]
    commands = commands_for(graph.root, paths[:_FILES_PER_COMMAND])
    cuts = []
    if search.is_cut and depth:
        cuts.append(f"The search stopped at depth {depth}, and more lies beyond.")
    elif search.is_cut:
        cuts.append("Unlikely tests may lie farther: `tests-for TARGET --depth 50` lists them.")
    if len(paths) > _FILES_PER_COMMAND:
        cuts.append(f"The command runs the first {_FILES_PER_COMMAND} of {len(paths):,} files.")
    return {
        "tests": first(known, limit),
        "possibleTests": first(possible, limit),
        "testCommands": [{"command": command} for command in commands],
        "testsCut": " ".join(cuts) or None,
    }


class Reach:
    """A search for tests. A hook has it stop at `enough` files, or after `budget` definitions."""

    def __init__(
        self,
        graph: Graph,
        symbols: Sequence[Symbol],
        depth: int | None = None,
        enough: int = sys.maxsize,
        budget: int = sys.maxsize,
    ) -> None:
        self.is_cut = False
        self._graph = graph
        self._symbols = symbols
        self._depth = depth
        self._enough = enough
        self._budget = budget
        self._known: set[str] = set()
        self._seen: set[int] = set()
        # For each test file: its steps, and its cases.
        self._files: dict[str, tuple[int, dict[str, None]]] = {}

    def known_tests(self) -> list[Data]:
        found = self._search(with_possible=False)
        self._known = {test["path"] for test in found}
        return found

    def possible_tests(self) -> list[Data]:
        """Those that `known_tests` has not given."""
        found = self._search(with_possible=True)
        return [test for test in found if test["path"] not in self._known]

    def _search(self, with_possible: bool) -> list[Data]:
        """Dijkstra's search, with all that is equally far taken in one query."""
        graph = self._graph
        files = id_list(symbol.file_id for symbol in self._symbols if symbol.is_file)
        sql = f"SELECT file_id << 32 FROM imports WHERE target_file_id IN {IDS}"
        inside = {member for symbol in self._symbols for member in graph.subtree(symbol)}
        waiting = {0: inside, 1: set(graph.column(sql, files))}
        self._seen, self._files = set(), {}
        while waiting:
            steps = min(waiting)
            if not (ring := waiting.pop(steps) - self._seen):
                continue
            if steps and self._is_over(steps, with_possible):
                self.is_cut = True
                break
            ring |= self._collect(ring, steps)
            self._seen |= ring
            for user, cost in self._users(ring, with_possible):
                waiting.setdefault(steps + cost, set()).add(user)
        return self._ranked()

    def _is_over(self, steps: int, with_possible: bool) -> bool:
        if len(self._files) >= self._enough or len(self._seen) > self._budget:
            return True
        if self._depth:
            return steps > self._depth
        if not with_possible or len(self._files) < _FEWEST_FILES:
            return False
        return steps > min(far for far, _ in self._files.values()) + _STEPS_BEYOND_NEAREST

    def _users(self, ring: set[int], with_possible: bool) -> Iterator[tuple[int, int]]:
        """Each with the steps that its link costs."""
        graph, ids = self._graph, id_list(ring)
        rows = graph.rows(_USERS, ids, not with_possible, self._budget)
        self.is_cut |= len(rows) == self._budget
        yield from ((user, 1 if is_known else _WEAK_LINK) for user, is_known in rows)
        if with_possible:
            bases = id_list(overridden(graph, ring))
            for user, overrides in graph.rows(_CALLERS_OF_BASES, bases, self._budget):
                yield user, _cost(overrides)
            common = _CONTAINER_METHODS.split()
            for user, definitions, name, own, theirs in graph.rows(
                _CALLERS_BY_NAME, ids, self._budget
            ):
                if theirs in (*family_of(own), "template"):
                    yield user, _cost(definitions) + _WEAK_LINK * (name in common)
            yield from ((owner, _WEAK_LINK) for owner in graph.column(_OWNERS, ids))

    def _collect(self, ring: set[int], steps: int) -> set[int]:
        """Notes the tests among these, and gives the classes whose set-up is among them."""
        classes = set()
        for number, parent, kind, path, name in self._graph.rows(_IN_TESTS, id_list(ring)):
            if name.rpartition(".")[2] in _SET_UP:
                classes.add(parent)
            if _is_runnable(path):
                cases = self._files.setdefault(path, (steps, {}))[1]
                if number != file_symbol_id(number) and (case := _test_case(path, kind, name)):
                    cases[case] = None
        return classes

    def _ranked(self) -> list[Data]:
        """The nearest first, then those named after the changed file, then the most tests."""
        subjects = {_subject(symbol.path) for symbol in self._symbols}
        ranks = sorted(
            (steps, _subject(path) not in subjects, -len(cases), path, [*cases])
            for path, (steps, cases) in self._files.items()
        )
        return [
            {"path": path, "distance": steps, "cases": first(cases, _NAMES_PER_FILE)}
            for steps, _, _, path, cases in ranks
        ]


def _cost(targets: int) -> int:
    return 1 + round(1.4 * math.log(max(targets, 1)))


def _subject(path: str) -> str:
    """`cart` for `cart.py`, `test_cart.py`, `cart.spec.ts` and `CartTest.java`."""
    stem = posixpath.basename(path).partition(".")[0].lower()
    return stem.removeprefix("test").removesuffix("s").removesuffix("test").strip("_")


def _is_runnable(path: str) -> bool:
    """A test folder also holds fixtures, helpers and sample apps, which no runner takes."""
    name = posixpath.basename(path)
    if name.endswith(".py"):
        return name.startswith("test") or name.endswith(("_test.py", "_tests.py"))
    return not name.endswith((".html", ".txt", ".vue", ".svelte", ".d.ts"))


def _test_case(path: str, kind: str, qualified_name: str) -> str | None:
    """The test that a definition is or lies in. A helper is none."""
    if kind == "test":
        return qualified_name
    if path.endswith((".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs", ".mts", ".cts")):
        return None
    if not path.endswith((".py", ".go")):
        return qualified_name if kind in ("function", "method") else None
    parts = qualified_name.split(".")
    prefix = "test" if path.endswith(".py") else "Test"
    ends = [end for end, part in enumerate(parts, 1) if part.startswith(prefix)]
    return ".".join(parts[: ends[0]]) if ends else None
