"""Python's expressions: what each evaluates to, and the calls and references within it."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import text
from . import calls, narrowing, targets
from .annotations import operands
from .context import Context

_LITERALS = {
    "integer": ex.OUTSIDE,
    "float": ex.OUTSIDE,
    "true": ex.OUTSIDE,
    "false": ex.OUTSIDE,
    "ellipsis": ex.NOTHING,
    "none": ex.NOTHING,
    "comment": UNKNOWN,
}
_COLLECTIONS = {"list": "list", "set": "set"}
_COMPREHENSIONS = {
    "list_comprehension": "list",
    "set_comprehension": "set",
    "generator_expression": "Iterator",
    "dictionary_comprehension": "dict",
}
_OPERATORS = {"+": "__add__", "-": "__sub__", "*": "__mul__", "/": "__truediv__"}
_OPERATORS |= {"|": "__or__", "&": "__and__"}
_CONSTANTS = ("None", "True", "False")
_ONLY_LITERALS = re.compile(
    rb"""(?:[\s\d,:.()\[\]{}-]++|"[^"\\\n]*+"|'[^'\\\n]*+'|None\b|True\b|False\b|\w++=)*+"""
)
_SAMPLED_ITEMS = 4


def value(cx: Context, node: Node | None) -> Expr:
    if node is None:
        return UNKNOWN
    kind = node.type
    return _LITERALS.get(kind) or _READERS.get(kind, _other)(cx, node)


def is_constant(cx: Context, node: Node) -> bool:
    """Whether there is nothing but literals in `node`. Tests and data are full of such."""
    return _ONLY_LITERALS.fullmatch(cx.facts.source, node.start_byte, node.end_byte) is not None


def _other(cx: Context, node: Node) -> Expr:
    for child in node.named_children:
        value(cx, child)
    return UNKNOWN


def _used(cx: Context, node: Node) -> Expr:
    """A name or attribute whose value is used for something other than calling it."""
    found = path(cx, node)[0]
    _refer(cx, node, found)
    return found


def _refer(cx: Context, node: Node, found: Expr) -> None:
    form = found[0]
    if form == "top" or form == "symbol" or (form == "member" and found[1] is not UNKNOWN):
        cx.facts.uses.append(("references", cx.scope.symbol.key, last_line(node), "", found, None))


def last_line(node: Node) -> int:
    return node.end_point[0] + 1


def path(cx: Context, node: Node) -> tuple[Expr, str]:
    """The value of a name or attribute, with its last name. It does not count as a reference."""
    # Most of a file's nodes are in plain dotted names, and text is cheaper to split than a tree.
    written = cx.facts.source[node.start_byte : node.end_byte].decode()
    if written.isidentifier() and written not in _CONSTANTS:
        return cx.scope.lookup(written), written
    if node.type != "attribute":
        return value(cx, node), ""
    names = written.split(".")
    if not all(map(str.isidentifier, names)):
        name = text(node.child_by_field_name("attribute"))
        return _attribute(cx, value(cx, node.child_by_field_name("object")), name), name
    found, so_far = cx.scope.lookup(names[0]), names[0]
    for name in names[1:]:
        _refer(cx, node, found)
        so_far = f"{so_far}.{name}"
        found = cx.scope.names.get(so_far) or _attribute(cx, found, name)
    return found, names[-1]


def _attribute(cx: Context, owner: Expr, name: str) -> Expr:
    return ex.class_of(owner) if name == "__class__" else cx.facts.member(owner, name)


def _string(cx: Context, node: Node) -> Expr:
    if cx.facts.source[node.start_byte] not in b"\"'":  # with a prefix, it may be an f-string
        for child in node.named_children:
            if child.type in ("interpolation", "string"):
                value(cx, child)
    return ex.OUTSIDE


def _concatenated(cx: Context, node: Node) -> Expr:
    _other(cx, node)
    return ex.OUTSIDE


def _subscript(cx: Context, node: Node) -> Expr:
    collection, *keys = operands(node)
    owner = value(cx, collection)
    for key in keys:
        value(cx, key)
    if owner is UNKNOWN or not keys or keys[0].type == "slice":
        return owner
    key_text = text(keys[0]) if keys[0].type in ("integer", "unary_operator") else ""
    is_position = key_text.removeprefix("-").isdecimal() and len(key_text) < 4
    return ex.item(owner, int(key_text) if is_position else None)


def _collection(cx: Context, node: Node) -> Expr:
    if is_constant(cx, node):
        return ex.OUTSIDE
    items = [value(cx, child) for child in operands(node)]
    return ex.builtin(_COLLECTIONS[node.type], _common(items))


def _common(items: list[Expr]) -> Expr:
    return ex.union(items[:_SAMPLED_ITEMS]) if items else UNKNOWN


def _tuple(cx: Context, node: Node) -> Expr:
    return ex.tuple_of([value(cx, child) for child in operands(node)][: 2 * _SAMPLED_ITEMS])


def _dictionary(cx: Context, node: Node) -> Expr:
    if is_constant(cx, node):
        return ex.OUTSIDE
    pairs = [pair for child in node.named_children if (pair := value(cx, child))[0] == "tuple"]
    keys, items = ([pair[1][side] for pair in pairs if len(pair[1]) == 2] for side in (0, 1))
    return ex.builtin("dict", _common(keys), _common(items))


def _comprehension(cx: Context, node: Node) -> Expr:
    before = cx.fork()
    body, *clauses = operands(node)
    for clause in clauses:
        if clause.type == "for_in_clause":
            source = value(cx, clause.child_by_field_name("right"))
            targets.bind_local(cx, clause.child_by_field_name("left"), ex.element(source))
        elif conditions := operands(clause):
            narrowing.assume(cx, narrowing.test(cx, conditions[0])[0])
    made = value(cx, body)
    cx.scope.names = before
    return ex.builtin(_COMPREHENSIONS[node.type], *(made[1] if body.type == "pair" else [made]))


def lambda_value(cx: Context, node: Node, wanted: Expr | None = None) -> Expr:
    before = cx.fork()
    listed = node.child_by_field_name("parameters")
    for position, parameter in enumerate(operands(listed) if listed else []):
        value(cx, parameter.child_by_field_name("value"))
        name = text(parameter.child_by_field_name("name") or parameter).lstrip("*")
        cx.bind(name, UNKNOWN if wanted is None else ex.parameter(wanted, position))
    returned = value(cx, node.child_by_field_name("body"))
    cx.scope.names = before
    return ex.function(ex.signature([], ex.bounded(returned)))


def _conditional(cx: Context, node: Node) -> Expr:
    parts = operands(node)
    if len(parts) != 3:
        return _other(cx, node)
    if_true, if_false = narrowing.test(cx, parts[1])
    return ex.union([_given(cx, if_true, parts[0]), _given(cx, if_false, parts[2])])


def _boolean(cx: Context, node: Node) -> Expr:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None or right is None:
        return _other(cx, node)
    if text(node.child_by_field_name("operator")) == "and":
        return _given(cx, narrowing.test(cx, left)[0], right)
    if left.type == "not_operator":
        return _given(cx, narrowing.test(cx, left)[1], right)
    return ex.union([value(cx, left), value(cx, right)])


def _given(cx: Context, known: narrowing.Known, node: Node) -> Expr:
    with narrowing.assuming(cx, known):
        return value(cx, node)


def _binary(cx: Context, node: Node) -> Expr:
    left = value(cx, node.child_by_field_name("left"))
    value(cx, node.child_by_field_name("right"))
    method = _OPERATORS.get(text(node.child_by_field_name("operator")))
    if left is ex.OUTSIDE or left is UNKNOWN:
        return left
    return ex.bounded(ex.call(ex.member(left, method), [UNKNOWN])) if method else UNKNOWN


def _walrus(cx: Context, node: Node) -> Expr:
    held = value(cx, node.child_by_field_name("value"))
    targets.assign(cx, node.child_by_field_name("name"), held)
    return held


def _inner(cx: Context, node: Node) -> Expr:
    values = [value(cx, child) for child in operands(node)]
    return values[0] if values else ex.NOTHING


def _yield(cx: Context, node: Node) -> Expr:
    given = _inner(cx, node)
    is_delegation = any(child.type == "from" for child in node.children)
    cx.yielded.append(ex.element(given) if is_delegation else given)
    declared = cx.scope.symbol.signatures[-1][3] if cx.scope.symbol.signatures else UNKNOWN
    return UNKNOWN if is_delegation else ex.call(ex.member(declared, "_sent"))


_READERS: dict[str, Callable[[Context, Node], Expr]] = {
    "identifier": _used,
    "attribute": _used,
    "call": lambda cx, node: calls.call(cx, node),
    "string": _string,
    "concatenated_string": _concatenated,
    "subscript": _subscript,
    "tuple": _tuple,
    "expression_list": _tuple,
    "pair": _tuple,
    "dictionary": _dictionary,
    "lambda": lambda_value,
    "conditional_expression": _conditional,
    "boolean_operator": _boolean,
    "binary_operator": _binary,
    "named_expression": _walrus,
    "parenthesized_expression": _inner,
    "keyword_argument": lambda cx, node: value(cx, node.child_by_field_name("value")),
    "await": lambda cx, node: ex.awaited(_inner(cx, node)),
    "yield": _yield,
    "assignment": lambda cx, node: targets.assignment(cx, node),
    **dict.fromkeys(_COLLECTIONS, _collection),
    **dict.fromkeys(_COMPREHENSIONS, _comprehension),
}
