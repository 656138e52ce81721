"""Python's import statements."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import Expr
from ...facts import text
from .context import Context


def plain_import(cx: Context, node: Node) -> bool:
    for imported in node.children_by_field_name("name"):
        spec = _spec(imported.child_by_field_name("name") or imported)
        cx.facts.add_import(imported, spec, ex.module(spec))
        if alias := imported.child_by_field_name("alias"):
            _bind(cx, text(alias), ex.module(spec))
        else:
            package = spec.partition(".")[0]
            _bind(cx, package, ex.module(package))
    return True


def from_import(cx: Context, node: Node) -> bool:
    spec = _spec(node.child_by_field_name("module_name"))
    module = ex.module(spec)
    if any(child.type == "wildcard_import" for child in node.named_children):
        cx.facts.add_import(node, spec, module)
        cx.facts.open(cx.facts.file, module)
    for imported in node.children_by_field_name("name"):
        name = text(imported.child_by_field_name("name") or imported)
        value = ex.member(module, name)
        cx.facts.add_import(imported, spec, module, name, value)
        _bind(cx, text(imported.child_by_field_name("alias")) or name, value)
    return True


def _spec(node: Node | None) -> str:
    return "".join(text(node).replace("\\", "").split())


def _bind(cx: Context, name: str, value: Expr) -> None:
    cx.bind(name, value)
    if cx.is_module:
        cx.export(name, value)
    elif cx.is_class and cx.attributes:
        cx.attributes.assign(name, value)
