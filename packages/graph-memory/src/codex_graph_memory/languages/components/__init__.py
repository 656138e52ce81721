"""Single-file components. Each kind is translated into TypeScript, line for line.

The file defines one class, named after it. Its markup and the script that runs for each instance
are that class's code, so that whoever uses the component depends on what they use.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

from tree_sitter import Node

from ... import expressions as ex
from ...expressions import OUTSIDE, UNKNOWN
from ...facts import TYPE, Facts, Symbol, line_of, text
from .. import typescript
from ..base import Language
from ..calls import Call
from ..syntax import field, kind_of, part, parts
from ..typescript import walk
from ..typescript.context import EXPORTS, Body, Context, File, property_name
from ..typescript.modules import AUTO_IMPORTS, REACTIVITY
from .script import INSTANCE, MODULE, TAG, pascal_case

# The space of the components that markup can use without importing them.
GLOBALS = ":components"

_OF_THE_FILE = ("import_statement", "interface_declaration", "type_alias_declaration")
_MACROS = """defineProps withDefaults defineModel defineEmits defineExpose defineOptions defineSlots
    ref computed reactive $state $derived $props $effect $bindable $inspect $each"""


def language(translate: Callable[[str], str], suffix: str, other_suffix: str) -> Language:
    grammar = typescript.LANGUAGE.grammar
    assert grammar is not None
    return replace(
        typescript.LANGUAGE,
        grammar=lambda path: grammar(f".{suffix}"),
        other_suffix=other_suffix,
        extract=_extract,
        decode=lambda data: translate(re.sub("\r\n?", "\n", data.decode(errors="replace"))),
    )


def _extract(facts: Facts, root: Node) -> None:
    statements: dict[str, list[Node]] = {MODULE: [], INSTANCE: [], "": []}
    for node in parts(root):
        label = text(field(node, "label"))
        if label in (MODULE, INSTANCE):
            for each in parts(field(node, "body")):
                statements[MODULE if _is_of_the_file(facts, each) else label].append(each)
        else:
            statements[""].append(node)
    facts.scope.names.update(dict.fromkeys(("this", "super", TYPE + "this"), UNKNOWN))
    facts.open(facts.file, ex.module(AUTO_IMPORTS))
    file = Context(File(facts), facts.scope, Body(), facts.file)
    component = _define_component(facts)
    inside = file.block(component)
    options = {node: found for node in statements[MODULE] if (found := _options_in(node))}
    _walk(file, [node for node in statements[MODULE] if node not in options])
    exports = facts.members.setdefault(EXPORTS, {})
    if "default" in exports:  # a class with decorators
        component.bases.append(ex.instance(exports["default"]))
    exports["default"] = exports[TYPE + "default"] = component.expr
    for found in options.values():
        _read_options(inside, component, found)
    for name in set(_MACROS.split()) - facts.members.get("", {}).keys():
        inside.scope.bind(name, ex.first(ex.top(name), ex.member(ex.module(REACTIVITY), name)))
    _bind_stores(inside)
    _walk(inside, statements[INSTANCE])
    _bind_stores(inside)
    _walk(_markup_context(inside, component, root), statements[""])


def _is_of_the_file(facts: Facts, statement: Node) -> bool:
    if statement.type == "export_statement" and facts.path.endswith(".astro"):
        return True
    return walk.declared_by(statement).type in _OF_THE_FILE


def _walk(cx: Context, nodes: list[Node]) -> None:
    walk.hoist(cx, nodes)
    for node in nodes:
        walk.statement(cx, node)


def _define_component(facts: Facts) -> Symbol:
    path = PurePosixPath(facts.path)
    stem = path.name.partition(".")[0]
    name = pascal_case(path.parent.name if stem == "index" else stem) or "Index"
    component = facts.declare(name, "class", facts.file)
    component.end_line = max(facts.file.end_line, 1)
    component.head = path.name
    if path.suffix == ".vue":
        # Nuxt puts the folders below `components` before the name, unless it repeats them.
        folders = pascal_case("".join(f"/{path.parent}/".rpartition("/components/")[2:]))
        is_prefixed = "/components/" in f"/{path}" and not name.startswith(folders)
        whole = folders + name * (stem != "index") if is_prefixed else name
        for each in sorted({name, whole}):
            facts.publish(GLOBALS, each, component.expr)
    return component


def _bind_stores(cx: Context) -> None:
    """Svelte's `$cart` is what the store `cart` holds."""
    if cx.facts.path.endswith(".svelte"):
        for name in sorted(set(re.findall(r"\$(\w+)", cx.facts.source.decode()))):
            if _is_bound(cx, name) and f"${name}" not in _MACROS.split():
                cx.scope.bind(f"${name}", cx.scope.lookup(name))


def _is_bound(cx: Context, name: str) -> bool:
    return cx.local(name) is not None or name in cx.facts.members.get("", {})


def _markup_context(inside: Context, component: Symbol, root: Node) -> Context:
    facts, cx = inside.facts, inside.block()
    how = f"{facts.path.rpartition('.')[2]}:component"
    facts.call_rules = facts.call_rules | {TAG: [lambda call: _link_tag(call, how)]}
    cx.scope.bind(TAG, OUTSIDE)
    own = facts.members.get(component.key, {})
    if (start := facts.source.find(b"defineProps<")) >= 0:
        name = root.descendant_for_byte_range(start, start + 1)
        if name and name.parent and (declared := walk.type_arguments(inside, name.parent)):
            cx.scope.implicit = ex.bounded(declared[0])
    elif component.bases:
        for name in set(re.findall(r"[\w$]+", facts.source.decode())) - {TAG}:
            if name in own or not _is_bound(inside, name):
                cx.scope.names[name] = ex.member(ex.this(component.key), name)
    for name in sorted(set(re.findall(rf"{re.escape(TAG)}\((\w+)", facts.source.decode()))):
        spellings = (name, name[:1].lower() + name[1:])
        bound = next((each for each in spellings if _is_bound(inside, each)), None)
        found = own.get(name) or (bound and inside.scope.lookup(bound))
        names = (name, name.removeprefix("Lazy"))
        shared = (ex.nearest(ex.member(ex.space(GLOBALS), each)) for each in names)
        cx.scope.bind(name, found or ex.first(*shared, OUTSIDE))
    return cx


def _link_tag(call: Call, how: str) -> None:
    call.link(call.argument(0).value, how)


# Vue's Options API


def _options_in(statement: Node) -> Node | None:
    """The object in `export default {...}` or `export default defineComponent({...})`."""
    given = field(statement, "value") if statement.type == "export_statement" else None
    if kind_of(given) == "call_expression":
        given = part(field(given, "arguments"))
    return given if kind_of(given) == "object" else None


def _read_options(cx: Context, component: Symbol, options: Node) -> None:
    for entry in parts(options):
        name, given = _name_of(entry), field(entry, "value")
        if name in ("methods", "computed", "watch", "components") and kind_of(given) == "object":
            for member in parts(given):
                _read_member(cx, component, member, name)
        elif name in ("mixins", "extends"):
            for node in parts(given) if kind_of(given) == "array" else [given]:
                mixin = walk.value(cx, node)
                component.bases += [ex.member(mixin, key) for key in ("methods", "computed")]
                component.bases += [ex.instance(mixin)] * (name == "extends")
        elif method := _read_member(cx, component, entry, "lifecycle"):
            component.bases += [ex.call(method.expr)] * (name in ("data", "setup"))
    component.bases.append(UNKNOWN)  # props, and what plugins add


def _name_of(entry: Node) -> str:
    return property_name(field(entry, "key") or field(entry, "name") or entry)


def _read_member(cx: Context, component: Symbol, entry: Node, group: str) -> Symbol | None:
    facts, name = cx.facts, _name_of(entry)
    given = field(entry, "value") or entry
    this = ex.this(component.key)
    if group == "components":
        held = walk.value(cx, given)
        is_lazy = given.type in walk.FUNCTION_VALUES
        loaded = ex.member(ex.awaited(ex.call(held)), "default") if is_lazy else held
        facts.add_member(component, pascal_case(name), loaded)
        return None
    kind = "property" if group == "computed" else "method"
    is_object = given.type == "object" and group in ("computed", "watch")
    functions = [field(each, "value") or each for each in parts(given)] if is_object else [given]
    symbol = None
    for function in functions:
        if function.type == "method_definition" or function.type in walk.FUNCTION_VALUES:
            symbol = symbol or facts.define(name, kind, component, entry)
            walk.define_function(cx, symbol, function, None, this)
        elif entry.type != "spread_element":
            inner = cx.block()
            inner.scope.names["this"] = this
            held = walk.value(inner, function)
            if group == "methods":
                facts.add_member(component, name, held)
        else:
            walk.value(cx, function)
    if symbol and group in ("methods", "computed"):
        facts.add_member(component, name, symbol.expr)
    elif symbol:
        facts.add_link(component, line_of(entry), symbol.expr, f"vue:{group}")
    return symbol
