"""Python's type annotations, as the values that they describe."""

from __future__ import annotations

import tree_sitter_python
from tree_sitter import Node

from ... import expressions as ex
from ...expressions import Expr
from ...facts import line_of, text
from ..syntax import parse
from .context import Context

_TRANSPARENT = frozenset(
    {"Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "InitVar", "Optional"}
)
_ANY = frozenset({"Any", "object", "Callable", "TypeAlias", "Final", "ClassVar", "type"})
_NEVER = frozenset({"NoReturn", "Never"})
_MAX_QUOTED = 400


def annotation(cx: Context, node: Node | None, line: int | None = None) -> Expr:
    """`line` is that of the string which a quoted annotation was parsed from."""
    if node is None:
        return ex.UNKNOWN
    kind, parts = node.type, operands(node)
    if kind in ("type", "parenthesized_expression", "constrained_type") and parts:
        return annotation(cx, parts[0], line)
    if kind in ("identifier", "attribute", "member_type", "dotted_name"):
        return _plain(cx, node, line)
    if kind in ("subscript", "generic_type"):
        arguments = operands(parts[1]) if kind == "generic_type" else parts[1:]
        return _generic(cx, parts[0], arguments, line)
    if kind in ("binary_operator", "union_type", "tuple"):
        return ex.union(annotation(cx, part, line) for part in parts)
    if kind == "string":
        return _quoted(cx, node, line)
    return ex.NOTHING if kind == "none" else ex.UNKNOWN


def operands(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def last_name(node: Node) -> str:
    return text(node).rpartition(".")[2]


def named(cx: Context, node: Node, line: int | None = None) -> Expr:
    """What a dotted name refers to, recorded as a reference."""
    first, *rest = (part.strip() for part in text(node).split("."))
    found = cx.scope.lookup(first)
    for name in rest:
        found = ex.member(found, name)
    cx.facts.uses.append(
        ("references", cx.scope.symbol.key, line or line_of(node), "", found, None)
    )
    return found


def _plain(cx: Context, node: Node, line: int | None) -> Expr:
    name = last_name(node)
    if name == "Self" and (attributes := cx.enclosing_class()):
        return ex.this(attributes.owner.key)
    if name in _ANY:
        return ex.UNKNOWN
    if name in _NEVER:
        return ex.NOTHING
    return ex.instance(named(cx, node, line))


def _generic(cx: Context, head: Node, nodes: list[Node], line: int | None) -> Expr:
    name = last_name(head)
    if name == "Literal" or not nodes:
        return ex.OUTSIDE
    if name in _TRANSPARENT:
        return annotation(cx, nodes[0], line)
    if name == "Callable":
        return _callable(cx, nodes, line)
    arguments = [annotation(cx, node, line) for node in nodes]
    if name == "Union":
        return ex.union(arguments)
    if name in ("type", "Type"):
        return ex.class_of(arguments[0])
    if name in ("TypeGuard", "TypeIs"):
        return ex.predicate(arguments[0])
    if name in ("tuple", "Tuple"):
        is_open = text(nodes[-1]) == "..."
        return ex.builtin("Sequence", arguments[0]) if is_open else ex.tuple_of(arguments)
    return ex.instance(named(cx, head, line), arguments)


def _callable(cx: Context, nodes: list[Node], line: int | None) -> Expr:
    listed = operands(nodes[0])[0] if nodes[0].type == "type" else nodes[0]
    given = operands(listed) if listed.type == "list" else []
    parameters = [annotation(cx, node, line) for node in given]
    return ex.function(ex.signature(parameters, annotation(cx, nodes[-1], line)))


def _quoted(cx: Context, node: Node, line: int | None) -> Expr:
    content = "".join(text(part) for part in node.named_children if part.type == "string_content")
    if len(content) > _MAX_QUOTED:
        return ex.UNKNOWN
    root = parse(tree_sitter_python.language, f"({content})".encode())
    if root.has_error or not root.named_children:
        return ex.UNKNOWN
    statement = root.named_children[0]
    inner = statement.named_children[0] if statement.type == "expression_statement" else statement
    return annotation(cx, inner, line or line_of(node))
