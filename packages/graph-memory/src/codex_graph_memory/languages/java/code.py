"""Java's types, statements and expressions."""

from __future__ import annotations

import re
from typing import ClassVar

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import NOTHING, UNKNOWN, Expr
from ...facts import CONSTRUCTOR, Scope, text
from ..syntax import field, fields, kind_of, last_part, part, parts
from ..typed import TypedWalker, primitive
from ..walker import TYPE, Parameter, array_of, class_named, local, with_arguments

VALUE = "value "

# By convention a package is in lower case and a class is not.
_IN_PACKAGE = re.compile(r"((?:[a-z_]\w*\.)+)([A-Z]\w*)")


def in_package(package: str, name: str) -> Expr:
    found = ex.member(ex.space(package), TYPE + name)
    return ex.first(found, ex.prelude(TYPE + name)) if package.startswith("java.") else found


class JavaCode(TypedWalker):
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

    # Types

    def on_type_identifier(self, node: Node, scope: Scope) -> Expr:
        return ex.instance(self.use_name(scope, node, TYPE + text(node)))

    def on_scoped_type_identifier(self, node: Node, scope: Scope) -> Expr:
        if match := _IN_PACKAGE.fullmatch(text(node)):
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
        written = field(node, "type")
        declared = UNKNOWN if text(written) == "var" else self.visit(written, scope)
        return [(each, _with_dimensions(declared, each)) for each in fields(node, "declarator")]

    def on_local_variable_declaration(self, node: Node, scope: Scope) -> None:
        for declarator, declared in self.variables(node, scope):
            value = self.visit_field(declarator, "value", scope)
            self.bind_variable(scope, field(declarator, "name"), declared, value)

    def on_resource(self, node: Node, scope: Scope) -> None:
        value = self.visit_field(node, "value", scope)
        self.bind_variable(scope, field(node, "name"), self._declared(node, scope), value)

    def on_enhanced_for_statement(self, node: Node, scope: Scope) -> None:
        inner, element = scope.inner(), ex.element(self.visit_field(node, "value", scope))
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
        return scope.lookup(VALUE + name)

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
            return ex.member(owner, VALUE + name)
        found = ex.first_member(owner, VALUE + name, TYPE + name)
        if match := _IN_PACKAGE.fullmatch(text(node)):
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
        return self.string if text(name) == "toString" else result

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


def _with_dimensions(declared: Expr, node: Node) -> Expr:
    for _ in range(min(text(field(node, "dimensions")).count("["), 8)):
        declared = array_of(declared)
    return declared
