"""Java's packages, imports, classes and members."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import NOTHING, Expr
from ...facts import CALL, CONSTRUCTOR, ELEMENT, Scope, Symbol, text
from ..syntax import field, has_word, last_part, part, parts
from ..walker import ROOT, TYPE, class_named
from .code import VALUE, JavaCode, in_package

_KINDS = {
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
}


class Java(JavaCode):
    package = ""

    def read_file(self, root: Node) -> None:
        declaration = part(root, "package_declaration")
        self.package = text(part(declaration, "scoped_identifier", "identifier"))
        self.facts.open(self.facts.file, ex.space(self.package))
        self.visit_all([node for node in parts(root) if node != declaration], self.facts.scope)

    def on_import_declaration(self, node: Node, scope: Scope) -> None:
        written, file = text(part(node)), self.facts.file
        if part(node, "asterisk"):
            source = _imported(written)
            self.facts.open(file, source)
            self.facts.add_import(node, f"{written}.*", source)
            return
        owner, _, name = written.rpartition(".")
        if has_word(node, b"static"):
            source = _imported(owner)
            values = {key: ex.member(source, key) for key in (name, VALUE + name, TYPE + name)}
            self.facts.add_import(node, owner, source, name, ex.first(*values.values(), source))
        else:
            values = {TYPE + name: _imported(written)}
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
        for component in self.parameters(field(node, "parameters"), body):
            self.facts.add_member(symbol, VALUE + component.name, component.type)
            accessor = ex.function(ex.signature([], component.type))
            self.facts.later(self._add_accessor, symbol, component.name, accessor)
        self.visit_later(field(node, "body"), body)

    on_interface_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def _add_accessor(self, record: Symbol, name: str, accessor: Expr) -> None:
        if not any(s.parent is record and s.name == name for s in self.facts.symbols):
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
            self.visit_later(field(declarator, "value"), inner)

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


def _imported(name: str) -> Expr:
    """The package or class with a full name."""
    words = name.split(".")
    start = next((i for i, word in enumerate(words) if word[:1].isupper()), None)
    if start is None:
        return ex.space(name)
    found = in_package(".".join(words[:start]), words[start])
    for word in words[start + 1 : start + 10]:
        found = ex.member(found, TYPE + word)
    return found
