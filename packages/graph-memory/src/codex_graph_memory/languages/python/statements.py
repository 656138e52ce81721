"""Python's statements. Each reader tells whether control can reach the statement after it."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr, Parameters, Signature
from ...facts import (
    ABSTRACT,
    AWAITED,
    CALL,
    CONSTRUCTOR,
    ELEMENT,
    ITEM,
    SUBCLASSES,
    Facts,
    Symbol,
    line_of,
    text,
)
from ..calls import Call
from ..syntax import operands
from . import fixtures, values
from .context import Attributes, Context, Names
from .values import annotation, last_name

# Imports


def plain_import(cx: Context, node: Node) -> bool:
    for imported in node.children_by_field_name("name"):
        spec = _spec(imported.child_by_field_name("name") or imported)
        cx.facts.add_import(imported, spec, ex.module(spec))
        if alias := imported.child_by_field_name("alias"):
            _bind_import(cx, text(alias), ex.module(spec))
        else:
            package = spec.partition(".")[0]
            _bind_import(cx, package, ex.module(package))
    return True


def from_import(cx: Context, node: Node) -> bool:
    spec = _spec(node.child_by_field_name("module_name"))
    module = ex.module(spec)
    if any(child.type == "wildcard_import" for child in node.named_children):
        cx.facts.add_import(node, spec, module)
        cx.facts.open(cx.facts.file, module)
    for imported in node.children_by_field_name("name"):
        name = text(imported.child_by_field_name("name") or imported)
        value = ex.member(module, name)
        cx.facts.add_import(imported, spec, module, name, value)
        _bind_import(cx, text(imported.child_by_field_name("alias")) or name, value)
    return True


def _spec(node: Node | None) -> str:
    return "".join(text(node).replace("\\", "").split())


def _bind_import(cx: Context, name: str, value: Expr) -> None:
    cx.bind(name, value)
    if cx.is_module:
        cx.export(name, value)
    elif cx.is_class and cx.attributes:
        cx.attributes.assign(name, value)


# Functions and classes

_CONTEXT_MANAGERS = frozenset({"contextmanager", "asynccontextmanager"})
_ACCESSORS = frozenset({"setter", "getter", "deleter"})
_IMPLICIT_CLASS_METHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
# Those that leave a function's parameters as they are.
_PLAIN_DECORATORS = _CONTEXT_MANAGERS | {
    "staticmethod",
    "classmethod",
    "abstractmethod",
    "override",
}
_PLAIN_DECORATORS |= {"final", "cache", "lru_cache", "atomic", "deprecated", "total_ordering"}
_OTHER_OPTION = r"(?<!frozen)(?<!slots)="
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
        _settle_parameters(symbol, inner, decorators, names)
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
    seen: list[Call] = []
    symbol.decorators = seen
    applied = [_decorator(cx, node, seen) for each in decorators for node in operands(each)]
    if applied and symbol.kind == "function":
        # A decorator may make an object of it, as click's make a command.
        symbol.value = ex.bounded(ex.call(applied[0], [symbol.expr]))
    cx.scope.symbol = outer


def _decorator(cx: Context, node: Node, seen: list[Call]) -> Expr:
    if node.type == "call":
        return values.call(cx, node, seen)
    if node.type not in ("identifier", "attribute"):
        return values.value(cx, node)
    callee, name = values.path(cx, node)
    if name not in _ACCESSORS:
        values.record_call(cx, node, callee, name)
        seen.append(Call(cx.facts, cx.scope.symbol, node, name, callee))
    return callee


def _name(cx: Context, symbol: Symbol) -> None:
    cx.bind(symbol.name, symbol.expr)
    if cx.is_module:
        cx.export(symbol.name, symbol.expr)
    elif cx.is_class and cx.attributes:
        cx.attributes.define(symbol.name, symbol.expr)
        cx.attributes.methods[symbol.name] = symbol
        _add_protocol(cx.attributes, symbol)


def _add_protocol(attributes: Attributes, method: Symbol) -> None:
    """Tell the resolver what a special method means."""
    returned = ex.call(method.expr, [UNKNOWN])
    match method.name:
        case "__init__":
            attributes.declare(CONSTRUCTOR, method.expr)
            if attributes.owner.parameters is None:
                attributes.owner.parameters = method.parameters
        case "__new__":
            attributes.owner.parameters = ()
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
    for parameter in operands(listed):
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
    for base in operands(listed):
        _add_base(body, body.attributes, base)
    block(body, node.child_by_field_name("body"))
    if body.attributes.is_enum:  # calling it looks a member up
        symbol.parameters = ()
    return symbol


def _settle_parameters(symbol: Symbol, node: Node, decorators: list[Node], names: set[str]) -> None:
    """A decorator or a metaclass may give a class another constructor than the one in sight."""
    bases = text(node.child_by_field_name("superclasses"))
    # Any other option may change a dataclass's parameters.
    is_record = names == {"dataclass"} and not re.search(_OTHER_OPTION, text(decorators[0]))
    if symbol.parameters is None and ((is_record and not bases) or bases.endswith("NamedTuple)")):
        symbol.parameters = _record_parameters(node.child_by_field_name("body"))
    elif "metaclass" in bases or (names - _PLAIN_DECORATORS and symbol.parameters is None):
        symbol.parameters = ()


def _record_parameters(body: Node | None) -> Parameters | tuple[()]:
    names: list[str] = []
    required = 0
    for statement in operands(body):
        node = statement.named_child(0) if statement.type == "expression_statement" else None
        if statement.type in ("if_statement", "try_statement"):
            return ()
        if node is None or (written := node.child_by_field_name("type")) is None:
            continue
        if any(word in text(node) for word in ("KW_ONLY", "kw_only", "init=")):
            return ()
        if "ClassVar" not in text(written):
            names.append(text(node.child_by_field_name("left")))
            required += node.child_by_field_name("right") is None
    return tuple(names), required, tuple(names), (), False, False, False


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
        base = values.path(cx, head)[0]
        symbol.bases.append(ex.instance(base, arguments))
        # An import may have given the base another name here.
        cx.facts.publish(SUBCLASSES, base[2] if base[0] == "member" else name, symbol.expr)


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
    infers = not has_overloads and text(node.child_by_field_name("return_type")) in ("", "str")
    if cx.is_class and ("abstractmethod" in decorators or _is_unimplemented(cx, node)):
        cx.facts.add_member(symbol, ABSTRACT, ex.NOTHING)
    cx.facts.later(_body, body, node, decorators, infers)
    return symbol


def _is_unimplemented(cx: Context, function: Node) -> bool:
    marker = b"raise NotImplementedError"
    if cx.facts.source.find(marker, function.start_byte, function.end_byte) < 0:
        return False  # spares most functions a look at their statements
    statements = operands(function.child_by_field_name("body"))
    return any(cx.facts.source.startswith(marker, each.start_byte) for each in statements)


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
    nodes = operands(listed)
    has_receiver = False
    if cx.is_class and cx.attributes:
        body.attributes = cx.attributes
        if nodes and "staticmethod" not in decorators and not text(nodes[0]).startswith("*"):
            _bind_receiver(header, body, nodes.pop(0), returns, decorators)
            has_receiver = True
    parameters, required, variadic = [], 0, False
    listing: list[tuple[str, bool]] = []
    for parameter in nodes:
        name = _parameter_name(parameter)
        if name in ("*", "/"):
            listing.append((name, False))
            continue
        stars, declared, has_default = _bind_parameter(header, body, parameter, name)
        listing.append((name, has_default))
        if not (stars or has_default) and fixtures.asks_for(node, name, decorators):
            provided = fixtures.request(body, parameter, name)
            body.bind(name, provided if declared is UNKNOWN else declared)
        if not variadic and stars < 2:
            parameters.append(declared)
        required += not (stars or has_default)
        variadic |= stars > 0
    symbol = body.scope.symbol
    is_plain = decorators <= _PLAIN_DECORATORS and symbol.parameters is None
    is_plain &= symbol.name != "__new__"
    needs_instance = has_receiver and "classmethod" not in decorators
    symbol.parameters = _parameters(tuple(listing), needs_instance) if is_plain else ()
    returned = _as_returned(decorators, annotation(header, returns))
    return ex.signature(
        parameters, returned, required=required, variadic=variadic, type_parameters=type_parameters
    )


@lru_cache(1024)  # equal ones are then stored once
def _parameters(listing: tuple[tuple[str, bool], ...], needs_instance: bool) -> Parameters:
    """From each parameter as it is written, and whether it has a default."""
    by_keyword: list[str] = []
    positional, required_keywords = [], []
    required, is_past_star, has_star, has_stars = 0, False, False, False
    for name, has_default in listing:
        if name == "/":
            by_keyword.clear()
        elif name.startswith("**"):
            has_stars = True
        elif name.startswith("*"):
            is_past_star, has_star = True, name != "*"
        else:
            by_keyword.append(name)
            if not is_past_star:
                positional.append(name)
                required += not has_default
            elif not has_default:
                required_keywords.append(name)
    keywords = tuple(by_keyword), tuple(required_keywords)
    return tuple(positional), required, *keywords, has_star, has_stars, needs_instance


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


def _bind_parameter(
    header: Context, body: Context, node: Node, written: str
) -> tuple[int, Expr, bool]:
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
    block(cx, node.child_by_field_name("body"))
    cx.finish()
    if "fixture" in decorators:
        fixtures.provide(cx)
    if not infers:
        return
    returned = ex.union(cx.returned) if cx.returned else UNKNOWN
    if cx.yielded:
        returned = ex.builtin("Iterator", ex.union(cx.yielded))
    if node.child_by_field_name("return_type") and not ex.outlives_annotation(returned):
        return
    signatures = cx.scope.symbol.signatures
    signatures[-1] = ex.returning(signatures[-1], _as_returned(decorators, returned))


# Control flow


def extract(facts: Facts, root: Node) -> None:
    facts.members[""] = {}
    # Code at the top runs in order, so it has a scope of its own. Functions see only the outcome.
    cx = Context(facts, facts.scope.inner(), None)
    block(cx, root)
    for name in facts.members[""].keys() & cx.scope.names.keys() - cx.variables.keys():
        facts.members[""][name] = cx.scope.names[name]


def block(cx: Context, node: Node | None) -> bool:
    reaches_end = True
    for child in node.named_children if node else ():
        kind = child.type
        if kind == "expression_statement":  # most are
            for expression in child.named_children:
                values.value(cx, expression)
        elif (reader := _READERS.get(kind)) is None:
            values.value(cx, child)
        elif not reader(cx, child):
            reaches_end = False
    return reaches_end


def _return(cx: Context, node: Node) -> bool:
    cx.returned += [values.value(cx, child) for child in operands(node)]
    return False


def _leave(cx: Context, node: Node) -> bool:
    values.value(cx, node)
    return False


def _assert(cx: Context, node: Node) -> bool:
    condition, *message = operands(node) or [node]
    if_true, _ = values.narrow(cx, condition)
    for part in message:
        values.value(cx, part)
    values.assume(cx, if_true)
    return True


def _if(cx: Context, node: Node) -> bool:
    ends: list[Names] = []
    for clause in (node, *node.children_by_field_name("alternative")):
        if clause.type == "else_clause":
            return cx.join(ends + _branch(cx, clause.child_by_field_name("body")))
        condition = clause.child_by_field_name("condition")
        if_true, if_false = values.narrow(cx, condition)
        otherwise = cx.fork()
        values.assume(cx, if_true)
        ends += _branch(cx, clause.child_by_field_name("consequence"))
        cx.scope.names = otherwise
        values.assume(cx, if_false)
    return cx.join([*ends, cx.scope.names])


def _branch(cx: Context, body: Node | None) -> list[Names]:
    """Walk `body`. Returns the names at its end, if it has one."""
    return [cx.scope.names] if block(cx, body) else []


def _loop(cx: Context, node: Node) -> bool:
    if_true, _ = values.narrow(cx, node.child_by_field_name("condition"))
    each = values.iterated(cx, node.child_by_field_name("right"))
    before = cx.fork()
    values.bind_local(cx, node.child_by_field_name("left"), each)
    values.assume(cx, if_true)
    block(cx, node.child_by_field_name("body"))
    cx.join([cx.scope.names, before])
    block(cx, node.child_by_field_name("alternative"))
    return True


def _try(cx: Context, node: Node) -> bool:
    reaches_end = block(cx, node.child_by_field_name("body"))
    tried = cx.fork()
    clauses = operands(node)[1:]
    for clause in clauses:
        if clause.type == "else_clause":
            reaches_end &= block(cx, clause)
    ends = [cx.scope.names] if reaches_end else []
    for clause in clauses:
        if clause.type.startswith("except"):
            cx.scope.names = dict(tried)
            ends += _handler(cx, clause)
    reaches_end = cx.join(ends)
    for clause in clauses:
        if clause.type == "finally_clause":
            reaches_end &= block(cx, clause)
    return reaches_end


def _handler(cx: Context, clause: Node) -> list[Names]:
    for part in operands(clause):
        if part.type == "block":
            return _branch(cx, part)
        if part.type == "as_pattern":
            caught = annotation(cx, operands(part)[0])
            values.bind_local(cx, part.child_by_field_name("alias"), caught)
        else:
            values.value(cx, part)
    return []


def _with(cx: Context, node: Node) -> bool:
    is_async = node.children[0].type == "async"
    enter, leave = ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__")
    clauses = [child for child in node.named_children if child.type == "with_clause"]
    for item in (item for clause in clauses for item in operands(clause)):
        managed = item.child_by_field_name("value")
        alias = managed.child_by_field_name("alias") if managed else None
        manager = values.value(cx, operands(managed)[0] if managed and alias else managed)
        cx.facts.add_protocol(cx.scope, item, manager, f"{enter} {leave}")
        values.assign(cx, alias, ex.call(ex.member(manager, enter)))
    return block(cx, node.child_by_field_name("body"))


def _match(cx: Context, node: Node) -> bool:
    subject = node.child_by_field_name("subject")
    matched = values.value(cx, subject)
    before = cx.fork()
    ends = []
    body = node.child_by_field_name("body")
    for case in operands(body):
        cx.scope.names = dict(before)
        for pattern in (child for child in case.named_children if child.type == "case_pattern"):
            shown = _pattern(cx, pattern, matched)
            if shown is not matched and subject and subject.type in ("identifier", "attribute"):
                cx.refine(text(subject), shown)
        values.value(cx, case.child_by_field_name("guard"))
        ends += _branch(cx, case.child_by_field_name("consequence"))
    return cx.join([*ends, before])


def _pattern(cx: Context, node: Node, matched: Expr) -> Expr:
    """Bind a pattern's captures. Returns what a value that matches it is."""
    parts = operands(node)
    if node.type in ("case_pattern", "union_pattern") and parts:
        shown = [_pattern(cx, part, matched) for part in parts]
        return shown[0] if len(shown) == 1 else ex.union(shown)
    if node.type == "as_pattern":
        matched = _pattern(cx, parts[0], matched)
        cx.bind(text(parts[-1]), matched)
    elif node.type == "class_pattern":
        matched = ex.narrowed(matched, annotation(cx, parts[0]))
        for part in parts[1:]:
            is_keyword = any(child.type == "keyword_pattern" for child in part.named_children)
            _pattern(cx, part, matched if is_keyword else UNKNOWN)
    elif node.type == "keyword_pattern":
        for part in parts[1:]:
            _pattern(cx, part, ex.member(matched, text(parts[0])))
    elif node.type == "identifier" or (node.type == "dotted_name" and len(parts) == 1):
        cx.bind(text(node), matched)
    elif node.type != "dotted_name":
        for part in parts:
            _pattern(cx, part, UNKNOWN)
    return matched


def _type_alias(cx: Context, node: Node) -> bool:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    while left is not None and left.type != "identifier":
        left = left.named_child(0) if left.named_child_count else None
    values.assign(cx, left, ex.alias(annotation(cx, right)))
    return True


def _global(cx: Context, node: Node) -> bool:
    cx.globals.update(map(text, node.named_children))
    return True


def _nothing(cx: Context, node: Node) -> bool:
    return True


_READERS: dict[str, Callable[[Context, Node], bool]] = {
    "function_definition": definition,
    "class_definition": definition,
    "decorated_definition": definition,
    "import_statement": plain_import,
    "import_from_statement": from_import,
    "return_statement": _return,
    "raise_statement": _leave,
    "continue_statement": _leave,
    "break_statement": _leave,
    "assert_statement": _assert,
    "if_statement": _if,
    "for_statement": _loop,
    "while_statement": _loop,
    "try_statement": _try,
    "with_statement": _with,
    "match_statement": _match,
    "type_alias_statement": _type_alias,
    "block": block,
    "ERROR": block,
    "future_import_statement": _nothing,
    "global_statement": _global,
    "nonlocal_statement": _nothing,
}
