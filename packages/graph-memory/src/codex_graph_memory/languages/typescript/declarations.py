"""TypeScript's declarations. Each is hoisted first, so that code above it can use its name."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import Symbol, line_of, text
from . import classes, functions, imports, patterns, statements, types, values
from .context import TYPE, Context, has_keyword, operands

KINDS = {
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
            imports.import_statement(cx, statement)
            continue
        node = declared_by(statement)
        if node.type in KINDS:
            names = _hoist_named(cx, node, statement, seen)
        elif node.type in VARIABLES:
            names = [n for part in operands(node) for n in _hoist_variable(cx, part)]
        else:
            continue
        if statement.type == "export_statement" or cx.facts.path.endswith(".d.ts"):
            _export(cx, names, has_keyword(statement, "default"))


def declared_by(statement: Node) -> Node:
    """The declaration under `export` and `declare`, or else the statement itself."""
    node = statement.child_by_field_name("declaration") or statement
    if node.type in ("ambient_declaration", "expression_statement") and node.named_child_count:
        inner = node.named_children[0]
        if inner.type in KINDS or inner.type in VARIABLES:
            return inner
    return node


def _export(cx: Context, names: list[str], is_default: bool) -> None:
    for name in names:
        default = TYPE + "default" if name.startswith(TYPE) else "default"
        imports.export(cx, default if is_default else name, cx.scope.lookup(name))


def _hoist_named(cx: Context, node: Node, statement: Node, seen: dict[str, Symbol]) -> list[str]:
    name_node = node.child_by_field_name("name")
    if name_node is None:
        return []
    name, kind = text(name_node), KINDS[node.type]
    names = {"interface": [TYPE + name], "type": [TYPE + name], "class": [name, TYPE + name]}
    names["enum"] = names["class"]
    bound = names.get(kind, [name])
    symbol = seen.get(bound[-1])
    if symbol is not None and symbol.kind == kind == "function":
        statements.add_overload(cx, symbol, node, name_node)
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
        if given.type in functions.FUNCTION_VALUES:
            kind = "function"
        elif given.type == "class":
            kind = "class"
    names = [name for name, _ in patterns.unpack(None, pattern, UNKNOWN)]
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


def fill(cx: Context, node: Node) -> None:
    symbol = cx.file.hoisted.get(node.id)
    if symbol is None:  # the lone statement of an `if`, say
        hoist(cx, [node])
        symbol = cx.file.hoisted.get(node.id)
    if symbol is None:
        return
    if symbol.kind == "function":
        functions.define(cx, symbol, node)
    elif symbol.kind in ("class", "interface"):
        classes.fill(cx, symbol, node)
    elif symbol.kind == "type":
        inner = cx.block(symbol)
        parameters = types.type_parameters(inner, node)
        aliased = types.annotation(inner, node.child_by_field_name("value"))
        symbol.value = ex.bounded(ex.alias(aliased, parameters), values.LARGEST_OBJECT)
    elif symbol.kind == "namespace":
        inner = cx.block(symbol)
        inner.container = symbol
        statements.block(inner, node.child_by_field_name("body"))
    else:
        values.value(cx.block(symbol), node.child_by_field_name("body"))


def fill_variables(cx: Context, node: Node) -> None:
    for declarator in operands(node):
        pattern = declarator.child_by_field_name("name")
        written, given = (declarator.child_by_field_name(field) for field in ("type", "value"))
        symbol = cx.file.hoisted.get(pattern.id) if pattern else None
        inner = cx.block(symbol) if symbol else cx
        declared = types.annotation(inner, written) if written else None
        if symbol is not None and symbol.kind != "variable" and (bare := _bare(given)):
            _fill_definition(cx, symbol, bare, declared)
            continue
        held = values.value(inner, given, declared) if given else ex.NOTHING
        if declared is not None:
            is_choice = declared[0] == "union" and text(node.children[0]) == "const"
            held = ex.assigned(declared, held) if is_choice else declared
        for name, part in patterns.unpack(cx, pattern, held):
            if variable := cx.file.hoisted.get(name.id):
                variable.value = ex.bounded(part, values.LARGEST_OBJECT)
            else:
                cx.declare(text(name), part)


def _fill_definition(cx: Context, symbol: Symbol, node: Node, declared: Expr | None) -> None:
    if symbol.kind == "class":
        classes.fill(cx, symbol, node)
    else:
        functions.define(cx, symbol, node, declared)


def export_default(cx: Context, statement: Node, given: Node) -> None:
    """`export default` of something that has no name."""
    kind = "function" if given.type in functions.FUNCTION_VALUES else "variable"
    kind = "class" if given.type == "class" else kind
    symbol = cx.facts.define("default", kind, cx.scope.symbol, statement)
    if kind == "variable":
        symbol.value = ex.bounded(values.value(cx.block(symbol), given), values.LARGEST_OBJECT)
    else:
        _fill_definition(cx, symbol, given, None)
    imports.export(cx, "default", symbol.expr)
    imports.export(cx, TYPE + "default", symbol.expr)
