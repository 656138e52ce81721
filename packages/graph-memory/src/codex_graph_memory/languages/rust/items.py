"""Rust's types, traits, impl blocks and functions."""

from __future__ import annotations

import re

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import BASES, CLASS_KINDS, ELEMENT, ITEM, Facts, Scope, Symbol, text
from ..syntax import field, part, parts
from ..walker import ROOT, TYPE, Parameter, held
from .code import MACROS
from .imports import RustImports, attributes_of
from .paths import FIELD, MACRO

_SELF = TYPE + "Self"
_DEFINES = re.compile(rb"\b(?:fn|impl|struct|enum|trait|type|mod|const|static)\b")
# What `Iterator`, `IntoIterator` and `Index` say of loops and subscripts.
_ASSOCIATED = {"Item": ELEMENT, "Output": ITEM}


class Rust(RustImports):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self._types: dict[tuple[Symbol, str], Symbol] = {}
        self._inherent: set[tuple[str, str]] = set()

    def read_file(self, root: Node) -> None:
        self.facts.add_member(self.facts.file, TYPE + "super", ex.module("super"))
        self.visit_statements(root, self.facts.scope)

    # Types

    def _type(self, node: Node, kind: str, scope: Scope) -> tuple[Symbol, Scope]:
        symbol = self.define(node, kind, scope.symbol)
        self.declare(scope, TYPE + symbol.name, symbol.expr)
        self._types[scope.symbol, symbol.name] = symbol
        inner = scope.inner(symbol)
        symbol.type_parameters = self.type_parameters(node, inner)
        symbol.bases = [] if symbol.name == "Root" else [ROOT]
        inner.bind(_SELF, ex.class_of(ex.this(symbol.key)))
        return symbol, inner

    def on_struct_item(self, node: Node, scope: Scope) -> None:
        symbol, inner = self._type(node, "struct", scope)
        body = field(node, "body")
        for name, declared in self._declared_fields(body, inner).items():
            self.facts.add_member(symbol, FIELD + name, declared)
        self.declare(scope, symbol.name, symbol.expr if body else ex.instance(symbol.expr))

    on_union_item = on_struct_item

    def on_enum_item(self, node: Node, scope: Scope) -> None:
        enum, inner = self._type(node, "enum", scope)
        made = ex.instance(enum.expr, enum.type_parameters)
        for variant in parts(field(node, "body"), "enum_variant"):
            symbol = self.define(variant, "variable", enum)
            declared = self._declared_fields(field(variant, "body"), inner)
            for name, value in declared.items():
                self.facts.add_member(enum, f"{symbol.name}.{name}", value)
            constructor = ex.function(ex.signature(list(declared.values()), made))
            symbol.value = constructor if declared else made
            self.facts.add_member(enum, symbol.name, symbol.expr)

    def _declared_fields(self, body: Node | None, scope: Scope) -> dict[str, Expr]:
        if body and body.type == "ordered_field_declaration_list":
            types = self.visit_all(body.children_by_field_name("type"), scope)
            return {str(position): declared for position, declared in enumerate(types)}
        return {
            text(field(each, "name")): self.visit_field(each, "type", scope)
            for each in parts(body, "field_declaration")
        }

    def on_type_item(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "type", scope.symbol)
        inner = scope.inner(symbol)
        variables = self.type_parameters(node, inner)
        symbol.value = ex.alias(self.visit_field(node, "type", inner), variables)
        self.declare(scope, TYPE + symbol.name, symbol.expr)

    def on_trait_item(self, node: Node, scope: Scope) -> None:
        symbol, inner = self._type(node, "trait", scope)
        symbol.bases[:0] = self.visit_all(self.bounds(field(node, "bounds")), inner)
        for name, value in self._associated(node, inner, symbol.name):
            self.facts.add_member(symbol, name, value)

    def on_impl_item(self, node: Node, scope: Scope) -> None:
        # After the rest of the module, so that it is known whether the type is defined here.
        # A type's own methods go first, since they hide those of its traits.
        if field(node, "trait"):
            self.facts.later(self.facts.later, self._implement, node, scope)
        else:
            self.facts.later(self._implement, node, scope)

    def _implement(self, node: Node, scope: Scope) -> None:
        written, trait = field(node, "type"), field(node, "trait")
        type_name = text(field(written, "type") or written)
        owner = self._types.get((scope.symbol, type_name))
        inner = scope.inner(owner)
        self.type_parameters(node, inner)
        extended = self.visit(written, inner)
        inner.bind(_SELF, ex.class_of(extended))
        members = self._associated(node, inner, type_name.rpartition("::")[2])
        if trait is None:
            self._inherent |= {(type_name, name) for name, _ in members}
        else:
            members = [each for each in members if (type_name, each[0]) not in self._inherent]
            base = self.visit(trait, inner)
            if owner:
                owner.bases.insert(len(owner.bases) - 1, base)
            elif TYPE + type_name not in inner.names:
                members.append((BASES, base))
        for name, value in members:
            if owner:
                self.facts.add_member(owner, name, value)
            else:
                self.facts.extend(extended, name, value)

    def _associated(self, node: Node, scope: Scope, type_name: str) -> list[tuple[str, Expr]]:
        """The members in the body of a trait or an impl block."""
        members = []
        for each in parts(field(node, "body")):
            name = text(field(each, "name"))
            if each.type in ("type_item", "associated_type"):
                value = self.visit(field(each, "type") or part(field(each, "bounds")), scope)
                members.append((TYPE + name, ex.alias(value)))
                members += [(_ASSOCIATED[name], value)] if name in _ASSOCIATED else []
            elif each.type == "const_item":
                members.append((name, self._constant(each, scope).expr))
            elif each.type.startswith("function_"):
                members.append((name, self._method(each, scope, type_name).expr))
            else:
                self.visit(each, scope.inner())
        return members

    # Functions and values

    def _method(self, node: Node, scope: Scope, type_name: str) -> Symbol:
        symbol = self.define(node, "method", scope.symbol)
        symbol.value = ex.instance(held(scope, _SELF) or UNKNOWN)
        if scope.symbol.kind not in CLASS_KINDS:
            symbol.qualified_name = f"{type_name}.{symbol.name}"
        inner = scope.inner(symbol)
        inner.bind("self", symbol.value)
        # `Type::method(value)` has one argument more than `value.method()`.
        self._function(node, inner, [Parameter("", optional=True)])
        return symbol

    def on_function_item(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "function", scope.symbol)
        self.declare(scope, symbol.name, symbol.expr)
        self._function(node, scope.inner(symbol), [])

    on_function_signature_item = on_function_item

    def _function(self, node: Node, inner: Scope, extra: list[Parameter]) -> None:
        variables = self.type_parameters(node, inner)
        parameters = self.parameters(field(node, "parameters"), inner)
        self.sign(
            inner, parameters + extra, self.visit_field(node, "return_type", inner), variables
        )
        self.visit_later(field(node, "body"), inner)

    def on_const_item(self, node: Node, scope: Scope) -> None:
        symbol = self._constant(node, scope)
        self.declare(scope, symbol.name, symbol.expr)

    on_static_item = on_const_item

    def _constant(self, node: Node, scope: Scope) -> Symbol:
        symbol = self.define(node, "variable", scope.symbol)
        inner = scope.inner(symbol)
        symbol.value = self.visit_field(node, "type", inner)
        self.visit_later(field(node, "value"), inner)
        return symbol

    def on_macro_definition(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "macro", scope.symbol)
        self.declare(scope, MACRO + symbol.name, symbol.expr)
        # One inside `mod tests { ... }` is not meant for the rest of the crate.
        if scope.outer is None or "macro_export" in attributes_of(node):
            self.facts.publish(MACROS, symbol.name, symbol.expr)
        for rule in parts(node, "macro_rule"):
            body = field(rule, "right")
            if body and not _DEFINES.search(body.text or b""):
                self.visit_tokens(body, scope.inner(symbol))
