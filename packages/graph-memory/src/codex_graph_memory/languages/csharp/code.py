"""C#'s variables and expressions."""

from __future__ import annotations

from typing import ClassVar

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import NOTHING, UNKNOWN, Expr
from ...facts import CONSTRUCTOR, Scope, text
from ..syntax import child, field, has_word, kind_of, last_part, part, parts
from ..typed import primitive
from ..walker import TYPE, Parameter, class_named, local
from .types import CSharpTypes, key_of, type_arguments, word_of

_RECEIVER = ":before the question mark"
_SUFFIXES = {"l": "long", "u": "uint", "f": "float", "m": "decimal", "d": "double"}


class CSharpCode(CSharpTypes):
    blocks = frozenset(
        {"block", "for_statement", "using_statement", "catch_clause", "switch_expression_arm"}
        | {"switch_body", "query_expression"}
    )
    transparent = frozenset(
        {"parenthesized_expression", "postfix_unary_expression", "prefix_unary_expression"}
        | {"checked_expression", "arrow_expression_clause"}
    )
    lambdas = frozenset({"lambda_expression"})
    string = primitive("string")
    boolean = primitive("bool")
    literals: ClassVar[dict[str, Expr]] = {
        "string_literal": string,
        "verbatim_string_literal": string,
        "raw_string_literal": string,
        "interpolated_string_expression": string,
        "character_literal": primitive("char"),
        "boolean_literal": boolean,
        "null_literal": NOTHING,
    }

    # Variables

    def on_variable_declaration(self, node: Node, scope: Scope) -> None:
        declared = self.type_of(field(node, "type"), scope)
        for declarator in parts(node, "variable_declarator"):
            value = self.initial_value(declarator, declared, scope)
            self.bind_variable(scope, field(declarator, "name"), declared, value)
            self._unpack(part(declarator, "tuple_pattern"), value, scope)

    def initial_value(self, declarator: Node, declared: Expr, scope: Scope) -> Expr:
        value = last_part(declarator)
        if value is None or value == field(declarator, "name"):
            return UNKNOWN
        if value.type == "implicit_object_creation_expression":
            return self._create(value, child(value, 0), declared, scope)
        return self.visit(value, scope)

    def _unpack(self, pattern: Node | None, value: Expr, scope: Scope) -> None:
        for position, name in enumerate(parts(pattern)):
            scope.bind(text(name), ex.item(value, position))

    def on_foreach_statement(self, node: Node, scope: Scope) -> None:
        inner, element = scope.inner(), ex.element(self.visit_field(node, "right", scope))
        declared = self.type_of(field(node, "type"), scope)
        self.bind_variable(inner, field(node, "left"), declared, element)
        self._unpack(field(node, "left"), element, inner)
        self.visit_field(node, "body", inner)

    def on_declaration_expression(self, node: Node, scope: Scope) -> Expr:
        declared = self.type_of(field(node, "type"), scope)
        self.bind_variable(scope, field(node, "name"), declared)
        self._unpack(part(node, "parenthesized_variable_designation"), UNKNOWN, scope)
        return declared

    on_declaration_pattern = on_catch_declaration = on_declaration_expression
    on_recursive_pattern = on_default_expression = on_declaration_expression

    def on_from_clause(self, node: Node, scope: Scope) -> None:
        element = ex.element(self.visit(last_part(node), scope))
        declared = self.type_of(field(node, "type"), scope)
        self.bind_variable(scope, field(node, "name"), declared, element)

    def parameters(self, node: Node | None, scope: Scope) -> list[Parameter]:
        found = []
        for each in parts(node, "parameter"):
            declared = self.type_of(field(each, "type"), scope)
            found.append(Parameter(text(field(each, "name")), declared, has_word(each, b"=")))
        if rest := field(node, "name"):  # `params` has no node of its own
            element = ex.element(self.type_of(field(node, "type"), scope))
            found.append(Parameter(text(rest), element, variadic=True))
        return found

    # Expressions

    def on_identifier(self, node: Node, scope: Scope) -> Expr:
        name = text(node)
        if not name[:1].isupper() or local(scope, name) is not None:
            return scope.lookup(name)
        return self.refer(scope, node, ex.first(scope.lookup(name), self.named(node, scope)))

    def on_generic_name(self, node: Node, scope: Scope) -> Expr:
        return ex.class_of(self.type_of(node, scope))

    on_predefined_type = on_qualified_name = on_alias_qualified_name = on_generic_name

    def on_integer_literal(self, node: Node, scope: Scope) -> Expr:
        suffix = text(node)[-1:].lower()
        return primitive(_SUFFIXES[suffix] if suffix in ("l", "u") else "int")

    def on_real_literal(self, node: Node, scope: Scope) -> Expr:
        return primitive(_SUFFIXES.get(text(node)[-1:].lower(), "double"))

    def on_member_access_expression(self, node: Node, scope: Scope) -> Expr:
        owner, name = self._owner(node, scope), field(node, "name")
        return self.refer(scope, name, ex.first_member(owner, text(word_of(name)), key_of(name)))

    on_member_binding_expression = on_member_access_expression

    def _owner(self, access: Node, scope: Scope) -> Expr:
        if access.type == "member_binding_expression":
            return local(scope, _RECEIVER) or UNKNOWN
        return self.visit(child(access, 0), scope)

    def on_this(self, node: Node, scope: Scope) -> Expr:
        return self.this(scope)

    def on_base(self, node: Node, scope: Scope) -> Expr:
        return self.base(scope)

    def on_conditional_access_expression(self, node: Node, scope: Scope) -> Expr:
        inner = scope.inner()
        inner.bind(_RECEIVER, self.visit_field(node, "condition", scope))
        value = self.visit(last_part(node), inner)
        scope.names |= {name: held for name, held in inner.names.items() if name != _RECEIVER}
        return value

    def on_invocation_expression(self, node: Node, scope: Scope) -> Expr:
        function, arguments = field(node, "function"), _arguments(field(node, "arguments"))
        name = field(function, "name") or function
        if kind_of(function) in ("identifier", "generic_name"):
            callee = scope.lookup(text(word_of(name)))
        elif function and function.type.startswith("member_"):
            callee = ex.member(self._owner(function, scope), text(word_of(name)))
        else:
            return self.call(scope, None, self.visit(function, scope), arguments)
        types = [self.type_of(each, scope) for each in type_arguments(name)]
        callee = ex.generic(callee, len(types)) if types else callee
        result = self.call(scope, word_of(name), callee, arguments, types)
        return self.string if text(name) == "ToString" else result

    def on_argument(self, node: Node, scope: Scope) -> None:
        self.visit(last_part(node), scope)

    def on_object_creation_expression(self, node: Node, scope: Scope) -> Expr:
        written = field(node, "type")
        name = word_of(field(written, "name") or written)
        return self._create(node, name, self.type_of(written, scope), scope)

    def _create(self, node: Node, name: Node | None, made: Expr, scope: Scope) -> Expr:
        self.call(scope, name, class_named(made), _arguments(part(node, "argument_list")))
        self.visit(part(node, "initializer_expression"), scope)
        return made

    def on_initializer_expression(self, node: Node, scope: Scope) -> None:
        for each in parts(node):  # in `{ Name = ... }`, the name is not one of this scope
            self.visit(
                field(each, "right") if each.type == "assignment_expression" else each, scope
            )

    def on_constructor_initializer(self, node: Node, scope: Scope) -> None:
        keyword = child(node, 1)
        callee = ex.member(self.visit(keyword, scope), CONSTRUCTOR)
        self.call(scope, keyword, callee, _arguments(part(node, "argument_list")))

    def on_array_creation_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_all([field(field(node, "type"), "rank"), *parts(node)[1:]], scope)
        return self.type_of(field(node, "type"), scope)

    def on_lambda_expression(self, node: Node, scope: Scope) -> Expr:
        written = field(node, "parameters")
        if kind_of(written) == "implicit_parameter":
            return self.visit_lambda(node, scope, [Parameter(text(written))])
        return self.visit_lambda(node, scope, self.parameters(written, scope))

    on_anonymous_method_expression = on_lambda_expression

    def on_as_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "left", scope)
        return self.type_of(field(node, "right"), scope)

    def on_typeof_expression(self, node: Node, scope: Scope) -> Expr:
        self.type_of(field(node, "type"), scope)
        return primitive("Type")

    def on_await_expression(self, node: Node, scope: Scope) -> Expr:
        return ex.awaited(self.visit_last(node, scope))

    def on_element_access_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "subscript", scope)
        return ex.item(self.visit(child(node, 0), scope))

    def on_attribute(self, node: Node, scope: Scope) -> None:
        name = text(field(node, "name"))
        either = ex.first(scope.lookup(f"{TYPE}{name}Attribute"), scope.lookup(TYPE + name))
        self.refer(scope, node, either)


def _arguments(node: Node | None) -> list[Node]:
    """A named argument stays wrapped, and so of unknown type: its position says nothing."""
    given = parts(node, "argument")
    return [each if field(each, "name") else each.children[-1] for each in given if each.children]
