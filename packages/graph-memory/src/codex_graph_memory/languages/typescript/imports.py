"""ES modules and CommonJS: what a file takes from others, and what it offers them."""

from __future__ import annotations

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import Expr
from ...facts import text
from . import patterns, values
from .context import TYPE, WHOLE, Context, has_keyword, operands, property_name


def import_statement(cx: Context, node: Node) -> None:
    clause = next((n for n in operands(node) if n.type.endswith("_clause")), None)
    source = node.child_by_field_name("source") or (clause and clause.child_by_field_name("source"))
    spec = property_name(source)
    module = ex.module(spec)
    parts = [part for part in operands(clause) if part != source]
    if not parts:
        cx.facts.add_import(node, spec, module)
    for part in parts:
        if part.type == "named_imports":
            for specifier in operands(part):
                _declare(cx, *_specified(cx, specifier, spec))
        elif part.type == "namespace_import":
            cx.facts.add_import(part, spec, module)
            cx.declare(text(operands(part)[0]), module)
        else:
            _declare(cx, text(part), *_take(cx, part, spec, "default"))


def _declare(cx: Context, name: str, value: Expr, named_type: Expr) -> None:
    cx.declare(name, value)
    cx.declare(TYPE + name, named_type)


def _specified(cx: Context, specifier: Node, spec: str | None) -> tuple[str, Expr, Expr]:
    """For `a as b`: the name b, and what a is as a value and as a type."""
    name = property_name(specifier.child_by_field_name("name"))
    alias = property_name(specifier.child_by_field_name("alias")) or name
    if spec is None:
        return alias, cx.scope.lookup(name), cx.scope.lookup(TYPE + name)
    return alias, *_take(cx, specifier, spec, name)


def _take(cx: Context, node: Node, spec: str, name: str) -> tuple[Expr, Expr]:
    module = ex.module(spec)
    value, named_type = ex.member(module, name), ex.member(module, TYPE + name)
    cx.facts.add_import(node, spec, module, name, ex.first(value, named_type))
    if name == "default":  # that of a CommonJS module is the whole of it
        value = ex.first(value, ex.member(module, WHOLE), module)
    return value, named_type


def loaded_module(cx: Context, function: Node, arguments: Node | None) -> Expr | None:
    """The value of `require("x")` or `import("x")`, if that is what the call is."""
    if function.type != "import" and (function.type != "identifier" or text(function) != "require"):
        return None
    given = operands(arguments)
    if not given or given[0].type != "string":
        return None
    spec = property_name(given[0])
    module = ex.module(spec)
    cx.facts.add_import(function, spec, module)
    if function.type == "import":
        return ex.builtin(TYPE + "Promise", module)
    return ex.union([module, ex.first(ex.member(module, WHOLE), module)])


def export(cx: Context, name: str, value: Expr) -> None:
    """Everything in a namespace is visible anyway, so only a file's exports need a record."""
    if cx.container is cx.facts.file:
        cx.facts.add_member(cx.file.exports, name, value)


def export_list(cx: Context, node: Node) -> None:
    """An export statement that declares nothing."""
    source = node.child_by_field_name("source")
    spec = None if source is None else property_name(source)
    parts = [part for part in operands(node) if part != source and part.type != "decorator"]
    if parts and parts[0].type == "export_clause":
        for specifier in operands(parts[0]):
            name, value, named_type = _specified(cx, specifier, spec)
            export(cx, name, value)
            export(cx, TYPE + name, named_type)
    elif spec is not None:
        cx.facts.add_import(node, spec, ex.module(spec))
        if parts and parts[0].type == "namespace_export":
            export(cx, property_name(parts[0].children[-1]), ex.module(spec))
        elif cx.container is cx.facts.file:
            cx.facts.open(cx.file.exports, ex.module(spec))
    elif parts and has_keyword(node, "="):
        patterns.export_whole(cx, values.value(cx, parts[0]))
    elif parts and parts[0].type == "identifier" and has_keyword(node, "default"):
        export(cx, "default", cx.scope.lookup(text(parts[0])))
        export(cx, TYPE + "default", cx.scope.lookup(TYPE + text(parts[0])))
