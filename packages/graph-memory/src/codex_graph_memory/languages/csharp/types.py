"""C#'s types and qualified names."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import NOTHING, UNKNOWN, Expr
from ...facts import Scope, text
from ..syntax import field, kind_of, part, parts
from ..typed import TypedWalker, primitive
from ..walker import TYPE, array_of

_KEYWORDS = {
    "String": "string",
    "Object": "object",
    "Boolean": "bool",
    "Int32": "int",
    "Int64": "long",
    "Double": "double",
}
_MAX_TYPE_DEPTH = 20


def type_key(name: str, arity: int) -> str:
    """`Result` and `Result<T>` are different types."""
    return f"{TYPE}{name}`{arity}" if arity else TYPE + _KEYWORDS.get(name, name)


class CSharpTypes(TypedWalker):
    def type_of(self, node: Node | None, scope: Scope, depth: int = 0) -> Expr:
        if node is None or node.type == "implicit_type" or depth > _MAX_TYPE_DEPTH:
            return UNKNOWN
        if node.type == "predefined_type":
            return primitive(text(node))
        if inner := field(node, "type"):
            declared = self.type_of(inner, scope, depth + 1)
            return array_of(declared) if node.type == "array_type" else declared
        if node.type == "tuple_type":
            return ex.tuple_of(self.type_of(each, scope, depth + 1) for each in parts(node))
        name = field(node, "name") or node
        arguments = [self.type_of(each, scope, depth + 1) for each in type_arguments(name)]
        if text(word_of(name)) == "Func" and arguments:
            return ex.function(ex.signature(arguments[:-1], arguments[-1]))
        if text(word_of(name)) in ("Action", "Predicate"):
            return ex.function(ex.signature(arguments, NOTHING))
        return ex.instance(self.refer(scope, node, self.named(node, scope)), arguments)

    def named(self, node: Node | None, scope: Scope) -> Expr:
        """The type or namespace with a name that may be qualified."""
        names = []
        while node and node.type in ("qualified_name", "alias_qualified_name"):
            names.append(field(node, "name"))
            node = field(node, "qualifier") or field(node, "alias")
        found = ex.space("") if text(node) == "global" else scope.lookup(key_of(node))
        for name in reversed(names[:_MAX_TYPE_DEPTH]):
            found = ex.member(found, key_of(name))
        is_standard = names and text(node) == "System"
        return ex.first(found, ex.prelude(key_of(names[0]))) if is_standard else found


def word_of(name: Node | None) -> Node | None:
    return part(name) if kind_of(name) == "generic_name" else name


def type_arguments(name: Node | None) -> list[Node]:
    return parts(part(name, "type_argument_list"))


def key_of(name: Node | None) -> str:
    return type_key(text(word_of(name)), len(type_arguments(name)))
