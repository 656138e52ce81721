"""The macros and namespaces of C and C++, and where a declared name goes.

A namespace is a space, and so is a class in a header: `void A::f() {}` in any file adds to it.
Static names, and the types and macros in a source file, stay private to their file.
"""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import Expr
from ...facts import CLASS_KINDS, Facts, Scope, Symbol, text
from ..syntax import field, has_word, last_part, parts
from ..walker import TYPE, held
from .code import CCode
from .preprocessor import names_called, without_macros
from .types import segments_of, word

# What a scope notes of itself: the full name of its namespace or class, and its template's.
SPACE = ":space"
TEMPLATE = ":template"

_SOURCES = (".c", ".cc", ".cpp", ".cxx")
MAX_SPACE = 500


class CScopes(CCode):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.is_source = facts.path.endswith(_SOURCES)
        self._is_anonymous = False
        self.classes: dict[str, Symbol] = {}
        self._used_namespaces: list[str] = []

    def read_file(self, root: Node) -> None:
        self.facts.open(self.facts.file, ex.space(""))
        root = without_macros(self.facts.path, self.facts.source, root)
        self.facts.has_errors = root.has_error
        super().read_file(root)

    def declare(self, scope: Scope, name: str, value: Expr, private: bool = False) -> None:
        while TEMPLATE in scope.names and scope.outer:
            scope = scope.outer
        if scope.outer and SPACE not in scope.names:
            scope.bind(name, value)
        elif scope.symbol.kind in CLASS_KINDS:
            self.facts.add_member(scope.symbol, name, value)
        elif not (self.is_source and (private or self._is_anonymous)):
            self.facts.publish(space_of(scope), name, value)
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
            space = f"{space_of(scope)}::{name.strip()}"
            if len(space) > MAX_SPACE:
                return
            self.facts.publish(space_of(scope), TYPE + name.strip(), ex.space(space))
            scope = scope.inner(implicit=ex.space(space))
            scope.names = self.private.setdefault(space, {SPACE: ex.space(space)})
        self.visit_field(node, "body", scope)
        self._is_anonymous = was_anonymous

    def on_using_declaration(self, node: Node, scope: Scope) -> None:
        target = last_part(node)
        if has_word(node, b"namespace"):
            around = space_of(scope).split("::")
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
        inner.names[TEMPLATE] = tuple(self.bind_type_parameters(inner, {n: [] for n in names}))
        self.visit_all([each for each in parts(node) if each != written], inner)

    def add_to(self, scope: Scope, outer: list[Node], name: str, value: Expr) -> None:
        """Add a member to the class or namespace that `outer` names from here."""
        spaces = self.spaces(scope, outer)
        if self.is_source and (own := self.classes.get(spaces[0])):
            self.facts.add_member(own, name, value)
            return
        for space in spaces:
            self.facts.publish(space, name, value)

    def spaces(self, scope: Scope, outer: list[Node]) -> list[str]:
        """The full names that a qualifier may stand for. One that does not exist is never read."""
        here, path = space_of(scope), "".join(f"::{word(each)}" for each in outer)
        if not outer:
            return [here]
        above, found, _ = f"{here}::".rpartition(f"::{word(outer[0])}::")
        starts = [here, *([above] if found else []), *self._used_namespaces[:20]]
        return list(dict.fromkeys(start + path for start in starts))


def space_of(scope: Scope) -> str:
    found = held(scope, SPACE)
    return found[1] if found else ""
