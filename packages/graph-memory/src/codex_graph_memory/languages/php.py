"""PHP. A namespace is a space, and the file alone says what each name's full form is."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass
from dataclasses import field as default
from typing import ClassVar

import tree_sitter_php
from tree_sitter import Node

from .. import expressions as ex
from ..expressions import NOTHING, OUTSIDE, UNKNOWN, Expr
from ..facts import CLASS_KINDS, CONSTRUCTOR, TYPE, Facts, Scope, Symbol, text
from .base import Language, Project
from .dynamic import DynamicWalker, documented_type
from .syntax import comment_above, field, kind_of, last_part, part, parts
from .typed import enclosing_class
from .walker import Parameter, array_of, held

CONSTANT = "constant "
PARENT = ":parent"

_VAGUE = frozenset({"mixed", "object", "array", "iterable", "callable"})
_SCALARS = frozenset({"string", "int", "float", "bool", "true", "false", "resource"})
DOCUMENTED_TYPE = r"((?:[^\s<]|<[^>\n]*>)+)"
_PARAMETER = re.compile(rf"@param +{DOCUMENTED_TYPE} +(?:\.\.\.)?(\$\w+)")


@dataclass
class Namespace:
    name: str = ""
    # What each `use` stands for, by its alias with the prefix of its kind.
    uses: dict[str, str] = default(default_factory=dict)


def by_full_name(name: str, prefix: str) -> Expr:
    namespace, _, last = name.strip("\\").rpartition("\\")
    return ex.member(ex.space(namespace), prefix + last)


_NAMES = ("name", "qualified_name", "relative_name")
_LOCAL = re.compile(rf"@var +{DOCUMENTED_TYPE} +(\$\w+)")


_KINDS = {
    "interface_declaration": "interface",
    "trait_declaration": "trait",
    "enum_declaration": "enum",
}
_BASE_CLAUSES = ("base_clause", "class_interface_clause")
_PATH = re.compile(r"""\(?(?:(?:__DIR__|dirname\(__FILE__\)) ?\. ?)?['"]/?([^'"$]+)['"]\)?""")


def _prefix_of(use: Node, otherwise: str) -> str:
    keywords = [child.type for child in use.children if not child.is_named]
    if "function" in keywords:
        return ""
    return CONSTANT if "const" in keywords else otherwise


class Php(DynamicWalker):
    blocks = frozenset(
        {"else_clause", "case_statement", "default_statement", "while_statement", "for_statement"}
    )
    transparent = frozenset({"parenthesized_expression", "clone_expression", "argument", "by_ref"})
    literals: ClassVar[dict[str, Expr]] = {"null": NOTHING, "throw_expression": NOTHING}

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.namespace = Namespace()
        self.namespaces: dict[Symbol, Namespace] = {}
        # Properties with no declared type, which hold whatever their class assigns to them.
        self.untyped: set[tuple[Symbol | None, str]] = set()

    # Names and types, declared or in comments

    def named(self, written: str, scope: Scope, prefix: str = TYPE) -> Expr:
        owner = enclosing_class(scope.symbol)
        if prefix == TYPE and written in ("self", "static", "$this", "parent"):
            if owner is None:
                return UNKNOWN
            own = ex.class_of(ex.this(owner.key))
            return ex.first(ex.member(own, PARENT), UNKNOWN) if written == "parent" else own
        namespace = self.namespaces.get(scope.symbol, self.namespace)
        first, separator, rest = written.partition("\\")
        if used := namespace.uses.get((TYPE if separator else prefix) + first):
            return by_full_name(used + separator + rest, prefix)
        if not first:
            return by_full_name(written, prefix)
        relative = written.removeprefix("namespace\\")
        here = by_full_name(f"{namespace.name}\\{relative}", prefix)
        if prefix == TYPE or separator:
            return here
        return ex.first(here, by_full_name(written, prefix))

    def type_named(self, name: str, scope: Scope) -> Expr:
        if name in ("null", "void", "never"):
            return NOTHING
        if name in _VAGUE or name in _SCALARS:
            return UNKNOWN if name in _VAGUE else OUTSIDE
        return ex.instance(self.named(name, scope))

    def on_named_type(self, node: Node, scope: Scope) -> Expr:
        return ex.instance(self.refer(scope, node, self.named(text(node), scope)))

    def on_primitive_type(self, node: Node, scope: Scope) -> Expr:
        return self.type_named(text(node), scope)

    def on_union_type(self, node: Node, scope: Scope) -> Expr:
        return ex.union(self.visit_all(parts(node), scope))

    on_optional_type = on_type_list = on_union_type

    def on_intersection_type(self, node: Node, scope: Scope) -> Expr:
        return ex.intersection(self.visit_all(parts(node), scope))

    def declared(self, written: Node | None, documented: str, scope: Scope) -> Expr:
        """The declared type. Where that is absent or vague, the comment's."""
        declared = self.visit(written, scope)
        if declared is not UNKNOWN:
            return declared
        return documented_type(documented, lambda name: self.type_named(name, scope))

    def tagged(self, node: Node, tag: str) -> str:
        match = re.search(rf"@{tag} +{DOCUMENTED_TYPE}", comment_above(node))
        return match[1] if match else ""

    def parameters(self, function: Node, scope: Scope) -> list[Parameter]:
        documented = {
            name: written for written, name in _PARAMETER.findall(comment_above(function))
        }
        found = []
        for each in parts(field(function, "parameters")):
            name = text(field(each, "name")).lstrip("&")
            declared = self.declared(field(each, "type"), documented.get(name, ""), scope)
            found.append(Parameter(name, declared, variadic=each.type == "variadic_parameter"))
        return found

    # Variables

    def on_variable_name(self, node: Node, scope: Scope) -> Expr:
        if text(node) == "$this":
            owner = enclosing_class(scope.symbol)
            return ex.this(owner.key) if owner else UNKNOWN
        return held(scope, text(node)) or UNKNOWN

    def on_expression_statement(self, node: Node, scope: Scope) -> None:
        self.visit_last(node, scope)
        self._bind_documented(node, scope)

    def _bind_documented(self, statement: Node, scope: Scope) -> None:
        for written, name in _LOCAL.findall(comment_above(statement)):
            scope.bind(name, self.declared(None, written, scope))

    def on_assignment_expression(self, node: Node, scope: Scope) -> Expr:
        return self.store(field(node, "left"), self.visit_field(node, "right", scope), scope)

    on_reference_assignment_expression = on_assignment_expression

    def store(self, target: Node | None, value: Expr, scope: Scope) -> Expr:
        owner, name = enclosing_class(scope.symbol), "$" + text(field(target, "name"))
        if kind_of(target) in ("variable_name", "by_ref"):
            self.assign(scope, text(target).lstrip("& "), value)
        elif kind_of(target) == "list_literal":
            for each in parts(target, "variable_name"):
                self.assign(scope, text(each), UNKNOWN)
        elif text(field(target, "object")) != "$this":
            self.visit(target, scope)
        elif owner and (owner, name) in self.untyped:
            self.facts.add_member(owner, name, ex.bounded(value, 100))
        return value

    def on_foreach_statement(self, node: Node, scope: Scope) -> None:
        over, target, *body = [*parts(node), None, None]
        inner, element = scope.inner(), ex.element(self.visit(over, scope))
        if kind_of(target) == "pair":
            self.store(part(target), UNKNOWN, inner)
            target = last_part(target)
        self.store(target, element, inner)
        self._bind_documented(node, inner)
        self.visit_all(body, inner)

    def on_catch_clause(self, node: Node, scope: Scope) -> None:
        inner = scope.inner()
        inner.bind(text(field(node, "name")), self.visit_field(node, "type", scope))
        self.visit_field(node, "body", inner)

    def on_if_statement(self, node: Node, scope: Scope) -> Expr:
        condition = field(node, "condition")
        self.visit(condition, scope)
        value = self.visit_field(node, "body", self._where(condition, scope))
        others = node.children_by_field_name("alternative")
        return ex.union([value, *(self.visit(each, scope.inner()) for each in others)])

    on_else_if_clause = on_conditional_expression = on_if_statement

    def _where(self, condition: Node | None, scope: Scope) -> Scope:
        """The scope of code that runs only when `condition` holds."""
        inner, waiting = scope.inner(), [condition]
        for node in waiting:
            operator, left = text(field(node, "operator")), field(node, "left")
            if kind_of(node) == "parenthesized_expression":
                waiting.append(part(node))
            elif operator in ("&&", "and") and len(waiting) < 20:
                waiting += [left, field(node, "right")]
            elif operator == "instanceof" and text(left) != "$this":
                tested = ex.instance(self.class_at(field(node, "right"), scope))
                inner.bind(text(left), ex.narrowed(held(scope, text(left)) or UNKNOWN, tested))
        return inner

    def on_binary_expression(self, node: Node, scope: Scope) -> Expr:
        left, right = field(node, "left"), field(node, "right")
        operator, value = text(field(node, "operator")), self.visit(left, scope)
        if operator == "instanceof":
            self.refer(scope, right, self.class_at(right, scope))
            return OUTSIDE
        other = self.visit(right, self._where(left, scope) if operator == "&&" else scope)
        return ex.union([value, other]) if operator == "??" else UNKNOWN

    def on_return_statement(self, node: Node, scope: Scope) -> None:
        value = self.visit_last(node, scope)
        if held(scope, ":closure") is None:
            self.returns(scope, value)

    def on_compound_statement(self, node: Node, scope: Scope) -> Expr:
        self.visit_all(parts(node), scope)
        return NOTHING

    def on_anonymous_function(self, node: Node, scope: Scope) -> Expr:
        inner = Scope(scope.symbol, None)
        inner.bind(":closure", NOTHING)
        for each in parts(part(node, "anonymous_function_use_clause")):
            inner.bind(text(each).lstrip("& "), self.visit(each, scope))
        self.visit_lambda(node, inner, self.parameters(node, scope))
        return UNKNOWN

    def on_arrow_function(self, node: Node, scope: Scope) -> Expr:
        return self.visit_lambda(node, scope, self.parameters(node, scope))

    # Members and calls

    def class_at(self, node: Node | None, scope: Scope) -> Expr:
        if kind_of(node) in (*_NAMES, "relative_scope"):
            return self.named(text(node), scope)
        return ex.class_of(self.visit(node, scope))

    def on_member_access_expression(self, node: Node, scope: Scope) -> Expr:
        found = self._member(self.visit_field(node, "object", scope), node, scope, "$")
        return self.refer(scope, field(node, "name"), found)

    on_nullsafe_member_access_expression = on_member_access_expression

    def on_scoped_property_access_expression(self, node: Node, scope: Scope) -> Expr:
        return ex.member(self.class_at(field(node, "scope"), scope), text(field(node, "name")))

    def on_class_constant_access_expression(self, node: Node, scope: Scope) -> Expr:
        owner, name = self.class_at(part(node), scope), text(last_part(node))
        target = self.refer(
            scope, node, owner if name == "class" else ex.member(owner, CONSTANT + name)
        )
        return OUTSIDE if name == "class" else target

    def _member(self, owner: Expr, access: Node, scope: Scope, prefix: str = "") -> Expr:
        name = field(access, "name")
        if kind_of(name) != "name":
            self.visit(name, scope)
            return UNKNOWN
        found = ex.member(
            owner, CONSTRUCTOR if text(name) == "__construct" else prefix + text(name)
        )
        # A property can be made at run time, and a trait can rely on methods of its user.
        is_trait = (enclosing_class(scope.symbol) or scope.symbol).kind == "trait"
        return ex.first(found, UNKNOWN) if prefix or is_trait else found

    def on_member_call_expression(self, node: Node, scope: Scope) -> Expr:
        callee = self._member(self.visit_field(node, "object", scope), node, scope)
        return self.call(scope, field(node, "name"), callee, parts(field(node, "arguments")))

    on_nullsafe_member_call_expression = on_member_call_expression

    def on_scoped_call_expression(self, node: Node, scope: Scope) -> Expr:
        callee = self._member(self.class_at(field(node, "scope"), scope), node, scope)
        return self.call(scope, field(node, "name"), callee, parts(field(node, "arguments")))

    def on_function_call_expression(self, node: Node, scope: Scope) -> Expr:
        function, arguments = field(node, "function"), parts(field(node, "arguments"))
        if kind_of(function) not in _NAMES:
            self.visit_all([function, *arguments], scope)
            return UNKNOWN
        callee = self.named(text(function), scope, "")
        return self.call(scope, last_part(function) or function, callee, arguments)

    def on_object_creation_expression(self, node: Node, scope: Scope) -> Expr:
        written, arguments = part(node), parts(part(node, "arguments"))
        if kind_of(written) not in _NAMES:
            value = self.visit_all([written, *arguments], scope)[0]
            return value if kind_of(written) == "anonymous_class" else UNKNOWN
        named = self.named(text(written), scope)
        self.call(scope, last_part(written) or written, named, arguments)
        return ex.instance(named)

    def on_subscript_expression(self, node: Node, scope: Scope) -> Expr:
        return ex.item(next(iter(self.visit_all(parts(node), scope)), UNKNOWN))

    def on_array_creation_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_all(parts(node), scope)
        return array_of(UNKNOWN)

    # Namespaces, imports, classes and functions

    def enter(self, symbol: Symbol, outer: Scope) -> Scope:
        """The scope of a class or function, which sees no variable from outside."""
        self.namespaces[symbol] = self.namespaces.get(outer.symbol, self.namespace)
        return Scope(symbol, None)

    def publish(self, scope: Scope, name: str, value: Expr) -> None:
        self.facts.publish(self.namespaces.get(scope.symbol, self.namespace).name, name, value)

    def on_namespace_definition(self, node: Node, scope: Scope) -> None:
        self.namespace = Namespace(text(field(node, "name")))
        self.visit_field(node, "body", scope)

    def on_namespace_use_declaration(self, node: Node, scope: Scope) -> None:
        group = text(part(node, "namespace_name"))
        for clause in parts(field(node, "body") or node, "namespace_use_clause"):
            prefix = _prefix_of(node, _prefix_of(clause, TYPE))
            full = f"{group}\\{text(part(clause))}".strip("\\")
            namespace, _, name = full.rpartition("\\")
            self.namespace.uses[prefix + (text(field(clause, "alias")) or name)] = full
            value = by_full_name(full, prefix)
            self.facts.add_import(clause, namespace or name, ex.space(namespace), name, value)

    def on_require_expression(self, node: Node, scope: Scope) -> None:
        if match := _PATH.fullmatch(text(part(node))):
            self.facts.add_import(node, match[1], ex.module(match[1]))
        self.visit_last(node, scope)

    on_require_once_expression = on_include_expression = on_require_expression
    on_include_once_expression = on_require_expression

    def on_class_declaration(self, node: Node, scope: Scope) -> Expr:
        symbol = self.define(node, _KINDS.get(node.type, "class"), scope.symbol)
        if node.type == "anonymous_class":
            self.visit(part(node, "arguments"), scope)
        else:
            self.publish(scope, TYPE + symbol.name, symbol.expr)
        inner, body = self.enter(symbol, scope), field(node, "body")
        self.visit_field(node, "attributes", inner)
        # A trait's methods hide those of the parent class.
        for clause in [*parts(body, "use_declaration"), *parts(node, *_BASE_CLAUSES)]:
            names = parts(clause, "name", "qualified_name", "relative_name")
            bases = [self.named(text(name), inner) for name in names]
            symbol.bases += map(ex.instance, bases)
            if clause.type == "base_clause" and bases:
                self.facts.add_member(symbol, PARENT, bases[0])
        self.visit_later(body, inner)
        return ex.instance(symbol.expr)

    on_interface_declaration = on_trait_declaration = on_class_declaration
    on_enum_declaration = on_anonymous_class = on_class_declaration

    def on_attribute(self, node: Node, scope: Scope) -> None:
        self.refer(scope, node, self.named(text(part(node)), scope))

    def on_property_declaration(self, node: Node, scope: Scope) -> None:
        declared = self.declared(field(node, "type"), self.tagged(node, "var"), scope)
        for element in parts(node, "property_element"):
            name = text(field(element, "name"))
            self.facts.add_field(scope.symbol, name, node, field(element, "name"))
            if declared is UNKNOWN:
                self.untyped.add((scope.symbol, name))
            self.facts.add_member(
                scope.symbol, name, ex.NOTHING if declared is UNKNOWN else declared
            )

    def on_const_element(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "variable", scope.symbol, part(node, "name"))
        if node.type == "enum_case":
            symbol.value = ex.instance(scope.symbol.expr)
        if scope.symbol.kind in CLASS_KINDS:
            self.facts.add_member(scope.symbol, CONSTANT + symbol.name, symbol.expr)
        else:
            self.publish(scope, CONSTANT + symbol.name, symbol.expr)

    on_enum_case = on_const_element

    def on_function_definition(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "function", scope.symbol)
        self.publish(scope, symbol.name, symbol.expr)
        self._function(node, self.enter(symbol, scope))

    def on_method_declaration(self, node: Node, scope: Scope) -> None:
        is_constructor = text(field(node, "name")) == "__construct"
        symbol = self.define(node, "constructor" if is_constructor else "method", scope.symbol)
        name = CONSTRUCTOR if is_constructor else symbol.name
        self.facts.add_member(scope.symbol, name, symbol.expr)
        inner = self.enter(symbol, scope)
        self._function(node, inner)
        for promoted in parts(field(node, "parameters"), "property_promotion_parameter"):
            name = text(field(promoted, "name"))
            self.facts.add_member(scope.symbol, name, inner.names.get(name, UNKNOWN))
            self.facts.add_field(scope.symbol, name, promoted, field(promoted, "name"))

    def _function(self, node: Node, inner: Scope) -> None:
        self.visit_field(node, "attributes", inner)
        declared = self.declared(field(node, "return_type"), self.tagged(node, "return"), inner)
        self.read_function(node, inner, self.parameters(node, inner), declared)


def find_module(project: Project, importer: str, spec: str) -> str | Expr:
    for folder in (posixpath.dirname(importer), ""):
        if project.has_file(path := posixpath.normpath(posixpath.join(folder, spec))):
            return path
    return OUTSIDE


LANGUAGE = Language(
    family="php",
    grammar=lambda path: tree_sitter_php.language_php(),
    extract=Php.extract,
    find_module=find_module,
    capitals_are_classes=False,
)
