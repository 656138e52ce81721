"""TypeScript's statements."""

from __future__ import annotations

from collections.abc import Callable

from tree_sitter import Node

from ... import expressions as ex
from ...facts import Facts, Symbol, text
from . import classes, declarations, imports, narrowing, patterns, values
from .context import TYPE, Body, Context, File, has_keyword, operands
from .narrowing import Known

_LEAVING = ("return_statement", "throw_statement", "continue_statement", "break_statement")


def extract(facts: Facts, root: Node) -> None:
    facts.scope.names.update(dict.fromkeys(("this", "super", TYPE + "this"), ex.UNKNOWN))
    block(Context(File(facts), facts.scope, Body(), facts.file), root)


def block(cx: Context, node: Node | None) -> None:
    nodes = operands(node)
    declarations.hoist(cx, nodes)
    for child in nodes:
        known = statement(cx, child)
        if known and cx.container is None:
            cx = cx.knowing(known)


def statement(cx: Context, node: Node) -> Known | None:
    """Walk a statement. Returns what it shows about the code after it."""
    if node.type == "export_statement":
        _export(cx, node)
        return None
    node = declarations.declared_by(node)
    if node.type in declarations.KINDS:
        declarations.fill(cx, node)
    elif node.type in declarations.VARIABLES:
        declarations.fill_variables(cx, node)
    elif reader := _READERS.get(node.type):
        return reader(cx, node)
    else:
        values.value(cx, node)
    return None


def add_overload(cx: Context, symbol: Symbol, node: Node, name: Node) -> None:
    """Stretch a function over one more of its signatures. Its own line is that of the last."""
    start = symbol.start_line
    cx.facts.place(symbol, node, name)
    symbol.start_line = start


def _export(cx: Context, node: Node) -> None:
    declaration, given = node.child_by_field_name("declaration"), node.child_by_field_name("value")
    if declaration is not None:
        statement(cx, declaration)
        decorated = cx.block(cx.file.hoisted.get(declaration.id))
        classes.decorate(decorated, node.children_by_field_name("decorator"))
    elif given is not None and given.type != "identifier":
        declarations.export_default(cx, node, given)
    else:
        imports.export_list(cx, node)


def _expression(cx: Context, node: Node) -> Known | None:
    for child in operands(node):
        function = text(child.child_by_field_name("function"))
        if not function.startswith(("assert", "invariant")) or "(" in function:
            values.value(cx, child)
        elif function in ("assert", "assert.ok", "invariant"):
            return _assertion(cx, child)
        else:
            return narrowing.by_call(child, values.value(cx, child))[0]
    return None


def _assertion(cx: Context, call: Node) -> Known:
    values.value(cx, call)
    # This walks the condition a second time, but an edge that is found twice is stored once.
    conditions = operands(call.child_by_field_name("arguments"))[:1]
    is_test = conditions and conditions[0].type == "binary_expression" and "=>" not in text(call)
    return narrowing.test(cx, conditions[0])[0] if is_test else {}


def _nested(cx: Context, node: Node | None) -> None:
    if node is not None:
        statement(cx.block(), node)


def _if(cx: Context, node: Node) -> Known | None:
    if_true, if_false = narrowing.test(cx, node.child_by_field_name("condition"))
    consequence = node.child_by_field_name("consequence")
    _nested(cx.knowing(if_true), consequence)
    alternative = next(iter(operands(node.child_by_field_name("alternative"))), None)
    _nested(cx.knowing(if_false), alternative)
    if _leaves(consequence):
        return if_false
    return if_true if _leaves(alternative) else None


def _leaves(node: Node | None) -> bool:
    if node is not None and node.type == "statement_block":
        node = next(reversed(operands(node)), None)
    return node is not None and node.type in _LEAVING


def _while(cx: Context, node: Node) -> None:
    if_true, _ = narrowing.test(cx, node.child_by_field_name("condition"))
    _nested(cx.knowing(if_true), node.child_by_field_name("body"))


def _for_each(cx: Context, node: Node) -> None:
    source = values.value(cx, node.child_by_field_name("right"))
    each = ex.element(source) if has_keyword(node, "of") else ex.OUTSIDE
    inner = cx.block()
    patterns.bind(inner, node.child_by_field_name("left"), each)
    _nested(inner, node.child_by_field_name("body"))


def _catch(cx: Context, node: Node) -> None:
    inner = cx.block()
    patterns.bind(inner, node.child_by_field_name("parameter"), ex.UNKNOWN)
    block(inner, node.child_by_field_name("body"))


def _return(cx: Context, node: Node) -> None:
    cx.body.returned += [values.value(cx, child, cx.body.wanted) for child in operands(node)]


def _alias(cx: Context, node: Node) -> None:
    """`import Short = Long.Name`"""
    name, target = operands(node)[0], operands(node)[-1]
    first, *rest = text(target).split(".")
    found, named_type = cx.scope.lookup(first), cx.scope.lookup(TYPE + first)
    for part in rest:
        found, named_type = ex.member(found, part), ex.member(found, TYPE + part)
    cx.declare(text(name), found)
    cx.declare(TYPE + text(name), named_type)


def _compound(cx: Context, node: Node) -> None:
    block(cx.block(), node)


_READERS: dict[str, Callable[[Context, Node], Known | None]] = {
    "expression_statement": _expression,
    "if_statement": _if,
    "while_statement": _while,
    "for_in_statement": _for_each,
    "catch_clause": _catch,
    "return_statement": _return,
    "import_alias": _alias,
    "import_statement": lambda cx, node: None,  # done by hoisting
    "ERROR": block,
    **dict.fromkeys(
        (
            "statement_block",
            "for_statement",
            "do_statement",
            "try_statement",
            "finally_clause",
            "switch_statement",
            "switch_body",
            "switch_case",
            "switch_default",
            "labeled_statement",
            "with_statement",
            "ambient_declaration",
        ),
        _compound,
    ),
}
