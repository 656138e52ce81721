"""The classes, structs, enums and type aliases of C and C++."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import Scope, Symbol, text
from ..syntax import field, fields, has_word, part, parts
from ..walker import TYPE
from .code import THIS
from .scopes import MAX_SPACE, SPACE, TEMPLATE, CScopes, space_of
from .types import segments_of, word

_KINDS = {"class_specifier": "class", "enum_specifier": "enum"}


class CClasses(CScopes):
    def on_class_specifier(self, node: Node, scope: Scope) -> Expr:
        written, body = field(node, "name"), field(node, "body")
        if body is None:
            return self.type_of(written, scope)
        if written is None and node.parent and node.parent.type == "type_definition":
            written = self.declared(field(node.parent, "declarator"), UNKNOWN).name
        if written is None:
            return self._nameless(node, body, scope)
        *outer, last = segments_of(written) or [written]
        kind = _KINDS.get(node.type, "struct")
        symbol = self.facts.define(word(last), kind, scope.symbol, node, last)
        symbol.type_parameters = list(scope.names.get(TEMPLATE, ()))
        space = space_of(scope) + "".join(f"::{word(each)}" for each in [*outer, last])
        if outer:
            self.add_to(scope, outer, TYPE + symbol.name, symbol.expr)
        elif last.type != "template_type":  # a specialisation leaves the name to the template
            self.declare(scope, TYPE + symbol.name, symbol.expr, private=True)
        self._read_class(node, symbol, space, scope)
        return ex.instance(symbol.expr)

    on_struct_specifier = on_union_specifier = on_enum_specifier = on_class_specifier

    def _read_class(self, node: Node, symbol: Symbol, space: str, scope: Scope) -> None:
        head = scope.inner(symbol)
        bases = [b for b in parts(part(node, "base_class_clause")) if b.type != "access_specifier"]
        symbol.bases = [self.type_of(base, head) for base in bases]
        inner = self.class_scope(head, symbol)
        inner.names |= {SPACE: ex.space(space), THIS: ex.this(symbol.key)}
        if symbol.kind == "enum":
            is_scoped = has_word(node, b"class", b"struct")
            return self._enumerate(node, [inner] if is_scoped else [inner, scope], symbol)
        self.classes[space] = symbol
        if len(space) < MAX_SPACE:
            self.visit_field(node, "body", inner)
        symbol.space = None if self.is_source else space
        return None

    def _nameless(self, node: Node, body: Node, scope: Scope) -> Expr:
        if node.type == "enum_specifier":
            self._enumerate(node, [scope], scope.symbol)
            return UNKNOWN
        inner = scope.inner()
        self.visit(body, inner)
        if not field(node.parent, "declarator"):  # its fields are those of what is around it
            for name, value in inner.names.items():
                self.declare(scope, name, value)
        return ex.bounded(ex.record(dict(inner.names)))

    def _enumerate(self, node: Node, scopes: list[Scope], parent: Symbol) -> None:
        for each in parts(field(node, "body"), "enumerator"):
            symbol = self.define(each, "variable", parent)
            symbol.value = ex.instance(parent.expr) if parent.kind == "enum" else UNKNOWN
            for scope in scopes:
                self.declare(scope, symbol.name, symbol.expr, private=True)

    def on_type_definition(self, node: Node, scope: Scope) -> None:
        written = field(node, "type")
        base = self.type_of(written, scope)
        for position, declarator in enumerate(fields(node, "declarator")):
            name, declared, function = self.declared(declarator, base)
            is_nameless = field(written, "body") and not field(written, "name") and not position
            if not is_nameless and text(name) != text(field(written, "name")):
                self._alias(node, name, UNKNOWN if function else declared, scope)

    def on_alias_declaration(self, node: Node, scope: Scope) -> None:
        self._alias(node, field(node, "name"), self.visit_field(node, "type", scope), scope)

    def _alias(self, node: Node, name: Node | None, value: Expr, scope: Scope) -> None:
        symbol = self.define(node, "type", scope.symbol, name)
        symbol.value = ex.alias(value, scope.names.get(TEMPLATE, ()))
        self.declare(scope, TYPE + symbol.name, symbol.expr, private=True)
