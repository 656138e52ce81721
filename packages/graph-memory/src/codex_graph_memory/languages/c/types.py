"""The names, types and declarators of C and C++."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import Facts, Scope, text
from ..syntax import child, field, fields, has_word, kind_of, last_part, part, parts
from ..typed import TypedWalker, primitive
from ..walker import TYPE, Parameter

_MAX_DEPTH = 20


class Declared(NamedTuple):
    name: Node | None
    type: Expr  # of a function, what it returns
    function: Node | None  # the declarator with the parameters, if this is a function


def pointer_to(value: Expr) -> Expr:
    """`awaited` follows it, and a smart pointer or an iterator too."""
    return ex.builtin(TYPE + "*", value)


def segments_of(name: Node | None) -> list[Node]:
    segments: list[Node] = []
    while name and name.type == "qualified_identifier" and len(segments) < _MAX_DEPTH:
        segments += fields(name, "scope")
        name = field(name, "name")
    return [*segments, name] if name else segments


def word(segment: Node | None) -> str:
    """A name without its template arguments."""
    if kind_of(segment) == "operator_cast":
        return "operator " + text(field(segment, "type"))
    return text(field(segment, "name") if field(segment, "arguments") else segment)


class CTypes(TypedWalker):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        # For each namespace, the names in it that no other file can see.
        self.private: dict[str, dict[str, Expr]] = {}

    # Names

    def named(self, node: Node | None, scope: Scope, prefix: str) -> Expr:
        """What a name stands for, among the names with `prefix`."""
        segments = segments_of(node)
        if not segments:
            return UNKNOWN
        *outer, name = [word(each) for each in segments]
        if outer[:1] == ["std"]:
            return ex.prelude(prefix + name) if len(outer) == 1 else ex.OUTSIDE
        if own := self.private.get("".join(f"::{each}" for each in outer), {}).get(prefix + name):
            return own if outer else scope.lookup(prefix + name)
        keys = [*(TYPE + each for each in outer), prefix + name]
        is_global = kind_of(child(node, 0)) == "::"
        found = ex.top(keys[0]) if is_global else scope.lookup(keys[0])
        for key in keys[1:]:
            found = ex.member(found, key)
        return found

    def template_arguments(self, name: Node | None, scope: Scope) -> list[Expr]:
        written = [field(last, "arguments") for last in segments_of(name)[-1:]]
        return self.visit_all([each for node in written for each in parts(node)], scope)

    # Types

    def type_of(self, node: Node | None, scope: Scope) -> Expr:
        if node and node.type == "dependent_type":
            node = part(node)
        if kind_of(node) not in ("type_identifier", "template_type", "qualified_identifier"):
            return self.visit(node, scope)
        named = self.refer(scope, node, self.named(node, scope, TYPE))
        return ex.instance(named, self.template_arguments(node, scope))

    def on_primitive_type(self, node: Node, scope: Scope) -> Expr:
        return primitive(text(node))

    on_sized_type_specifier = on_primitive_type

    def on_type_descriptor(self, node: Node, scope: Scope) -> Expr:
        base = self.type_of(field(node, "type"), scope)
        return self.declared(field(node, "declarator"), base).type

    def declared(self, node: Node | None, base: Expr) -> Declared:
        """Read a declarator from the outside in."""
        function = None
        for _ in range(_MAX_DEPTH):
            if node is None or not node.type.endswith("_declarator") or "binding" in node.type:
                break
            if "function" in node.type:
                function = node
            elif "pointer" in node.type or "array" in node.type:
                if function:
                    base, function = ex.function(ex.signature([], base)), None
                elif base is not UNKNOWN:  # `auto*` says no more than `auto`
                    base = pointer_to(base)
            is_wrapper = "reference" in node.type or "parenthesized" in node.type
            node = last_part(node) if is_wrapper else field(node, "declarator")
        if casts := [each for each in segments_of(node) if each.type == "operator_cast"]:
            function = field(casts[0], "declarator")
        return Declared(node, base, function)

    def parameters(self, function: Node | None, scope: Scope) -> list[Parameter]:
        written = field(function, "parameters")
        found = []
        for each in parts(written):
            if text(each) == "void":
                continue
            base = self.type_of(field(each, "type"), scope)
            name, declared, _ = self.declared(field(each, "declarator"), base)
            optional, variadic = each.type.startswith("optional"), each.type.startswith("variadic")
            name = each if each.type == "identifier" else name
            found.append(Parameter(text(name), declared, optional, variadic))
        return [*found, Parameter("", variadic=True)] if has_word(written, b"...") else found
