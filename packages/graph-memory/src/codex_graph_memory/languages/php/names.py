"""PHP's names and types, declared or in comments."""

from __future__ import annotations

import re
from dataclasses import dataclass
from dataclasses import field as default

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import NOTHING, OUTSIDE, UNKNOWN, Expr
from ...facts import Facts, Scope, Symbol, text
from ..dynamic import DynamicWalker, documented_type
from ..syntax import comment_above, field, parts
from ..typed import enclosing_class
from ..walker import TYPE, Parameter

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


class PhpNames(DynamicWalker):
    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.namespace = Namespace()
        self.namespaces: dict[Symbol, Namespace] = {}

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
