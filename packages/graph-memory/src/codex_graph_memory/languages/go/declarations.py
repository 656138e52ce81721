"""Go's packages, imports, types, functions and variables."""

from __future__ import annotations

import posixpath
import re

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import Expr
from ...facts import AWAITED, ELEMENT, ITEM, Facts, Scope, Symbol, text
from ..syntax import field, fields, kind_of, part, parts
from .code import GoCode
from .modules import NAME_OF

_USUAL_NAME = re.compile(r"(\w+?)(?:-go|\.go)?(?:[./]v\d+)?$")
_KINDS = {"struct_type": "struct", "interface_type": "interface"}


class Go(GoCode):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.package = posixpath.dirname(facts.path)
        self.types: dict[str, Symbol] = {}

    def read_file(self, root: Node) -> None:
        name = text(part(part(root, "package_clause")))
        if name == "main" or name.endswith("_test"):
            self.package += f" {name}"
        elif not self.facts.path.endswith("_test.go"):
            self.facts.publish(NAME_OF + self.package, name, ex.space(self.package))
        self.facts.open(self.facts.file, ex.space(self.package))
        # Types go first, so that a method written above its type is still that type's child.
        nodes = sorted(parts(root), key=lambda node: node.type != "type_declaration")
        self.visit_all(nodes, self.facts.scope)

    def declare(self, scope: Scope, name: str, value: Expr) -> None:
        if scope.outer is not None:
            scope.bind(name, value)
        elif name not in ("_", "init"):
            self.facts.add_member(self.facts.file, name, value)
            self.facts.publish(self.package, name, value)

    def on_import_spec(self, node: Node, scope: Scope) -> None:
        path, alias = text(field(node, "path"))[1:-1], text(field(node, "name"))
        package, file = ex.module(path), self.facts.file
        self.facts.add_import(node, path, ex.module(NAME_OF + path))
        if alias == ".":
            self.facts.open(file, package)
        elif alias:
            self.facts.add_member(file, alias, package)
        else:
            self.facts.open(file, ex.module(NAME_OF + path))
            if usual := _USUAL_NAME.search(path[-100:]):
                self.facts.add_member(file, usual[1], package)

    def on_type_spec(self, node: Node, scope: Scope) -> None:
        written = field(node, "type")
        symbol = self.define(node, _KINDS.get(kind_of(written), "class"), scope.symbol)
        self.declare(scope, symbol.name, symbol.expr)
        if scope.outer is None:
            symbol.space = f"{self.package} type {symbol.name}"
            self.types[symbol.name] = symbol
        inner = scope.inner(symbol)
        symbol.type_parameters = self.type_parameters(node, inner)
        if symbol.kind != "class":
            members = self.members_of(written, inner, symbol.bases, symbol)
        else:
            under = self.visit(written, inner)
            members = {ELEMENT: ex.element(under), ITEM: ex.item(under), AWAITED: ex.awaited(under)}
        for name, value in members.items():
            self.facts.add_member(symbol, name, value)

    def on_type_alias(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "type", scope.symbol)
        symbol.value = ex.alias(self.visit_field(node, "type", scope.inner(symbol)))
        self.declare(scope, symbol.name, symbol.expr)

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "function", scope.symbol)
        self.declare(scope, symbol.name, symbol.expr)
        self.read_function(node, scope, symbol)

    def on_method_declaration(self, node: Node, scope: Scope) -> None:
        receiver = part(field(node, "receiver"))
        type_name, *variables = re.findall(r"\w+", text(field(receiver, "type"))) or [""]
        symbol = self.define(node, "method", self.types.get(type_name, scope.symbol))
        symbol.qualified_name = f"{type_name}.{symbol.name}"
        symbol.value = ex.instance(ex.top(type_name), [ex.variable(name) for name in variables])
        self.facts.publish(f"{self.package} type {type_name}", symbol.name, symbol.expr)
        outer = scope.inner()
        outer.names |= {name: ex.variable(name) for name in variables}
        outer.bind(text(field(receiver, "name")), symbol.value)
        self.read_function(node, outer, symbol)

    def on_var_spec(self, node: Node, scope: Scope) -> None:
        names = fields(node, "name")
        if scope.outer is not None:
            return self.bind_names(names, self._declared(node, scope, len(names)), scope)
        symbols = [self.define(node, "variable", scope.symbol, name) for name in names]
        inner = scope.inner(symbols[0] if symbols else None)
        for symbol, value in zip(symbols, self._declared(node, inner, len(names)), strict=False):
            symbol.value = ex.bounded(value)
            self.declare(scope, symbol.name, symbol.expr)
        return None

    on_const_spec = on_var_spec

    def _declared(self, node: Node, scope: Scope, count: int) -> list[Expr]:
        values = self.assigned_values(field(node, "value"), scope, count)
        if node.type == "const_spec":  # a bare constant repeats the line before it
            while not field(node, "value") and (earlier := node.prev_named_sibling):
                node = earlier
        written = field(node, "type")
        return [self.visit(written, scope)] * count if written else values
