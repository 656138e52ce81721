"""PHP's namespaces, imports, classes and functions."""

from __future__ import annotations

import re

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import CLASS_KINDS, CONSTRUCTOR, Scope, Symbol, text
from ..syntax import field, part, parts
from ..walker import TYPE
from .code import PhpCode
from .names import CONSTANT, PARENT, Namespace, by_full_name

_KINDS = {
    "interface_declaration": "interface",
    "trait_declaration": "trait",
    "enum_declaration": "enum",
}
_BASE_CLAUSES = ("base_clause", "class_interface_clause")
_PATH = re.compile(r"""\(?(?:(?:__DIR__|dirname\(__FILE__\)) ?\. ?)?['"]/?([^'"$]+)['"]\)?""")


class Php(PhpCode):
    def enter(self, symbol: Symbol, outer: Scope) -> Scope:
        """The scope of a class or function, which sees no variable from outside."""
        self.namespaces[symbol] = self.namespaces.get(outer.symbol, self.namespace)
        return Scope(symbol, None)

    def publish(self, scope: Scope, name: str, value: Expr) -> None:
        self.facts.publish(self.namespaces.get(scope.symbol, self.namespace).name, name, value)

    def on_namespace_definition(self, node: Node, scope: Scope) -> None:
        self.namespace = Namespace(text(field(node, "name")))
        self.visit_field(node, "body", scope)

    def on_namespace_use_declaration(self, node: Node, scope: Scope) -> None:
        group = text(part(node, "namespace_name"))
        for clause in parts(field(node, "body") or node, "namespace_use_clause"):
            prefix = _prefix_of(node, _prefix_of(clause, TYPE))
            full = f"{group}\\{text(part(clause))}".strip("\\")
            namespace, _, name = full.rpartition("\\")
            self.namespace.uses[prefix + (text(field(clause, "alias")) or name)] = full
            value = by_full_name(full, prefix)
            self.facts.add_import(clause, namespace or name, ex.space(namespace), name, value)

    def on_require_expression(self, node: Node, scope: Scope) -> None:
        if match := _PATH.fullmatch(text(part(node))):
            self.facts.add_import(node, match[1], ex.module(match[1]))
        self.visit_last(node, scope)

    on_require_once_expression = on_include_expression = on_require_expression
    on_include_once_expression = on_require_expression

    def on_class_declaration(self, node: Node, scope: Scope) -> Expr:
        symbol = self.define(node, _KINDS.get(node.type, "class"), scope.symbol)
        if node.type == "anonymous_class":
            self.visit(part(node, "arguments"), scope)
        else:
            self.publish(scope, TYPE + symbol.name, symbol.expr)
        inner, body = self.enter(symbol, scope), field(node, "body")
        self.visit_field(node, "attributes", inner)
        # A trait's methods hide those of the parent class.
        for clause in [*parts(body, "use_declaration"), *parts(node, *_BASE_CLAUSES)]:
            names = parts(clause, "name", "qualified_name", "relative_name")
            bases = [self.named(text(name), inner) for name in names]
            symbol.bases += map(ex.instance, bases)
            if clause.type == "base_clause" and bases:
                self.facts.add_member(symbol, PARENT, bases[0])
        self.visit_later(body, inner)
        return ex.instance(symbol.expr)

    on_interface_declaration = on_trait_declaration = on_class_declaration
    on_enum_declaration = on_anonymous_class = on_class_declaration

    def on_attribute(self, node: Node, scope: Scope) -> None:
        self.refer(scope, node, self.named(text(part(node)), scope))

    def on_property_declaration(self, node: Node, scope: Scope) -> None:
        declared = self.declared(field(node, "type"), self.tagged(node, "var"), scope)
        for element in parts(node, "property_element"):
            name = text(field(element, "name"))
            if declared is UNKNOWN:
                self.untyped.add((scope.symbol, name))
            else:
                self.facts.add_member(scope.symbol, name, declared)

    def on_const_element(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "variable", scope.symbol, part(node, "name"))
        if node.type == "enum_case":
            symbol.value = ex.instance(scope.symbol.expr)
        if scope.symbol.kind in CLASS_KINDS:
            self.facts.add_member(scope.symbol, CONSTANT + symbol.name, symbol.expr)
        else:
            self.publish(scope, CONSTANT + symbol.name, symbol.expr)

    on_enum_case = on_const_element

    def on_function_definition(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "function", scope.symbol)
        self.publish(scope, symbol.name, symbol.expr)
        self._function(node, self.enter(symbol, scope))

    def on_method_declaration(self, node: Node, scope: Scope) -> None:
        is_constructor = text(field(node, "name")) == "__construct"
        symbol = self.define(node, "constructor" if is_constructor else "method", scope.symbol)
        name = CONSTRUCTOR if is_constructor else symbol.name
        self.facts.add_member(scope.symbol, name, symbol.expr)
        inner = self.enter(symbol, scope)
        self._function(node, inner)
        for promoted in parts(field(node, "parameters"), "property_promotion_parameter"):
            name = text(field(promoted, "name"))
            self.facts.add_member(scope.symbol, name, inner.names.get(name, UNKNOWN))

    def _function(self, node: Node, inner: Scope) -> None:
        self.visit_field(node, "attributes", inner)
        declared = self.declared(field(node, "return_type"), self.tagged(node, "return"), inner)
        self.read_function(node, inner, self.parameters(node, inner), declared)


def _prefix_of(use: Node, otherwise: str) -> str:
    keywords = [child.type for child in use.children if not child.is_named]
    if "function" in keywords:
        return ""
    return CONSTANT if "const" in keywords else otherwise
