"""Rust's `mod`, `use` and `extern crate`."""

from __future__ import annotations

import re

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import Expr
from ...facts import Scope, text
from ..syntax import field, kind_of, part, parts
from ..walker import TYPE
from .code import RustCode
from .paths import MACRO, module_of, segments_of

_PATH = re.compile(r'#\[path\s*=\s*"([^"]+)"')


class RustImports(RustCode):
    def declare(self, scope: Scope, name: str, value: Expr) -> None:
        if is_module(scope):
            self.facts.add_member(scope.symbol, name, value)
        else:
            scope.bind(name, value)

    def on_mod_item(self, node: Node, scope: Scope) -> None:
        name, body = text(field(node, "name")), field(node, "body")
        if body:
            symbol = self.define(node, "namespace", scope.symbol)
            self.declare(scope, TYPE + name, symbol.expr)
            # A module sees none of the names around it.
            self.visit_later(body, Scope(symbol, self.facts.scope, symbol.expr))
            return
        inline = module_of(scope.symbol)
        within = inline.qualified_name.replace(".", "/") + "/" if inline.key else ""
        path = _PATH.search(attributes_of(node))
        module = ex.module(f"path {path[1]}" if path else f"mod {within}{name}")
        self.declare(scope, TYPE + name, module)
        self.facts.add_import(node, name, module)

    def on_declaration_list(self, node: Node, scope: Scope) -> None:
        self.visit_statements(node, scope)

    def on_extern_crate_declaration(self, node: Node, scope: Scope) -> None:
        name = text(field(node, "name"))
        self.facts.add_import(node, name, ex.module(f"extern {name}"))
        if alias := field(node, "alias"):
            self.declare(scope, TYPE + text(alias), ex.module(f"extern {name}"))

    def on_use_declaration(self, node: Node, scope: Scope) -> None:
        waiting: list[tuple[list[Node], Node | None]] = [([], field(node, "argument"))]
        for before, tree in waiting:
            kind = kind_of(tree)
            if kind in ("scoped_use_list", "use_list"):
                path = before[:20] + segments_of(field(tree, "path"))
                waiting += [(path, each) for each in parts(field(tree, "list") or tree)]
            elif kind == "use_wildcard":
                self._open(node, before + segments_of(part(tree)), scope)
            else:
                path = before + segments_of(field(tree, "path") if field(tree, "alias") else tree)
                names_module = len(path) > 1 and path[-1].type == "self"
                self._use(path[:-1] if names_module else path, field(tree, "alias"), scope)

    def _open(self, node: Node, path: list[Node], scope: Scope) -> None:
        source = self.follow(path, scope, TYPE)
        self.facts.add_import(node, "::".join(map(text, path)), source)
        if is_module(scope):
            self.facts.open(scope.symbol, source)
        else:
            scope.implicit = ex.intersection(filter(None, [source, scope.implicit]))

    def _use(self, path: list[Node], alias: Node | None, scope: Scope) -> None:
        if not path:
            return
        name = text(path[-1])
        values = {prefix: self.follow(path, scope, prefix) for prefix in (TYPE, "", MACRO)}
        written = "::".join(map(text, path[:-1])) or name
        source = self.follow(path[:-1] or path, scope, TYPE)
        self.facts.add_import(path[-1], written, source, name, ex.first(*values.values()))
        if alias or len(path) > 1:
            for prefix, value in values.items():
                self.declare(scope, prefix + (text(alias) or name), value)


def is_module(scope: Scope) -> bool:
    return scope.outer is None or scope.implicit == scope.symbol.expr


def attributes_of(item: Node) -> str:
    found = ""
    above = item.prev_named_sibling
    while above and above.type in ("attribute_item", "line_comment"):
        found += text(above) if above.type == "attribute_item" else ""
        above = above.prev_named_sibling
    return found
