"""TypeScript's destructuring patterns and assignments."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import STATIC, Symbol, text
from . import functions, values
from .context import TYPE, WHOLE, Context, operands, property_name

_NAMES = ("identifier", "shorthand_property_identifier_pattern")


def unpack(cx: Context | None, node: Node | None, held: Expr) -> Iterator[tuple[Node, Expr]]:
    """The names in a pattern, each with its part of `held`. Defaults are walked, given a `cx`."""
    if node is None:
        return
    kind = node.type
    if kind in _NAMES:
        yield node, held
    elif kind in ("assignment_pattern", "object_assignment_pattern"):
        default = values.value(cx, node.child_by_field_name("right")) if cx else UNKNOWN
        either = default if held is UNKNOWN else ex.first(held, default)
        yield from unpack(cx, node.child_by_field_name("left"), either)
    elif kind == "object_pattern":
        for part in operands(node):
            key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
            is_whole = part.type == "rest_pattern" or held is UNKNOWN
            found = held if is_whole else ex.member(held, property_name(key))
            yield from unpack(cx, part.child_by_field_name("value") or part, found)
    elif kind == "array_pattern":
        position = 0
        for part in node.children:
            position += part.type == ","
            is_whole = part.type == "rest_pattern" or held is UNKNOWN
            yield from unpack(cx, part, held if is_whole else ex.item(held, position))
    elif kind == "rest_pattern":
        yield from unpack(cx, node.named_child(0), held)


def bind(cx: Context, node: Node | None, held: Expr) -> None:
    for name, part in unpack(cx, node, held):
        cx.scope.bind(text(name), part)


def assignment(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None or right is None:
        return UNKNOWN
    if left.type == "member_expression":
        return _assign_member(cx, node, left, right)
    if left.type != "identifier":
        values.value(cx, left)
        return values.value(cx, right)
    name = text(left)
    held = values.value(cx, right, cx.scope.lookup(name))
    scope = cx.local(name)
    if scope is not None and _is_open(scope.names[name]):
        scope.bind(name, ex.union([scope.names[name], held]))
    elif scope is None and (variable := cx.file.top.get(name)) and _is_open(variable.value):
        variable.value = ex.bounded(ex.union([variable.value, held]))
    return held


def _is_open(value: Expr) -> bool:
    """Whether a variable began with neither a type nor a value, and so takes what it is given."""
    return value is ex.NOTHING or (value[0] == "union" and value[1][0] is ex.NOTHING)


def _assign_member(cx: Context, node: Node, left: Node, right: Node) -> Expr:
    name_node = left.child_by_field_name("property") or left
    name, written = text(name_node), text(left.child_by_field_name("object"))
    if text(left) == "module.exports":
        return _assign_exports(cx, node, right)
    owner, this, key = _owner(cx, written, name)
    if owner is None:
        target = values.path(cx, left)
        held = values.value(cx, right, target)
        if written == "this" and cx.body.fields_of is not None:
            cx.facts.members.setdefault(cx.body.fields_of.key, {}).setdefault(name, ex.NOTHING)
            _widen(cx.facts.members[cx.body.fields_of.key], name, held)
        return held
    if right.type in functions.FUNCTION_VALUES:
        is_export = owner is cx.file.exports
        parent, kind = (cx.facts.file, "function") if is_export else (owner, "method")
        symbol = cx.facts.define(name, kind, parent, node, name_node)
        functions.define(cx, symbol, right, this=this, fields_of=None if is_export else owner)
        held = symbol.expr
    else:
        held = values.value(cx, right)
    if owner.kind == "variable":
        owner.value = ex.intersection([ex.record({name: ex.bounded(held)}), *_parts(owner.value)])
    else:
        cx.facts.add_member(owner, key, held)
    return held


def _parts(value: Expr) -> list[Expr]:
    return list(value[1]) if value[0] == "intersection" else [value]


def _widen(fields: dict[str, Expr], name: str, held: Expr) -> None:
    if _is_open(fields[name]):
        fields[name] = ex.bounded(ex.union([fields[name], held]))


def _owner(cx: Context, written: str, name: str) -> tuple[Symbol | None, Expr, str]:
    """Whom `written.name = ...` gives a new member, what `this` is in it, and the member's key."""
    if written in ("exports", "module.exports"):
        return cx.file.exports, UNKNOWN, name
    base = written.removesuffix(".prototype")
    form, *parts = cx.scope.lookup(base)
    owner = None
    if form in ("top", "symbol"):
        owner = (cx.file.top if form == "top" else cx.file.functions).get(parts[0])
    if owner is None or (owner.kind == "variable" and cx.container is None):
        return None, UNKNOWN, name
    if owner.kind == "variable":
        return (owner if base == written else None), owner.expr, name
    if base == written:
        return owner, owner.expr, STATIC + name
    return owner, ex.this(owner.key), name


def _assign_exports(cx: Context, node: Node, right: Node) -> Expr:
    if right.type in functions.FUNCTION_VALUES and not right.child_by_field_name("name"):
        symbol = cx.facts.define("exports", "function", cx.scope.symbol, node)
        functions.define(cx, symbol, right)
        held = symbol.expr
    else:
        held = values.value(cx, right)
    export_whole(cx, held)
    return held


def export_whole(cx: Context, held: Expr) -> None:
    holder = cx.facts.hide(cx.facts.file)
    holder.value = ex.bounded(held, values.LARGEST_OBJECT)
    cx.facts.add_member(cx.file.exports, WHOLE, holder.expr)
    cx.facts.add_member(cx.file.exports, TYPE + "default", holder.expr)
    cx.facts.open(cx.file.exports, holder.expr)
