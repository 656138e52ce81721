"""Every query with its options. The command line and the MCP tools are both made from this."""

from __future__ import annotations

import os

from .__main__ import INTEGRATION
from .queries.graph import KINDS
from .queries.targets import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from .queries.graph import Data, Graph


class Option:
    """`type` is str, int, bool, or list for text that may be given several times."""

    def __init__(
        self,
        name: str,
        type: type,
        help: str,
        *,
        choices: Sequence[str] = (),
        bounds: tuple[int, int | None] = (0, None),
        flag: str | None = None,
    ) -> None:
        self.name = name
        self.type = type
        self.help = help
        self.choices = choices
        self.bounds = bounds
        self.flag = flag or "--" + name.replace("_", "-")


class Query:
    """`argument` names the function's positional parameter. A "symbol" is resolved first."""

    def __init__(self, function: str, argument: str | None, summary: str, *options: Option) -> None:
        self._function = function
        self.argument = argument
        self.summary = summary
        self.options = (*_SELECTORS, *options) if argument == "symbol" else options

    def run(self, graph: Graph, arguments: Mapping[str, Any]) -> Data:
        """An option that is left out gets the default of the query's function."""
        given = dict(arguments)
        for key in ("path", "region"):
            if os.path.isabs(path := given.get(key) or "") and os.path.exists(path):
                is_root = os.path.samefile(path, graph.root)
                given[key] = "" if is_root else graph.index.relative(path) or path
        if self.argument == "symbol":
            selectors = {option.name: given.pop(option.name, None) for option in _SELECTORS}
            given["symbol"] = resolve(graph, given["symbol"], **selectors)
        answer: Data = INTEGRATION.resolve(f"queries.{self._function}")(graph, **given)
        return answer


def _limit(default: int) -> Option:
    return Option("limit", int, f"Show at most this many ({default}).", bounds=(1, None))


def _depth(default: int | str, most: int = 50) -> Option:
    return Option("depth", int, f"How many steps to follow ({default}).", bounds=(1, most))


_KIND = Option("kind", str, "Only this kind of symbol.", choices=KINDS)
_PATH = Option("path", str, "Only where the path contains this text.")
_PICK = Option("pick", int, "Take this candidate, counted from 1.", bounds=(1, None))
_SELECTORS = (_KIND, _PATH, _PICK)
_PAGE = (_limit(50), Option("offset", int, "Skip this many first."))
_CAP = Option("cap", int, "Show at most this many nodes (100).", bounds=(1, None))
_TESTS = Option("include_tests", bool, "Include test files.")

QUERIES = {
    "explore": Query(
        "explore:explore",
        "question",
        "Answer a question with the definitions that matter.",
        Option("max_tokens", int, "The answer's size (3000).", bounds=(200, 8000)),
        *(_PATH, _TESTS),
    ),
    "locate": Query("lookup:locate", "symbol", "Show where a symbol is defined."),
    "text": Query(
        "source:text",
        "term",
        "Search the project's files for a regular expression.",
        _limit(20),
        _PATH,
        Option("language", str, "Only files of this language or suffix."),
        Option("ignore_case", bool, "Match upper and lower case alike."),
    ),
    "read": Query(
        "source:read", "targets", "Print symbols, files, or FILE:START-END.", *_SELECTORS
    ),
    "inventory": Query(
        "lookup:inventory", None, "List the symbols of one kind, by file.", _KIND, _PATH, *_PAGE
    ),
    "overview": Query("lookup:overview", "symbol", "Summarise what a file or class holds."),
    "explain": Query("summaries:explain", "symbol", "Describe a symbol's role and its neighbours."),
    "contains": Query("lookup:contains", "symbol", "List a file's or class's members.", *_PAGE),
    "callers": Query("uses:callers", "symbol", "List who calls a symbol, and where.", *_PAGE),
    "callees": Query("uses:callees", "symbol", "List what a symbol calls, and where.", *_PAGE),
    "imports": Query("uses:imports", "symbol", "List what a file imports.", *_PAGE),
    "imported-by": Query(
        "uses:imported_by", "symbol", "List the files that import a file or symbol.", *_PAGE
    ),
    "depends": Query(
        "walks:depends",
        "symbol",
        "Show the tree of what depends on a symbol.",
        _depth(2),
        _CAP,
        _TESTS,
        Option("tests_only", bool, "Only the branches that lead to tests."),
    ),
    "trace": Query(
        "walks:trace",
        "target",
        "Follow calls to and from a symbol, or find a path.",
        Option("to", str, "Find the shortest path to this symbol."),
        Option("upstream", bool, "Only what leads to it."),
        Option("downstream", bool, "Only what it leads to."),
        Option(
            "kind",
            str,
            "Which edges to follow (calls).",
            choices=("calls", "imports", "depends", "contains"),
        ),
        _depth("3, or 12 for a path"),
        *(_CAP, _TESTS, _PATH, _PICK),
    ),
    "tests-for": Query(
        "tests:tests_for",
        "symbol",
        "List the tests that reach a symbol.",
        _depth("all that are likely"),
        _limit(20),
    ),
    "impact": Query(
        "impact:impact",
        "targets",
        "Judge a change: its risk, dependents and tests.",
        Option("diff", str, "Take what changed since this revision (HEAD) in place of targets."),
        *(*_SELECTORS, _depth(1, most=3), _limit(10)),
    ),
    "rank": Query(
        "architecture:rank",
        None,
        "List the symbols that the most code depends on.",
        Option(
            "by",
            str,
            "What to count (dependents).",
            choices=("dependents", "callers", "importers", "members"),
        ),
        Option("top", int, "Show this many (10).", bounds=(1, None)),
        Option("exclude_path", list, "Not where the path contains this text."),
        Option("exclude_kind", list, "Not this kind of symbol.", choices=KINDS),
        *(_KIND, _PATH, _TESTS),
    ),
    "subsystems": Query(
        "architecture:subsystems",
        "region",
        "List the project's regions, or describe one.",
        Option("level", int, "1 modules, 2 subsystems (default), 3 systems.", bounds=(1, 3)),
        Option("explain", bool, "Show more of each region's links and key files."),
        Option("scores", bool, "Show each region's health instead.", flag="--list"),
        *(_PICK, _TESTS, _limit(50)),
    ),
    "smells": Query(
        "architecture:smells",
        None,
        "Find god modules, cycles and loose files.",
        Option("god_module_chunks", int, "Definitions that make a god module (20)."),
        Option("god_module_fan", int, "Neighbouring files that make a god module (15)."),
        Option("orphan_max_connections", int, "The most neighbours that an orphan has (0)."),
        Option("weak_max_neighbors", int, "The most neighbours that a weak member has (1)."),
        Option("stored", bool, "The same list, under the JSON key `smells`.", flag="--list"),
        *(_PATH, _limit(50)),
    ),
    "routes": Query(
        "inventories:routes",
        "url",
        "List URLs with their handlers and tests.",
        _PATH,
        _TESTS,
        *_PAGE,
    ),
    "unused": Query(
        "inventories:unused", None, "List the definitions that nothing uses.", _KIND, _PATH, *_PAGE
    ),
    "stats": Query("summaries:stats", None, "Count the graph's files, symbols and edges."),
    "briefing": Query(
        "summaries:briefing", None, "Summarise subsystems, hotspots and the branch's changes."
    ),
}
