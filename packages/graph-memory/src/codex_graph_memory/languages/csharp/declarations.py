"""C#'s namespaces, using directives, classes and members."""

from __future__ import annotations

import re

import tree_sitter_c_sharp
from tree_sitter import Node

from ... import expressions as ex
from ...expressions import NOTHING, Expr
from ...facts import BASES, CALL, CONSTRUCTOR, ELEMENT, ITEM, Scope, Symbol, text
from ..syntax import field, has_word, last_part, parse, part, parts
from ..walker import ROOT, TYPE, signature_of
from .code import CSharpCode
from .preprocessor import with_every_branch
from .types import type_key

_KINDS = {
    "interface_declaration": "interface",
    "struct_declaration": "struct",
    "enum_declaration": "enum",
}
# Holds a mark for each file that declares a namespace: those are what a `using` of it imports.
_FILES = "files of "
_GLOBAL = ":global usings"
_HAS_CONDITION = re.compile(rb"#[ \t]*if\b")
_MAX_NAMESPACE_DEPTH = 20


class CSharp(CSharpCode):
    namespace = ""

    def read_file(self, root: Node) -> None:
        if _HAS_CONDITION.search(self.facts.source):
            root = parse(tree_sitter_c_sharp.language, with_every_branch(self.facts.source))
            self.facts.has_errors = root.has_error
        super().read_file(root)
        self.facts.open(self.facts.file, ex.space(""))
        everywhere = ex.member(ex.space(_GLOBAL), "opened")
        self.facts.later(self.facts.open, self.facts.file, ex.first(everywhere, ex.space(_GLOBAL)))

    def on_namespace_declaration(self, node: Node, scope: Scope) -> None:
        outer, name = self.namespace, field(node, "name")
        enclosing = []
        for word in text(name).split(".")[:_MAX_NAMESPACE_DEPTH]:
            inner = f"{self.namespace}.{word}".lstrip(".")
            self.facts.publish(self.namespace, TYPE + word, ex.space(inner))
            self.namespace = inner
            enclosing.append(ex.space(inner))
        self.facts.publish(_FILES + self.namespace, "", NOTHING)
        body = parts(field(node, "body")) or [each for each in parts(node) if each != name]
        self.visit_all(body, scope)
        for space in reversed(enclosing):
            self.facts.open(self.facts.file, space)
        self.namespace = outer

    on_file_scoped_namespace_declaration = on_namespace_declaration

    def on_using_directive(self, node: Node, scope: Scope) -> None:
        target, alias, file = last_part(node), field(node, "name"), self.facts.file
        written = text(target).removeprefix("global::")
        if alias or has_word(node, b"static"):
            owner, _, name = written.partition("<")[0].rpartition(".")
            key = type_key(name, written.count(",") + 1 if "<" in written else 0)
            source = ex.first(ex.member(ex.space(owner), key), self.named(target, scope))
            self.facts.add_import(node, owner, ex.space(_FILES + owner), name, source)
        else:
            source = ex.space(written)
            self.facts.add_import(node, written, ex.space(_FILES + written))
        if alias:
            self.facts.add_member(file, TYPE + text(alias), source)
        elif has_word(node, b"global"):
            self.facts.publish(_GLOBAL, "opened", source)
        else:  # later, since the namespaces around the code hide what it imports
            self.facts.later(self.facts.open, file, source)

    def on_class_declaration(self, node: Node, scope: Scope) -> None:
        symbol, head = self._type(node, _KINDS.get(node.type, "class"), scope)
        written = [each for each in parts(part(node, "base_list")) if each.type != "argument_list"]
        symbol.bases = [self.type_of(each, head) for each in written]
        if symbol.space:
            for base in symbol.bases:
                self.facts.publish(symbol.space, BASES, base)
            symbol.bases = []
        symbol.bases.append(ROOT)
        for parameter in self.parameters(part(node, "parameter_list"), head):
            self.facts.add_member(symbol, parameter.name, parameter.type)
        self.visit_later(field(node, "body"), self.class_scope(head, symbol))

    on_interface_declaration = on_struct_declaration = on_class_declaration
    on_record_declaration = on_enum_declaration = on_class_declaration

    def on_delegate_declaration(self, node: Node, scope: Scope) -> None:
        symbol, head = self._type(node, "class", scope)
        parameters = self.parameters(field(node, "parameters"), head)
        function = ex.function(signature_of(parameters, self.type_of(field(node, "type"), head)))
        self.facts.add_member(symbol, CALL, function)
        self.facts.add_member(symbol, "Invoke", function)

    def _type(self, node: Node, kind: str, scope: Scope) -> tuple[Symbol, Scope]:
        symbol = self.define(node, kind, scope.symbol)
        head = scope.inner(symbol)
        self.visit_all(parts(node, "attribute_list"), head)
        symbol.type_parameters = self._type_parameters(node, head)
        key, value = type_key(symbol.name, len(symbol.type_parameters)), symbol.expr
        if has_word(node, b"partial"):
            symbol.space = f"{scope.symbol.space or self.namespace} {key}"
            is_main = self.facts.file.name == f"{symbol.name}.cs"
            value = ex.part(symbol.key, is_main)
        self.declare(scope, key, value)
        if scope.outer is None:
            self.facts.publish(self.namespace, key, value)
        return symbol, head

    def _type_parameters(self, node: Node, scope: Scope) -> list[Expr]:
        declared = parts(part(node, "type_parameter_list"))
        bounds: dict[str, list[Node]] = {text(field(each, "name")): [] for each in declared}
        for clause in parts(node, "type_parameter_constraints_clause"):
            written = [field(each, "type") for each in parts(clause, "type_parameter_constraint")]
            bounds.get(text(part(clause)), []).extend(filter(None, written))
        return self.bind_type_parameters(scope, bounds, self.type_of)

    def on_enum_member_declaration(self, node: Node, scope: Scope) -> None:
        self.add_field(scope, node, field(node, "name"), ex.instance(scope.symbol.expr), True)

    def on_field_declaration(self, node: Node, scope: Scope) -> None:
        declaration = part(node, "variable_declaration")
        declared = self.type_of(field(declaration, "type"), scope)
        is_constant = has_word(node, b"const", b"static")
        for declarator in parts(declaration, "variable_declarator"):
            inner = self.add_field(scope, node, field(declarator, "name"), declared, is_constant)
            self.initial_value(declarator, declared, inner)

    on_event_field_declaration = on_field_declaration

    def on_property_declaration(self, node: Node, scope: Scope) -> None:
        name = text(field(node, "name")) or "this[]"
        symbol = self.facts.define(name, "property", scope.symbol, node, field(node, "name"))
        inner = scope.inner(symbol)
        self.visit_all(parts(node, "attribute_list"), inner)
        symbol.value = self.type_of(field(node, "type"), inner)
        if not part(node, "explicit_interface_specifier"):
            self.declare(scope, ITEM if name == "this[]" else name, symbol.expr)
        inner.bind("value", symbol.value)
        for parameter in self.parameters(field(node, "parameters"), inner):
            self.bind_parameter(inner, parameter)
        self.visit_later(field(node, "accessors"), inner)
        self.visit_later(field(node, "value"), inner)

    on_indexer_declaration = on_event_declaration = on_property_declaration

    def on_method_declaration(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "method", scope.symbol)
        # An explicit implementation can be called only through its interface.
        if not part(node, "explicit_interface_specifier"):
            self.declare(scope, symbol.name, symbol.expr)
        self._function(node, scope, symbol)
        if symbol.name == "GetEnumerator":
            self.declare(scope, ELEMENT, ex.member(symbol.signatures[0][3], "Current"))
        if has_word(part(field(node, "parameters"), "parameter"), b"this"):
            extended = symbol.signatures[0][0][0]
            self.facts.extend(extended, symbol.name, ex.as_method(symbol.key))

    def on_constructor_declaration(self, node: Node, scope: Scope) -> None:
        symbol = self.define_constructor(node, scope.symbol, field(node, "name"))
        if not has_word(node, b"static"):
            self.declare(scope, CONSTRUCTOR, symbol.expr)
        self.visit(part(node, "constructor_initializer"), self._function(node, scope, symbol))

    def on_operator_declaration(self, node: Node, scope: Scope) -> None:
        sign = field(node, "operator") or field(node, "type")
        name = f"operator {text(sign)}"
        if node.type == "destructor_declaration":
            name = "~" + text(field(node, "name"))
        self._function(node, scope, self.facts.define(name, "method", scope.symbol, node, sign))

    on_conversion_operator_declaration = on_destructor_declaration = on_operator_declaration

    def on_local_function_statement(self, node: Node, scope: Scope) -> None:
        """Already read, by the block around it."""

    def on_block(self, node: Node, scope: Scope) -> None:
        inner = scope.inner()
        self._local_functions(parts(node), inner)
        self.visit_all(parts(node), inner)

    def on_global_statement(self, node: Node, scope: Scope) -> None:
        self._local_functions(parts(node), scope)
        self.visit_all(parts(node), scope)

    def _local_functions(self, statements: list[Node], scope: Scope) -> None:
        for node in statements:
            if node.type == "local_function_statement":
                symbol = self.define(node, "function", scope.symbol)
                self.declare(scope, symbol.name, symbol.expr)
                self._function(node, scope, symbol)

    def _function(self, node: Node, scope: Scope, symbol: Symbol) -> Scope:
        inner = scope.inner(symbol)
        self.visit_all(parts(node, "attribute_list"), inner)
        variables = self._type_parameters(node, inner)
        returns = self.type_of(field(node, "returns") or field(node, "type"), inner)
        self.sign(inner, self.parameters(field(node, "parameters"), inner), returns, variables)
        self.visit_later(field(node, "body"), inner)
        return inner
