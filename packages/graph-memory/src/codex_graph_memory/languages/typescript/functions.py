"""TypeScript's functions: their signatures and their bodies."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr, Signature
from ...facts import Symbol, text
from . import patterns, statements, types, values
from .context import TYPE, Body, Context, has_keyword, operands

FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "generator_function"})


def signature(cx: Context, node: Node, wanted: Expr | None = None) -> Signature:
    """Bind the parameters of `node` in `cx`. Those without a type take it from `wanted`."""
    type_parameters = types.type_parameters(cx, node)
    single = node.child_by_field_name("parameter")
    parameters: list[Expr] = []
    required, variadic = 0, False
    for parameter in [single] if single else operands(node.child_by_field_name("parameters")):
        pattern = parameter.child_by_field_name("pattern") or parameter
        written = parameter.child_by_field_name("type")
        declared = types.annotation(cx, written)
        if pattern.type == "this":
            cx.scope.bind("this", declared)
            continue
        default = parameter.child_by_field_name("value")
        given = values.value(cx, default)
        variadic = pattern.type == "rest_pattern"
        if written is None and not variadic:
            declared = given if wanted is None else ex.parameter(wanted, len(parameters))
        patterns.bind(cx, operands(pattern)[0] if variadic else pattern, declared)
        parameters.append(ex.bounded(ex.element(declared) if variadic else declared))
        required += not (variadic or default or parameter.type == "optional_parameter")
    returns = ex.bounded(types.annotation(cx, _return_type(node)))
    return ex.signature(
        parameters, returns, required=required, variadic=variadic, type_parameters=type_parameters
    )


def _return_type(node: Node) -> Node | None:
    return node.child_by_field_name("return_type") or node.child_by_field_name("type")


def closure(cx: Context, node: Node, wanted: Expr | None = None) -> Expr:
    """A function in the middle of an expression. Its calls count as those of the code around it."""
    name = node.child_by_field_name("name")
    if name is None:
        symbol = cx.facts.hide(cx.scope.symbol)
    else:
        symbol = cx.facts.define(text(name), "function", cx.scope.symbol, node, name)
    define(cx, symbol, node, wanted)
    return symbol.expr


def define(
    cx: Context,
    symbol: Symbol,
    node: Node,
    wanted: Expr | None = None,
    this: Expr = UNKNOWN,
    fields_of: Symbol | None = None,
) -> Context:
    """Give `symbol` the signature of `node`, and walk the body once its surroundings are known."""
    is_arrow = node.type == "arrow_function"
    body = Body(fields_of=cx.body.fields_of if is_arrow else fields_of)
    inner = cx.block(None if symbol.is_hidden else symbol, body)
    if not is_arrow:
        if this is UNKNOWN and symbol.kind == "function" and symbol.name[:1].isupper():
            this, body.fields_of = ex.this(symbol.key), symbol  # it may be a constructor
        inner.scope.names["this"] = this
    if node.type in FUNCTION_VALUES and (name := node.child_by_field_name("name")):
        inner.scope.names[text(name)] = symbol.expr
    found = signature(inner, node, wanted and ex.bounded(wanted))
    code = node.child_by_field_name("body")
    is_overloaded = code is not None and bool(symbol.signatures)
    if not is_overloaded:
        symbol.signatures.append(found)
    if code is not None:
        is_declared = _return_type(node) is not None
        body.wanted = found[3] if is_declared else wanted and ex.result(wanted)
        cx.facts.later(_walk, inner, symbol, node, code, not (is_declared or is_overloaded))
    return inner


def _walk(cx: Context, symbol: Symbol, node: Node, code: Node, infers: bool) -> None:
    body = cx.body
    if code.type == "statement_block":
        statements.block(cx, code)
    else:
        body.returned.append(values.value(cx, code, body.wanted))
    if not infers:
        return
    returned = ex.union(body.returned)
    if body.yielded:
        returned = ex.builtin(TYPE + "Generator", ex.union(body.yielded))
    elif has_keyword(node, "async"):
        returned = ex.builtin(TYPE + "Promise", ex.awaited(returned))
    elif not body.returned and body.fields_of is symbol:
        returned = ex.instance(symbol.expr)
    parameters, required, variadic, _, type_parameters = symbol.signatures[0]
    symbol.signatures[0] = (parameters, required, variadic, ex.bounded(returned), type_parameters)
