"""What a TypeScript condition shows about the names in it."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import Expr
from ...facts import text
from . import values
from .context import Context, operands

# By name or dotted path.
Known = dict[str, Expr]

_PATHS = ("identifier", "member_expression", "this")


def test(cx: Context, node: Node | None) -> tuple[Known, Known]:
    """Walk a condition. Returns what is known where it holds, and where it does not."""
    if node is None:
        return {}, {}
    if node.type == "parenthesized_expression" and len(parts := operands(node)) == 1:
        return test(cx, parts[0])
    operator = text(node.child_by_field_name("operator"))
    if operator == "!":
        if_true, if_false = test(cx, node.child_by_field_name("argument"))
        return if_false, if_true
    if operator in ("&&", "||"):
        return _both(cx, node, operator == "&&")
    if operator == "instanceof":
        return _instance_of(cx, node)
    return by_call(node, values.value(cx, node))


def _both(cx: Context, node: Node, is_and: bool) -> tuple[Known, Known]:
    left_true, left_false = test(cx, node.child_by_field_name("left"))
    right = cx.knowing(left_true if is_and else left_false)
    right_true, right_false = test(right, node.child_by_field_name("right"))
    if is_and:
        return left_true | right_true, {}
    either = {p: ex.union([left_true[p], right_true[p]]) for p in left_true if p in right_true}
    return either, left_false | right_false


def _instance_of(cx: Context, node: Node) -> tuple[Known, Known]:
    subject = node.child_by_field_name("left")
    current = values.value(cx, subject)
    tested = ex.instance(values.value(cx, node.child_by_field_name("right")))
    if subject is None or subject.type not in _PATHS:
        return {}, {}
    path = text(subject)
    return {path: ex.narrowed(current, tested)}, {path: ex.excluded(current, tested)}


def by_call(node: Node, answer: Expr) -> tuple[Known, Known]:
    """`isFoo(x)` and `x.isFoo()` may be type guards, which only the resolver can tell."""
    if node.type != "call_expression" or answer[0] != "call":
        return {}, {}
    _, callee, arguments, _ = answer
    function = node.child_by_field_name("function")
    if arguments:
        subject, current = node.child_by_field_name("arguments"), arguments[0]
        subject = next(iter(operands(subject)), None)
    elif function is not None and callee[0] == "member":
        subject, current = function.child_by_field_name("object"), callee[1]
    else:
        return {}, {}
    if subject is None or subject.type not in _PATHS:
        return {}, {}
    guard = ex.call(callee, [ex.UNKNOWN] * len(arguments), answer[3])
    if_true, if_false = (ex.guarded(current, guard, outcome) for outcome in (True, False))
    # A long chain of tests would grow past the size at which a value is given up.
    if ex.bounded(if_false, 100) is ex.UNKNOWN:
        return {text(subject): if_true}, {}
    return {text(subject): if_true}, {text(subject): if_false}
