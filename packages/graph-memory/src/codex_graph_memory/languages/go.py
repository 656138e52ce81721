"""Go. A package is the space of its folder, and each named type has a space for its methods."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from functools import partial

import tree_sitter_go
from tree_sitter import Node

from .. import expressions as ex
from ..expressions import OUTSIDE, UNKNOWN, Expr, Shape
from ..facts import AWAITED, ELEMENT, ITEM, Facts, Scope, Symbol, text
from .base import Language, Project
from .syntax import field, fields, kind_of, last_part, part, parts
from .walker import Parameter, Walker, signature_of, with_arguments

# A package's name need not be its folder's. So its files also publish that name, in a space that
# importers open. Tests stay out of it, which keeps them from counting as imported.
NAME_OF = "name of "

_MODULE_LINE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)


def find_module(project: Project, importer: str, spec: str) -> Expr:
    path = spec.removeprefix(NAME_OF)
    folder = _folder_of(project, importer, path)
    if path != spec:
        return ex.space(NAME_OF + (path + " outside" if folder is None else folder))
    return OUTSIDE if folder is None else ex.space(folder)


def _folder_of(project: Project, importer: str, path: str) -> str | None:
    """The folder of an import path: in the module with the longest name, the importer's first."""
    found = []
    for config in project.files_named("go.mod"):
        root = posixpath.dirname(config)
        module = _MODULE_LINE.search(project.config(config) or "")
        if module and f"{path}/".startswith(f"{module[1]}/"):
            folder = (root + path[len(module[1]) :]).lstrip("/")
            found.append((len(module[1]), importer.startswith(f"{root}/"), folder))
    return max(found)[2] if found else None


def _container(key: Expr, element: Expr) -> Expr:
    """A slice, map or channel. `awaited` gives its key, as it does any outside type's first."""
    return ex.builtin("container", key, element)


_USUAL_NAME = re.compile(r"(\w+?)(?:-go|\.go)?(?:[./]v\d+)?$")
_KINDS = {"struct_type": "struct", "interface_type": "interface"}


class Go(Walker):
    blocks = frozenset(
        {"block", "if_statement", "for_statement", "expression_switch_statement"}
        | {"expression_case", "default_case", "communication_case"}
    )
    transparent = frozenset(
        {"parenthesized_expression", "parenthesized_type", "pointer_type", "variadic_argument"}
        | {"type_elem", "type_constraint", "literal_element"}
    )

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.package = posixpath.dirname(facts.path)
        self.types: dict[str, Symbol] = {}
        self._constant: Node | None = None

    # Signatures

    def members_of(
        self, body: Node | None, scope: Scope, embedded: list[Expr], owner: Symbol | None = None
    ) -> dict[str, Expr]:
        members = {}
        for node in parts(part(body, "field_declaration_list") or body):
            names, written = fields(node, "name"), field(node, "type") or last_part(node)
            if node.type == "method_elem":
                method = owner and self.read_function(
                    node, scope, self.define(node, "method", owner)
                )
                members[text(field(node, "name"))] = method.symbol.expr if method else UNKNOWN
            elif names:
                members |= dict.fromkeys(map(text, names), self.visit(written, scope))
                for name in names if owner else ():
                    self.facts.add_field(owner or scope.symbol, text(name), node, name)
            else:
                embedded.append(self.visit(written, scope))
                members[text(written).partition("[")[0].rpartition(".")[2]] = embedded[-1]
        return members

    def read_function(self, node: Node, scope: Scope, symbol: Symbol) -> Scope:
        inner = scope.inner(symbol)
        variables = self.type_parameters(node, inner)
        parameters = self.parameters(field(node, "parameters"), inner)
        self.sign(inner, parameters, self._result(node, inner), variables)
        self.visit_later(field(node, "body"), inner)
        return inner

    def type_parameters(self, node: Node, scope: Scope) -> list[Expr]:
        declared = self.parameters(field(node, "type_parameters"), scope)
        variables = {each.name: ex.variable(each.name, each.type) for each in declared}
        scope.names |= variables
        return list(variables.values())

    def parameters(self, node: Node | None, scope: Scope) -> list[Parameter]:
        found = []
        for group in parts(node):
            declared = self.visit_field(group, "type", scope)
            variadic = group.type == "variadic_parameter_declaration"
            names = [text(name) for name in fields(group, "name")] or ["_"]
            found += [Parameter(name, declared, variadic=variadic) for name in names]
        return found

    def _result(self, function: Node, scope: Scope) -> Expr:
        node = field(function, "result")
        if kind_of(node) != "parameter_list":
            return self.visit(node, scope)
        results = self.parameters(node, scope)
        scope.names |= {result.name: result.type for result in results}
        return results[0].type if len(results) == 1 else ex.tuple_of(r.type for r in results)

    def assigned_values(self, node: Node | None, scope: Scope, count: int) -> list[Expr]:
        """What the right side of an assignment gives to each of `count` names."""
        given = parts(node) if kind_of(node) == "expression_list" else [node] if node else []
        values = self.visit_all(given, scope)
        if count > 1 and len(given) == 1 and given[0].type == "call_expression":
            return [ex.item(values[0], position) for position in range(count)]
        return values + [UNKNOWN] * count

    def bind_names(self, names: list[Node], values: list[Expr], scope: Scope) -> None:
        for name, value in zip(names, values, strict=False):
            scope.bind(text(name), value)

    # Statements

    def on_short_var_declaration(self, node: Node, scope: Scope) -> None:
        names = parts(field(node, "left"))
        self.bind_names(names, self.assigned_values(field(node, "right"), scope, len(names)), scope)

    on_receive_statement = on_short_var_declaration

    def on_range_clause(self, node: Node, scope: Scope) -> None:
        over = self.visit_field(node, "right", scope)
        self.bind_names(parts(field(node, "left")), [ex.awaited(over), ex.element(over)], scope)

    def on_type_switch_statement(self, node: Node, scope: Scope) -> None:
        outer = scope.inner()
        self.visit_field(node, "initializer", outer)
        value = self.visit_field(node, "value", outer)
        for case in parts(node, "type_case", "default_case"):
            types, inner = self.visit_all(fields(case, "type"), outer), outer.inner()
            inner.bind(text(field(node, "alias")), types[0] if len(types) == 1 else value)
            self.visit(part(case, "statement_list"), inner)

    # Expressions

    def on_identifier(self, node: Node, scope: Scope) -> Expr:
        return self.use_name(scope, node, text(node))

    def shape(self, arguments: Sequence[Node]) -> Shape | None:
        # A call may stand for several values, and so may `list...`.
        is_open = any(each.type == "variadic_argument" for each in arguments)
        is_open |= len(arguments) == 1 and arguments[0].type == "call_expression"
        return None if is_open else (len(arguments), ())

    def on_selector_expression(self, node: Node, scope: Scope) -> Expr:
        return self.refer(scope, field(node, "field"), self._selected(node, scope))

    def _selected(self, node: Node, scope: Scope) -> Expr:
        return ex.member(self.visit_field(node, "operand", scope), text(field(node, "field")))

    def on_call_expression(self, node: Node, scope: Scope) -> Expr:
        callee, arguments = field(node, "function"), parts(field(node, "arguments"))
        types = self.visit_all(parts(field(node, "type_arguments")), scope)
        if kind_of(callee) == "index_expression":
            return self._indexed_call(callee, arguments, scope)
        if callee and callee.type == "selector_expression":
            method = self._selected(callee, scope)
            return self.call(scope, field(callee, "field"), method, arguments, types)
        if kind_of(callee) != "identifier":
            return self.call(scope, None, self.visit(callee, scope), arguments, types)
        if text(callee) in ("make", "new", "append") and arguments:
            return self.visit_all(arguments, scope)[0]
        return self.call(scope, callee, scope.lookup(text(callee)), arguments, types)

    def _indexed_call(self, callee: Node | None, arguments: list[Node], scope: Scope) -> Expr:
        """`f[T](...)`, which the grammar cannot tell from `handlers[i](...)`."""
        operand = field(callee, "operand")
        value, index = self.visit(operand, scope), self.visit_field(callee, "index", scope)
        name = field(operand, "field") or operand
        return self.call(scope, name, value, arguments, [ex.instance(index)])

    def on_type_conversion_expression(self, node: Node, scope: Scope) -> Expr:
        written, operand = field(node, "type"), fields(node, "operand")
        declared = self.visit(written, scope)
        if kind_of(written) == "generic_type" and declared[0] == "instance":  # `f[T](x)` again
            name = field(written, "type")
            return self.call(scope, field(name, "name") or name, declared[1], operand, declared[2])
        self.visit_all(operand, scope)
        return declared

    def on_type_assertion_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "operand", scope)
        return self.visit_field(node, "type", scope)

    def on_composite_literal(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "body", scope)
        return self.visit_field(node, "type", scope)

    def on_keyed_element(self, node: Node, scope: Scope) -> None:
        if kind_of(part(field(node, "key"))) != "identifier":  # which is likely a field's name
            self.visit_field(node, "key", scope)
        self.visit_field(node, "value", scope)

    def on_unary_expression(self, node: Node, scope: Scope) -> Expr:
        operand = self.visit_field(node, "operand", scope)
        return ex.element(operand) if text(field(node, "operator")) == "<-" else operand

    def on_index_expression(self, node: Node, scope: Scope) -> Expr:
        return ex.item(self.on_slice_expression(node, scope))

    def on_slice_expression(self, node: Node, scope: Scope) -> Expr:
        return next(iter(self.visit_all(parts(node), scope)), UNKNOWN)

    def on_func_literal(self, node: Node, scope: Scope) -> Expr:
        inner = scope.inner()
        parameters = self.parameters(field(node, "parameters"), inner)
        result = self._result(node, inner)
        for parameter in parameters:
            self.bind_parameter(inner, parameter)
        self.visit_field(node, "body", inner)
        return ex.function(signature_of(parameters, result))

    # Types

    on_function_type = on_func_literal

    def on_type_identifier(self, node: Node, scope: Scope) -> Expr:
        return ex.instance(self.on_identifier(node, scope))

    def on_qualified_type(self, node: Node, scope: Scope) -> Expr:
        package, name = text(field(node, "package")), text(field(node, "name"))
        return ex.instance(self.refer(scope, node, ex.member(ex.top(package), name)))

    def on_generic_type(self, node: Node, scope: Scope) -> Expr:
        arguments = self.visit_all(parts(field(node, "type_arguments")), scope)
        return with_arguments(self.visit_field(node, "type", scope), arguments)

    def on_slice_type(self, node: Node, scope: Scope) -> Expr:
        return _container(OUTSIDE, self.visit_last(node, scope))

    on_array_type = on_implicit_length_array_type = on_slice_type

    def on_map_type(self, node: Node, scope: Scope) -> Expr:
        read = partial(self.visit_field, node, scope=scope)
        return _container(read("key"), read("value"))

    def on_channel_type(self, node: Node, scope: Scope) -> Expr:
        element = self.visit_last(node, scope)
        return _container(element, element)

    def on_struct_type(self, node: Node, scope: Scope) -> Expr:
        embedded: list[Expr] = []
        return ex.intersection([ex.record(self.members_of(node, scope, embedded)), *embedded])

    on_interface_type = on_struct_type

    # Packages, imports and declarations

    def read_file(self, root: Node) -> None:
        name = text(part(part(root, "package_clause")))
        if name == "main" or name.endswith("_test"):
            self.package += f" {name}"
        elif not self.facts.path.endswith("_test.go"):
            self.facts.publish(NAME_OF + self.package, name, ex.space(self.package))
        self.facts.open(self.facts.file, ex.space(self.package))
        # Types go first, so that a method written above its type is still that type's child.
        nodes = sorted(parts(root), key=lambda node: node.type != "type_declaration")
        self.visit_all(nodes, self.facts.scope)

    def declare(self, scope: Scope, name: str, value: Expr) -> None:
        if scope.outer is not None:
            scope.bind(name, value)
        elif name not in ("_", "init"):
            self.facts.add_member(self.facts.file, name, value)
            self.facts.publish(self.package, name, value)

    def on_import_spec(self, node: Node, scope: Scope) -> None:
        path, alias = text(field(node, "path"))[1:-1], text(field(node, "name"))
        package, file = ex.module(path), self.facts.file
        self.facts.add_import(node, path, ex.module(NAME_OF + path))
        if alias == ".":
            self.facts.open(file, package)
        elif alias:
            self.facts.add_member(file, alias, package)
        else:
            self.facts.open(file, ex.module(NAME_OF + path))
            if usual := _USUAL_NAME.search(path[-100:]):
                self.facts.add_member(file, usual[1], package)

    def on_type_spec(self, node: Node, scope: Scope) -> None:
        written = field(node, "type")
        symbol = self.define(node, _KINDS.get(kind_of(written), "class"), scope.symbol)
        self.declare(scope, symbol.name, symbol.expr)
        if scope.outer is None:
            symbol.space = f"{self.package} type {symbol.name}"
            self.types[symbol.name] = symbol
        inner = scope.inner(symbol)
        symbol.type_parameters = self.type_parameters(node, inner)
        if symbol.kind != "class":
            members = self.members_of(written, inner, symbol.bases, symbol)
        else:
            under = self.visit(written, inner)
            members = {ELEMENT: ex.element(under), ITEM: ex.item(under), AWAITED: ex.awaited(under)}
        for name, value in members.items():
            self.facts.add_member(symbol, name, value)

    def on_type_alias(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "type", scope.symbol)
        symbol.value = ex.alias(self.visit_field(node, "type", scope.inner(symbol)))
        self.declare(scope, symbol.name, symbol.expr)

    def on_function_declaration(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "function", scope.symbol)
        self.declare(scope, symbol.name, symbol.expr)
        self.read_function(node, scope, symbol)

    def on_method_declaration(self, node: Node, scope: Scope) -> None:
        receiver = part(field(node, "receiver"))
        type_name, *variables = re.findall(r"\w+", text(field(receiver, "type"))) or [""]
        symbol = self.define(node, "method", self.types.get(type_name, scope.symbol))
        symbol.qualified_name = f"{type_name}.{symbol.name}"
        symbol.value = ex.instance(ex.top(type_name), [ex.variable(name) for name in variables])
        self.facts.publish(f"{self.package} type {type_name}", symbol.name, symbol.expr)
        outer = scope.inner()
        outer.names |= {name: ex.variable(name) for name in variables}
        outer.bind(text(field(receiver, "name")), symbol.value)
        self.read_function(node, outer, symbol)

    def on_var_spec(self, node: Node, scope: Scope) -> None:
        names = fields(node, "name")
        if scope.outer is not None:
            return self.bind_names(names, self._declared(node, scope, len(names)), scope)
        symbols = [self.define(node, "variable", scope.symbol, name) for name in names]
        inner = scope.inner(symbols[0] if symbols else None)
        for symbol, value in zip(symbols, self._declared(node, inner, len(names)), strict=False):
            symbol.value = ex.bounded(value)
            self.declare(scope, symbol.name, symbol.expr)
        return None

    on_const_spec = on_var_spec

    def _declared(self, node: Node, scope: Scope, count: int) -> list[Expr]:
        values = self.assigned_values(field(node, "value"), scope, count)
        if node.type == "const_spec":  # a bare constant repeats the last that has a value
            node = self._constant = node if field(node, "value") else self._constant or node
        written = field(node, "type")
        return [self.visit(written, scope)] * count if written else values


_BUILTINS = """any append bool byte cap clear close complex copy delete error float32 float64 imag
    int int8 int16 int32 int64 len make max min new panic print println real recover rune string
    uint uint8 uint16 uint32 uint64 uintptr"""


LANGUAGE = Language(
    family="go",
    grammar=lambda path: tree_sitter_go.language(),
    extract=Go.extract,
    find_module=find_module,
    builtins=frozenset(_BUILTINS.split()),
    capitals_are_classes=False,
    implicit_interfaces=True,
    embeds=True,
    counts_arguments=True,
)
