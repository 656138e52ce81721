"""Python's assignments: giving values to names, attributes and patterns."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import Symbol, text
from . import values
from .annotations import annotation, last_name, operands
from .context import Attributes, Context

_PATTERNS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"})
_WRAPPED = frozenset({"as_pattern_target", "parenthesized_expression"})
_STARRED = frozenset({"list_splat_pattern", "list_splat"})


def assignment(cx: Context, node: Node) -> Expr:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    written = node.child_by_field_name("type")
    if left is None:
        return UNKNOWN
    if right is not None and not cx.receiver and _is_alias(cx, left, written, right):
        held = ex.alias(annotation(cx, right))
    else:
        held = values.value(cx, right)
        if written is not None and (declared := annotation(cx, written)) is not UNKNOWN:
            _declare(cx, left, declared)
    if right is not None:
        assign(cx, left, held)
    return held


def _is_alias(cx: Context, left: Node, written: Node | None, right: Node) -> bool:
    if written is not None:
        return last_name(written).strip("'\"") == "TypeAlias"
    if not cx.is_module or right.type not in ("subscript", "binary_operator"):
        return False
    if right.type == "binary_operator" and text(right.child_by_field_name("operator")) != "|":
        return False
    name = text(left).lstrip("_")
    return name[:1].isupper() and not name.isupper() and "(" not in text(right)


def _declare(cx: Context, left: Node, declared: Expr) -> None:
    if left.type == "identifier":
        name = text(left)
        cx.declared[name] = declared
        if cx.is_module:
            _variable(cx, left).value = ex.bounded(declared)
        elif cx.is_class and cx.attributes:
            cx.attributes.declare(name, declared)
        else:
            cx.bind(name, declared)
    elif attributes := _own_attributes(cx, left):
        attributes.declare(text(left.child_by_field_name("attribute")), declared)


def assign(cx: Context, target: Node | None, held: Expr) -> None:
    if target is None:
        return
    held = ex.bounded(held)
    if target.type == "identifier":
        _assign_name(cx, target, held)
    elif target.type == "attribute":
        _assign_attribute(cx, target, held)
    elif parts := _unpack(target, held):
        for part, part_value in parts:
            assign(cx, part, part_value)
    else:
        values.value(cx, target)


def bind_local(cx: Context, target: Node | None, held: Expr) -> None:
    """Bind names that never become a module's or a class's, such as a loop's."""
    if target is not None and target.type == "identifier":
        cx.bind(text(target), held)
    elif target is not None:
        for part, part_value in _unpack(target, held):
            bind_local(cx, part, part_value)


def _unpack(target: Node, held: Expr) -> list[tuple[Node, Expr]]:
    parts = operands(target)
    if target.type in _WRAPPED:
        return [(part, held) for part in parts]
    if target.type in _STARRED:
        return [(part, ex.builtin("list", held)) for part in parts]
    if target.type not in _PATTERNS:
        return []
    if held is UNKNOWN or any(part.type in _STARRED for part in parts):
        each = UNKNOWN if held is UNKNOWN else ex.item(held)
        return [(part, each) for part in parts]
    return [(part, ex.item(held, position)) for position, part in enumerate(parts)]


def _assign_name(cx: Context, node: Node, held: Expr) -> None:
    name = text(node)
    declared = cx.declared.get(name)
    if cx.is_module:
        _assign_global(cx, node, held, declared)
        return
    if name in cx.globals and (variable := cx.module().variables.get(name)):
        if name not in cx.module().declared:
            variable.value = ex.bounded(ex.union([variable.value, held]))
    elif cx.is_class and cx.attributes:
        is_member = cx.attributes.is_enum and not name.startswith("_")
        cx.attributes.assign(name, ex.instance(cx.attributes.owner.expr) if is_member else held)
    cx.bind_bounded(name, held if declared is None else ex.assigned(declared, held))


def _assign_global(cx: Context, node: Node, held: Expr, declared: Expr | None) -> None:
    name = text(node)
    earlier = cx.scope.names.get(name)
    if earlier is not None and name not in cx.variables:
        # `f = decorate(f)`, or a fallback for a failed import: the first meaning still counts.
        cx.bind(name, ex.union([earlier, held]))
        return
    is_first = name not in cx.variables
    variable = _variable(cx, node)
    if declared is None:
        variable.value = ex.bounded(held if is_first else ex.union([variable.value, held]))
    cx.bind(name, variable.expr if is_first or declared else held)


def _variable(cx: Context, node: Node) -> Symbol:
    name = text(node)
    if name not in cx.variables:
        statement = node.parent or node
        symbol = cx.facts.define(name, "variable", cx.facts.file, statement, node)
        symbol.head = symbol.head.partition(" =")[0]
        cx.variables[name] = symbol
        cx.facts.add_member(cx.facts.file, name, symbol.expr)
    return cx.variables[name]


def _assign_attribute(cx: Context, target: Node, held: Expr) -> None:
    owner = values.value(cx, target.child_by_field_name("object"))
    name = text(target.child_by_field_name("attribute"))
    if attributes := _own_attributes(cx, target):
        attributes.assign(name, held)
    cx.forget_paths(text(target))
    cx.refine(text(target), ex.assigned(ex.member(owner, name), held))


def _own_attributes(cx: Context, target: Node) -> Attributes | None:
    """The class, if `target` is `self.name` in one of its methods."""
    is_own = (
        target.type == "attribute" and text(target.child_by_field_name("object")) == cx.receiver
    )
    return cx.attributes if is_own else None
