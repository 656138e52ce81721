"""TypeScript's types, as the values that they describe."""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import CALL, ITEM, text
from . import functions, values
from .context import TYPE, Context, array_of, has_keyword, operands, property_name

_PREDEFINED = dict.fromkeys(("any", "unknown", "object"), UNKNOWN)
_PREDEFINED |= dict.fromkeys(("void", "never", "undefined", "null"), ex.NOTHING)
_COMPUTED: dict[str, Callable[[Expr], Expr]] = {
    "ReturnType": ex.call,
    "InstanceType": ex.call,
    "Awaited": ex.awaited,
}


def annotation(cx: Context, node: Node | None) -> Expr:
    if node is None:
        return UNKNOWN
    reader = _READERS.get(node.type)
    return reader(cx, node) if reader else UNKNOWN


def type_arguments(cx: Context, node: Node) -> list[Expr]:
    return [annotation(cx, part) for part in operands(node.child_by_field_name("type_arguments"))]


def type_parameters(cx: Context, node: Node) -> list[Expr]:
    """Bind the type parameters of `node` in `cx`."""
    variables = []
    listed = operands(node.child_by_field_name("type_parameters"))
    for parameter in listed:  # a bound may name its own parameter, or a later one
        cx.scope.names[TYPE + text(parameter.child_by_field_name("name"))] = UNKNOWN
    for parameter in listed:
        name = text(parameter.child_by_field_name("name"))
        bound = annotation(cx, parameter.child_by_field_name("constraint"))
        default = annotation(cx, parameter.child_by_field_name("value"))
        variables.append(ex.bounded(ex.variable(name, bound, default)))
        cx.scope.names[TYPE + name] = variables[-1]
    return variables


def named(cx: Context, node: Node) -> Expr:
    if node.type == "nested_type_identifier":
        first, *middle, last = "".join(text(node).split()).split(".")
        found = cx.scope.lookup(first)
        for name in [*middle, TYPE + last]:
            found = ex.member(found, name)
        return found
    return cx.scope.lookup(TYPE + text(node))


def _reference(cx: Context, node: Node) -> Expr:
    name = node.child_by_field_name("name") if node.type == "generic_type" else node
    if name is None:
        return UNKNOWN
    found, arguments = named(cx, name), type_arguments(cx, node)
    if found[0] == "variable":
        return found
    if arguments and text(name) in _COMPUTED:
        return _COMPUTED[text(name)](arguments[0])
    cx.facts.add_reference(cx.scope, name, found)
    return ex.instance(found, arguments)


def _last(cx: Context, node: Node) -> Expr:
    parts = operands(node)
    return annotation(cx, parts[-1]) if parts else UNKNOWN


def _each(cx: Context, node: Node) -> list[Expr]:
    return [annotation(cx, part) for part in operands(node)]


def _intersection(cx: Context, node: Node) -> Expr:
    parts = _each(cx, node)
    return ex.intersection(
        p for part in parts for p in (part[1] if part[0] == "intersection" else [part])
    )


def _lookup(cx: Context, node: Node) -> Expr:
    owner, key = operands(node)[0], operands(node)[-1]
    found, written = annotation(cx, owner), text(key)
    if written.startswith(("'", '"')):
        return ex.member(found, written[1:-1])
    return ex.item(found, int(written) if written.isdecimal() else None)


def _conditional(cx: Context, node: Node) -> Expr:
    inner = cx.block()
    for side in ("left", "right"):
        annotation(inner, node.child_by_field_name(side))
    branches = (node.child_by_field_name(side) for side in ("consequence", "alternative"))
    return ex.union(annotation(inner, branch) for branch in branches)


def _infer(cx: Context, node: Node) -> Expr:
    for name in operands(node)[:1]:
        cx.scope.names[TYPE + text(name)] = UNKNOWN
    return UNKNOWN


def _query(cx: Context, node: Node) -> Expr:
    parts = operands(node)
    found = values.value(cx, parts[0]) if parts else UNKNOWN
    return ex.awaited(found) if text(node).endswith(")") else found  # `typeof import("x")`


def _imported(cx: Context, node: Node) -> Expr:
    """`import("x").Name`"""
    module = ex.awaited(values.value(cx, node.child_by_field_name("object")))
    return ex.instance(ex.member(module, TYPE + text(node.child_by_field_name("property"))))


def _object(cx: Context, node: Node) -> Expr:
    members: dict[str, Expr] = {}
    for child in operands(node):
        name, found = member_signature(cx, child)
        if name in members and members[name][0] == found[0] == "function":
            found = ex.function(*members[name][1], *found[1])
        members[name] = found
    return ex.record(members)


def member_signature(cx: Context, node: Node) -> tuple[str, Expr]:
    """The name and the type of one member of an interface or object type."""
    name = property_name(node.child_by_field_name("name"))
    if node.type in ("property_signature", "index_signature"):
        declared = annotation(cx, node.child_by_field_name("type"))
        return (name if node.type == "property_signature" else ITEM), declared
    signature = functions.signature(cx.block(), node)
    if has_keyword(node, "get"):
        return name, signature[3]
    return name or CALL, ex.function(signature)


_READERS: dict[str, Callable[[Context, Node], Expr]] = {
    "type_identifier": _reference,
    "nested_type_identifier": _reference,
    "generic_type": _reference,
    "predefined_type": lambda cx, node: _PREDEFINED.get(text(node), ex.OUTSIDE),
    "literal_type": lambda cx, node: _PREDEFINED.get(text(node), ex.OUTSIDE),
    "template_literal_type": lambda cx, node: ex.OUTSIDE,
    "this_type": lambda cx, node: cx.scope.lookup(TYPE + "this"),
    "union_type": lambda cx, node: ex.union(_each(cx, node)),
    "intersection_type": _intersection,
    "array_type": lambda cx, node: array_of(_last(cx, node)),
    "tuple_type": lambda cx, node: ex.tuple_of(_each(cx, node)),
    "rest_type": lambda cx, node: ex.element(_last(cx, node)),
    "function_type": lambda cx, node: ex.function(functions.signature(cx.block(), node)),
    "constructor_type": lambda cx, node: ex.function(functions.signature(cx.block(), node)),
    "type_predicate": lambda cx, node: ex.predicate(_last(cx, node)),
    "object_type": _object,
    "lookup_type": _lookup,
    "conditional_type": _conditional,
    "infer_type": _infer,
    "type_query": _query,
    "member_expression": _imported,
    **dict.fromkeys(
        (
            "type_annotation",
            "opting_type_annotation",
            "omitting_type_annotation",
            "adding_type_annotation",
            "type_predicate_annotation",
            "asserts_annotation",
            "asserts",
            "constraint",
            "default_type",
            "parenthesized_type",
            "readonly_type",
            "optional_type",
            "required_parameter",
            "optional_parameter",
        ),
        _last,
    ),
}
