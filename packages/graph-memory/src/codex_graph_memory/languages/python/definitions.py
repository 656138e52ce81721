"""Python's functions and classes."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr, Signature
from ...facts import AWAITED, CALL, CONSTRUCTOR, ELEMENT, ITEM, Symbol, line_of, text
from . import calls, fixtures, statements, values
from .annotations import annotation, last_name, operands
from .context import Attributes, Context

_CONTEXT_MANAGERS = frozenset({"contextmanager", "asynccontextmanager"})
_ACCESSORS = frozenset({"setter", "getter", "deleter"})
_IMPLICIT_CLASS_METHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_EMPTY_BASES = frozenset({"object", "ABC", "Generic", "Protocol"})


def definition(cx: Context, node: Node) -> bool:
    inner = node.child_by_field_name("definition") or node
    decorators = [] if inner is node else [n for n in node.named_children if n.type == "decorator"]
    name_node = inner.child_by_field_name("name")
    if name_node is None:
        return True
    names = {_decorator_name(decorator) for decorator in decorators}
    if inner.type == "class_definition":
        symbol = _class(cx, inner, name_node)
    else:
        symbol = _function(cx, inner, name_node, names)
    if decorators:
        symbol.start_line = min(symbol.start_line, line_of(node))
        _apply_decorators(cx, symbol, decorators)
    if not (cx.is_class and names & _ACCESSORS):
        _name(cx, symbol)
    return True


def _decorator_name(decorator: Node) -> str:
    return text(decorator).partition("(")[0].partition("#")[0].strip("@ \n").rpartition(".")[2]


def _apply_decorators(cx: Context, symbol: Symbol, decorators: list[Node]) -> None:
    """A decorator is called on behalf of what it decorates."""
    outer, cx.scope.symbol = cx.scope.symbol, symbol
    applied = [_decorator(cx, node) for decorator in decorators for node in operands(decorator)]
    if applied and symbol.kind == "function":
        # A decorator may make an object of it, as click's make a command.
        symbol.value = ex.bounded(ex.call(applied[0], [symbol.expr]))
    cx.scope.symbol = outer


def _decorator(cx: Context, node: Node) -> Expr:
    if node.type not in ("identifier", "attribute"):
        return values.value(cx, node)
    callee, name = values.path(cx, node)
    if name not in _ACCESSORS:
        calls.record(cx, node, callee, name)
    return callee


def _name(cx: Context, symbol: Symbol) -> None:
    cx.bind(symbol.name, symbol.expr)
    if cx.is_module:
        cx.export(symbol.name, symbol.expr)
    elif cx.is_class and cx.attributes:
        cx.attributes.define(symbol.name, symbol.expr)
        _add_protocol(cx.attributes, symbol)


def _add_protocol(attributes: Attributes, method: Symbol) -> None:
    """Tell the resolver what a special method means."""
    returned = ex.call(method.expr, [UNKNOWN])
    match method.name:
        case "__init__":
            attributes.declare(CONSTRUCTOR, method.expr)
        case "__call__":
            attributes.declare(CALL, method.expr)
        case "__getitem__":
            attributes.declare(ITEM, returned)
        case "__next__":
            attributes.declare(ELEMENT, returned)
        case "__anext__":
            attributes.declare(ELEMENT, ex.awaited(returned))
        case "__iter__" | "__aiter__" if ELEMENT not in attributes.names:
            attributes.declare(ELEMENT, ex.element(returned))
        case "__await__":
            attributes.declare(AWAITED, ex.call(ex.member(returned, "_result")))


def _type_parameters(cx: Context, node: Node) -> list[Expr]:
    listed = node.child_by_field_name("type_parameters")
    variables = []
    for parameter in operands(listed) if listed else []:
        inner = operands(parameter)[0] if operands(parameter) else parameter
        parts = operands(inner) if inner.type == "constrained_type" else [inner]
        name = text(parts[0]).lstrip("*")
        variables.append(ex.variable(name, annotation(cx, parts[1] if parts[1:] else None)))
        cx.scope.names[name] = variables[-1]
    return variables


def _class(cx: Context, node: Node, name_node: Node) -> Symbol:
    symbol = cx.facts.define(text(name_node), "class", cx.scope.symbol, node, name_node)
    body = Context(cx.facts, cx.scope.inner(symbol), cx)
    body.attributes = Attributes(cx.facts, symbol)
    symbol.type_parameters = _type_parameters(body, node)
    body.type_names = dict(body.scope.names)
    listed = node.child_by_field_name("superclasses")
    for base in operands(listed) if listed else []:
        _add_base(body, body.attributes, base)
    statements.block(body, node.child_by_field_name("body"))
    return symbol


def _add_base(cx: Context, attributes: Attributes, node: Node) -> None:
    symbol = attributes.owner
    head = node.child_by_field_name("value") if node.type == "subscript" else node
    if head is None or head.type not in ("identifier", "attribute"):
        found = values.value(cx, node)
        if node.type != "keyword_argument":
            symbol.bases.append(ex.bounded(ex.instance(found)))
        return
    name = last_name(head)
    attributes.is_enum |= name.endswith(("Enum", "Flag"))
    arguments = [annotation(cx, part) for part in operands(node)[1:]] if head != node else []
    if name in _EMPTY_BASES:
        symbol.type_parameters[:0] = arguments
    else:
        symbol.type_parameters += arguments
        symbol.bases.append(ex.instance(values.path(cx, head)[0], arguments))


def _function(cx: Context, node: Node, name_node: Node, decorators: set[str]) -> Symbol:
    name = text(name_node)
    symbol = cx.overloads.pop(name, None)
    if symbol is None:
        kind = _kind(cx, name, decorators)
        symbol = cx.facts.define(name, kind, cx.scope.symbol, node, name_node)
    else:
        start = symbol.start_line
        cx.facts.place(symbol, node, name_node)
        symbol.start_line = start
    is_implementation = "overload" not in decorators
    if not is_implementation:
        cx.overloads[name] = symbol
    body = Context(cx.facts, cx.closure().inner(symbol), cx)
    body.scope.names.update(cx.type_names)
    signature = _signature(cx, body, node, decorators)
    has_overloads = is_implementation and bool(symbol.signatures)
    if not has_overloads:
        symbol.signatures.append(signature)
    infers = not has_overloads and node.child_by_field_name("return_type") is None
    cx.facts.later(_body, body, node, decorators, infers)
    return symbol


def _kind(cx: Context, name: str, decorators: set[str]) -> str:
    if not cx.is_class:
        return "function"
    if decorators & _ACCESSORS or any(d.lower().endswith("property") for d in decorators):
        return "property"
    return "constructor" if name == "__init__" else "method"


def _signature(cx: Context, body: Context, node: Node, decorators: set[str]) -> Signature:
    """Bind the parameters in `body`. Their annotations and defaults see the names of `cx`."""
    header = Context(cx.facts, cx.scope.inner(body.scope.symbol), cx)
    type_parameters = _type_parameters(header, node)
    body.scope.names.update(header.scope.names)
    listed, returns = (
        node.child_by_field_name("parameters"),
        node.child_by_field_name("return_type"),
    )
    nodes = [n for n in (operands(listed) if listed else []) if not n.type.endswith("separator")]
    if cx.is_class and cx.attributes:
        body.attributes = cx.attributes
        if nodes and "staticmethod" not in decorators and not text(nodes[0]).startswith("*"):
            _bind_receiver(header, body, nodes.pop(0), returns, decorators)
    parameters, required, variadic = [], 0, False
    for parameter in nodes:
        stars, declared, has_default = _bind_parameter(header, body, parameter)
        name = _parameter_name(parameter)
        if not (stars or has_default) and fixtures.asks_for(node, name, decorators):
            provided = fixtures.request(body, parameter, name)
            body.bind(name, provided if declared is UNKNOWN else declared)
        if not variadic and stars < 2:
            parameters.append(declared)
        required += not (stars or has_default)
        variadic |= stars > 0
    returned = _as_returned(decorators, annotation(header, returns))
    return ex.signature(
        parameters, returned, required=required, variadic=variadic, type_parameters=type_parameters
    )


def _parameter_name(node: Node) -> str:
    named = node.child_by_field_name("name")
    return text(named or (node.named_children[0] if node.type == "typed_parameter" else node))


def _bind_receiver(
    header: Context, body: Context, node: Node, returns: Node | None, decorators: set[str]
) -> None:
    assert body.attributes
    this = ex.this(body.attributes.owner.key)
    is_class = "classmethod" in decorators or body.scope.symbol.name in _IMPLICIT_CLASS_METHODS
    body.receiver = _parameter_name(node)
    body.scope.names[body.receiver] = ex.class_of(this) if is_class else this
    written = node.child_by_field_name("type")
    if written is None:
        return
    # In `def f(self: T) -> T`, T is the receiver. `self: Host` says what a mixin is part of.
    name = text(written)
    if is_class:
        name = name.removesuffix("]").rpartition("[")[2]
    if name.isidentifier() and name in text(returns):
        header.scope.names[name] = ex.alias(this)
    elif not is_class:
        body.scope.names[body.receiver] = ex.intersection([this, annotation(header, written)])


def _bind_parameter(header: Context, body: Context, node: Node) -> tuple[int, Expr, bool]:
    written = _parameter_name(node)
    name = written.lstrip("*")
    stars = len(written) - len(name)
    declared = annotation(header, node.child_by_field_name("type"))
    default = node.child_by_field_name("value")
    given = values.value(header, default)
    if stars:
        held = (
            ex.builtin("Sequence", declared)
            if stars == 1
            else ex.builtin("dict", ex.OUTSIDE, declared)
        )
    elif declared is not UNKNOWN:
        held = body.declared[name] = declared
    else:
        held = UNKNOWN if given in (UNKNOWN, ex.NOTHING) else ex.union([given, UNKNOWN])
    body.scope.names[name] = held
    return stars, declared, default is not None


def _as_returned(decorators: set[str], returned: Expr) -> Expr:
    """What calling the function gives, which is not always what its body returns."""
    if decorators & _CONTEXT_MANAGERS:
        return ex.builtin("ContextManager", ex.element(returned))
    return returned


def _body(cx: Context, node: Node, decorators: set[str], infers: bool) -> None:
    cx.begin()
    statements.block(cx, node.child_by_field_name("body"))
    cx.finish()
    if "fixture" in decorators:
        fixtures.provide(cx)
    if not infers:
        return
    returned = ex.union(cx.returned) if cx.returned else UNKNOWN
    if cx.yielded:
        returned = ex.builtin("Iterator", ex.union(cx.yielded))
    signatures = cx.scope.symbol.signatures
    parameters, required, variadic, _, type_parameters = signatures[-1]
    returned = ex.bounded(_as_returned(decorators, returned))
    signatures[-1] = (parameters, required, variadic, returned, type_parameters)
