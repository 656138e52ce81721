"""Java. A package is a space. Types, variables and methods each have their own set of names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import NOTHING, UNKNOWN, Expr, Shape
from ..facts import CALL, CONSTRUCTOR, ELEMENT, TYPE, VALUE, Scope, Symbol, text
from .base import Language, load_grammar
from .calls import Argument, Call, unquoted
from .syntax import field, fields, has_word, kind_of, last_part, part, parts
from .typed import TypedWalker, primitive
from .walker import ROOT, Parameter, array_of, class_named, held, local, with_arguments

_STRING = "string "  # prefixes a variable's name for its text, which may be a URL

# By convention a package is in lower case and a class is not.
IN_PACKAGE = re.compile(r"((?:[a-z_]\w*\.)+)([A-Z]\w*)")


def in_package(package: str, name: str) -> Expr:
    found = ex.member(ex.space(package), TYPE + name)
    return ex.first(found, ex.prelude(TYPE + name)) if package.startswith("java.") else found


def _with_dimensions(declared: Expr, node: Node) -> Expr:
    for _ in range(min(text(field(node, "dimensions")).count("["), 8)):
        declared = array_of(declared)
    return declared


_NOT_EXPRESSIONS = (
    "element_value_pair",
    "labeled_statement",
    "break_statement",
    "continue_statement",
)
_MAX_URL = 300
_PACKAGE_ROOTS = ("java", "javax", "jakarta", "org", "com")
_KINDS = {
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
}


def imported(name: str) -> Expr:
    """The package or class with a full name."""
    words = name.split(".")
    start = next((i for i, word in enumerate(words) if word[:1].isupper()), None)
    if start is None:
        return ex.space(name)
    found = in_package(".".join(words[:start]), words[start])
    for word in words[start + 1 : start + 10]:
        found = ex.member(found, TYPE + word)
    return found


class Java(TypedWalker):
    variable_prefix = VALUE
    blocks = frozenset(
        {"block", "constructor_body", "for_statement", "catch_clause", "switch_rule"}
        | {"try_with_resources_statement", "switch_block"}
    )
    transparent = frozenset(
        {"parenthesized_expression", "annotated_type", "wildcard", "unary_expression"}
        | {"update_expression"}
    )
    lambdas = frozenset({"lambda_expression"})
    literals: ClassVar[dict[str, Expr]] = {
        "string_literal": primitive("String"),
        "character_literal": primitive("char"),
        "true": primitive("boolean"),
        "false": primitive("boolean"),
        "class_literal": primitive("Class"),
        "null_literal": NOTHING,
    }
    string = primitive("String")
    boolean = primitive("boolean")
    package = ""

    # Types

    def on_type_identifier(self, node: Node, scope: Scope) -> Expr:
        return ex.instance(self.use_name(scope, node, TYPE + text(node)))

    def on_scoped_type_identifier(self, node: Node, scope: Scope) -> Expr:
        if match := IN_PACKAGE.fullmatch(text(node)):
            named = in_package(match[1][:-1], match[2])
        else:
            outer = class_named(self.visit(part(node), scope))
            named = ex.member(outer, TYPE + text(last_part(node)))
        return ex.instance(self.refer(scope, node, named))

    def on_generic_type(self, node: Node, scope: Scope) -> Expr:
        arguments = self.visit_all(parts(part(node, "type_arguments")), scope)
        return with_arguments(self.visit(part(node), scope), arguments)

    def on_array_type(self, node: Node, scope: Scope) -> Expr:
        return _with_dimensions(self.visit_field(node, "element", scope), node)

    def on_integral_type(self, node: Node, scope: Scope) -> Expr:
        return primitive(text(node))

    on_floating_point_type = on_boolean_type = on_integral_type

    def on_catch_type(self, node: Node, scope: Scope) -> Expr:
        return ex.union(self.visit_all(parts(node), scope))

    # Variables

    def variables(self, node: Node, scope: Scope) -> list[tuple[Node, Expr]]:
        """The declarators of a declaration, each with its type."""
        declared = self._declared(node, scope)
        return [(each, _with_dimensions(declared, each)) for each in fields(node, "declarator")]

    def on_local_variable_declaration(self, node: Node, scope: Scope) -> None:
        for declarator, declared in self.variables(node, scope):
            value = self.visit_field(declarator, "value", scope)
            self.bind_variable(scope, field(declarator, "name"), declared, value)
            if text(field(node, "type")) in ("String", "var") and self.facts.is_test:
                given = self.string_of(field(declarator, "value"), scope)
                scope.bind(_STRING + text(field(declarator, "name")), given)

    def on_resource(self, node: Node, scope: Scope) -> None:
        value = self.visit_field(node, "value", scope)
        self.bind_variable(scope, field(node, "name"), self._declared(node, scope), value)
        self.facts.add_protocol(scope, node, value, "close")

    def on_enhanced_for_statement(self, node: Node, scope: Scope) -> None:
        source = self.visit_field(node, "value", scope)
        self.facts.add_protocol(scope, node, source, "iterator")
        inner, element = scope.inner(), ex.element(source)
        self.bind_variable(inner, field(node, "name"), self._declared(node, scope), element)
        self.visit_field(node, "body", inner)

    def _declared(self, node: Node, scope: Scope) -> Expr:
        written = field(node, "type")
        return UNKNOWN if text(written) == "var" else self.visit(written, scope)

    def on_catch_formal_parameter(self, node: Node, scope: Scope) -> None:
        self.bind_variable(scope, field(node, "name"), self.visit(part(node, "catch_type"), scope))

    def on_type_pattern(self, node: Node, scope: Scope) -> None:
        self.bind_variable(scope, last_part(node), self.visit(part(node), scope))

    on_record_pattern_component = on_type_pattern

    def on_instanceof_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_all([field(node, "left"), field(node, "pattern")], scope)
        self.bind_variable(scope, field(node, "name"), self.visit_field(node, "right", scope))
        return self.boolean

    def parameters(self, node: Node | None, scope: Scope) -> list[Parameter]:
        found = []
        for each in parts(node, "formal_parameter", "spread_parameter", "identifier"):
            if each.type == "spread_parameter":
                written = next((p for p in parts(each) if p.type != "modifiers"), None)
                name = text(field(last_part(each), "name"))
                found.append(Parameter(name, self.visit(written, scope), variadic=True))
            else:
                declared = _with_dimensions(self._declared(each, scope), each)
                found.append(Parameter(text(field(each, "name") or each), declared))
        return found

    # Expressions

    def on_identifier(self, node: Node, scope: Scope) -> Expr:
        name = text(node)
        if name[:1].isupper() and local(scope, VALUE + name) is None:
            either = ex.first(scope.lookup(VALUE + name), scope.lookup(TYPE + name))
            return self.refer(scope, node, either)
        return local(scope, VALUE + name) or self._field_named(node, scope)

    def _field_named(self, node: Node, scope: Scope) -> Expr:
        found = scope.lookup(VALUE + text(node))
        # An annotation's key, a label or the start of a package's name is no field.
        is_use = (
            kind_of(node.parent) not in _NOT_EXPRESSIONS and held(scope, VALUE + text(node)) is None
        )
        return (
            self.refer(scope, node, found) if is_use and text(node) not in _PACKAGE_ROOTS else found
        )

    def on_decimal_integer_literal(self, node: Node, scope: Scope) -> Expr:
        return primitive("long" if text(node).endswith(("l", "L")) else "int")

    on_hex_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, node: Node, scope: Scope) -> Expr:
        return primitive("float" if text(node).endswith(("f", "F")) else "double")

    def on_this(self, node: Node, scope: Scope) -> Expr:
        return self.this(scope)

    def on_super(self, node: Node, scope: Scope) -> Expr:
        return self.base(scope)

    def on_field_access(self, node: Node, scope: Scope) -> Expr:
        owner, name = self.visit_field(node, "object", scope), text(field(node, "field"))
        if name == "this":
            return ex.instance(owner)
        if not name[:1].isupper():
            return self.refer(scope, field(node, "field"), ex.member(owner, VALUE + name))
        found = ex.first_member(owner, VALUE + name, TYPE + name)
        if match := IN_PACKAGE.fullmatch(text(node)):
            found = ex.first(found, in_package(match[1][:-1], name))
        return self.refer(scope, node, found)

    def on_method_invocation(self, node: Node, scope: Scope) -> Expr:
        owner, name = field(node, "object"), field(node, "name")
        if owner is None:
            callee = scope.lookup(text(name))
        elif any(child.type == "super" and child != owner for child in node.children):
            callee = ex.member(ex.instance(self.visit(owner, scope)), text(name))  # `Face.super.f`
        else:
            callee = ex.member(self.visit(owner, scope), text(name))
        types = self.visit_all(parts(field(node, "type_arguments")), scope)
        result = self.call(scope, name, callee, parts(field(node, "arguments")), types)
        if text(name) in self.facts.call_rules:
            read = partial(self.string_of, scope=scope)
            given = [Argument(each, read) for each in parts(field(node, "arguments"))]
            Call(self.facts, scope.symbol, node, text(name), callee, given).apply_rules()
        return self.string if text(name) == "toString" else result

    def shape(self, arguments: Sequence[Node]) -> Shape:
        return len(arguments), ()

    def string_of(self, node: Node | None, scope: Scope) -> Expr:
        """An expression's text, as far as it is made of literals and constants."""
        match kind_of(node):
            case "string_literal":
                return ex.string(unquoted(text(node)))
            case "identifier":
                return scope.lookup(_STRING + text(node))
            case "field_access" if text(node).count(".") == 1:
                owner = scope.lookup(TYPE + text(field(node, "object")))
                return ex.member(owner, _STRING + text(field(node, "field")))
            case "binary_expression" if len(text(node)) < _MAX_URL:
                return ex.string(*(self.string_of(each, scope) for each in parts(node)))
            case "method_invocation" if text(field(node, "name")) in ("format", "create"):
                return self.string_of(part(field(node, "arguments")), scope)
        return UNKNOWN

    def annotations(self, declaration: Node, symbol: Symbol, scope: Scope) -> list[Call]:
        found = []
        read = partial(self.string_of, scope=scope)
        for node in parts(part(declaration, "modifiers"), "annotation", "marker_annotation"):
            listed = parts(field(node, "arguments"))
            given = [Argument(each, read) for each in listed if each.type != "element_value_pair"]
            keywords = {
                text(field(each, "key")): Argument(field(each, "value"), read)
                for each in listed
                if each.type == "element_value_pair"
            }
            name = text(field(node, "name")).rpartition(".")[2]
            found.append(Call(self.facts, symbol, node, name, UNKNOWN, given, keywords))
        return found

    def on_explicit_constructor_invocation(self, node: Node, scope: Scope) -> None:
        keyword = field(node, "constructor")
        callee = ex.member(self.visit(keyword, scope), CONSTRUCTOR)
        self.call(scope, keyword, callee, parts(field(node, "arguments")))

    def on_method_reference(self, node: Node, scope: Scope) -> Expr:
        owner = self.visit(part(node), scope)
        if len(parts(node)) > 1:
            self.refer(scope, node, ex.member(owner, text(last_part(node))))
        return ex.function()

    def on_lambda_expression(self, node: Node, scope: Scope) -> Expr:
        written = field(node, "parameters")
        if kind_of(written) == "identifier":
            return self.visit_lambda(node, scope, [Parameter(text(written))])
        return self.visit_lambda(node, scope, self.parameters(written, scope))

    def on_array_access(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "index", scope)
        return ex.item(self.visit_field(node, "array", scope))

    def on_array_creation_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_all([*fields(node, "dimensions"), field(node, "value")], scope)
        return array_of(self.visit_field(node, "type", scope))

    def on_annotation(self, node: Node, scope: Scope) -> None:
        self.use_name(scope, node, TYPE + text(field(node, "name")))
        self.visit_field(node, "arguments", scope)

    on_marker_annotation = on_annotation
    on_ternary_expression = TypedWalker.on_conditional_expression

    # Packages, imports, classes and members

    def read_file(self, root: Node) -> None:
        declaration = part(root, "package_declaration")
        self.package = text(part(declaration, "scoped_identifier", "identifier"))
        self.facts.open(self.facts.file, ex.space(self.package))
        self.visit_all([node for node in parts(root) if node != declaration], self.facts.scope)

    def on_import_declaration(self, node: Node, scope: Scope) -> None:
        written, file = text(part(node)), self.facts.file
        if part(node, "asterisk"):
            source = imported(written)
            self.facts.open(file, source)
            self.facts.add_import(node, f"{written}.*", source)
            return
        owner, _, name = written.rpartition(".")
        if has_word(node, b"static"):
            source = imported(owner)
            values = {key: ex.member(source, key) for key in (name, VALUE + name, TYPE + name)}
            self.facts.add_import(node, owner, source, name, ex.first(*values.values(), source))
        else:
            values = {TYPE + name: imported(written)}
            self.facts.add_import(node, owner, ex.space(owner), name, values[TYPE + name])
        for key, value in values.items():
            self.facts.add_member(file, key, value)

    def on_class_declaration(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, _KINDS.get(node.type, "class"), scope.symbol)
        self.declare(scope, TYPE + symbol.name, symbol.expr)
        if scope.outer is None:
            self.facts.publish(self.package, TYPE + symbol.name, symbol.expr)
        head = scope.inner(symbol)
        self.visit(part(node, "modifiers"), head)
        symbol.type_parameters = self._type_parameters(node, head)
        interfaces = part(part(node, "super_interfaces", "extends_interfaces"))
        symbol.bases = self.visit_all([*parts(field(node, "superclass")), *parts(interfaces)], head)
        symbol.bases.append(ex.builtin(TYPE + "Enum") if symbol.kind == "enum" else ROOT)
        body = self.class_scope(head, symbol)
        symbol.decorators = self.annotations(node, symbol, body)
        for component in self.parameters(field(node, "parameters"), body):
            self.facts.add_member(symbol, VALUE + component.name, component.type)
            accessor = ex.function(ex.signature([], component.type))
            self.facts.later(self._add_accessor, symbol, component.name, accessor)
        # A record's field is used through its accessor, so it goes by that name.
        for each in parts(field(node, "parameters"), "formal_parameter"):
            self.facts.add_field(symbol, text(field(each, "name")), each, field(each, "name"))
        if node.type == "record_declaration":
            symbol.parameters = ()  # its canonical constructor may be left unwritten
        self.visit_later(field(node, "body"), body)

    on_interface_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def _add_accessor(self, record: Symbol, name: str, accessor: Expr) -> None:
        if not any(
            s.parent is record and s.name == name and s.signatures for s in self.facts.symbols
        ):
            self.facts.add_member(record, name, accessor)

    def on_interface_body(self, node: Node, scope: Scope) -> None:
        members = parts(node)
        abstract = [
            value
            for member, value in zip(members, self.visit_all(members, scope), strict=True)
            if member.type == "method_declaration" and not field(member, "body")
        ]
        if len(abstract) == 1:  # a lambda can stand for it
            self.facts.add_member(scope.symbol, CALL, abstract[0])

    def on_object_creation_expression(self, node: Node, scope: Scope) -> Expr:
        written, body = field(node, "type"), part(node, "class_body")
        made = self.visit(written, scope)
        if part(node) != written:  # `outer.new Inner()`
            self.visit(part(node), scope)
        name = part(written) if written and written.type == "generic_type" else written
        arguments = parts(field(node, "arguments"))
        result = self.call(scope, last_part(name) or name, class_named(made), arguments)
        if body:
            return self._subclass(
                self.facts.define("<anonymous>", "class", scope.symbol, node), made, body, scope
            )
        return result if text(written).endswith("<>") else made

    def on_enum_constant(self, node: Node, scope: Scope) -> None:
        enum, body = scope.symbol, field(node, "body")
        symbol = self.define(node, "class" if body else "variable", enum)
        symbol.value = ex.instance(enum.expr)
        value = self._subclass(symbol, symbol.value, body, scope) if body else symbol.expr
        self.facts.add_member(enum, VALUE + symbol.name, value)
        self.visit_later(field(node, "arguments"), scope.inner(symbol))

    def _subclass(self, symbol: Symbol, base: Expr, body: Node, scope: Scope) -> Expr:
        symbol.bases = [base]
        self.visit_later(body, self.class_scope(scope, symbol))
        return ex.instance(symbol.expr)

    def on_field_declaration(self, node: Node, scope: Scope) -> None:
        is_constant = node.type == "constant_declaration" or has_word(part(node), b"static")
        self.visit(part(node, "modifiers"), scope)
        for declarator, declared in self.variables(node, scope):
            inner = self.add_field(scope, node, field(declarator, "name"), declared, is_constant)
            symbol, given = self.facts.symbols[-1], field(declarator, "value")
            symbol.decorators = self.annotations(node, symbol, scope)
            if given and text(field(node, "type")) == "String" and "/" in text(given):
                self.declare(scope, _STRING + symbol.name, self.string_of(given, scope))
            self.visit_later(given, inner)

    on_constant_declaration = on_field_declaration

    def on_method_declaration(self, node: Node, scope: Scope) -> Expr:
        returned = field(node, "type")
        if returned:
            symbol = self.define(node, "method", scope.symbol)
        else:
            symbol = self.define_constructor(node, scope.symbol, field(node, "name"))
        self.declare(scope, symbol.name if returned else CONSTRUCTOR, symbol.expr)
        inner = scope.inner(symbol)
        self.visit_all(parts(node, "modifiers", "throws"), inner)
        symbol.decorators = self.annotations(node, symbol, scope)
        variables = self._type_parameters(node, inner)
        written = field(node, "parameters")
        if node.type == "compact_constructor_declaration" and node.parent:
            written = field(node.parent.parent, "parameters")
        result = self.visit(returned, inner) if returned else NOTHING
        self.sign(inner, self.parameters(written, inner), result, variables)
        if symbol.name == "iterator":
            self.declare(scope, ELEMENT, ex.call(ex.member(result, "next")))
        self.visit_later(field(node, "body"), inner)
        return symbol.expr

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def _type_parameters(self, node: Node, scope: Scope) -> list[Expr]:
        bounds = {
            text(part(each, "type_identifier")): parts(part(each, "type_bound"))
            for each in parts(field(node, "type_parameters"))
        }
        return self.bind_type_parameters(scope, bounds)


LANGUAGE = Language(
    family="java",
    grammar=lambda path: load_grammar("java"),
    extract=Java.extract,
    overloads=True,
    counts_arguments=True,
    prelude="java.java",
    capitals_are_classes=False,
)
