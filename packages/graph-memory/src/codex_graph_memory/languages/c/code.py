"""The local variables and expressions of C and C++."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import NOTHING, UNKNOWN, Expr
from ...facts import CONSTRUCTOR, Facts, Scope, text
from ..syntax import field, fields, kind_of, last_part, part, parts
from ..typed import primitive
from ..walker import TYPE, class_named, held
from .types import CTypes, pointer_to, segments_of, word

THIS = ":this"

_CASTS = frozenset({"static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"})
_MAKERS = frozenset({"make_unique", "make_shared"})
_NAMES = ("identifier", "qualified_identifier", "template_function")


class CCode(CTypes):
    blocks = frozenset(
        {"compound_statement", "for_statement", "if_statement", "while_statement", "catch_clause"}
    )
    transparent = frozenset({"parenthesized_expression", "comma_expression", "dependent_type"})
    lambdas = frozenset({"lambda_expression"})
    string = pointer_to(primitive("char"))
    boolean = primitive("bool")
    literals: ClassVar[dict[str, Expr]] = {
        "string_literal": string,
        "concatenated_string": string,
        "char_literal": primitive("char"),
        "true": boolean,
        "false": boolean,
        "null": NOTHING,
    }

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.is_c = facts.path.endswith(".c")
        self.conditional_rows: set[int] = set()

    def record_call(
        self, scope: Scope, name: Node, callee: Expr, arguments: Sequence[Expr]
    ) -> None:
        # Code under an `#if` may be for one platform. With no arguments to go by, a call is not
        # taken to reach every platform's version of the function.
        is_conditional = self.is_c and name.start_point[0] in self.conditional_rows
        self.facts.add_call(scope, name, callee, None if is_conditional else arguments)

    # Variables

    def declare_locals(self, node: Node, scope: Scope) -> None:
        written = field(node, "type")
        base = self.type_of(written, scope)
        for declarator in fields(node, "declarator"):
            name, declared, function = self.declared(declarator, base)
            if function and not _is_construction(function, written):
                continue
            value = self.initial_value(declarator, written, declared, scope)
            if field(node, "value"):  # `if (auto found = ...)`
                value = self.visit_field(node, "value", scope)
            self.bind_declared(scope, name, declared, value)

    def initial_value(
        self, declarator: Node, written: Node | None, declared: Expr, scope: Scope
    ) -> Expr:
        value = field(declarator, "value")
        is_class = kind_of(written) in ("type_identifier", "template_type", "qualified_identifier")
        if is_class and field(declarator, "parameters"):
            self.construct(scope, written, declared, None)
        elif is_class and kind_of(value) == "argument_list":
            return self.construct(scope, written, declared, parts(value))
        return self.visit(value, scope)

    def construct(
        self, scope: Scope, written: Node | None, made: Expr, arguments: list[Node] | None
    ) -> Expr:
        name = next(reversed(segments_of(written)), None)
        if arguments is not None:
            self.call(scope, name, class_named(made), arguments)
        elif name:
            self.facts.add_call(scope, name, class_named(made))
        return made

    def bind_declared(self, scope: Scope, name: Node | None, declared: Expr, value: Expr) -> None:
        if kind_of(name) != "structured_binding_declarator":
            return self.bind_variable(scope, name, declared, value)
        for each, side in zip(parts(name), ["first", "second", *[""] * 20], strict=False):
            scope.bind(text(each), ex.member(value, side))
        return None

    def on_for_range_loop(self, node: Node, scope: Scope) -> None:
        inner, element = scope.inner(), ex.element(self.visit_field(node, "right", scope))
        base = self.type_of(field(node, "type"), scope)
        name, declared, _ = self.declared(field(node, "declarator"), base)
        self.bind_declared(inner, name, declared, element)
        self.visit_field(node, "body", inner)

    def on_parameter_declaration(self, node: Node, scope: Scope) -> None:
        self.declare_locals(node, scope)  # of a `catch`

    # Expressions

    def on_identifier(self, node: Node, scope: Scope) -> Expr:
        return self.use_name(scope, node, text(node))

    def on_qualified_identifier(self, node: Node, scope: Scope) -> Expr:
        return self.refer(scope, node, self.named(node, scope, ""))

    def on_number_literal(self, node: Node, scope: Scope) -> Expr:
        return primitive("double" if "." in text(node) else "int")

    def on_this(self, node: Node, scope: Scope) -> Expr:
        return pointer_to(held(scope, THIS) or UNKNOWN)

    def on_pointer_expression(self, node: Node, scope: Scope) -> Expr:
        value = self.visit_last(node, scope)
        return pointer_to(value) if text(field(node, "operator")) == "&" else ex.awaited(value)

    def on_subscript_expression(self, node: Node, scope: Scope) -> Expr:
        return ex.item(next(iter(self.visit_all(parts(node), scope)), UNKNOWN))

    def on_field_expression(self, node: Node, scope: Scope) -> Expr:
        owner, name = self.visit_field(node, "argument", scope), field(node, "field")
        if kind_of(name) == "qualified_identifier":
            return self.named(name, scope, "")
        if text(field(node, "operator")) == "->":
            owner = ex.awaited(owner)
        return ex.member(owner, word(part(name) if kind_of(name) == "dependent_name" else name))

    def on_call_expression(self, node: Node, scope: Scope) -> Expr:
        function, arguments = field(node, "function"), parts(field(node, "arguments"))
        written = field(function, "field") or function
        types = self.template_arguments(written, scope)
        last = next(reversed(segments_of(written)), None)
        name = field(last, "name") or last
        if kind_of(function) not in _NAMES:
            # In C a field holds a pointer to a function, and there is no telling which.
            name = name if written != function and not self.is_c else None
            return self.call(scope, name, self.visit(function, scope), arguments, types)
        if types and text(name) in _CASTS:
            self.visit_all(arguments, scope)
            return types[0]
        if types and text(name) in _MAKERS:
            self.call(scope, name, class_named(types[0]), arguments)
            return ex.builtin(TYPE + "unique_ptr", types[0])
        if text(function) == "std::move" and arguments:
            return self.visit_all(arguments, scope)[0]
        callee = self.named(function, scope, "")
        if not self.is_c and held(scope, text(function)) is None:
            callee = ex.first(callee, self.named(function, scope, TYPE))
        return self.call(scope, name, callee, arguments, types)

    def on_new_expression(self, node: Node, scope: Scope) -> Expr:
        written = field(node, "type")
        self.visit_all([field(node, "placement"), field(node, "declarator")], scope)
        made = self.type_of(written, scope)
        return pointer_to(self.construct(scope, written, made, parts(field(node, "arguments"))))

    def on_compound_literal_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "value", scope)
        return self.type_of(field(node, "type"), scope)

    def on_field_initializer(self, node: Node, scope: Scope) -> None:
        """`Base(x)` calls a constructor, and `field(x)` finds no type of that name."""
        base = ex.member(self.named(part(node), scope, TYPE), CONSTRUCTOR)
        self.call(scope, part(node), base, parts(last_part(node)))

    def on_lambda_expression(self, node: Node, scope: Scope) -> Expr:
        return self.visit_lambda(node, scope, self.parameters(field(node, "declarator"), scope))


def _is_construction(function: Node, written: Node | None) -> bool:
    """In a body, `Lock lock(mutex);` reads as a prototype, but hardly ever is one."""
    parameters = parts(field(function, "parameters"))
    if kind_of(written) == "primitive_type" or not parameters:
        return False
    return not any(
        kind_of(field(each, "type")) == "primitive_type"
        or kind_of(field(each, "declarator")) in ("identifier", "pointer_declarator")
        for each in parameters
    )
