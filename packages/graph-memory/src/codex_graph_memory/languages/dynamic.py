"""What Ruby and PHP have in common: variables with no declaration, and types in comments."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import NOTHING, UNKNOWN, Expr
from ..facts import Facts, Scope, Symbol
from .syntax import field
from .walker import Parameter, Walker, array_of, signature_of

_COLLECTION = re.compile(r"([\w\\:]+)\[\]|(?:[Aa]rray|list|iterable)<(?:\w+, ?)?([\w\\:]+)>")
_NAME = re.compile(r"\??([$\w\\:]+)(?:<.*>)?")
_ALTERNATIVES = re.compile(r"(?:[^|,<]|<[^>]*>)+")


class DynamicWalker(Walker):
    """Its `blocks` are code that may not run. They end no variable's life."""

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self._returned: dict[Symbol, list[Expr]] = {}

    def assign(self, scope: Scope, name: str, value: Expr) -> Expr:
        """After the branch that assigns it, a variable may hold either its old or its new value."""
        scope.bind(name, value)
        chain = []
        outer = scope.outer
        while outer is not None:
            chain.append(outer)
            outer = outer.outer
        owners = [each for each in chain if name in each.names] or chain[-1:]
        for each in owners:
            each.widen(name, value)
        return value

    def returns(self, scope: Scope, value: Expr) -> Expr:
        self._returned.setdefault(scope.symbol, []).append(value)
        return NOTHING

    def read_function(
        self, node: Node, scope: Scope, parameters: Sequence[Parameter], declared: Expr
    ) -> None:
        """Sign a function. With no declared result, it returns what its body does."""
        symbol = scope.symbol
        self.sign(scope, parameters, declared)

        def infer(last_value: Expr) -> None:
            returned = ex.union([*self._returned.get(symbol, []), last_value])
            symbol.signatures = [signature_of(parameters, ex.bounded(returned, 100))]

        self.visit_later(field(node, "body"), scope, infer if declared is UNKNOWN else None)


def documented_type(written: str, named: Callable[[str], Expr]) -> Expr:
    """A type as PHPDoc or YARD writes it: `Node|null`, `Node[]`, `Array<Node>, nil`."""
    options = []
    for option in map(str.strip, _ALTERNATIVES.findall(written[:200])):
        if match := _COLLECTION.fullmatch(option):
            options.append(array_of(named(match[1] or match[2])))
        else:
            match = _NAME.fullmatch(option)
            options.append(named(match[1]) if match else UNKNOWN)
    return ex.union(options) if options else UNKNOWN
