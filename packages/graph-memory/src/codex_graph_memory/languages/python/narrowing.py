"""What a Python condition shows about the names in it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import Expr
from ...facts import text
from . import values
from .annotations import operands
from .context import Context

# By name or dotted path.
Known = dict[str, Expr]


def test(cx: Context, node: Node | None) -> tuple[Known, Known]:
    """Walk a condition. Returns what is known where it holds, and where it does not."""
    if node is None:
        return {}, {}
    kind = node.type
    if kind in ("parenthesized_expression", "not_operator") and (parts := operands(node)):
        if_true, if_false = test(cx, parts[0])
        return (if_false, if_true) if kind == "not_operator" else (if_true, if_false)
    if kind == "boolean_operator":
        return _both(cx, node)
    answer = values.value(cx, node)
    if kind == "call" and answer[0] == "call" and answer[2]:
        return _by_call(cx, node, answer)
    return {}, {}


def _both(cx: Context, node: Node) -> tuple[Known, Known]:
    is_and = text(node.child_by_field_name("operator")) == "and"
    left_true, left_false = test(cx, node.child_by_field_name("left"))
    with assuming(cx, left_true if is_and else left_false):
        right_true, right_false = test(cx, node.child_by_field_name("right"))
    if is_and:
        return left_true | right_true, {}
    either = {p: ex.union([left_true[p], right_true[p]]) for p in left_true if p in right_true}
    return either, left_false | right_false


def _by_call(cx: Context, node: Node, answer: Expr) -> tuple[Known, Known]:
    given = node.child_by_field_name("arguments")
    subject = operands(given)[0] if given else node
    subject = subject.child_by_field_name("name") or subject  # `(x := ...)`
    if subject.type not in ("identifier", "attribute"):
        return {}, {}
    _, callee, arguments, _ = answer
    path, current = text(subject), arguments[0]
    if callee in (ex.top("isinstance"), ex.top("issubclass")) and len(arguments) == 2:
        named = arguments[1][1] if arguments[1][0] == "tuple" else [arguments[1]]
        tested = ex.union(ex.instance(option) for option in named)
        if callee == ex.top("issubclass"):
            return {path: ex.narrowed(current, ex.class_of(tested))}, {}
        return {path: ex.narrowed(current, tested)}, {path: ex.excluded(current, tested)}
    if len(arguments) == 1 and "is" in text(node.child_by_field_name("function")):
        return {path: ex.guarded(current, ex.call(callee))}, {}
    return {}, {}


def assume(cx: Context, known: Known) -> None:
    for path, refined in known.items():
        cx.refine(path, refined)


@contextmanager
def assuming(cx: Context, known: Known) -> Iterator[None]:
    before = {path: cx.scope.names.get(path) for path in known}
    assume(cx, known)
    yield
    for path, earlier in before.items():
        if earlier is None:
            cx.scope.names.pop(path, None)
        else:
            cx.scope.names[path] = earlier
