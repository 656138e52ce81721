"""TypeScript's expressions: what each evaluates to, and the calls and references within it.

`wanted` is the type that the surroundings expect, from which a callback's parameters get theirs.
"""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import CONSTRUCTOR, text
from . import classes, functions, imports, narrowing, patterns, types
from .context import Context, array_of, has_keyword, operands, property_name

LARGEST_OBJECT = 10_000

_LITERALS = dict.fromkeys(("string", "number", "true", "false", "regex"), ex.OUTSIDE)
_LITERALS |= {"null": ex.NOTHING, "undefined": ex.NOTHING, "comment": UNKNOWN}
_TAKE_THEIR_TYPE = frozenset(
    {"arrow_function", "function_expression", "object", "ternary_expression"}
)
_NAMES = ("identifier", "shorthand_property_identifier", "this", "super")
_SAMPLED_ITEMS = 6


def value(cx: Context, node: Node | None, wanted: Expr | None = None) -> Expr:
    if node is None:
        return UNKNOWN
    kind = node.type
    if kind in _LITERALS:
        return _LITERALS[kind]
    return _READERS.get(kind, _other)(cx, node, wanted)


def _other(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    for child in node.named_children:
        value(cx, child)
    return UNKNOWN


def _used(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    """A name or member whose value is used for something other than calling it."""
    found = path(cx, node)
    if found[0] in ("top", "symbol") or (found[0] == "member" and found[1] is not UNKNOWN):
        cx.facts.add_reference(cx.scope, node.child_by_field_name("property") or node, found)
    return found


def path(cx: Context, node: Node) -> Expr:
    """Like `value`, but a name or member does not count as a reference."""
    if node.type in _NAMES:
        return cx.scope.lookup(text(node))
    if node.type != "member_expression":
        return value(cx, node)
    owner = value(cx, node.child_by_field_name("object"))
    name = text(node.child_by_field_name("property"))
    if name in cx.file.narrowed and (scope := cx.local(text(node))):
        return scope.names[text(node)]
    if name == "prototype":
        return ex.instance(owner)
    return ex.class_of(owner) if name == "constructor" else cx.facts.member(owner, name)


def _call(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
    given = node.child_by_field_name("arguments")
    if function is None:
        return _other(cx, node, None)
    if loaded := imports.loaded_module(cx, function, given):
        return loaded
    is_awaited = function.type == "await_expression"  # how the grammar reads `await f<T>()`
    while function.type in ("non_null_expression", "await_expression") and function.named_children:
        function = function.named_children[0]
    callee = path(cx, function)
    if function.type == "super":
        callee = ex.member(callee, CONSTRUCTOR)
    name = function.child_by_field_name("property") or function
    if name != function or (function.type in _NAMES and function.type != "this"):
        cx.facts.add_call(cx.scope, name, callee)
    nodes = operands(given) if given is None or given.type == "arguments" else [given]
    arguments = _arguments(cx, callee, nodes)
    if callee is UNKNOWN:
        return UNKNOWN
    if callee[0] == "member" and callee[2] in ("bind", "call", "apply"):
        owner: Expr = callee[1]
        plain = ex.call(callee, arguments)
        return ex.first(plain, owner if callee[2] == "bind" else ex.call(owner, arguments[1:]))
    result = ex.call(callee, arguments, types.type_arguments(cx, node))
    return ex.awaited(result) if is_awaited else result


def _arguments(cx: Context, callee: Expr, nodes: list[Node]) -> list[Expr]:
    """Plain arguments go first, since they may settle the types of a callback's parameters."""
    waits = [node.type in _TAKE_THEIR_TYPE for node in nodes]
    arguments = [UNKNOWN if wait else value(cx, n) for n, wait in zip(nodes, waits, strict=True)]
    for position, node in enumerate(nodes):
        if waits[position]:
            wanted = None if callee is UNKNOWN else ex.expected(callee, arguments, position)
            arguments[position] = value(cx, node, wanted)
    return arguments


def _jsx(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    """`<Button />` calls Button."""
    name = node.child_by_field_name("name")
    props = None
    if name is not None and (name.type == "member_expression" or not text(name)[:1].islower()):
        component = path(cx, name)
        cx.facts.add_call(cx.scope, name.child_by_field_name("property") or name, component)
        props = ex.parameter(component, 0)
    for attribute in node.children_by_field_name("attribute"):
        key, *given = (
            operands(attribute) if attribute.type == "jsx_attribute" else [None, attribute]
        )
        for part in given:
            value(cx, part, props and ex.member(props, text(key)))
    return ex.OUTSIDE


def _object(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    members: dict[str, Expr] = {}
    parts = [ex.record(members)]
    is_argument = wanted is not None and wanted[0] == "expected"
    this = None
    for child in operands(node):
        key = child.child_by_field_name("key") or child.child_by_field_name("name") or child
        name = property_name(key)
        given = child if child.type == "method_definition" else child.child_by_field_name("value")
        member_type = wanted and ex.member(wanted, name)
        if key.type == "computed_property_name":
            value(cx, key)
        if child.type == "spread_element":
            parts.append(_inner(cx, child, None))
        elif given is None:
            members[name] = value(cx, child)
        elif given == child or (given.type in functions.FUNCTION_VALUES and not is_argument):
            this = this or cx.facts.hide(cx.scope.symbol)
            kind = "property" if has_keyword(child, "get") else "method"
            symbol = cx.facts.define(name, kind, cx.scope.symbol, child, key)
            functions.define(cx, symbol, given, member_type, this.expr)
            if not has_keyword(child, "set"):
                members[name] = symbol.expr
        else:
            members[name] = ex.bounded(value(cx, given, member_type))
    made = parts[0] if len(parts) == 1 else ex.intersection(parts)
    if this is None:
        return made
    this.value = ex.bounded(made, LARGEST_OBJECT)
    return this.expr


def _array(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    items = [value(cx, child, wanted and ex.element(wanted)) for child in operands(node)]
    return array_of(ex.union(items[:_SAMPLED_ITEMS]) if items else UNKNOWN)


def _inner(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    found = [value(cx, child, wanted) for child in operands(node)]
    return found[-1] if found else UNKNOWN


def _cast(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    subject, *written = operands(node)
    if node.type == "type_assertion":
        subject, written = written[0], operands(subject)
    declared = types.annotation(cx, written[0]) if written else None
    held = value(cx, subject, declared or wanted)
    return held if declared is None or node.type == "satisfies_expression" else declared


def _subscript(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    owner = value(cx, node.child_by_field_name("object"))
    index = node.child_by_field_name("index")
    value(cx, index)
    if owner is UNKNOWN or index is None:
        return UNKNOWN
    if index.type == "string":
        return ex.member(owner, property_name(index))
    if index.type == "identifier" and not text(index)[:1].islower():  # perhaps a symbol
        return ex.first(ex.member(owner, f"[{text(index)}]"), ex.item(owner))
    is_position = text(index).isdecimal() and len(text(index)) < 4
    return ex.item(owner, int(text(index)) if is_position else None)


def _binary(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    operator = text(node.child_by_field_name("operator"))
    if operator == "&&":
        return value(cx.knowing(narrowing.test(cx, left)[0]), right, wanted)
    if operator == "||" and left is not None and left.type == "unary_expression":
        return value(cx.knowing(narrowing.test(cx, left)[1]), right, wanted)
    sides = [value(cx, left, wanted), value(cx, right, wanted)]
    return ex.union(sides) if operator in ("||", "??", "||=", "??=") else ex.OUTSIDE


def _ternary(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    if_true, if_false = narrowing.test(cx, node.child_by_field_name("condition"))
    one = value(cx.knowing(if_true), node.child_by_field_name("consequence"), wanted)
    other = value(cx.knowing(if_false), node.child_by_field_name("alternative"), wanted)
    return ex.union([one, other])


def _yield(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    given = _inner(cx, node, None)
    cx.body.yielded.append(ex.element(given) if has_keyword(node, "*") else given)
    return UNKNOWN


def _plain(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    _other(cx, node, None)
    return ex.OUTSIDE


_READERS: dict[str, Callable[[Context, Node, Expr | None], Expr]] = {
    "identifier": _used,
    "shorthand_property_identifier": _used,
    "member_expression": _used,
    "this": lambda cx, node, wanted: path(cx, node),
    "super": lambda cx, node, wanted: path(cx, node),
    "call_expression": _call,
    "new_expression": _call,
    "jsx_opening_element": _jsx,
    "jsx_self_closing_element": _jsx,
    "jsx_closing_element": lambda cx, node, wanted: UNKNOWN,
    "jsx_expression": _inner,
    "object": _object,
    "array": _array,
    "arrow_function": lambda cx, node, wanted: functions.closure(cx, node, wanted),
    "function_expression": lambda cx, node, wanted: functions.closure(cx, node, wanted),
    "generator_function": lambda cx, node, wanted: functions.closure(cx, node, wanted),
    "class": lambda cx, node, wanted: classes.class_value(cx, node),
    "assignment_expression": lambda cx, node, wanted: patterns.assignment(cx, node, wanted),
    "augmented_assignment_expression": _binary,
    "binary_expression": _binary,
    "ternary_expression": _ternary,
    "subscript_expression": _subscript,
    "as_expression": _cast,
    "satisfies_expression": _cast,
    "type_assertion": _cast,
    "parenthesized_expression": _inner,
    "sequence_expression": _inner,
    "non_null_expression": _inner,
    "instantiation_expression": lambda cx, node, wanted: value(cx, node.named_child(0)),
    "spread_element": lambda cx, node, wanted: ex.element(_inner(cx, node, None)),
    "await_expression": lambda cx, node, wanted: ex.awaited(_inner(cx, node, None)),
    "yield_expression": _yield,
    "template_string": _plain,
    "unary_expression": _plain,
}
