"""TypeScript's classes and interfaces."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import Expr
from ...facts import CONSTRUCTOR, ELEMENT, STATIC, Symbol, line_of, text
from . import functions, statements, types, values
from .context import TYPE, Body, Context, has_keyword, operands, property_name

_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_ITERATORS = ("[Symbol.iterator]", "[Symbol.asyncIterator]")
_MAKE_A_FIELD = ("accessibility_modifier", "readonly", "override_modifier")


def class_value(cx: Context, node: Node) -> Expr:
    name = node.child_by_field_name("name")
    symbol = cx.facts.define(text(name) or "(class)", "class", cx.scope.symbol, node, name)
    fill(cx, symbol, node)
    return symbol.expr


def fill(cx: Context, symbol: Symbol, node: Node) -> None:
    """Read a class's or interface's bases and members."""
    inner = cx.block(symbol, Body())
    names = inner.scope.names
    names["this"] = names[TYPE + "this"] = ex.this(symbol.key)
    names["super"] = ex.parent(symbol.key)
    if node.type == "class" and (own_name := text(node.child_by_field_name("name"))):
        names[own_name] = names[TYPE + own_name] = symbol.expr
    symbol.type_parameters = types.type_parameters(inner, node) or symbol.type_parameters
    decorate(inner, node.children_by_field_name("decorator"))
    for child in node.named_children:
        for clause in operands(child) if child.type == "class_heritage" else [child]:
            symbol.bases += _bases(inner, clause)
    cx.facts.later(_members, inner, symbol, node.child_by_field_name("body"))


def decorate(cx: Context, decorators: list[Node]) -> None:
    for node in (node for decorator in decorators for node in operands(decorator)):
        if node.type in ("identifier", "member_expression"):
            name = node.child_by_field_name("property") or node
            cx.facts.add_call(cx.scope, name, values.path(cx, node))
        else:
            values.value(cx, node)


def _bases(cx: Context, clause: Node) -> list[Expr]:
    if clause.type == "extends_clause" and (base := clause.child_by_field_name("value")):
        return [ex.bounded(ex.instance(values.path(cx, base), types.type_arguments(cx, clause)))]
    if clause.type in ("implements_clause", "extends_type_clause"):
        return [types.annotation(cx, base) for base in operands(clause)]
    return []


def _members(cx: Context, owner: Symbol, body: Node | None) -> None:
    static = cx.block()
    static.scope.names["this"] = ex.class_of(ex.this(owner.key))
    methods: dict[str, Symbol] = {}
    decorators: list[Node] = []
    for node in operands(body):
        if node.type == "decorator":
            decorators.append(node)
            continue
        is_static = has_keyword(node, "static")
        here, prefix = (static, STATIC) if is_static else (cx, "")
        if node.type in _METHODS:
            symbol = _method(here, owner, node, prefix, methods)
            symbol.start_line = min([symbol.start_line, *map(line_of, decorators)])
            decorate(here.block(symbol), decorators)
        elif node.type == "public_field_definition":
            _field(here, owner, node, prefix)
        elif node.type == "class_static_block":
            statements.block(static.block(), node.child_by_field_name("body"))
        elif node.type.endswith("_signature"):
            cx.facts.add_member(owner, *types.member_signature(cx, node))
        decorators = []


def _method(
    cx: Context, owner: Symbol, node: Node, prefix: str, overloads: dict[str, Symbol]
) -> Symbol:
    name_node = node.child_by_field_name("name") or node
    name = property_name(name_node)
    is_setter = has_keyword(node, "set")
    kind = "constructor" if name == "constructor" else "method"
    if is_setter or has_keyword(node, "get"):
        kind = "property"
    if kind != "property" and prefix + name in overloads:
        symbol = overloads[prefix + name]
        statements.add_overload(cx, symbol, node, name_node)
    else:
        symbol = overloads[prefix + name] = cx.facts.define(name, kind, owner, node, name_node)
        if not is_setter:
            key = CONSTRUCTOR if kind == "constructor" else prefix + name
            cx.facts.add_member(owner, key, symbol.expr)
        if name in _ITERATORS:
            cx.facts.add_member(owner, ELEMENT, ex.element(ex.call(symbol.expr)))
    this, fields_of = cx.scope.lookup("this"), None if prefix else owner
    inner = functions.define(cx, symbol, node, this=this, fields_of=fields_of)
    for parameter in operands(node.child_by_field_name("parameters")):
        decorate(cx.block(symbol), parameter.children_by_field_name("decorator"))
        if any(child.type in _MAKE_A_FIELD for child in parameter.children):
            field = text(parameter.child_by_field_name("pattern"))
            cx.facts.add_member(owner, field, inner.scope.lookup(field))
    return symbol


def _field(cx: Context, owner: Symbol, node: Node, prefix: str) -> None:
    name_node = node.child_by_field_name("name") or node
    name = property_name(name_node)
    written, given = node.child_by_field_name("type"), node.child_by_field_name("value")
    declared = types.annotation(cx, written) if written else None
    decorate(cx, node.children_by_field_name("decorator"))
    if given is not None and given.type in functions.FUNCTION_VALUES:
        symbol = cx.facts.define(name, "method", owner, node, name_node)
        functions.define(cx, symbol, given, declared, cx.scope.lookup("this"))
        held = symbol.expr
    else:
        held = values.value(cx, given, declared) if given else ex.NOTHING
        held = declared or held
    cx.facts.add_member(owner, prefix + name, held)
