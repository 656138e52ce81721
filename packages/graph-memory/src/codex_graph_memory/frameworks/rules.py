"""The tables in which frameworks declare their rules, and what many rules share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import Expr
from ..facts import CLASS_KINDS, Facts, Symbol
from ..languages.calls import Argument, Call, CallRule
from ..wiring import EMPTY, HTTP_METHODS, EntryPoint, Router

DecoratorRule = Callable[[Call], object]
FileRule = Callable[[Facts, Node], None]
R = TypeVar("R")

_STRING_CONTENTS = ("string_content", "string_fragment")


class _Loaded(NamedTuple):
    how: str
    path: re.Pattern[str]
    names: re.Pattern[str]
    package: str


class Selection(NamedTuple):
    """The rules that apply to one file."""

    table: Rules
    calls: dict[str, list[CallRule]]
    decorators: dict[str, list[DecoratorRule]]
    files: list[FileRule]

    def apply(self, facts: Facts, root: Node) -> None:
        """All but the rules for calls, which the walk has applied."""
        for symbol in list(facts.symbols):
            for decorator in symbol.decorators:
                for rule in self.decorators.get(decorator.name) or self.decorators.get(ANY, []):
                    rule(decorator)
            if symbol.parent and symbol.parent.bases and symbol.kind != "field":
                self._add_callback(facts, symbol, symbol.parent)
        for file_rule in self.files:
            file_rule(facts, root)
        for how, path, names, package in self.table.loaded:
            if path.search(facts.path):
                top = [
                    s for s in facts.symbols if s.parent is facts.file and names.fullmatch(s.name)
                ]
                facts.wiring += [EntryPoint(each.key, how, package) for each in (facts.file, *top)]

        for symbol in (*facts.symbols, *facts.hidden.values()):
            if symbol.decorators or symbol.scope:  # these refer back, and would outlive the file
                symbol.decorators, symbol.scope = (), None

    def _add_callback(self, facts: Facts, symbol: Symbol, owner: Symbol) -> None:
        for how, names, in_tests, in_data in self.table.callbacks:
            if (in_tests or not facts.is_test) and names.fullmatch(symbol.name):
                facts.wiring.append(
                    EntryPoint(symbol.key, how, "", owner.key, symbol.line, in_data)
                )


# As a decorator's name: any that has no rule of its own.
ANY = "*"


class Rules:
    """A rule with `when` applies only to the files whose text has one of those words."""

    def __init__(self) -> None:
        self.loaded: list[_Loaded] = []
        self.callbacks: list[tuple[str, re.Pattern[str], bool, bool]] = []
        self._calls: list[tuple[str, str, CallRule]] = []
        self._decorators: list[tuple[str, str, DecoratorRule]] = []
        self._files: list[tuple[str, str, FileRule]] = []
        self._words: set[bytes] = set()
        self._selections: dict[frozenset[bytes], Selection] = {}

    def call(self, names: str, when: str = "") -> Callable[[CallRule], CallRule]:
        """For each call of one of these names. The rule may return a better value for it."""
        return self._declare(self._calls, names, when)

    def decorator(self, names: str, when: str = "") -> Callable[[DecoratorRule], DecoratorRule]:
        """For each decorator or annotation of one of these names, after the walk."""
        return self._declare(self._decorators, names, when)

    def file(self, when: str = "") -> Callable[[FileRule], FileRule]:
        """For each file, after its decorators."""
        return self._declare(self._files, ANY, when)

    def loads(self, how: str, path: str, names: str = "", package: str = "") -> None:
        """The framework loads the files whose paths match, and uses these names in them."""
        self.loaded.append(
            _Loaded(how, re.compile(f"(?:^|/)(?:{path})$"), re.compile(names), package)
        )

    def calls_back(
        self, how: str, names: str, in_tests: bool = False, in_data: bool = True
    ) -> None:
        """A base class of the framework calls the methods whose names match."""
        self.callbacks.append((how, re.compile("|".join(names.split())), in_tests, in_data))

    def marks(self, how: str, names: str, when: str = "") -> None:
        """The framework calls what has one of these decorators."""
        self.decorator(names, when)(lambda decorator: enter(decorator, how))

    def select(self, source: bytes) -> Selection:
        found = frozenset([word for word in self._words if word in source])
        if found not in self._selections:
            calls, decorators = _by_name(self._calls, found), _by_name(self._decorators, found)
            files = _by_name(self._files, found).get(ANY, [])
            self._selections[found] = Selection(self, calls, decorators, files)
        return self._selections[found]

    def _declare(self, table: list[tuple[str, str, R]], names: str, when: str) -> Callable[[R], R]:
        def add(rule: R) -> R:
            table.append((names, when, rule))
            return rule

        self._words.update(when.encode().split())
        return add


def _by_name(table: list[tuple[str, str, R]], found: frozenset[bytes]) -> dict[str, list[R]]:
    rules: dict[str, list[R]] = {}
    for names, when, rule in table:
        for name in names.split() if not when or found.intersection(when.encode().split()) else ():
            rules.setdefault(name, []).append(rule)
    return rules


PYTHON, JAVASCRIPT, JAVA = Rules(), Rules(), Rules()


def enter(decorator: Call, how: str) -> None:
    decorator.facts.wiring.append(EntryPoint(decorator.source.key, how))


def new_router(
    call: Call, framework: str, prefix: Expr = EMPTY, namespace: str = "", is_root: bool = False
) -> Expr:
    """The value of a call that makes a router."""
    wiring = call.facts.wiring
    wiring.routers += 1
    identity = f"{call.facts.path} {wiring.routers}"
    wiring.append(Router(identity, framework, prefix, namespace, is_root))
    return ex.router(ex.bounded(call.result), identity)


def http_methods(argument: Argument, default: str) -> list[str]:
    """From `["GET", "POST"]` or `{RequestMethod.GET}`."""
    names = [(item.literal or item.written.rpartition(".")[2]).upper() for item in argument.items]
    return [name if name in HTTP_METHODS else "" for name in names] or [default]


def last_name(expr: Expr) -> str:
    """The name by which the code refers to a class or function."""
    if expr[0] in ("instance", "call", "generic"):
        return last_name(expr[1])
    if expr[0] == "first":
        return last_name(expr[1][0])
    name: str = expr[-1] if expr[0] in ("top", "member", "symbol", "prelude") else ""
    return name.rpartition(" ")[2].rpartition(".")[2]


def classes_in(facts: Facts) -> list[Symbol]:
    return [symbol for symbol in facts.symbols if symbol.kind in CLASS_KINDS]


def strings_matching(
    facts: Facts, root: Node, pattern: re.Pattern[bytes]
) -> Iterator[tuple[Symbol, int, re.Match[bytes]]]:
    """Each string literal that a pattern finds from its opening quote, with its symbol and line."""
    line, position = 1, 0
    for found in pattern.finditer(facts.source):
        start = found.start() + 1
        node = root.descendant_for_byte_range(start, start + 1)
        if node is not None and node.type in _STRING_CONTENTS and node.start_byte == start:
            line += facts.source.count(b"\n", position, start)
            position = start
            yield facts.symbol_at(line), line, found


def named_callback(call: Call, value: Expr, name: str, kind: str) -> Symbol | None:
    """Make a symbol of the nameless function that an argument is, or that it wraps."""
    while value[0] == "call" and value[2]:
        value = value[2][-1]
    hidden = call.facts.hidden.get(value[1]) if value[0] == "symbol" else None
    if hidden is None or hidden.scope is None:
        return None
    symbol = call.facts.define(name, kind, call.source, call.node)
    symbol.signatures, hidden.scope.symbol = hidden.signatures, symbol
    return symbol
