"""The namespaces, classes, functions, globals and macros of C and C++.

A namespace is a space, and so is a class in a header: `void A::f() {}` in any file adds to it.
Static names, and the types and macros in a source file, stay private to their file.
"""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import AWAITED, CLASS_KINDS, CONSTRUCTOR, ELEMENT, ITEM, Facts, Scope, Symbol, text
from ..syntax import field, fields, has_word, kind_of, last_part, part, parts
from ..walker import TYPE, Parameter, held
from .code import THIS, CCode, Declared, segments_of, word
from .preprocessor import names_called, without_macros

# What a scope notes of itself: the full name of its namespace or class, and its template's.
_SPACE = ":space"
_TEMPLATE = ":template"

_SOURCES = (".c", ".cc", ".cpp", ".cxx")
_KINDS = {"class_specifier": "class", "enum_specifier": "enum"}
_OPERATORS = {"operator->": AWAITED, "operator[]": ITEM, "begin": ELEMENT}
_MAX_SPACE = 500


class C(CCode):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self._is_source = facts.path.endswith(_SOURCES)
        self._is_anonymous = False
        self._classes: dict[str, Symbol] = {}
        self._used_namespaces: list[str] = []

    def read_file(self, root: Node) -> None:
        self.facts.open(self.facts.file, ex.space(""))
        root = without_macros(self.facts.path, self.facts.source, root)
        self.facts.has_errors = root.has_error
        super().read_file(root)

    def declare(self, scope: Scope, name: str, value: Expr, private: bool = False) -> None:
        while _TEMPLATE in scope.names and scope.outer:
            scope = scope.outer
        if scope.outer and _SPACE not in scope.names:
            scope.bind(name, value)
        elif scope.symbol.kind in CLASS_KINDS:
            self.facts.add_member(scope.symbol, name, value)
        elif not (self._is_source and (private or self._is_anonymous)):
            self.facts.publish(_space(scope), name, value)
        elif scope.outer is None:
            self.facts.add_member(scope.symbol, name, value)
        else:
            scope.bind(name, ex.union([scope.names.get(name, value), value]))

    # The preprocessor

    def on_preproc_include(self, node: Node, scope: Scope) -> None:
        written = text(field(node, "path"))
        self.facts.add_import(node, written.strip('<>"'), ex.module(written))

    def on_preproc_def(self, node: Node, scope: Scope) -> None:
        body, written = field(node, "value"), field(node, "parameters")
        if not (body or written):  # an include guard, or a switch
            return
        symbol = self.define(node, "macro", self.facts.file)
        self.declare(self.facts.scope, symbol.name, symbol.expr, private=True)
        parameters = [text(each) for each in parts(written)]
        for row, name in names_called(text(body)):
            if body and name not in parameters and name != symbol.name:
                line = body.start_point[0] + 1 + row
                self.facts.uses.append(("calls", symbol.key, line, name, scope.lookup(name), None))

    on_preproc_function_def = on_preproc_def

    def on_preproc_if(self, node: Node, scope: Scope) -> None:
        test = field(node, "condition") or field(node, "name")
        if node.start_point[0] not in self.conditional_rows:
            self.conditional_rows.update(range(node.start_point[0], node.end_point[0]))
        if text(test) == "0":
            self.visit_field(node, "alternative", scope)
        else:
            self.visit_all([each for each in parts(node) if each != test], scope)

    on_preproc_ifdef = on_preproc_elif = on_preproc_if

    # Namespaces

    def on_namespace_definition(self, node: Node, scope: Scope) -> None:
        written, was_anonymous = text(field(node, "name")), self._is_anonymous
        self._is_anonymous |= not written
        for name in written.split("::") if written and not has_word(node, b"inline") else []:
            space = f"{_space(scope)}::{name.strip()}"
            if len(space) > _MAX_SPACE:
                return
            self.facts.publish(_space(scope), TYPE + name.strip(), ex.space(space))
            scope = scope.inner(implicit=ex.space(space))
            scope.names = self.private.setdefault(space, {_SPACE: ex.space(space)})
        self.visit_field(node, "body", scope)
        self._is_anonymous = was_anonymous

    def on_using_declaration(self, node: Node, scope: Scope) -> None:
        target = last_part(node)
        if has_word(node, b"namespace"):
            around = _space(scope).split("::")
            for depth in range(len(around), 0, -1):
                space = "::".join([*around[:depth], text(target).lstrip(":")])
                self._used_namespaces.append(space)
                self.facts.open(self.facts.file, ex.space(space))
        elif scope.symbol.kind not in CLASS_KINDS:
            name = word(next(reversed(segments_of(target)), None))
            for prefix in ("", TYPE):
                self.declare(scope, prefix + name, self.named(target, scope, prefix), private=True)

    def on_namespace_alias_definition(self, node: Node, scope: Scope) -> None:
        first, *rest = text(last_part(node)).lstrip(":").split("::")[:20]
        found = scope.lookup(TYPE + first)
        for name in rest:
            found = ex.member(found, TYPE + name)
        self.declare(scope, TYPE + text(field(node, "name")), found, private=True)

    def on_template_declaration(self, node: Node, scope: Scope) -> None:
        inner, written = scope.inner(), field(node, "parameters")
        names = [text(field(each, "name") or last_part(each)) for each in parts(written)]
        inner.names[_TEMPLATE] = tuple(self.bind_type_parameters(inner, {n: [] for n in names}))
        self.visit_all([each for each in parts(node) if each != written], inner)

    # Types

    def on_class_specifier(self, node: Node, scope: Scope) -> Expr:
        written, body = field(node, "name"), field(node, "body")
        if body is None:
            return self.type_of(written, scope)
        if written is None and node.parent and node.parent.type == "type_definition":
            written = self.declared(field(node.parent, "declarator"), UNKNOWN).name
        if written is None:
            return self._nameless(node, body, scope)
        *outer, last = segments_of(written) or [written]
        kind = _KINDS.get(node.type, "struct")
        symbol = self.facts.define(word(last), kind, scope.symbol, node, last)
        symbol.type_parameters = list(scope.names.get(_TEMPLATE, ()))
        space = _space(scope) + "".join(f"::{word(each)}" for each in [*outer, last])
        if outer:
            self._add_to(scope, outer, TYPE + symbol.name, symbol.expr)
        elif last.type != "template_type":  # a specialisation leaves the name to the template
            self.declare(scope, TYPE + symbol.name, symbol.expr, private=True)
        self._read_class(node, symbol, space, scope)
        return ex.instance(symbol.expr)

    on_struct_specifier = on_union_specifier = on_enum_specifier = on_class_specifier

    def _read_class(self, node: Node, symbol: Symbol, space: str, scope: Scope) -> None:
        head = scope.inner(symbol)
        bases = [b for b in parts(part(node, "base_class_clause")) if b.type != "access_specifier"]
        symbol.bases = [self.type_of(base, head) for base in bases]
        inner = self.class_scope(head, symbol)
        inner.names |= {_SPACE: ex.space(space), THIS: ex.this(symbol.key)}
        if symbol.kind == "enum":
            is_scoped = has_word(node, b"class", b"struct")
            return self._enumerate(node, [inner] if is_scoped else [inner, scope], symbol)
        self._classes[space] = symbol
        if len(space) < _MAX_SPACE:
            self.visit_field(node, "body", inner)
        symbol.space = None if self._is_source else space
        return None

    def _nameless(self, node: Node, body: Node, scope: Scope) -> Expr:
        if node.type == "enum_specifier":
            self._enumerate(node, [scope], scope.symbol)
            return UNKNOWN
        inner = scope.inner()
        self.visit(body, inner)
        if not field(node.parent, "declarator"):  # its fields are those of what is around it
            for name, value in inner.names.items():
                self.declare(scope, name, value)
        return ex.bounded(ex.record(dict(inner.names)))

    def _enumerate(self, node: Node, scopes: list[Scope], parent: Symbol) -> None:
        for each in parts(field(node, "body"), "enumerator"):
            symbol = self.define(each, "variable", parent)
            symbol.value = ex.instance(parent.expr) if parent.kind == "enum" else UNKNOWN
            for scope in scopes:
                self.declare(scope, symbol.name, symbol.expr, private=True)

    def on_type_definition(self, node: Node, scope: Scope) -> None:
        written = field(node, "type")
        base = self.type_of(written, scope)
        for position, declarator in enumerate(fields(node, "declarator")):
            name, declared, function = self.declared(declarator, base)
            is_nameless = field(written, "body") and not field(written, "name") and not position
            if not is_nameless and text(name) != text(field(written, "name")):
                self._alias(node, name, UNKNOWN if function else declared, scope)

    def on_alias_declaration(self, node: Node, scope: Scope) -> None:
        self._alias(node, field(node, "name"), self.visit_field(node, "type", scope), scope)

    def _alias(self, node: Node, name: Node | None, value: Expr, scope: Scope) -> None:
        symbol = self.define(node, "type", scope.symbol, name)
        symbol.value = ex.alias(value, scope.names.get(_TEMPLATE, ()))
        self.declare(scope, TYPE + symbol.name, symbol.expr, private=True)

    # Variables and functions

    def on_declaration(self, node: Node, scope: Scope) -> None:
        if scope.symbol.kind not in ("file", *CLASS_KINDS):
            return self.declare_locals(node, scope)
        base = self.type_of(field(node, "type"), scope)
        for declarator in fields(node, "declarator"):
            declared = self.declared(declarator, base)
            if declared.function and text(field(node, "default_value")) == "0":
                self._function(node, declared, scope)  # pure virtual: this is all there is of it
            elif not declared.function and not has_word(node, b"extern"):
                self._variable(node, declarator, declared, scope)
        return None

    on_field_declaration = on_declaration

    def _variable(self, node: Node, declarator: Node, declared: Declared, scope: Scope) -> None:
        if node.type == "field_declaration":
            self.declare(scope, text(declared.name), declared.type)
            self.visit_later(field(node, "default_value"), scope.inner())
        elif kind_of(declared.name) == "identifier":
            symbol = self.define(node, "variable", scope.symbol, declared.name)
            self.declare(scope, symbol.name, symbol.expr, private=has_word(node, b"static"))
            inner = scope.inner(symbol)
            value = self.initial_value(declarator, field(node, "type"), declared.type, inner)
            symbol.value = ex.bounded(value) if declared.type is UNKNOWN else declared.type
        else:
            self.visit_field(declarator, "value", scope.inner())

    def on_friend_declaration(self, node: Node, scope: Scope) -> None:
        self.visit(part(node, "function_definition"), scope)

    def on_function_definition(self, node: Node, scope: Scope) -> None:
        written, declarator = field(node, "type"), field(node, "declarator")
        declared = self.declared(declarator, self.type_of(written, scope))
        if part(node, "delete_method_clause"):
            return
        in_function = scope.symbol.kind not in ("file", *CLASS_KINDS)
        if in_function and (written is None or declared.function is None):  # `FOR_EACH(x) {`
            self.visit_field(node, "body", scope)
        elif kind_of(declarator) == "parenthesized_declarator" and not declared.function:
            self._made_by_macro(node, parts(declarator), scope)
        elif not written and text(declared.name).isupper() and scope.symbol.kind == "file":
            self._made_by_macro(node, parts(field(declarator, "parameters")), scope)
        elif declared.function:
            self._function(node, declared, scope)
        else:
            self.visit_field(node, "body", scope)

    def _made_by_macro(self, node: Node, arguments: list[Node], scope: Scope) -> None:
        """`TEST_F(Fixture, Name) { ... }` is a function named for its arguments."""
        words = [text(each) for each in arguments if text(each).isidentifier()]
        symbol = self.facts.define(
            "_".join(words) or text(part(node)), "function", scope.symbol, node
        )
        has_fixture = text(part(part(node))).endswith(("_F", "_P")) and words
        fixture = ex.instance(scope.lookup(TYPE + words[0])) if has_fixture else None
        inner = scope.inner(symbol, fixture)
        inner.bind(THIS, fixture or UNKNOWN)
        self.visit_later(field(node, "body"), inner)

    def _function(self, node: Node, declared: Declared, scope: Scope) -> None:
        *outer, last = segments_of(declared.name) or [node]
        symbol, inner = self._function_symbol(node, outer, last, scope)
        returns = declared.type
        if trailing := part(declared.function, "trailing_return_type"):
            returns = self.visit_last(trailing, inner)
        parameters = self.parameters(declared.function, inner)
        self._sign(inner, parameters, returns, scope.names.get(_TEMPLATE, ()))
        members = {CONSTRUCTOR if symbol.kind == "constructor" else symbol.name: symbol.expr}
        if special := _OPERATORS.get(symbol.name) if symbol.kind == "method" else None:
            members[special] = returns if special == ITEM else ex.awaited(returns)
        for name, value in members.items():
            if outer or symbol.kind != "function":
                self._add_to(scope, outer, name, value)
            else:
                self.declare(scope, name, value, private=has_word(node, b"static"))
        self.visit_later(part(node, "field_initializer_list"), inner)
        self.visit_later(field(node, "body") or part(node, "try_statement"), inner)

    def _sign(
        self, scope: Scope, parameters: list[Parameter], returns: Expr, variables: Expr
    ) -> None:
        # Default arguments are on the prototype, which may be in another file.
        if not self.is_c:
            parameters = [each._replace(optional=True) for each in parameters]
        self.sign(scope, parameters, returns, variables)

    def _function_symbol(
        self, node: Node, outer: list[Node], last: Node, scope: Scope
    ) -> tuple[Symbol, Scope]:
        name = " ".join(word(last).split())[:200]
        if not outer:
            kind = "method" if scope.symbol.kind in CLASS_KINDS else "function"
            kind = "constructor" if kind == "method" and name == scope.symbol.name else kind
            symbol = self.facts.define(name, kind, scope.symbol, node, last)
            return symbol, scope.inner(symbol)
        own = self._classes.get(self._spaces(scope, outer)[0])
        kind = "constructor" if name == word(outer[-1]) else "method"
        symbol = self.facts.define(name, kind, own or scope.symbol, node, last)
        symbol.qualified_name = f"{own.qualified_name if own else word(outer[-1])}.{name}"
        owner, inner = UNKNOWN, scope
        for position, segment in enumerate(outer):
            key = TYPE + word(segment)
            owner = ex.member(owner, key) if position else scope.lookup(key)
            inner = inner.inner(symbol, owner)
        symbol.value = ex.instance(owner)
        inner = inner.inner()
        inner.bind(THIS, symbol.value)
        return symbol, inner

    def _add_to(self, scope: Scope, outer: list[Node], name: str, value: Expr) -> None:
        """Add a member to the class or namespace that `outer` names from here."""
        spaces = self._spaces(scope, outer)
        if self._is_source and (own := self._classes.get(spaces[0])):
            self.facts.add_member(own, name, value)
            return
        for space in spaces:
            self.facts.publish(space, name, value)

    def _spaces(self, scope: Scope, outer: list[Node]) -> list[str]:
        """The full names that a qualifier may stand for. One that does not exist is never read."""
        here, path = _space(scope), "".join(f"::{word(each)}" for each in outer)
        if not outer:
            return [here]
        above, found, _ = f"{here}::".rpartition(f"::{word(outer[0])}::")
        starts = [here, *([above] if found else []), *self._used_namespaces[:20]]
        return list(dict.fromkeys(start + path for start in starts))


def _space(scope: Scope) -> str:
    found = held(scope, _SPACE)
    return found[1] if found else ""
