"""Python's calls, and the few that mean something to a type checker, such as `super()`."""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import text
from . import values
from .annotations import annotation, last_name, operands
from .context import Context


def call(cx: Context, node: Node) -> Expr:
    function, given = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if function is None or given is None:
        return UNKNOWN
    callee, name = values.path(cx, function)
    if name in _SPECIAL_CALLS and (special := _SPECIAL_CALLS[name](cx, function, operands(given))):
        return special
    if not name and function.type == "subscript":  # `Box[int]()`
        function = function.named_children[0]
        name = last_name(function) if last_name(function)[:1].isupper() else ""
    if name and name != "__class__":
        record(cx, function, callee, name)
    if values.is_constant(cx, given):
        arguments = [ex.OUTSIDE] * given.named_child_count
    else:
        nodes = given.named_children if given.type == "argument_list" else [given]
        arguments = _arguments(cx, callee, nodes)
    return UNKNOWN if callee is UNKNOWN else ex.call(callee, arguments)


def record(cx: Context, function: Node, callee: Expr, name: str) -> None:
    cx.facts.uses.append(
        ("calls", cx.scope.symbol.key, values.last_line(function), name, callee, None)
    )


def _arguments(cx: Context, callee: Expr, nodes: list[Node]) -> list[Expr]:
    """The positional arguments, then the others, which count for choosing an overload."""
    arguments: list[Expr] = []
    for node in nodes:
        kind = node.type
        if kind == "keyword_argument":
            values.value(cx, node.child_by_field_name("value"))
            arguments.append(ex.OUTSIDE)
        elif kind == "lambda":
            wanted = ex.expected(callee, arguments, len(arguments))
            arguments.append(values.lambda_value(cx, node, wanted))
        elif kind != "comment":
            arguments.append(values.value(cx, node))
    return arguments


def _super(cx: Context, function: Node, nodes: list[Node]) -> Expr | None:
    attributes = cx.enclosing_class()
    if function.type != "identifier" or attributes is None:
        return None
    if nodes and last_name(nodes[0]) != attributes.owner.name:
        return UNKNOWN
    return ex.parent(attributes.owner.key)


def _type(cx: Context, function: Node, nodes: list[Node]) -> Expr | None:
    if function.type == "identifier" and len(nodes) == 1:
        return ex.class_of(values.value(cx, nodes[0]))
    return None


def _is_from_typing(cx: Context, function: Node) -> bool:
    found = cx.scope.lookup(text(function).partition(".")[0])
    if found[0] == "top":
        found = cx.facts.members[""].get(found[1], found)
    while found[0] in ("member", "union"):
        found = found[1] if found[0] == "member" else found[1][0]
    return found in (ex.module("typing"), ex.module("typing_extensions"))


def _cast(cx: Context, function: Node, nodes: list[Node]) -> Expr | None:
    if len(nodes) != 2 or not _is_from_typing(cx, function):
        return None
    values.value(cx, nodes[1])
    return annotation(cx, nodes[0])


def _type_variable(cx: Context, function: Node, nodes: list[Node]) -> Expr | None:
    if not nodes or nodes[0].type != "string":
        return None
    keywords = {
        text(node.child_by_field_name("name")): node.child_by_field_name("value")
        for node in nodes
        if node.type == "keyword_argument"
    }
    bound, default = (annotation(cx, keywords.get(name)) for name in ("bound", "default"))
    return ex.variable(text(nodes[0])[1:-1], bound, default)


def _new_type(cx: Context, function: Node, nodes: list[Node]) -> Expr | None:
    return ex.alias(annotation(cx, nodes[1])) if len(nodes) == 2 else None


_SPECIAL_CALLS: dict[str, Callable[[Context, Node, list[Node]], Expr | None]] = {
    "super": _super,
    "type": _type,
    "cast": _cast,
    "TypeVar": _type_variable,
    "NewType": _new_type,
}
