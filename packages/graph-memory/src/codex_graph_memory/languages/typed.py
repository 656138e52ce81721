"""What Java, C# and C++ have in common: classes with an implicit `this`, and overloads."""

from __future__ import annotations

from typing import ClassVar

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import UNKNOWN, Expr
from ..facts import CLASS_KINDS, TYPE, Scope, Symbol, text
from .syntax import field
from .walker import Walker

_TESTS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


def primitive(name: str) -> Expr:
    return ex.builtin(TYPE + name)


def enclosing_class(symbol: Symbol | None) -> Symbol | None:
    while symbol is not None and symbol.kind not in CLASS_KINDS:
        symbol = symbol.parent
    return symbol


class TypedWalker(Walker):
    # The types of operators' results, which matter when a call chooses between overloads.
    string: ClassVar[Expr]
    boolean: ClassVar[Expr]

    def class_scope(self, outer: Scope, symbol: Symbol) -> Scope:
        return outer.inner(symbol, ex.this(symbol.key))

    def this(self, scope: Scope) -> Expr:
        owner = enclosing_class(scope.symbol)
        return ex.this(owner.key) if owner else UNKNOWN

    def base(self, scope: Scope) -> Expr:
        owner = enclosing_class(scope.symbol)
        return ex.parent(owner.key) if owner else UNKNOWN

    def declare(self, scope: Scope, name: str, value: Expr) -> None:
        """Make `name` a member of the class or file whose body this is, or else a local name."""
        if scope.implicit is not None or scope.outer is None:
            self.facts.add_member(scope.symbol, name, value)
        else:
            scope.bind(name, value)

    def define_constructor(self, node: Node, parent: Symbol, name: Node | None) -> Symbol:
        """It does not take its class's name, which would make every query for that ambiguous."""
        return self.facts.define("constructor", "constructor", parent, node, name)

    def add_field(
        self, scope: Scope, node: Node, name: Node | None, declared: Expr, is_constant: bool
    ) -> Scope:
        """Add a field, and give the scope of its initial value."""
        if not is_constant:
            self.declare(scope, self.variable_prefix + text(name), declared)
            self.facts.add_field(scope.symbol, self.variable_prefix + text(name), node, name)
            return scope.inner()
        symbol = self.define(node, "variable", scope.symbol, name)
        symbol.value = declared
        self.declare(scope, self.variable_prefix + symbol.name, symbol.expr)
        return scope.inner(symbol)

    def bind_variable(
        self, scope: Scope, name: Node | None, declared: Expr, value: Expr = UNKNOWN
    ) -> None:
        """A variable has its declared type. With `var` or `auto`, it has that of its value."""
        if name is not None:
            scope.bind(
                self.variable_prefix + text(name), value if declared is UNKNOWN else declared
            )

    def type_of(self, node: Node | None, scope: Scope) -> Expr:
        return self.visit(node, scope)

    def on_cast_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "value", scope)
        return self.type_of(field(node, "type"), scope)

    def on_conditional_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "condition", scope)
        branches = [field(node, "consequence"), field(node, "alternative")]
        return ex.union(self.visit_all(branches, scope))

    def on_assignment_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "right", scope)
        return self.visit_field(node, "left", scope)

    def on_binary_expression(self, node: Node, scope: Scope) -> Expr:
        operands = self.visit_all([field(node, "left"), field(node, "right")], scope)
        operator = text(field(node, "operator"))
        if operator in _TESTS:
            return self.boolean
        if operator == "+" and self.string in operands:
            return self.string
        return operands[0] if operator == "??" or operands[0] == operands[1] else UNKNOWN
