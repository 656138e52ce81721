"""The tables in which frameworks declare their rules, and what many rules share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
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


# As a decorator's name: any that has no rule of its own.
ANY = "*"


class Rules:
    """A rule with `when` applies only to the files whose text has one of those words."""

    def __init__(self) -> None:
        self._loaded: list[_Loaded] = []
        self._callbacks: list[tuple[str, re.Pattern[str], bool, bool]] = []
        self.calls: dict[str, list[CallRule]] = {}
        self._decorators: dict[str, list[tuple[str, DecoratorRule]]] = {}
        self._files: list[tuple[str, FileRule]] = []

    def call(self, names: str, when: str = "") -> Callable[[CallRule], CallRule]:
        """For each call of one of these names. The rule may return a better value for it."""

        def add(rule: CallRule) -> CallRule:
            def guarded(call: Call) -> Expr | None:
                return rule(call) if _has_word(call.facts.source, when) else None

            for name in names.split():
                self.calls.setdefault(name, []).append(guarded if when else rule)
            return rule

        return add

    def decorator(self, names: str, when: str = "") -> Callable[[DecoratorRule], DecoratorRule]:
        """For each decorator or annotation of one of these names, after the walk."""

        def add(rule: DecoratorRule) -> DecoratorRule:
            for name in names.split():
                self._decorators.setdefault(name, []).append((when, rule))
            return rule

        return add

    def file(self, when: str = "") -> Callable[[FileRule], FileRule]:
        """For each file, after its decorators."""

        def add(rule: FileRule) -> FileRule:
            self._files.append((when, rule))
            return rule

        return add

    def loads(self, how: str, path: str, names: str = "", package: str = "") -> None:
        """The framework loads the files whose paths match, and uses these names in them."""
        self._loaded.append(
            _Loaded(how, re.compile(f"(?:^|/)(?:{path})$"), re.compile(names), package)
        )

    def calls_back(
        self, how: str, names: str, in_tests: bool = False, in_data: bool = True
    ) -> None:
        """A base class of the framework calls the methods whose names match."""
        self._callbacks.append((how, re.compile("|".join(names.split())), in_tests, in_data))

    def marks(self, how: str, names: str, when: str = "") -> None:
        """The framework calls what has one of these decorators."""
        self.decorator(names, when)(lambda decorator: enter(decorator, how))

    def apply(self, facts: Facts, root: Node) -> None:
        """All but the rules for calls, which the walk has applied."""
        for symbol in list(facts.symbols):
            for decorator in symbol.decorators:
                own = _applicable(self._decorators.get(decorator.name, []), facts)
                for rule in own or _applicable(self._decorators.get(ANY, []), facts):
                    rule(decorator)
            if symbol.parent and symbol.parent.bases and symbol.kind != "field":
                self._add_callback(facts, symbol, symbol.parent)
        for file_rule in _applicable(self._files, facts):
            file_rule(facts, root)
        for how, path, names, package in self._loaded:
            if path.search(facts.path):
                top = (s for s in facts.symbols if s.parent is facts.file)
                used = [facts.file, *(s for s in top if names.fullmatch(s.name))]
                facts.wiring += [EntryPoint(each.key, how, package) for each in used]
        for symbol in (*facts.symbols, *facts.hidden.values()):
            if symbol.decorators or symbol.scope:  # these refer back, and would outlive the file
                symbol.decorators, symbol.scope = (), None

    def _add_callback(self, facts: Facts, symbol: Symbol, owner: Symbol) -> None:
        for how, names, in_tests, in_data in self._callbacks:
            if (in_tests or not facts.is_test) and names.fullmatch(symbol.name):
                entry = EntryPoint(symbol.key, how, "", owner.key, symbol.line, in_data)
                facts.wiring.append(entry)


def _applicable(rules: list[tuple[str, R]], facts: Facts) -> list[R]:
    return [rule for when, rule in rules if not when or _has_word(facts.source, when)]


@lru_cache(32)
def _has_word(source: bytes, words: str) -> bool:
    return any(word in source for word in words.encode().split())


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
