"""What Kotlin and Swift have in common: labelled arguments, trailing closures and properties."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import UNKNOWN, Expr
from ..facts import LABELS, VALUE, Facts, Scope, Symbol, text
from .typed import TypedWalker
from .walker import Parameter, held

# Each use repeats these, so they are kept only while they are small.
_MAX_ARGUMENT = 60
_MAX_CLOSURE = 150
_MAX_RESULT = 300


class Given(NamedTuple):
    """An argument. Its label is empty if it has none, and TRAILING after the brackets."""

    label: str
    node: Node


class LabelledWalker(TypedWalker):
    variable_prefix = VALUE

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        # By the id of a node: the type that its surroundings expect of it.
        self.wanted: dict[int, Expr] = {}

    def takes_its_type(self, node: Node) -> bool:
        """Whether an argument can only be understood from the parameter that it fills."""
        return node.type in self.lambdas

    def outline(self, closure: Node) -> Expr:
        """A function with as many parameters as the closure, to tell overloads apart."""
        return ex.function()

    def visit_wanting(self, node: Node | None, scope: Scope, wanted: Expr) -> Expr:
        if node is not None and wanted is not UNKNOWN:
            self.wanted[node.id] = wanted
        return self.visit(node, scope)

    def receivers(self, scope: Scope) -> list[Expr]:
        """The objects whose members need no prefix here, the innermost first."""
        found: list[Expr] = []
        around: Scope | None = scope
        while around is not None:
            found += filter(None, [around.implicit])
            around = around.outer
        return found

    def local_value(self, scope: Scope, names: Sequence[str]) -> Expr | None:
        return next(filter(None, (held(scope, name) for name in names)), None)

    def invoke(
        self,
        scope: Scope,
        name: Node | None,
        callees: Sequence[Expr],
        arguments: Sequence[Given],
        types: Sequence[Expr] = (),
    ) -> Expr:
        """Record a call of the first of `callees` that it fits, and give its result."""
        labels = tuple(each.label for each in arguments)
        callees = [ex.generic(each, len(types)) for each in callees] if types else callees
        callee = self._shared(either([ex.labelled(each, labels) for each in callees]))
        waits = [self.takes_its_type(each.node) for each in arguments]
        values = [
            (self.outline(node) if node.type in self.lambdas else UNKNOWN)
            if wait
            else self.visit(node, scope)
            for (_, node), wait in zip(arguments, waits, strict=True)
        ]
        simple = [ex.bounded(value, _MAX_ARGUMENT) for value in values]
        settled = list(simple)
        for position, (label, node) in enumerate(arguments):
            if waits[position]:
                wanted = self.expectation(callee, label, ex.expected(callee, simple, position))
                value = ex.bounded(self.visit_wanting(node, scope, wanted), _MAX_CLOSURE)
                if node.type in self.lambdas and value is not UNKNOWN:
                    settled[position] = value
        if name is not None:
            self.record_call(scope, name, callee, self._shared(tuple(values)), None)
        result = ex.call(callee, settled, types)
        if ex.bounded(result, _MAX_RESULT) is UNKNOWN:
            result = ex.call(callee, [UNKNOWN] * len(settled), types)
        return self._shared(result)

    def expectation(self, callee: Expr, label: str, declared: Expr) -> Expr:
        return declared

    def add_labels(
        self, function: Symbol, labels: Sequence[str], parameters: Sequence[Parameter]
    ) -> None:
        pairs = zip(labels, parameters, strict=True)
        described = tuple((label, each.optional, each.variadic) for label, each in pairs)
        self.facts.add_member(function, LABELS, ("labels", described))

    def visit_body(self, body: Node | None, scope: Scope, infers: bool) -> None:
        """With `infers`, the function or property that `scope` is in gives what its body does."""
        self.visit_later(body, scope, partial(_set_result, scope.symbol) if infers else None)


def _set_result(symbol: Symbol, value: Expr) -> None:
    symbol.signatures[0] = ex.returning(symbol.signatures[0], value)


def either(options: Sequence[Expr]) -> Expr:
    return options[0] if len(options) == 1 else ex.first(*options)


def name_of(node: Node | None) -> str:
    """Without the backticks that let a keyword be a name."""
    return text(node).strip("`")
