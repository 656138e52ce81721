"""The functions, fields and global variables of C and C++."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import AWAITED, CLASS_KINDS, CONSTRUCTOR, ELEMENT, ITEM, Scope, Symbol, text
from ..syntax import field, fields, has_word, kind_of, part, parts
from ..walker import TYPE, Parameter
from .classes import CClasses
from .code import THIS
from .scopes import TEMPLATE
from .types import Declared, segments_of, word

_OPERATORS = {"operator->": AWAITED, "operator[]": ITEM, "begin": ELEMENT}


class C(CClasses):
    def on_declaration(self, node: Node, scope: Scope) -> None:
        if scope.symbol.kind not in ("file", *CLASS_KINDS):
            return self.declare_locals(node, scope)
        base = self.type_of(field(node, "type"), scope)
        for declarator in fields(node, "declarator"):
            declared = self.declared(declarator, base)
            if declared.function and text(field(node, "default_value")) == "0":
                self._function(node, declared, scope)  # pure virtual: this is all there is of it
            elif not declared.function and not has_word(node, b"extern"):
                self._variable(node, declarator, declared, scope)
        return None

    on_field_declaration = on_declaration

    def _variable(self, node: Node, declarator: Node, declared: Declared, scope: Scope) -> None:
        if node.type == "field_declaration":
            self.declare(scope, text(declared.name), declared.type)
            self.visit_later(field(node, "default_value"), scope.inner())
        elif kind_of(declared.name) == "identifier":
            symbol = self.define(node, "variable", scope.symbol, declared.name)
            self.declare(scope, symbol.name, symbol.expr, private=has_word(node, b"static"))
            inner = scope.inner(symbol)
            value = self.initial_value(declarator, field(node, "type"), declared.type, inner)
            symbol.value = ex.bounded(value) if declared.type is UNKNOWN else declared.type
        else:
            self.visit_field(declarator, "value", scope.inner())

    def on_friend_declaration(self, node: Node, scope: Scope) -> None:
        self.visit(part(node, "function_definition"), scope)

    def on_function_definition(self, node: Node, scope: Scope) -> None:
        written, declarator = field(node, "type"), field(node, "declarator")
        declared = self.declared(declarator, self.type_of(written, scope))
        if part(node, "delete_method_clause"):
            return
        in_function = scope.symbol.kind not in ("file", *CLASS_KINDS)
        if in_function and (written is None or declared.function is None):  # `FOR_EACH(x) {`
            self.visit_field(node, "body", scope)
        elif kind_of(declarator) == "parenthesized_declarator" and not declared.function:
            self._made_by_macro(node, parts(declarator), scope)
        elif not written and text(declared.name).isupper() and scope.symbol.kind == "file":
            self._made_by_macro(node, parts(field(declarator, "parameters")), scope)
        elif declared.function:
            self._function(node, declared, scope)
        else:
            self.visit_field(node, "body", scope)

    def _made_by_macro(self, node: Node, arguments: list[Node], scope: Scope) -> None:
        """`TEST_F(Fixture, Name) { ... }` is a function named for its arguments."""
        words = [text(each) for each in arguments if text(each).isidentifier()]
        symbol = self.facts.define(
            "_".join(words) or text(part(node)), "function", scope.symbol, node
        )
        has_fixture = text(part(part(node))).endswith(("_F", "_P")) and words
        fixture = ex.instance(scope.lookup(TYPE + words[0])) if has_fixture else None
        inner = scope.inner(symbol, fixture)
        inner.bind(THIS, fixture or UNKNOWN)
        self.visit_later(field(node, "body"), inner)

    def _function(self, node: Node, declared: Declared, scope: Scope) -> None:
        *outer, last = segments_of(declared.name) or [node]
        symbol, inner = self._function_symbol(node, outer, last, scope)
        returns = declared.type
        if trailing := part(declared.function, "trailing_return_type"):
            returns = self.visit_last(trailing, inner)
        parameters = self.parameters(declared.function, inner)
        self._sign(inner, parameters, returns, scope.names.get(TEMPLATE, ()))
        members = {CONSTRUCTOR if symbol.kind == "constructor" else symbol.name: symbol.expr}
        if special := _OPERATORS.get(symbol.name) if symbol.kind == "method" else None:
            members[special] = returns if special == ITEM else ex.awaited(returns)
        for name, value in members.items():
            if outer or symbol.kind != "function":
                self.add_to(scope, outer, name, value)
            else:
                self.declare(scope, name, value, private=has_word(node, b"static"))
        self.visit_later(part(node, "field_initializer_list"), inner)
        self.visit_later(field(node, "body") or part(node, "try_statement"), inner)

    def _sign(
        self, scope: Scope, parameters: list[Parameter], returns: Expr, variables: Expr
    ) -> None:
        # Default arguments are on the prototype, which may be in another file.
        if not self.is_c:
            parameters = [each._replace(optional=True) for each in parameters]
        self.sign(scope, parameters, returns, variables)

    def _function_symbol(
        self, node: Node, outer: list[Node], last: Node, scope: Scope
    ) -> tuple[Symbol, Scope]:
        name = " ".join(word(last).split())[:200]
        if not outer:
            kind = "method" if scope.symbol.kind in CLASS_KINDS else "function"
            if kind == "method" and name == scope.symbol.name:
                symbol = self.define_constructor(node, scope.symbol, last)
            else:
                symbol = self.facts.define(name, kind, scope.symbol, node, last)
            return symbol, scope.inner(symbol)
        own = self.classes.get(self.spaces(scope, outer)[0])
        if name == word(outer[-1]):
            symbol = self.define_constructor(node, own or scope.symbol, last)
        else:
            symbol = self.facts.define(name, "method", own or scope.symbol, node, last)
        symbol.qualified_name = f"{own.qualified_name if own else word(outer[-1])}.{symbol.name}"
        owner, inner = UNKNOWN, scope
        for position, segment in enumerate(outer):
            key = TYPE + word(segment)
            owner = ex.member(owner, key) if position else scope.lookup(key)
            inner = inner.inner(symbol, owner)
        symbol.value = ex.instance(owner)
        inner = inner.inner()
        inner.bind(THIS, symbol.value)
        return symbol, inner
