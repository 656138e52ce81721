"""What the names in a Rust pattern stand for."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import UNKNOWN, Expr
from ...facts import Scope, text
from ..syntax import field, last_part, parts
from ..walker import TYPE
from .paths import FIELD, RustPaths, segments_of


class RustPatterns(RustPaths):
    def bind_pattern(self, pattern: Node | None, value: Expr, scope: Scope) -> None:
        waiting = [(pattern, value)] if pattern else []
        bound: dict[str, list[Expr]] = {}
        for node, held in waiting:
            if node.type in ("identifier", "shorthand_field_identifier", "self"):
                if not text(node)[:1].isupper():  # else a constant or variant to compare with
                    bound.setdefault(text(node), []).append(held)
            elif node.type != "scoped_identifier":
                waiting += self._inside(node, ex.bounded(held), scope)
        for name, values in bound.items():
            scope.bind(name, ex.union(values))

    def _inside(self, pattern: Node, value: Expr, scope: Scope) -> list[tuple[Node, Expr]]:
        """The patterns directly inside one, each with the part of `value` that it matches."""
        path = field(pattern, "type")
        inner = [each for each in parts(pattern) if each != path]
        if pattern.type == "slice_pattern":
            return [(each, ex.element(value)) for each in inner]
        if any(each.type == "remaining_field_pattern" for each in inner[:-1]):
            return [(each, UNKNOWN) for each in inner]
        if pattern.type == "struct_pattern":
            names = [text(field(each, "name")) for each in inner]
            inner = [last_part(each) or each for each in inner]
        elif pattern.type in ("tuple_pattern", "tuple_struct_pattern"):
            places = [each for each in pattern.children if each in inner or each.type == "_"]
            names = [str(places.index(each)) for each in inner]
        else:
            return [(each, value) for each in inner]
        values = self._fields(value, path, names, scope)
        return list(zip(inner, values, strict=True))

    def _fields(self, value: Expr, path: Node | None, names: list[str], scope: Scope) -> list[Expr]:
        if path is None:
            return [ex.item(value, int(name) if name.isdecimal() else None) for name in names]
        *enum, variant = segments_of(path) or [path]
        owners = [value, self.follow(enum, scope, TYPE)] if enum else [value]
        self.refer(scope, path, self.follow([*enum, variant], scope, ""))
        struct = self.follow([*enum, variant], scope, TYPE)
        return [
            ex.first(
                *(ex.member(owner, f"{text(variant)}.{name}") for owner in owners),
                ex.member(struct, FIELD + name),
            )
            for name in names
        ]
