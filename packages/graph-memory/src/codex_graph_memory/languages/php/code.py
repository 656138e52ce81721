"""PHP's variables and calls."""

from __future__ import annotations

import re
from typing import ClassVar

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import NOTHING, OUTSIDE, UNKNOWN, Expr
from ...facts import CONSTRUCTOR, Facts, Scope, Symbol, text
from ..syntax import comment_above, field, kind_of, last_part, part, parts
from ..typed import enclosing_class
from ..walker import array_of, held
from .names import CONSTANT, DOCUMENTED_TYPE, PhpNames

_NAMES = ("name", "qualified_name", "relative_name")
_LOCAL = re.compile(rf"@var +{DOCUMENTED_TYPE} +(\$\w+)")


class PhpCode(PhpNames):
    blocks = frozenset(
        {"else_clause", "case_statement", "default_statement", "while_statement", "for_statement"}
    )
    transparent = frozenset({"parenthesized_expression", "clone_expression", "argument", "by_ref"})
    literals: ClassVar[dict[str, Expr]] = {"null": NOTHING, "throw_expression": NOTHING}

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        # Properties with no declared type, which hold whatever their class assigns to them.
        self.untyped: set[tuple[Symbol | None, str]] = set()

    # Variables

    def on_variable_name(self, node: Node, scope: Scope) -> Expr:
        if text(node) == "$this":
            owner = enclosing_class(scope.symbol)
            return ex.this(owner.key) if owner else UNKNOWN
        return held(scope, text(node)) or UNKNOWN

    def on_expression_statement(self, node: Node, scope: Scope) -> None:
        self.visit_last(node, scope)
        self._bind_documented(node, scope)

    def _bind_documented(self, statement: Node, scope: Scope) -> None:
        for written, name in _LOCAL.findall(comment_above(statement)):
            scope.bind(name, self.declared(None, written, scope))

    def on_assignment_expression(self, node: Node, scope: Scope) -> Expr:
        return self.store(field(node, "left"), self.visit_field(node, "right", scope), scope)

    on_reference_assignment_expression = on_assignment_expression

    def store(self, target: Node | None, value: Expr, scope: Scope) -> Expr:
        owner, name = enclosing_class(scope.symbol), "$" + text(field(target, "name"))
        if kind_of(target) in ("variable_name", "by_ref"):
            self.assign(scope, text(target).lstrip("& "), value)
        elif kind_of(target) == "list_literal":
            for each in parts(target, "variable_name"):
                self.assign(scope, text(each), UNKNOWN)
        elif text(field(target, "object")) != "$this":
            self.visit(target, scope)
        elif owner and (owner, name) in self.untyped:
            self.facts.add_member(owner, name, ex.bounded(value, 100))
        return value

    def on_foreach_statement(self, node: Node, scope: Scope) -> None:
        over, target, *body = [*parts(node), None, None]
        inner, element = scope.inner(), ex.element(self.visit(over, scope))
        if kind_of(target) == "pair":
            self.store(part(target), UNKNOWN, inner)
            target = last_part(target)
        self.store(target, element, inner)
        self._bind_documented(node, inner)
        self.visit_all(body, inner)

    def on_catch_clause(self, node: Node, scope: Scope) -> None:
        inner = scope.inner()
        inner.bind(text(field(node, "name")), self.visit_field(node, "type", scope))
        self.visit_field(node, "body", inner)

    def on_if_statement(self, node: Node, scope: Scope) -> Expr:
        condition = field(node, "condition")
        self.visit(condition, scope)
        value = self.visit_field(node, "body", self._where(condition, scope))
        others = node.children_by_field_name("alternative")
        return ex.union([value, *(self.visit(each, scope.inner()) for each in others)])

    on_else_if_clause = on_conditional_expression = on_if_statement

    def _where(self, condition: Node | None, scope: Scope) -> Scope:
        """The scope of code that runs only when `condition` holds."""
        inner, waiting = scope.inner(), [condition]
        for node in waiting:
            operator, left = text(field(node, "operator")), field(node, "left")
            if kind_of(node) == "parenthesized_expression":
                waiting.append(part(node))
            elif operator in ("&&", "and") and len(waiting) < 20:
                waiting += [left, field(node, "right")]
            elif operator == "instanceof" and text(left) != "$this":
                tested = ex.instance(self.class_at(field(node, "right"), scope))
                inner.bind(text(left), ex.narrowed(held(scope, text(left)) or UNKNOWN, tested))
        return inner

    def on_binary_expression(self, node: Node, scope: Scope) -> Expr:
        left, right = field(node, "left"), field(node, "right")
        operator, value = text(field(node, "operator")), self.visit(left, scope)
        if operator == "instanceof":
            self.refer(scope, right, self.class_at(right, scope))
            return OUTSIDE
        other = self.visit(right, self._where(left, scope) if operator == "&&" else scope)
        return ex.union([value, other]) if operator == "??" else UNKNOWN

    def on_return_statement(self, node: Node, scope: Scope) -> None:
        value = self.visit_last(node, scope)
        if held(scope, ":closure") is None:
            self.returns(scope, value)

    def on_compound_statement(self, node: Node, scope: Scope) -> Expr:
        self.visit_all(parts(node), scope)
        return NOTHING

    def on_anonymous_function(self, node: Node, scope: Scope) -> Expr:
        inner = Scope(scope.symbol, None)
        inner.bind(":closure", NOTHING)
        for each in parts(part(node, "anonymous_function_use_clause")):
            inner.bind(text(each).lstrip("& "), self.visit(each, scope))
        self.visit_lambda(node, inner, self.parameters(node, scope))
        return UNKNOWN

    def on_arrow_function(self, node: Node, scope: Scope) -> Expr:
        return self.visit_lambda(node, scope, self.parameters(node, scope))

    # Members and calls

    def class_at(self, node: Node | None, scope: Scope) -> Expr:
        if kind_of(node) in (*_NAMES, "relative_scope"):
            return self.named(text(node), scope)
        return ex.class_of(self.visit(node, scope))

    def on_member_access_expression(self, node: Node, scope: Scope) -> Expr:
        return self._member(self.visit_field(node, "object", scope), node, scope, "$")

    on_nullsafe_member_access_expression = on_member_access_expression

    def on_scoped_property_access_expression(self, node: Node, scope: Scope) -> Expr:
        return ex.member(self.class_at(field(node, "scope"), scope), text(field(node, "name")))

    def on_class_constant_access_expression(self, node: Node, scope: Scope) -> Expr:
        owner, name = self.class_at(part(node), scope), text(last_part(node))
        target = self.refer(
            scope, node, owner if name == "class" else ex.member(owner, CONSTANT + name)
        )
        return OUTSIDE if name == "class" else target

    def _member(self, owner: Expr, access: Node, scope: Scope, prefix: str = "") -> Expr:
        name = field(access, "name")
        if kind_of(name) != "name":
            self.visit(name, scope)
            return UNKNOWN
        found = ex.member(
            owner, CONSTRUCTOR if text(name) == "__construct" else prefix + text(name)
        )
        # A property can be made at run time, and a trait can rely on methods of its user.
        is_trait = (enclosing_class(scope.symbol) or scope.symbol).kind == "trait"
        return ex.first(found, UNKNOWN) if prefix or is_trait else found

    def on_member_call_expression(self, node: Node, scope: Scope) -> Expr:
        callee = self._member(self.visit_field(node, "object", scope), node, scope)
        return self.call(scope, field(node, "name"), callee, parts(field(node, "arguments")))

    on_nullsafe_member_call_expression = on_member_call_expression

    def on_scoped_call_expression(self, node: Node, scope: Scope) -> Expr:
        callee = self._member(self.class_at(field(node, "scope"), scope), node, scope)
        return self.call(scope, field(node, "name"), callee, parts(field(node, "arguments")))

    def on_function_call_expression(self, node: Node, scope: Scope) -> Expr:
        function, arguments = field(node, "function"), parts(field(node, "arguments"))
        if kind_of(function) not in _NAMES:
            self.visit_all([function, *arguments], scope)
            return UNKNOWN
        callee = self.named(text(function), scope, "")
        return self.call(scope, last_part(function) or function, callee, arguments)

    def on_object_creation_expression(self, node: Node, scope: Scope) -> Expr:
        written, arguments = part(node), parts(part(node, "arguments"))
        if kind_of(written) not in _NAMES:
            value = self.visit_all([written, *arguments], scope)[0]
            return value if kind_of(written) == "anonymous_class" else UNKNOWN
        named = self.named(text(written), scope)
        self.call(scope, last_part(written) or written, named, arguments)
        return ex.instance(named)

    def on_subscript_expression(self, node: Node, scope: Scope) -> Expr:
        return ex.item(next(iter(self.visit_all(parts(node), scope)), UNKNOWN))

    def on_array_creation_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_all(parts(node), scope)
        return array_of(UNKNOWN)
