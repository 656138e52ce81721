"""Rust's paths and types."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import Scope, Symbol, text
from ..syntax import field, last_part, parts
from ..walker import TYPE, Walker, all_of, class_named, with_arguments

FIELD = "field "
MACRO = "macro "

_SCOPED = ("scoped_identifier", "scoped_type_identifier")
_MAX_SEGMENTS = 20
# Bounds that bring no methods worth following.
_MARKERS = frozenset({"Send", "Sync", "Sized", "Copy", "Clone", "Debug", "Unpin"})


def module_of(symbol: Symbol) -> Symbol:
    while symbol.parent is not None and symbol.kind != "namespace":
        symbol = symbol.parent
    return symbol


def segments_of(path: Node | None) -> list[Node]:
    segments: list[Node] = []
    while path and path.type in _SCOPED and len(segments) < _MAX_SEGMENTS:
        segments += filter(None, [field(path, "name")])
        path = field(path, "path")
    return ([path] if path else []) + segments[::-1]


def vector_of(element: Expr) -> Expr:
    return ex.builtin(TYPE + "Vec", element)


class RustPaths(Walker):
    def follow(self, segments: list[Node], scope: Scope, prefix: str) -> Expr:
        """What a path leads to. Its last segment is among the names with this prefix."""
        if not segments:
            return UNKNOWN
        start, *rest = segments
        module = module_of(scope.symbol)
        found = self._start(start, scope, TYPE if rest else prefix)
        for position, segment in enumerate(segments):
            if segment.type == "super":
                module, found = _above(module, found)
            elif position:
                is_last = position == len(rest)
                found = ex.member(found, (prefix if is_last else TYPE) + text(segment))
        return found

    def _start(self, node: Node, scope: Scope, prefix: str) -> Expr:
        name = text(node)
        if node.type in ("self", "super"):
            return module_of(scope.symbol).expr
        if name in ("crate", "$crate"):
            return ex.module("crate")
        if node.type not in ("identifier", "type_identifier"):
            return class_named(self.visit(node, scope))
        if name == "Self":
            return scope.lookup(TYPE + name)
        found = scope.lookup(prefix + name)
        if prefix == TYPE and name.islower():
            return ex.first(found, ex.module(f"extern {name}"))
        return found

    def on_type_identifier(self, node: Node | None, scope: Scope) -> Expr:
        return ex.instance(self.refer(scope, node, self.follow(segments_of(node), scope, TYPE)))

    on_scoped_type_identifier = on_type_identifier

    def on_primitive_type(self, node: Node, scope: Scope) -> Expr:
        return ex.builtin(TYPE + text(node))

    def on_generic_type(self, node: Node, scope: Scope) -> Expr:
        written = [each for each in parts(field(node, "type_arguments")) if each.type != "lifetime"]
        named = self.on_type_identifier(field(node, "type"), scope)
        return with_arguments(named, self.visit_all(written, scope))

    on_generic_type_with_turbofish = on_generic_type

    def on_qualified_type(self, node: Node, scope: Scope) -> Expr:
        return ex.intersection(self.visit_all(parts(node), scope))

    def on_array_type(self, node: Node, scope: Scope) -> Expr:
        return vector_of(self.visit_field(node, "element", scope))

    def on_tuple_type(self, node: Node, scope: Scope) -> Expr:
        return ex.tuple_of(self.visit_all(parts(node), scope))

    def on_bounded_type(self, node: Node, scope: Scope) -> Expr:
        return all_of(self.visit_all(self.bounds(node), scope))

    def bounds(self, node: Node | None) -> list[Node]:
        return [b for b in parts(node) if b.type != "lifetime" and text(b) not in _MARKERS]

    def on_function_type(self, node: Node, scope: Scope) -> Expr:
        parameters = self.visit_all(parts(field(node, "parameters")), scope)
        return ex.function(ex.signature(parameters, self.visit_field(node, "return_type", scope)))

    def on_type_binding(self, node: Node, scope: Scope) -> Expr:
        return self.visit(last_part(node), scope)

    def type_parameters(self, node: Node, scope: Scope) -> list[Expr]:
        declared = parts(field(node, "type_parameters"), "type_parameter")
        bounds = {
            text(field(each, "name")): self.bounds(field(each, "bounds")) for each in declared
        }
        for clause in parts(node, "where_clause"):
            for each in parts(clause):
                bounds.get(text(field(each, "left")), []).extend(self.bounds(field(each, "bounds")))
        return self.bind_type_parameters(scope, bounds)


def _above(module: Symbol, found: Expr) -> tuple[Symbol, Expr]:
    """One `super`. Every file names its parent, so that a second one can go on from there."""
    if module.parent is None:
        return module, ex.member(found, TYPE + "super")
    above = module_of(module.parent)
    return above, above.expr
