"""The walk over a TypeScript file. Statements, types and expressions all nest in each other.

`wanted` is the type that the surroundings expect, from which a callback's parameters get theirs.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr, Parameters, Signature
from ...facts import CALL, CONSTRUCTOR, ELEMENT, ITEM, STATIC, TYPE, Facts, Symbol, line_of, text
from ..calls import Argument, Call
from ..syntax import operands
from .context import (
    WHOLE,
    Body,
    Context,
    File,
    array_of,
    has_keyword,
    property_name,
)

# Statements

_LEAVING = ("return_statement", "throw_statement", "continue_statement", "break_statement")


def extract(facts: Facts, root: Node) -> None:
    facts.scope.names.update(dict.fromkeys(("this", "super", TYPE + "this"), ex.UNKNOWN))
    block(Context(File(facts), facts.scope, Body(), facts.file), root)


def block(cx: Context, node: Node | None) -> None:
    nodes = operands(node)
    hoist(cx, nodes)
    for child in nodes:
        known = statement(cx, child)
        if known and cx.container is None:
            cx = cx.knowing(known)


def statement(cx: Context, node: Node) -> Known | None:
    """Walk a statement. Returns what it shows about the code after it."""
    if node.type == "export_statement":
        _export_statement(cx, node)
        return None
    node = declared_by(node)
    if node.type in _DECLARATIONS:
        fill_declaration(cx, node)
    elif node.type in VARIABLES:
        fill_variables(cx, node)
    elif reader := _STATEMENTS.get(node.type):
        return reader(cx, node)
    else:
        value(cx, node)
    return None


def add_overload(cx: Context, symbol: Symbol, node: Node, name: Node) -> None:
    """Stretch a function over one more of its signatures. Its own line is that of the last."""
    start = symbol.start_line
    cx.facts.place(symbol, node, name)
    symbol.start_line = start


def _export_statement(cx: Context, node: Node) -> None:
    declaration, given = node.child_by_field_name("declaration"), node.child_by_field_name("value")
    if declaration is not None:
        statement(cx, declaration)
        decorated = cx.block(cx.file.hoisted.get(declaration.id))
        decorate(decorated, node.children_by_field_name("decorator"))
    elif given is not None and given.type != "identifier":
        export_default(cx, node, given)
    else:
        export_list(cx, node)


def _expression(cx: Context, node: Node) -> Known | None:
    for child in operands(node):
        function = text(child.child_by_field_name("function"))
        if not function.startswith(("assert", "invariant")) or "(" in function:
            value(cx, child)
        elif function in ("assert", "assert.ok", "invariant"):
            return _assertion(cx, child)
        else:
            return by_call(child, value(cx, child))[0]
    return None


def _assertion(cx: Context, call: Node) -> Known:
    value(cx, call)
    # This walks the condition a second time, but an edge that is found twice is stored once.
    conditions = operands(call.child_by_field_name("arguments"))[:1]
    is_test = conditions and conditions[0].type == "binary_expression" and "=>" not in text(call)
    return narrow(cx, conditions[0])[0] if is_test else {}


def _nested(cx: Context, node: Node | None) -> None:
    if node is not None:
        statement(cx.block(), node)


def _if(cx: Context, node: Node) -> Known | None:
    if_true, if_false = narrow(cx, node.child_by_field_name("condition"))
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
    if_true, _ = narrow(cx, node.child_by_field_name("condition"))
    _nested(cx.knowing(if_true), node.child_by_field_name("body"))


def _for_each(cx: Context, node: Node) -> None:
    source = value(cx, node.child_by_field_name("right"))
    each = ex.element(source) if has_keyword(node, "of") else ex.OUTSIDE
    if each is not ex.OUTSIDE:
        cx.facts.add_protocol(cx.scope, node, source, " ".join(_ITERATORS))
    inner = cx.block()
    bind_pattern(inner, node.child_by_field_name("left"), each)
    _nested(inner, node.child_by_field_name("body"))


def _catch(cx: Context, node: Node) -> None:
    inner = cx.block()
    bind_pattern(inner, node.child_by_field_name("parameter"), ex.UNKNOWN)
    block(inner, node.child_by_field_name("body"))


def _return(cx: Context, node: Node) -> None:
    cx.body.returned += [value(cx, child, cx.body.wanted) for child in operands(node)]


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


_STATEMENTS: dict[str, Callable[[Context, Node], Known | None]] = {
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


# Imports and exports, of ES modules and CommonJS


def import_statement(cx: Context, node: Node) -> None:
    clause = next((n for n in operands(node) if n.type.endswith("_clause")), None)
    source = node.child_by_field_name("source") or (clause and clause.child_by_field_name("source"))
    spec = property_name(source)
    module = ex.module(spec)
    parts = [part for part in operands(clause) if part != source]
    if not parts:
        cx.facts.add_import(node, spec, module)
    for part in parts:
        if part.type == "named_imports":
            for specifier in operands(part):
                _declare(cx, *_specified(cx, specifier, spec))
        elif part.type == "namespace_import":
            cx.facts.add_import(part, spec, module)
            cx.declare(text(operands(part)[0]), module)
        else:
            _declare(cx, text(part), *_take(cx, part, spec, "default"))


def _declare(cx: Context, name: str, value: Expr, named_type: Expr) -> None:
    cx.declare(name, value)
    cx.declare(TYPE + name, named_type)


def _specified(cx: Context, specifier: Node, spec: str | None) -> tuple[str, Expr, Expr]:
    """For `a as b`: the name b, and what a is as a value and as a type."""
    name = property_name(specifier.child_by_field_name("name"))
    alias = property_name(specifier.child_by_field_name("alias")) or name
    if spec is None:
        return alias, cx.scope.lookup(name), cx.scope.lookup(TYPE + name)
    return alias, *_take(cx, specifier, spec, name)


def _take(cx: Context, node: Node, spec: str, name: str) -> tuple[Expr, Expr]:
    module = ex.module(spec)
    value, named_type = ex.member(module, name), ex.member(module, TYPE + name)
    cx.facts.add_import(node, spec, module, name, ex.first(value, named_type))
    if name == "default":  # that of a CommonJS module is the whole of it
        value = ex.first(value, ex.member(module, WHOLE), module)
    return value, named_type


def loaded_module(cx: Context, function: Node, arguments: Node | None) -> Expr | None:
    """The value of `require("x")` or `import("x")`, if that is what the call is."""
    if function.type != "import" and (function.type != "identifier" or text(function) != "require"):
        return None
    given = operands(arguments)
    if not given or given[0].type != "string":
        return None
    spec = property_name(given[0])
    module = ex.module(spec)
    cx.facts.add_import(function, spec, module)
    if function.type == "import":
        return ex.builtin(TYPE + "Promise", module)
    return ex.union([module, ex.first(ex.member(module, WHOLE), module)])


def export(cx: Context, name: str, value: Expr) -> None:
    """Everything in a namespace is visible anyway, so only a file's exports need a record."""
    if cx.container is cx.facts.file:
        cx.facts.add_member(cx.file.exports, name, value)


def export_list(cx: Context, node: Node) -> None:
    """An export statement that declares nothing."""
    source = node.child_by_field_name("source")
    spec = None if source is None else property_name(source)
    parts = [part for part in operands(node) if part != source and part.type != "decorator"]
    if parts and parts[0].type == "export_clause":
        for specifier in operands(parts[0]):
            name, held, named_type = _specified(cx, specifier, spec)
            export(cx, name, held)
            export(cx, TYPE + name, named_type)
    elif spec is not None:
        cx.facts.add_import(node, spec, ex.module(spec))
        if parts and parts[0].type == "namespace_export":
            export(cx, property_name(parts[0].children[-1]), ex.module(spec))
        elif cx.container is cx.facts.file:
            cx.facts.open(cx.file.exports, ex.module(spec))
    elif parts and has_keyword(node, "="):
        export_whole(cx, value(cx, parts[0]))
    elif parts and parts[0].type == "identifier" and has_keyword(node, "default"):
        export(cx, "default", cx.scope.lookup(text(parts[0])))
        export(cx, TYPE + "default", cx.scope.lookup(TYPE + text(parts[0])))


# Declarations. Each is hoisted first, so that code above it can use its name

_DECLARATIONS = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "function_signature": "function",
    "class_declaration": "class",
    "abstract_class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "type_alias_declaration": "type",
    "internal_module": "namespace",
    "module": "namespace",
}
VARIABLES = ("lexical_declaration", "variable_declaration")
_WRAPPERS = ("parenthesized_expression", "satisfies_expression", "as_expression")


def hoist(cx: Context, nodes: list[Node]) -> None:
    seen: dict[str, Symbol] = {}
    for statement in nodes:
        if statement.type == "import_statement":
            import_statement(cx, statement)
            continue
        node = declared_by(statement)
        if node.type in _DECLARATIONS:
            names = _hoist_named(cx, node, statement, seen)
        elif node.type in VARIABLES:
            names = [n for part in operands(node) for n in _hoist_variable(cx, part)]
        else:
            continue
        if statement.type == "export_statement" or cx.facts.path.endswith(".d.ts"):
            _export_names(cx, names, has_keyword(statement, "default"))


def declared_by(statement: Node) -> Node:
    """The declaration under `export` and `declare`, or else the statement itself."""
    node = statement.child_by_field_name("declaration") or statement
    if node.type in ("ambient_declaration", "expression_statement") and node.named_child_count:
        inner = node.named_children[0]
        if inner.type in _DECLARATIONS or inner.type in VARIABLES:
            return inner
    return node


def _export_names(cx: Context, names: list[str], is_default: bool) -> None:
    for name in names:
        default = TYPE + "default" if name.startswith(TYPE) else "default"
        export(cx, default if is_default else name, cx.scope.lookup(name))


def _hoist_named(cx: Context, node: Node, statement: Node, seen: dict[str, Symbol]) -> list[str]:
    name_node = node.child_by_field_name("name")
    if name_node is None:
        return []
    name, kind = text(name_node), _DECLARATIONS[node.type]
    names = {"interface": [TYPE + name], "type": [TYPE + name], "class": [name, TYPE + name]}
    names["enum"] = names["class"]
    bound = names.get(kind, [name])
    symbol = seen.get(bound[-1])
    if symbol is not None and symbol.kind == kind == "function":
        add_overload(cx, symbol, node, name_node)
    elif symbol is not None and {symbol.kind, kind} == {"class", "interface"}:
        if kind == "class":  # the two merge, and the class is the one to show
            symbol.kind = kind
            cx.facts.place(symbol, node, name_node)
    elif symbol is None or symbol.kind != kind or kind in ("class", "type"):
        symbol = cx.facts.define(name, kind, cx.scope.symbol, node, name_node)
        symbol.start_line = line_of(statement)
    for each in bound:
        seen[each] = symbol
        cx.declare(each, symbol.expr)
    _remember(cx, node, symbol)
    return bound


def _remember(cx: Context, node: Node, symbol: Symbol) -> None:
    cx.file.hoisted[node.id] = symbol
    if symbol.kind in ("function", "class", "variable"):
        cx.file.functions[symbol.key] = symbol
        if cx.container is cx.facts.file:
            cx.file.top[symbol.name] = symbol


def _bare(node: Node | None) -> Node | None:
    while node is not None and node.type in _WRAPPERS and node.named_child_count:
        node = node.named_children[0]
    return node


def _hoist_variable(cx: Context, node: Node) -> list[str]:
    pattern, given = node.child_by_field_name("name"), _bare(node.child_by_field_name("value"))
    kind = "variable"
    if given is not None and pattern is not None and pattern.type == "identifier":
        if given.type in FUNCTION_VALUES:
            kind = "function"
        elif given.type == "class":
            kind = "class"
    names = [name for name, _ in unpack(None, pattern, UNKNOWN)]
    for name in names:
        if kind == "variable" and cx.container is None:
            cx.scope.names[text(name)] = UNKNOWN
        elif not _is_require(given):
            symbol = cx.facts.define(text(name), kind, cx.scope.symbol, node, name)
            if kind == "variable":
                symbol.head = symbol.head.partition(" =")[0]
            cx.declare(symbol.name, symbol.expr)
            _remember(cx, name, symbol)
    return [text(name) for name in names]


def _is_require(node: Node | None) -> bool:
    """A name that `require` gives is an import, and no definition."""
    while node is not None and node.type == "member_expression":
        node = node.child_by_field_name("object")
    return node is not None and text(node.child_by_field_name("function")) == "require"


def fill_declaration(cx: Context, node: Node) -> None:
    symbol = cx.file.hoisted.get(node.id)
    if symbol is None:  # the lone statement of an `if`, say
        hoist(cx, [node])
        symbol = cx.file.hoisted.get(node.id)
    if symbol is None:
        return
    if symbol.kind == "function":
        define_function(cx, symbol, node)
    elif symbol.kind in ("class", "interface"):
        fill_class(cx, symbol, node)
    elif symbol.kind == "type":
        inner = cx.block(symbol)
        parameters = read_type_parameters(inner, node)
        aliased = annotation(inner, node.child_by_field_name("value"))
        symbol.value = ex.bounded(ex.alias(aliased, parameters), LARGEST_OBJECT)
    elif symbol.kind == "namespace":
        inner = cx.block(symbol)
        inner.container = symbol
        block(inner, node.child_by_field_name("body"))
    else:
        value(cx.block(symbol), node.child_by_field_name("body"))


def fill_variables(cx: Context, node: Node) -> None:
    for declarator in operands(node):
        pattern = declarator.child_by_field_name("name")
        written, given = (declarator.child_by_field_name(field) for field in ("type", "value"))
        symbol = cx.file.hoisted.get(pattern.id) if pattern else None
        inner = cx.block(symbol) if symbol else cx
        declared = annotation(inner, written) if written else None
        if symbol is not None and symbol.kind != "variable" and (bare := _bare(given)):
            if bare != given:  # a cast gives it another type
                symbol.parameters = ()
            _fill_definition(cx, symbol, bare, declared)
            continue
        held = value(inner, given, declared) if given else ex.NOTHING
        if declared is not None and not ex.outlives_annotation(held):
            is_choice = declared[0] == "union" and text(node.children[0]) == "const"
            held = ex.assigned(declared, held) if is_choice else declared
        for name, part in unpack(cx, pattern, held):
            if variable := cx.file.hoisted.get(name.id):
                variable.value = ex.bounded(part, LARGEST_OBJECT)
            else:
                cx.declare(text(name), part)


def _fill_definition(cx: Context, symbol: Symbol, node: Node, declared: Expr | None) -> None:
    if symbol.kind == "class":
        fill_class(cx, symbol, node)
    else:
        define_function(cx, symbol, node, declared)


def export_default(cx: Context, statement: Node, given: Node) -> None:
    """`export default` of something that has no name."""
    kind = "function" if given.type in FUNCTION_VALUES else "variable"
    kind = "class" if given.type == "class" else kind
    symbol = cx.facts.define("default", kind, cx.scope.symbol, statement)
    if kind == "variable":
        symbol.value = ex.bounded(value(cx.block(symbol), given), LARGEST_OBJECT)
    else:
        _fill_definition(cx, symbol, given, None)
    export(cx, "default", symbol.expr)
    export(cx, TYPE + "default", symbol.expr)


# Classes and interfaces

_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_ITERATORS = ("[Symbol.iterator]", "[Symbol.asyncIterator]")
_MAKE_A_FIELD = ("accessibility_modifier", "readonly", "override_modifier")


def class_value(cx: Context, node: Node) -> Expr:
    name = node.child_by_field_name("name")
    symbol = cx.facts.define(text(name) or "(class)", "class", cx.scope.symbol, node, name)
    fill_class(cx, symbol, node)
    return symbol.expr


def fill_class(cx: Context, symbol: Symbol, node: Node) -> None:
    """Read a class's or interface's bases and members."""
    inner = cx.block(symbol, Body())
    names = inner.scope.names
    names["this"] = names[TYPE + "this"] = ex.this(symbol.key)
    names["super"] = ex.parent(symbol.key)
    if node.type == "class" and (own_name := text(node.child_by_field_name("name"))):
        names[own_name] = names[TYPE + own_name] = symbol.expr
    symbol.type_parameters = read_type_parameters(inner, node) or symbol.type_parameters
    decorate(inner, node.children_by_field_name("decorator"))
    for child in node.named_children:
        for clause in operands(child) if child.type == "class_heritage" else [child]:
            symbol.bases += _bases(inner, clause)
    cx.facts.later(_members, inner, symbol, node.child_by_field_name("body"))


def decorate(cx: Context, decorators: list[Node]) -> None:
    for node in (node for decorator in decorators for node in operands(decorator)):
        if node.type in ("identifier", "member_expression"):
            name = node.child_by_field_name("property") or node
            cx.facts.add_call(cx.scope, name, path(cx, node))
        else:
            value(cx, node)


def _bases(cx: Context, clause: Node) -> list[Expr]:
    if clause.type == "extends_clause" and (base := clause.child_by_field_name("value")):
        return [ex.bounded(ex.instance(path(cx, base), type_arguments(cx, clause)))]
    if clause.type in ("implements_clause", "extends_type_clause"):
        return [annotation(cx, base) for base in operands(clause)]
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
            block(static.block(), node.child_by_field_name("body"))
        elif node.type.endswith("_signature"):
            cx.facts.add_member(owner, *member_signature(cx, node))
            if node.type == "property_signature" and (name := node.child_by_field_name("name")):
                cx.facts.add_field(owner, property_name(name), node, name)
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
        add_overload(cx, symbol, node, name_node)
    else:
        symbol = overloads[prefix + name] = cx.facts.define(name, kind, owner, node, name_node)
        if not is_setter:
            key = CONSTRUCTOR if kind == "constructor" else prefix + name
            cx.facts.add_member(owner, key, symbol.expr)
        if name in _ITERATORS:
            cx.facts.add_member(owner, ELEMENT, ex.element(ex.call(symbol.expr)))
    this, fields_of = cx.scope.lookup("this"), None if prefix else owner
    inner = define_function(cx, symbol, node, this=this, fields_of=fields_of)
    for parameter in operands(node.child_by_field_name("parameters")):
        decorate(cx.block(symbol), parameter.children_by_field_name("decorator"))
        if any(child.type in _MAKE_A_FIELD for child in parameter.children):
            field = text(parameter.child_by_field_name("pattern"))
            cx.facts.add_member(owner, field, inner.scope.lookup(field))
            cx.facts.add_field(owner, field, parameter, parameter.child_by_field_name("pattern"))
    return symbol


def _field(cx: Context, owner: Symbol, node: Node, prefix: str) -> None:
    name_node = node.child_by_field_name("name") or node
    name = property_name(name_node)
    written, given = node.child_by_field_name("type"), node.child_by_field_name("value")
    declared = annotation(cx, written) if written else None
    decorate(cx, node.children_by_field_name("decorator"))
    if given is not None and given.type in FUNCTION_VALUES:
        symbol = cx.facts.define(name, "method", owner, node, name_node)
        define_function(cx, symbol, given, declared, cx.scope.lookup("this"))
        held = symbol.expr
    else:
        held = value(cx, given, declared) if given else ex.NOTHING
        held = held if ex.outlives_annotation(held) else declared or held
        cx.facts.add_field(owner, name, node, name_node)
    cx.facts.add_member(owner, prefix + name, held)


# Functions

FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "generator_function"})


def read_signature(cx: Context, node: Node, wanted: Expr | None = None) -> Signature:
    """Bind the parameters of `node` in `cx`. Those without a type take it from `wanted`."""
    type_parameters = read_type_parameters(cx, node)
    single = node.child_by_field_name("parameter")
    parameters: list[Expr] = []
    required, variadic = 0, False
    for parameter in [single] if single else operands(node.child_by_field_name("parameters")):
        pattern = parameter.child_by_field_name("pattern") or parameter
        written = parameter.child_by_field_name("type")
        declared = annotation(cx, written)
        if pattern.type == "this":
            cx.scope.bind("this", declared)
            continue
        default = parameter.child_by_field_name("value")
        given = value(cx, default)
        variadic = pattern.type == "rest_pattern"
        if written is None and not variadic:
            declared = given if wanted is None else ex.parameter(wanted, len(parameters))
        bind_pattern(cx, operands(pattern)[0] if variadic else pattern, declared)
        parameters.append(ex.bounded(ex.element(declared) if variadic else declared))
        required += not (variadic or default or parameter.type == "optional_parameter")
    returns = ex.bounded(annotation(cx, _return_type(node)))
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
    define_function(cx, symbol, node, wanted)
    return symbol.expr


def define_function(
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
    found = read_signature(inner, node, wanted and ex.bounded(wanted))
    code = node.child_by_field_name("body")
    is_overloaded = code is not None and bool(symbol.signatures)
    if not is_overloaded:
        symbol.signatures.append(found)
    symbol.scope = inner.scope
    if cx.file.is_typed and not symbol.is_hidden:
        is_plain = wanted is None and symbol.parameters is None
        symbol.parameters = _parameters(node, found) if is_plain else ()
        if symbol.kind == "constructor" and symbol.parent:
            symbol.parent.parameters = symbol.parameters
    if code is not None:
        is_declared = _return_type(node) is not None
        body.wanted = found[3] if is_declared else wanted and ex.result(wanted)
        cx.facts.later(_walk, inner, symbol, node, code, not (is_declared or is_overloaded))
    return inner


def _parameters(node: Node, signature: Signature) -> Parameters | tuple[()]:
    listed = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
    # An argument of type `void` may be left out, and a type parameter may stand for that.
    if listed is None or listed.has_error or "void" in text(listed):
        return ()
    nodes = [listed] if listed.type == "identifier" else operands(listed)
    patterns = [each.child_by_field_name("pattern") or each for each in nodes]
    names = [
        " ".join(text(each).split())[:40]
        for each in patterns
        if each.type not in ("this", "rest_pattern")
    ]
    types, required, variadic = signature[:3]
    while required and types[required - 1][0] == "variable":
        required -= 1
    return tuple(names), required, (), (), variadic, False, False


def _walk(cx: Context, symbol: Symbol, node: Node, code: Node, infers: bool) -> None:
    body = cx.body
    if code.type == "statement_block":
        block(cx, code)
    else:
        body.returned.append(value(cx, code, body.wanted))
    returned = ex.union(body.returned)
    if not (infers or (ex.outlives_annotation(returned) and len(symbol.signatures) == 1)):
        return
    if body.yielded:
        returned = ex.builtin(TYPE + "Generator", ex.union(body.yielded))
    elif has_keyword(node, "async"):
        returned = ex.builtin(TYPE + "Promise", ex.awaited(returned))
    elif not body.returned and body.fields_of is symbol:
        returned = ex.instance(symbol.expr)
    symbol.signatures[0] = ex.returning(symbol.signatures[0], returned)


# Destructuring and assignment

_PATTERN_NAMES = ("identifier", "shorthand_property_identifier_pattern")


def unpack(cx: Context | None, node: Node | None, held: Expr) -> Iterator[tuple[Node, Expr]]:
    """The names in a pattern, each with its part of `held`. Defaults are walked, given a `cx`."""
    if node is None:
        return
    kind = node.type
    if kind in _PATTERN_NAMES:
        yield node, held
    elif kind in ("assignment_pattern", "object_assignment_pattern"):
        default = value(cx, node.child_by_field_name("right")) if cx else UNKNOWN
        either = default if held is UNKNOWN else ex.first(held, default)
        yield from unpack(cx, node.child_by_field_name("left"), either)
    elif kind == "object_pattern":
        for part in operands(node):
            key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
            is_whole = part.type == "rest_pattern" or held is UNKNOWN
            found = held if is_whole else ex.member(held, property_name(key))
            yield from unpack(cx, part.child_by_field_name("value") or part, found)
    elif kind == "array_pattern":
        position = 0
        for part in node.children:
            position += part.type == ","
            is_whole = part.type == "rest_pattern" or held is UNKNOWN
            yield from unpack(cx, part, held if is_whole else ex.item(held, position))
    elif kind == "rest_pattern":
        yield from unpack(cx, node.named_child(0), held)


def bind_pattern(cx: Context, node: Node | None, held: Expr) -> None:
    for name, part in unpack(cx, node, held):
        cx.scope.bind(text(name), part)


def assignment(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None or right is None:
        return UNKNOWN
    if left.type == "member_expression":
        return _assign_member(cx, node, left, right)
    if left.type != "identifier":
        value(cx, left)
        return value(cx, right)
    name = text(left)
    held = value(cx, right, cx.scope.lookup(name))
    scope = cx.local(name)
    if scope is not None and _is_open(scope.names[name]):
        scope.bind(name, ex.union([scope.names[name], held]))
    elif scope is None and (variable := cx.file.top.get(name)) and _is_open(variable.value):
        variable.value = ex.bounded(ex.union([variable.value, held]))
    return held


def _is_open(value: Expr) -> bool:
    """Whether a variable began with neither a type nor a value, and so takes what it is given."""
    return value is ex.NOTHING or (value[0] == "union" and value[1][0] is ex.NOTHING)


def _assign_member(cx: Context, node: Node, left: Node, right: Node) -> Expr:
    name_node = left.child_by_field_name("property") or left
    name, written = text(name_node), text(left.child_by_field_name("object"))
    if text(left) == "module.exports":
        return _assign_exports(cx, node, right)
    if (members := _local_object(cx, written)) is not None:
        return _add_to_object(cx, node, name_node, right, members)
    owner, this, key = _owner(cx, written, name)
    if owner is None:
        target = path(cx, left)
        held = value(cx, right, target)
        if written == "this" and cx.body.fields_of is not None:
            cx.facts.members.setdefault(cx.body.fields_of.key, {}).setdefault(name, ex.NOTHING)
            _widen(cx.facts.members[cx.body.fields_of.key], name, held)
            if cx.facts.add_field(cx.body.fields_of, name, node, name_node):
                return held
        if target[0] == "member" and target[1] is not UNKNOWN:
            cx.facts.uses.append(
                ("writes", cx.scope.symbol.key, line_of(name_node), "", target, None, None)
            )
        return held
    if right.type in FUNCTION_VALUES:
        is_export = owner is cx.file.exports
        parent, kind = (cx.facts.file, "function") if is_export else (owner, "method")
        symbol = cx.facts.define(name, kind, parent, node, name_node)
        define_function(cx, symbol, right, this=this, fields_of=None if is_export else owner)
        held = symbol.expr
    else:
        held = value(cx, right)
    if owner.kind == "variable":
        owner.value = ex.intersection([ex.record({name: ex.bounded(held)}), *_parts(owner.value)])
    else:
        cx.facts.add_member(owner, key, held)
    return held


def _local_object(cx: Context, name: str) -> dict[str, Expr] | None:
    """The members of a local variable that began as `{}`, to be filled in and returned."""
    scope = cx.local(name)
    if scope is None or scope.symbol is not cx.scope.symbol or cx.file.is_typed:
        return None
    if scope.names[name] == ex.record({}):
        holder = cx.facts.hide(cx.scope.symbol)
        holder.value, scope.names[name] = ex.record({}), holder.expr
    held = scope.names[name]
    found = cx.facts.hidden.get(held[1]) if held[0] == "symbol" else None
    return found.value[1] if found and found.value[0] == "record" else None


def _add_to_object(
    cx: Context, node: Node, name: Node, given: Node, members: dict[str, Expr]
) -> Expr:
    if given.type in FUNCTION_VALUES:
        symbol = cx.facts.define(text(name), "method", cx.scope.symbol, node, name)
        define_function(cx, symbol, given)
        held = symbol.expr
    else:
        held = ex.bounded(value(cx, given))
    members.setdefault(text(name), held)
    return held


def _parts(value: Expr) -> list[Expr]:
    return list(value[1]) if value[0] == "intersection" else [value]


def _widen(fields: dict[str, Expr], name: str, held: Expr) -> None:
    if _is_open(fields[name]):
        fields[name] = ex.bounded(ex.union([fields[name], held]))


def _owner(cx: Context, written: str, name: str) -> tuple[Symbol | None, Expr, str]:
    """Whom `written.name = ...` gives a new member, what `this` is in it, and the member's key."""
    if written in ("exports", "module.exports"):
        return cx.file.exports, UNKNOWN, name
    base = written.removesuffix(".prototype")
    form, *parts = cx.scope.lookup(base)
    owner = None
    if form in ("top", "symbol"):
        owner = (cx.file.top if form == "top" else cx.file.functions).get(parts[0])
    if owner is None or (owner.kind == "variable" and cx.container is None):
        return None, UNKNOWN, name
    if owner.kind == "variable":
        return (owner if base == written else None), owner.expr, name
    if base == written:
        return owner, owner.expr, STATIC + name
    return owner, ex.this(owner.key), name


def _assign_exports(cx: Context, node: Node, right: Node) -> Expr:
    if right.type in FUNCTION_VALUES and not right.child_by_field_name("name"):
        symbol = cx.facts.define("exports", "function", cx.scope.symbol, node)
        define_function(cx, symbol, right)
        held = symbol.expr
    else:
        held = value(cx, right)
    export_whole(cx, held)
    return held


def export_whole(cx: Context, held: Expr) -> None:
    holder = cx.facts.hide(cx.facts.file)
    holder.value = ex.bounded(held, LARGEST_OBJECT)
    cx.facts.add_member(cx.file.exports, WHOLE, holder.expr)
    cx.facts.add_member(cx.file.exports, TYPE + "default", holder.expr)
    cx.facts.open(cx.file.exports, holder.expr)


# Narrowing: what a condition shows about the names in it

# By name or dotted path.
Known = dict[str, Expr]

_PATHS = ("identifier", "member_expression", "this")


def narrow(cx: Context, node: Node | None) -> tuple[Known, Known]:
    """Walk a condition. Returns what is known where it holds, and where it does not."""
    if node is None:
        return {}, {}
    if node.type == "parenthesized_expression" and len(parts := operands(node)) == 1:
        return narrow(cx, parts[0])
    operator = text(node.child_by_field_name("operator"))
    if operator == "!":
        if_true, if_false = narrow(cx, node.child_by_field_name("argument"))
        return if_false, if_true
    if operator in ("&&", "||"):
        return _both(cx, node, operator == "&&")
    if operator == "instanceof":
        return _instance_of(cx, node)
    return by_call(node, value(cx, node))


def _both(cx: Context, node: Node, is_and: bool) -> tuple[Known, Known]:
    left_true, left_false = narrow(cx, node.child_by_field_name("left"))
    right = cx.knowing(left_true if is_and else left_false)
    right_true, right_false = narrow(right, node.child_by_field_name("right"))
    if is_and:
        return left_true | right_true, {}
    either = {p: ex.union([left_true[p], right_true[p]]) for p in left_true if p in right_true}
    return either, left_false | right_false


def _instance_of(cx: Context, node: Node) -> tuple[Known, Known]:
    subject = node.child_by_field_name("left")
    current = value(cx, subject)
    tested = ex.instance(value(cx, node.child_by_field_name("right")))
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


# Types, as the values that they describe

_PREDEFINED = dict.fromkeys(("any", "unknown", "object"), UNKNOWN)
_PREDEFINED |= dict.fromkeys(("void", "never", "undefined", "null"), ex.NOTHING)
_COMPUTED: dict[str, Callable[[Expr], Expr]] = {
    "ReturnType": ex.call,
    "InstanceType": ex.call,
    "Awaited": ex.awaited,
}


def annotation(cx: Context, node: Node | None) -> Expr:
    if node is None:
        return UNKNOWN
    reader = _TYPES.get(node.type)
    return reader(cx, node) if reader else UNKNOWN


def type_arguments(cx: Context, node: Node) -> list[Expr]:
    return [annotation(cx, part) for part in operands(node.child_by_field_name("type_arguments"))]


def read_type_parameters(cx: Context, node: Node) -> list[Expr]:
    """Bind the type parameters of `node` in `cx`."""
    variables = []
    listed = operands(node.child_by_field_name("type_parameters"))
    for parameter in listed:  # a bound may name its own parameter, or a later one
        cx.scope.names[TYPE + text(parameter.child_by_field_name("name"))] = UNKNOWN
    for parameter in listed:
        name = text(parameter.child_by_field_name("name"))
        bound = annotation(cx, parameter.child_by_field_name("constraint"))
        default = annotation(cx, parameter.child_by_field_name("value"))
        variables.append(ex.bounded(ex.variable(name, bound, default)))
        cx.scope.names[TYPE + name] = variables[-1]
    return variables


def named(cx: Context, node: Node) -> Expr:
    if node.type == "nested_type_identifier":
        first, *middle, last = "".join(text(node).split()).split(".")
        found = cx.scope.lookup(first)
        for name in [*middle, TYPE + last]:
            found = ex.member(found, name)
        return found
    return cx.scope.lookup(TYPE + text(node))


def _reference(cx: Context, node: Node) -> Expr:
    name = node.child_by_field_name("name") if node.type == "generic_type" else node
    if name is None:
        return UNKNOWN
    found, arguments = named(cx, name), type_arguments(cx, node)
    if found[0] == "variable":
        return found
    if arguments and text(name) in _COMPUTED:
        return _COMPUTED[text(name)](arguments[0])
    cx.facts.add_reference(cx.scope, name, found)
    return ex.instance(found, arguments)


def _last(cx: Context, node: Node) -> Expr:
    parts = operands(node)
    return annotation(cx, parts[-1]) if parts else UNKNOWN


def _each(cx: Context, node: Node) -> list[Expr]:
    return [annotation(cx, part) for part in operands(node)]


def _intersection(cx: Context, node: Node) -> Expr:
    parts = _each(cx, node)
    return ex.intersection(
        p for part in parts for p in (part[1] if part[0] == "intersection" else [part])
    )


def _lookup(cx: Context, node: Node) -> Expr:
    owner, key = operands(node)[0], operands(node)[-1]
    found, written = annotation(cx, owner), text(key)
    if written.startswith(("'", '"')):
        return ex.member(found, written[1:-1])
    return ex.item(found, int(written) if written.isdecimal() else None)


def _conditional(cx: Context, node: Node) -> Expr:
    inner = cx.block()
    for side in ("left", "right"):
        annotation(inner, node.child_by_field_name(side))
    branches = (node.child_by_field_name(side) for side in ("consequence", "alternative"))
    return ex.union(annotation(inner, branch) for branch in branches)


def _infer(cx: Context, node: Node) -> Expr:
    for name in operands(node)[:1]:
        cx.scope.names[TYPE + text(name)] = UNKNOWN
    return UNKNOWN


def _query(cx: Context, node: Node) -> Expr:
    parts = operands(node)
    found = value(cx, parts[0]) if parts else UNKNOWN
    return ex.awaited(found) if text(node).endswith(")") else found  # `typeof import("x")`


def _imported(cx: Context, node: Node) -> Expr:
    """`import("x").Name`"""
    module = ex.awaited(value(cx, node.child_by_field_name("object")))
    return ex.instance(ex.member(module, TYPE + text(node.child_by_field_name("property"))))


def _object_type(cx: Context, node: Node) -> Expr:
    members: dict[str, Expr] = {}
    for child in operands(node):
        name, found = member_signature(cx, child)
        if name in members and members[name][0] == found[0] == "function":
            found = ex.function(*members[name][1], *found[1])
        members[name] = found
    return ex.record(members)


def member_signature(cx: Context, node: Node) -> tuple[str, Expr]:
    """The name and the type of one member of an interface or object type."""
    name = property_name(node.child_by_field_name("name"))
    if node.type in ("property_signature", "index_signature"):
        declared = annotation(cx, node.child_by_field_name("type"))
        return (name if node.type == "property_signature" else ITEM), declared
    signature = read_signature(cx.block(), node)
    if has_keyword(node, "get"):
        return name, signature[3]
    return name or CALL, ex.function(signature)


_TYPES: dict[str, Callable[[Context, Node], Expr]] = {
    "type_identifier": _reference,
    "nested_type_identifier": _reference,
    "generic_type": _reference,
    "predefined_type": lambda cx, node: _PREDEFINED.get(text(node), ex.OUTSIDE),
    "literal_type": lambda cx, node: _PREDEFINED.get(text(node), ex.OUTSIDE),
    "template_literal_type": lambda cx, node: ex.OUTSIDE,
    "this_type": lambda cx, node: cx.scope.lookup(TYPE + "this"),
    "union_type": lambda cx, node: ex.union(_each(cx, node)),
    "intersection_type": _intersection,
    "array_type": lambda cx, node: array_of(_last(cx, node)),
    "tuple_type": lambda cx, node: ex.tuple_of(_each(cx, node)),
    "rest_type": lambda cx, node: ex.element(_last(cx, node)),
    "function_type": lambda cx, node: ex.function(read_signature(cx.block(), node)),
    "constructor_type": lambda cx, node: ex.function(read_signature(cx.block(), node)),
    "type_predicate": lambda cx, node: ex.predicate(_last(cx, node)),
    "object_type": _object_type,
    "lookup_type": _lookup,
    "conditional_type": _conditional,
    "infer_type": _infer,
    "type_query": _query,
    "member_expression": _imported,
    **dict.fromkeys(
        (
            "type_annotation",
            "opting_type_annotation",
            "omitting_type_annotation",
            "adding_type_annotation",
            "type_predicate_annotation",
            "asserts_annotation",
            "asserts",
            "constraint",
            "default_type",
            "parenthesized_type",
            "readonly_type",
            "optional_type",
            "required_parameter",
            "optional_parameter",
        ),
        _last,
    ),
}


# Expressions

LARGEST_OBJECT = 10_000

_LITERALS = dict.fromkeys(("number", "true", "false", "regex"), ex.OUTSIDE)
_LITERALS |= {"null": ex.NOTHING, "undefined": ex.NOTHING, "comment": UNKNOWN}
_TAKE_THEIR_TYPE = frozenset(
    {"arrow_function", "function_expression", "object", "ternary_expression"}
)
_NAMES = ("identifier", "shorthand_property_identifier", "this", "super")
_SAMPLED_ITEMS = 6
_TEST_TABLE = re.compile(r"(?:it|test)\.(?:\w+\.)?(?:each|for|skipIf|runIf)\b")
# With a slash or a query, and no space outside braces.
_URL = re.compile(r"(?:\$\{[^{}]*+\}|[^\s/?])*+[/?](?:\$\{[^{}]*+\}|\S)*+")
_MAX_URL = 300


def value(cx: Context, node: Node | None, wanted: Expr | None = None) -> Expr:
    if node is None:
        return UNKNOWN
    kind = node.type
    if kind in _LITERALS:
        return _LITERALS[kind]
    return _VALUES.get(kind, _other)(cx, node, wanted)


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
    if loaded := loaded_module(cx, function, given):
        return loaded
    is_awaited = function.type == "await_expression"  # how the grammar reads `await f<T>()`
    while function.type in ("non_null_expression", "await_expression") and function.named_children:
        function = function.named_children[0]
    callee = path(cx, function)
    if function.type == "super":
        callee = ex.member(callee, CONSTRUCTOR)
    name = function.child_by_field_name("property") or function
    nodes = operands(given) if given is None or given.type == "arguments" else [given]
    if name != function or (function.type in _NAMES and function.type != "this"):
        is_counted = cx.file.is_typed and given is not None and given.type == "arguments"
        is_counted = is_counted and all(each.type != "spread_element" for each in nodes)
        cx.facts.add_call(cx.scope, name, callee, shape=(len(nodes), ()) if is_counted else None)
    arguments = _arguments(cx, callee, nodes)
    if text(name) in cx.facts.call_rules:
        read = partial(_read_again, cx)
        seen = [Argument(each, read, held) for each, held in zip(nodes, arguments, strict=True)]
        if ruled := _apply_rules(Call(cx.facts, cx.scope.symbol, node, text(name), callee, seen)):
            return ruled
    elif function.type == "call_expression" and _TEST_TABLE.match(text(function)):
        seen = [
            Argument(n, partial(_read_again, cx), a) for n, a in zip(nodes, arguments, strict=True)
        ]
        _apply_rules(Call(cx.facts, cx.scope.symbol, node, "test", callee, seen))
    if callee is UNKNOWN:
        return UNKNOWN
    if callee[0] == "member" and callee[2] in ("bind", "call", "apply"):
        owner: Expr = callee[1]
        plain = ex.call(callee, arguments)
        return ex.first(plain, owner if callee[2] == "bind" else ex.call(owner, arguments[1:]))
    result = ex.call(callee, arguments, type_arguments(cx, node))
    return ex.awaited(result) if is_awaited else result


def _apply_rules(call: Call) -> Expr | None:
    if call.name not in call.facts.call_rules:
        return None
    plain = call.result = ex.call(call.callee, [each.value for each in call.arguments])
    ruled = call.apply_rules()
    return None if ruled is plain else ruled


def _read_again(cx: Context, node: Node) -> Expr:
    """The value of a node that has been walked. A function in it must not be defined twice."""
    written = text(node)
    return (
        UNKNOWN
        if "{" in written.replace("${", "") or "=>" in written or "function" in written
        else value(cx, node)
    )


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
    keywords: dict[str, Argument] = {}
    if name is not None and (name.type == "member_expression" or not text(name)[:1].islower()):
        component = path(cx, name)
        cx.facts.add_call(cx.scope, name.child_by_field_name("property") or name, component)
        props = ex.parameter(component, 0)
    for attribute in node.children_by_field_name("attribute"):
        key, *given = (
            operands(attribute) if attribute.type == "jsx_attribute" else [None, attribute]
        )
        for part in given:
            held = value(cx, part, props and ex.member(props, text(key)))
            inside = next(iter(operands(part)), None) if text(part)[:1] == "{" else part
            keywords[text(key)] = Argument(inside, partial(_read_again, cx), held)
    if f"<{text(name)}>" in cx.facts.call_rules:
        Call(cx.facts, cx.scope.symbol, node, f"<{text(name)}>", keywords=keywords).apply_rules()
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
        elif given == child or (given.type in FUNCTION_VALUES and not is_argument):
            this = this or cx.facts.hide(cx.scope.symbol)
            kind = "property" if has_keyword(child, "get") else "method"
            symbol = cx.facts.define(name, kind, cx.scope.symbol, child, key)
            define_function(cx, symbol, given, member_type, this.expr)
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
    declared = annotation(cx, written[0]) if written else None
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
        return value(cx.knowing(narrow(cx, left)[0]), right, wanted)
    if operator == "||" and left is not None and left.type == "unary_expression":
        return value(cx.knowing(narrow(cx, left)[1]), right, wanted)
    sides = [value(cx, left, wanted), value(cx, right, wanted)]
    if operator == "+" and "string" in (sides[0][0], sides[1][0]):
        return ex.bounded(ex.string(*sides))
    return ex.union(sides) if operator in ("||", "??", "||=", "??=") else ex.OUTSIDE


def _ternary(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    if_true, if_false = narrow(cx, node.child_by_field_name("condition"))
    one = value(cx.knowing(if_true), node.child_by_field_name("consequence"), wanted)
    other = value(cx.knowing(if_false), node.child_by_field_name("alternative"), wanted)
    return ex.union([one, other])


def _yield(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    given = _inner(cx, node, None)
    cx.body.yielded.append(ex.element(given) if has_keyword(node, "*") else given)
    return UNKNOWN


def _string(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    parts = [
        _inner(cx, child, None) if child.type == "template_substitution" else text(child)
        for child in node.named_children
    ]
    is_url = node.end_byte - node.start_byte < _MAX_URL and _URL.fullmatch(text(node))
    return ex.bounded(ex.string(*parts)) if is_url else ex.OUTSIDE


def _plain(cx: Context, node: Node, wanted: Expr | None) -> Expr:
    _other(cx, node, None)
    return ex.OUTSIDE


_VALUES: dict[str, Callable[[Context, Node, Expr | None], Expr]] = {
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
    "arrow_function": closure,
    "function_expression": closure,
    "generator_function": closure,
    "class": lambda cx, node, wanted: class_value(cx, node),
    "assignment_expression": assignment,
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
    "string": _string,
    "template_string": _string,
    "unary_expression": _plain,
}
