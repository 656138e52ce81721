"""Rust. A module is a file or a namespace in one. Types, values and macros have their own names."""

from __future__ import annotations

import posixpath
import re
import tomllib
from typing import ClassVar

import tree_sitter_rust
from tree_sitter import Node

from .. import expressions as ex
from ..expressions import NOTHING, OUTSIDE, UNKNOWN, Expr
from ..facts import BASES, CLASS_KINDS, ELEMENT, ITEM, TYPE, Facts, Scope, Symbol, text
from .base import Language, Project
from .syntax import field, kind_of, last_part, parse, part, parts
from .walker import ROOT, Parameter, Walker, all_of, class_named, held, local, with_arguments

_ROOTS = ("lib.rs", "main.rs")
_FOLDERS_OF_ROOTS = ("bin", "tests", "examples", "benches")


def find_module(project: Project, importer: str, spec: str) -> str | Expr:
    kind, _, name = spec.partition(" ")
    if kind == "file":
        return name
    if kind == "extern":
        return project.cached(_libraries).get(name, OUTSIDE)
    if kind == "2015" and not _is_2015(project, posixpath.dirname(importer)):
        return OUTSIDE
    if kind == "path":
        found = [posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))]
    elif kind == "mod":
        found = _children(project, importer, name)
    elif kind == "super":
        found = _parents(project, importer)
    else:
        found = _crate_roots(project, importer)
    found = [path for path in found if project.has_file(path)]
    if len(found) > 1:  # a library and a program side by side: either may declare the importer
        return ex.intersection(ex.module(f"file {path}") for path in found)
    return found[0] if found else UNKNOWN


def _is_2015(project: Project, folder: str) -> bool:
    manifest = project.config(posixpath.join(folder, "Cargo.toml"))
    if manifest is None:
        return bool(folder) and _is_2015(project, posixpath.dirname(folder))
    return not re.search(r"""(?m)^\s*edition\b(?!\s*=\s*["']2015)""", manifest)


def _children(project: Project, importer: str, name: str) -> list[str]:
    # Only Cargo knows for sure whether a file is a crate's root, with its children beside it.
    for folder in (importer.removesuffix(".rs"), posixpath.dirname(importer)):
        for file in (f"{name}.rs", f"{name}/mod.rs"):
            if project.has_file(path := posixpath.join(folder, file)):
                return [path]
    return []


def _parents(project: Project, importer: str) -> list[str]:
    folder = posixpath.dirname(importer.removesuffix("/mod.rs"))
    for path in (posixpath.join(folder, "mod.rs"), f"{folder}.rs"):
        if project.has_file(path):
            return [path]
    return [posixpath.join(folder, root) for root in _ROOTS]


def _crate_roots(project: Project, importer: str) -> list[str]:
    folder, name = posixpath.split(importer)
    if name in _ROOTS or _holds_roots(project, folder):
        return [importer]
    while True:
        roots = [posixpath.join(folder, root) for root in _ROOTS]
        if any(map(project.has_file, roots)):
            return roots
        if not folder or project.has_file(posixpath.join(folder, "Cargo.toml")):
            libraries = project.cached(_libraries).values()
            return [path for path in libraries if importer.startswith(posixpath.dirname(path))][:1]
        folder = posixpath.dirname(folder)


def _holds_roots(project: Project, folder: str) -> bool:
    above, name = posixpath.split(folder)
    has_manifest = project.has_file(posixpath.join(above, "Cargo.toml"))
    return name in _FOLDERS_OF_ROOTS and (has_manifest or name == "bin")


def _libraries(project: Project) -> dict[str, str]:
    """The root file of each library in the workspace, by the name that code uses for it."""
    found: dict[str, str] = {}
    for path in project.files_named("Cargo.toml"):
        try:
            manifest = tomllib.loads(project.config(path) or "")
            settings = {"name": manifest["package"]["name"]} | manifest.get("lib", {})
            root = posixpath.join(posixpath.dirname(path), settings.get("path", "src/lib.rs"))
            if project.has_file(root := posixpath.normpath(root)):
                found.setdefault(settings["name"].replace("-", "_"), root)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            continue  # a workspace's own manifest, or one that Cargo would refuse too
    return found


FIELD = "field "
MACRO = "macro "

_SCOPED = ("scoped_identifier", "scoped_type_identifier")
_MAX_SEGMENTS = 20
# Bounds that bring no methods worth following.
_MARKERS = frozenset({"Send", "Sync", "Sized", "Copy", "Clone", "Debug", "Unpin"})


def module_of(symbol: Symbol) -> Symbol:
    while symbol.parent is not None and symbol.kind != "namespace":
        symbol = symbol.parent
    return symbol


def segments_of(path: Node | None) -> list[Node]:
    segments: list[Node] = []
    while path and path.type in _SCOPED and len(segments) < _MAX_SEGMENTS:
        segments += filter(None, [field(path, "name")])
        path = field(path, "path")
    return ([path] if path else []) + segments[::-1]


def vector_of(element: Expr) -> Expr:
    return ex.builtin(TYPE + "Vec", element)


def _above(module: Symbol, found: Expr) -> tuple[Symbol, Expr]:
    """One `super`. Every file names its parent, so that a second one can go on from there."""
    if module.parent is None:
        return module, ex.member(found, TYPE + "super")
    above = module_of(module.parent)
    return above, above.expr


# `#[macro_use]` and `#[macro_export]` let a macro be used with no import.
MACROS = "macros"

_POINTERS = frozenset({"Box::new", "Box::pin", "Rc::new", "Rc::clone", "Arc::new", "Arc::clone"})
_MAX_MACRO_DEPTH = 12  # each level is parsed anew
_STANDARD_MACROS = frozenset(
    {"assert", "assert_eq", "assert_ne", "debug_assert", "eprintln", "format", "matches", "panic"}
    | {"print", "println", "todo", "unreachable", "vec", "write", "writeln"}
)
_QUOTING_MACROS = frozenset({"quote", "quote_spanned", "parse_quote", "stringify", "cfg"})


def _either(branches: list[Expr]) -> Expr:
    """All branches have one type, so any that is known will do."""
    known = [each for each in branches if each not in (UNKNOWN, NOTHING)]
    return ex.first(*known[:3]) if known else UNKNOWN


_PATH = re.compile(r'#\[path\s*=\s*"([^"]+)"')


def is_module(scope: Scope) -> bool:
    return scope.outer is None or scope.implicit == scope.symbol.expr


def attributes_of(item: Node) -> str:
    found = ""
    above = item.prev_named_sibling
    while above and above.type in ("attribute_item", "line_comment"):
        found += text(above) if above.type == "attribute_item" else ""
        above = above.prev_named_sibling
    return found


_SELF = TYPE + "Self"
_DEFINES = re.compile(rb"\b(?:fn|impl|struct|enum|trait|type|mod|const|static)\b")
# What `Iterator`, `IntoIterator` and `Index` say of loops and subscripts.
_ASSOCIATED = {"Item": ELEMENT, "Output": ITEM}


class Rust(Walker):
    transparent = frozenset(
        {"parenthesized_expression", "reference_expression", "unary_expression", "else_clause"}
        | {"await_expression", "unsafe_block", "async_block", "expression_statement"}
        | {"reference_type", "pointer_type", "dynamic_type", "abstract_type", "bracketed_type"}
        | {"type_cast_expression", "higher_ranked_trait_bound"}
    )
    lambdas = frozenset({"closure_expression"})
    literals: ClassVar[dict[str, Expr]] = {
        "string_literal": ex.builtin(TYPE + "str"),
        "char_literal": ex.builtin(TYPE + "char"),
        "boolean_literal": ex.builtin(TYPE + "bool"),
        "return_expression": NOTHING,
        "break_expression": NOTHING,
        "continue_expression": NOTHING,
    }

    _macro_depth = 0

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self._types: dict[tuple[Symbol, str], Symbol] = {}
        self._inherent: set[tuple[str, str]] = set()

    def read_file(self, root: Node) -> None:
        self.facts.add_member(self.facts.file, TYPE + "super", ex.module("super"))
        self.visit_statements(root, self.facts.scope)

    # Paths and types

    def follow(self, segments: list[Node], scope: Scope, prefix: str) -> Expr:
        """What a path leads to. Its last segment is among the names with this prefix."""
        if not segments:
            return UNKNOWN
        start, *rest = segments
        module = module_of(scope.symbol)
        found = self._start(start, scope, TYPE if rest else prefix)
        for position, segment in enumerate(segments):
            if segment.type == "super":
                module, found = _above(module, found)
            elif position:
                is_last = position == len(rest)
                found = ex.member(found, (prefix if is_last else TYPE) + text(segment))
        return found

    def _start(self, node: Node, scope: Scope, prefix: str) -> Expr:
        name = text(node)
        if node.type in ("self", "super"):
            return module_of(scope.symbol).expr
        if name in ("crate", "$crate"):
            return ex.module("crate")
        if node.type not in ("identifier", "type_identifier"):
            return class_named(self.visit(node, scope))
        if name == "Self":
            return scope.lookup(TYPE + name)
        found = scope.lookup(prefix + name)
        if prefix == TYPE and name.islower():
            return ex.first(found, ex.module(f"extern {name}"))
        return found

    def on_type_identifier(self, node: Node | None, scope: Scope) -> Expr:
        return ex.instance(self.refer(scope, node, self.follow(segments_of(node), scope, TYPE)))

    on_scoped_type_identifier = on_type_identifier

    def on_primitive_type(self, node: Node, scope: Scope) -> Expr:
        return ex.builtin(TYPE + text(node))

    def on_generic_type(self, node: Node, scope: Scope) -> Expr:
        written = [each for each in parts(field(node, "type_arguments")) if each.type != "lifetime"]
        named = self.on_type_identifier(field(node, "type"), scope)
        return with_arguments(named, self.visit_all(written, scope))

    on_generic_type_with_turbofish = on_generic_type

    def on_qualified_type(self, node: Node, scope: Scope) -> Expr:
        return ex.intersection(self.visit_all(parts(node), scope))

    def on_array_type(self, node: Node, scope: Scope) -> Expr:
        return vector_of(self.visit_field(node, "element", scope))

    def on_tuple_type(self, node: Node, scope: Scope) -> Expr:
        return ex.tuple_of(self.visit_all(parts(node), scope))

    def on_bounded_type(self, node: Node, scope: Scope) -> Expr:
        return all_of(self.visit_all(self.bounds(node), scope))

    def bounds(self, node: Node | None) -> list[Node]:
        return [b for b in parts(node) if b.type != "lifetime" and text(b) not in _MARKERS]

    def on_function_type(self, node: Node, scope: Scope) -> Expr:
        parameters = self.visit_all(parts(field(node, "parameters")), scope)
        return ex.function(ex.signature(parameters, self.visit_field(node, "return_type", scope)))

    def on_type_binding(self, node: Node, scope: Scope) -> Expr:
        return self.visit(last_part(node), scope)

    def type_parameters(self, node: Node, scope: Scope) -> list[Expr]:
        declared = parts(field(node, "type_parameters"), "type_parameter")
        bounds = {
            text(field(each, "name")): self.bounds(field(each, "bounds")) for each in declared
        }
        for clause in parts(node, "where_clause"):
            for each in parts(clause):
                bounds.get(text(field(each, "left")), []).extend(self.bounds(field(each, "bounds")))
        return self.bind_type_parameters(scope, bounds)

    # Patterns

    def bind_pattern(self, pattern: Node | None, value: Expr, scope: Scope) -> None:
        waiting = [(pattern, value)] if pattern else []
        bound: dict[str, list[Expr]] = {}
        for node, matched in waiting:
            if node.type in ("identifier", "shorthand_field_identifier", "self"):
                if not text(node)[:1].isupper():  # else a constant or variant to compare with
                    bound.setdefault(text(node), []).append(matched)
            elif node.type != "scoped_identifier":
                waiting += self._inside(node, ex.bounded(matched), scope)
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

    # Bindings

    def on_let_declaration(self, node: Node, scope: Scope) -> None:
        value, written = self.visit_field(node, "value", scope), field(node, "type")
        self.visit_field(node, "alternative", scope)
        if written:
            value = self.visit(written, scope)
        self.bind_pattern(field(node, "pattern"), value, scope)

    on_let_condition = on_let_declaration

    def on_for_expression(self, node: Node, scope: Scope) -> None:
        inner, element = scope.inner(), ex.element(self.visit_field(node, "value", scope))
        self.bind_pattern(field(node, "pattern"), element, inner)
        self.visit_field(node, "body", inner)

    def on_if_expression(self, node: Node, scope: Scope) -> Expr:
        inner = scope.inner()
        self.visit_field(node, "condition", inner)
        value = self.visit(field(node, "consequence") or field(node, "body"), inner)
        return _either([value, self.visit_field(node, "alternative", scope)])

    on_while_expression = on_if_expression

    def on_match_expression(self, node: Node, scope: Scope) -> Expr:
        value, results = self.visit_field(node, "value", scope), []
        for arm in parts(field(node, "body")):
            inner, pattern = scope.inner(), field(arm, "pattern")
            guard = field(pattern, "condition")
            if part(pattern) != guard:
                self.bind_pattern(part(pattern), value, inner)
            self.visit(guard, inner)
            results.append(self.visit(field(arm, "value") or arm, inner))
        return _either(results)

    def on_closure_expression(self, node: Node, scope: Scope) -> Expr:
        inner = scope.inner()
        written = [c for c in node.children_by_field_name("parameters") for c in c.children]
        places = [each for each in written if each.is_named or each.type == "_"]
        for position, each in enumerate(places):
            declared = field(each, "type") if each.type == "parameter" else None
            value = (
                self.visit(declared, scope) if declared else self.expected(node, scope, position)
            )
            self.bind_pattern(field(each, "pattern") if declared else each, value, inner)
        return self.visit_lambda(node, inner, [])

    def parameters(self, node: Node | None, scope: Scope) -> list[Parameter]:
        """Bind a function's parameters, and give them without `self`."""
        found = []
        for each in parts(node, "parameter"):
            declared = self.visit_field(each, "type", scope)
            if text(field(each, "pattern")) != "self":
                self.bind_pattern(field(each, "pattern"), declared, scope)
                # A trait and its implementations mean different types by `Self`.
                found.append(Parameter("", UNKNOWN if "Self" in text(each) else declared))
        return found

    # Expressions

    def on_identifier(self, node: Node, scope: Scope) -> Expr:
        return self.use_name(scope, node, text(node))

    on_self = on_identifier

    def on_scoped_identifier(self, node: Node, scope: Scope) -> Expr:
        return self.refer(scope, node, self.follow(segments_of(node), scope, ""))

    def on_field_expression(self, node: Node, scope: Scope) -> Expr:
        owner, name = self.visit_field(node, "value", scope), text(field(node, "field"))
        if name.isdecimal() and len(name) < 3:
            owner = ex.bounded(owner)  # it is about to be written twice
            return ex.first(ex.member(owner, FIELD + name), ex.item(owner, int(name)))
        return self.refer(scope, field(node, "field"), ex.member(owner, FIELD + name))

    def on_call_expression(self, node: Node, scope: Scope) -> Expr:
        function, arguments = field(node, "function"), parts(field(node, "arguments"))
        types = self.visit_all(parts(field(function, "type_arguments")), scope)
        if kind_of(function) == "generic_function":
            function = field(function, "function")
        if kind_of(function) == "field_expression":
            name = field(function, "field")
            callee = ex.member(self.visit_field(function, "value", scope), text(name))
        elif kind_of(function) not in ("identifier", "scoped_identifier"):
            name, callee = None, self.visit(function, scope)
        elif text(function) in _POINTERS and arguments:  # its methods are those of what it holds
            return self.visit_all(arguments, scope)[0]
        else:
            name = field(function, "name") or function
            callee = self.follow(segments_of(function), scope, "")
        return self.call(scope, name, callee, arguments, types)

    def on_try_expression(self, node: Node, scope: Scope) -> Expr:
        return ex.call(ex.member(self.visit_last(node, scope), "unwrap"))

    def on_index_expression(self, node: Node, scope: Scope) -> Expr:
        indexed = next(iter(self.visit_all(parts(node), scope)), UNKNOWN)
        return indexed if kind_of(last_part(node)) == "range_expression" else ex.item(indexed)

    def on_tuple_expression(self, node: Node, scope: Scope) -> Expr:
        return ex.tuple_of(self.visit_all(parts(node), scope))

    def on_array_expression(self, node: Node, scope: Scope) -> Expr:
        return vector_of(next(iter(self.visit_all(parts(node), scope)), UNKNOWN))

    def on_struct_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "body", scope)
        name = field(node, "name")
        segments = segments_of(name)
        if len(segments) > 1 and text(segments[-2])[:1].isupper():  # an enum's variant
            return ex.call(self.refer(scope, name, self.follow(segments, scope, "")))
        return self.visit(name, scope)

    def on_attribute_item(self, node: Node, scope: Scope) -> None:
        """Its words are not code."""

    on_inner_attribute_item = on_lifetime = on_label = on_attribute_item

    def on_macro_invocation(self, node: Node, scope: Scope) -> Expr:
        path, tokens = field(node, "macro"), part(node, "token_tree")
        name = field(path, "name") or path
        options = [self.follow(segments_of(path), scope, MACRO)]
        is_ours = name == path or text(path).startswith(("crate::", "$crate::"))
        if is_ours and text(path) not in _STANDARD_MACROS:
            options.append(ex.member(ex.space(MACROS), text(name)))
        self.call(scope, name, local(scope, MACRO + text(path)) or ex.first(*options, OUTSIDE), [])
        if tokens is None or text(name) in _QUOTING_MACROS:
            return UNKNOWN
        value = self.visit_tokens(tokens, scope)
        return value if text(name) == "vec" else UNKNOWN

    def visit_tokens(self, tokens: Node, scope: Scope) -> Expr:
        """Read a macro's arguments as code: with their brackets, most make an expression."""
        if self._macro_depth >= _MAX_MACRO_DEPTH or not part(tokens, "identifier", "token_tree"):
            return UNKNOWN
        self._macro_depth += 1
        value = self._visit_parsed(
            parse(tree_sitter_rust.language, self.facts.source, tokens), scope
        )
        self._macro_depth -= 1
        return value

    def _visit_parsed(self, root: Node, scope: Scope) -> Expr:
        block = part(part(root), "block")
        if block and not block.has_error:  # items in it belong to the module around the macro
            return self.visit_statements(block, scope)
        return self.visit_last(root, scope.inner())

    def visit_statements(self, block: Node, scope: Scope) -> Expr:
        """Items come first, since code may use one that is written below it."""
        statements = parts(block)
        items = [each for each in statements if each.type.endswith(("_item", "use_declaration"))]
        self.visit_all(items, scope)
        known = set(items)
        values = self.visit_all([each for each in statements if each not in known], scope)
        return values[-1] if values else NOTHING

    def on_block(self, node: Node, scope: Scope) -> Expr:
        return self.visit_statements(node, scope.inner())

    # `mod`, `use` and `extern crate`

    def declare(self, scope: Scope, name: str, value: Expr) -> None:
        if is_module(scope):
            self.facts.add_member(scope.symbol, name, value)
        else:
            scope.bind(name, value)

    def on_mod_item(self, node: Node, scope: Scope) -> None:
        name, body = text(field(node, "name")), field(node, "body")
        if body:
            symbol = self.define(node, "namespace", scope.symbol)
            self.declare(scope, TYPE + name, symbol.expr)
            # A module sees none of the names around it.
            self.visit_later(body, Scope(symbol, self.facts.scope, symbol.expr))
            return
        inline = module_of(scope.symbol)
        within = inline.qualified_name.replace(".", "/") + "/" if inline.key else ""
        path = _PATH.search(attributes_of(node))
        module = ex.module(f"path {path[1]}" if path else f"mod {within}{name}")
        self.declare(scope, TYPE + name, module)
        self.facts.add_import(node, name, module)

    def on_declaration_list(self, node: Node, scope: Scope) -> None:
        self.visit_statements(node, scope)

    def on_extern_crate_declaration(self, node: Node, scope: Scope) -> None:
        name = text(field(node, "name"))
        self.facts.add_import(node, name, ex.module(f"extern {name}"))
        if alias := field(node, "alias"):
            self.declare(scope, TYPE + text(alias), ex.module(f"extern {name}"))

    def on_use_declaration(self, node: Node, scope: Scope) -> None:
        waiting: list[tuple[list[Node], Node | None]] = [([], field(node, "argument"))]
        for before, tree in waiting:
            kind = kind_of(tree)
            if kind in ("scoped_use_list", "use_list"):
                path = before[:20] + segments_of(field(tree, "path"))
                waiting += [(path, each) for each in parts(field(tree, "list") or tree)]
            elif kind == "use_wildcard":
                self._open(node, before + segments_of(part(tree)), scope)
            else:
                path = before + segments_of(field(tree, "path") if field(tree, "alias") else tree)
                names_module = len(path) > 1 and path[-1].type == "self"
                self._use(path[:-1] if names_module else path, field(tree, "alias"), scope)

    def _imported(self, path: list[Node], scope: Scope, prefix: str) -> Expr:
        """Before the 2018 edition, the path of a `use` starts at the crate's root."""
        found = self.follow(path, scope, prefix)
        if not path or path[0].type != "identifier" or text(path[0]) in ("std", "core", "alloc"):
            return found
        from_root = ex.module("2015")
        for segment in path:
            from_root = ex.member(
                from_root, (prefix if segment == path[-1] else TYPE) + text(segment)
            )
        return ex.first(found, from_root)

    def _open(self, node: Node, path: list[Node], scope: Scope) -> None:
        source = self._imported(path, scope, TYPE)
        self.facts.add_import(node, "::".join(map(text, path)), source)
        if is_module(scope):
            self.facts.open(scope.symbol, source)
        else:
            scope.implicit = ex.intersection(filter(None, [source, scope.implicit]))

    def _use(self, path: list[Node], alias: Node | None, scope: Scope) -> None:
        if not path:
            return
        name = text(path[-1])
        values = {prefix: self._imported(path, scope, prefix) for prefix in (TYPE, "", MACRO)}
        written = "::".join(map(text, path[:-1])) or name
        source = self._imported(path[:-1] or path, scope, TYPE)
        self.facts.add_import(path[-1], written, source, name, ex.first(*values.values()))
        for prefix, value in values.items():
            if not (alias or len(path) > 1):  # which would stand for itself
                value = ex.first(
                    ex.module(f"extern {name}"), ex.member(ex.module("2015"), prefix + name)
                )
            if alias or len(path) > 1 or (prefix == TYPE and self.facts.file.name not in _ROOTS):
                self.declare(scope, prefix + (text(alias) or name), value)

    # Structs, enums, traits and impl blocks

    def _type(self, node: Node, kind: str, scope: Scope) -> tuple[Symbol, Scope]:
        symbol = self.define(node, kind, scope.symbol)
        self.declare(scope, TYPE + symbol.name, symbol.expr)
        self._types[scope.symbol, symbol.name] = symbol
        inner = scope.inner(symbol)
        symbol.type_parameters = self.type_parameters(node, inner)
        symbol.bases = [] if symbol.name == "Root" else [ROOT]
        inner.bind(_SELF, ex.class_of(ex.this(symbol.key)))
        return symbol, inner

    def on_struct_item(self, node: Node, scope: Scope) -> None:
        symbol, inner = self._type(node, "struct", scope)
        body = field(node, "body")
        for name, declared in self._declared_fields(body, inner).items():
            self.facts.add_member(symbol, FIELD + name, declared)
        for each in parts(body, "field_declaration"):
            self.facts.add_field(
                symbol, FIELD + text(field(each, "name")), each, field(each, "name")
            )
        self.declare(scope, symbol.name, symbol.expr if body else ex.instance(symbol.expr))

    on_union_item = on_struct_item

    def on_enum_item(self, node: Node, scope: Scope) -> None:
        enum, inner = self._type(node, "enum", scope)
        made = ex.instance(enum.expr, enum.type_parameters)
        for variant in parts(field(node, "body"), "enum_variant"):
            symbol = self.define(variant, "variable", enum)
            declared = self._declared_fields(field(variant, "body"), inner)
            for name, value in declared.items():
                self.facts.add_member(enum, f"{symbol.name}.{name}", value)
            constructor = ex.function(ex.signature(list(declared.values()), made))
            symbol.value = constructor if declared else made
            self.facts.add_member(enum, symbol.name, symbol.expr)

    def _declared_fields(self, body: Node | None, scope: Scope) -> dict[str, Expr]:
        if body and body.type == "ordered_field_declaration_list":
            types = self.visit_all(body.children_by_field_name("type"), scope)
            return {str(position): declared for position, declared in enumerate(types)}
        return {
            text(field(each, "name")): self.visit_field(each, "type", scope)
            for each in parts(body, "field_declaration")
        }

    def on_type_item(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "type", scope.symbol)
        inner = scope.inner(symbol)
        variables = self.type_parameters(node, inner)
        symbol.value = ex.alias(self.visit_field(node, "type", inner), variables)
        self.declare(scope, TYPE + symbol.name, symbol.expr)

    def on_trait_item(self, node: Node, scope: Scope) -> None:
        symbol, inner = self._type(node, "trait", scope)
        symbol.bases[:0] = self.visit_all(self.bounds(field(node, "bounds")), inner)
        for name, value in self._associated(node, inner, symbol.name):
            self.facts.add_member(symbol, name, value)

    def on_impl_item(self, node: Node, scope: Scope) -> None:
        # After the rest of the module, so that it is known whether the type is defined here.
        # A type's own methods go first, since they hide those of its traits.
        if field(node, "trait"):
            self.facts.later(self.facts.later, self._implement, node, scope)
        else:
            self.facts.later(self._implement, node, scope)

    def _implement(self, node: Node, scope: Scope) -> None:
        written, trait = field(node, "type"), field(node, "trait")
        type_name = text(field(written, "type") or written)
        owner = self._types.get((scope.symbol, type_name))
        inner = scope.inner(owner)
        self.type_parameters(node, inner)
        extended = self.visit(written, inner)
        inner.bind(_SELF, ex.class_of(extended))
        members = self._associated(node, inner, type_name.rpartition("::")[2])
        if trait is None:
            self._inherent |= {(type_name, name) for name, _ in members}
        else:
            members = [each for each in members if (type_name, each[0]) not in self._inherent]
            base = self.visit(trait, inner)
            if owner:
                owner.bases.insert(len(owner.bases) - 1, base)
            elif TYPE + type_name not in inner.names:
                members.append((BASES, base))
        for name, value in members:
            if owner:
                self.facts.add_member(owner, name, value)
            else:
                self.facts.extend(extended, name, value)

    def _associated(self, node: Node, scope: Scope, type_name: str) -> list[tuple[str, Expr]]:
        """The members in the body of a trait or an impl block."""
        members = []
        for each in parts(field(node, "body")):
            name = text(field(each, "name"))
            if each.type in ("type_item", "associated_type"):
                value = self.visit(field(each, "type") or part(field(each, "bounds")), scope)
                members.append((TYPE + name, ex.alias(value)))
                members += [(_ASSOCIATED[name], value)] if name in _ASSOCIATED else []
            elif each.type == "const_item":
                members.append((name, self._constant(each, scope).expr))
            elif each.type.startswith("function_"):
                members.append((name, self._method(each, scope, type_name).expr))
            else:
                self.visit(each, scope.inner())
        return members

    # Functions and values

    def _method(self, node: Node, scope: Scope, type_name: str) -> Symbol:
        symbol = self.define(node, "method", scope.symbol)
        symbol.value = ex.instance(held(scope, _SELF) or UNKNOWN)
        if scope.symbol.kind not in CLASS_KINDS:
            symbol.qualified_name = f"{type_name}.{symbol.name}"
        inner = scope.inner(symbol)
        inner.bind("self", symbol.value)
        # `Type::method(value)` has one argument more than `value.method()`.
        self._function(node, inner, [Parameter("", optional=True)])
        return symbol

    def on_function_item(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "function", scope.symbol)
        self.declare(scope, symbol.name, symbol.expr)
        self._function(node, scope.inner(symbol), [])

    on_function_signature_item = on_function_item

    def _function(self, node: Node, inner: Scope, extra: list[Parameter]) -> None:
        variables = self.type_parameters(node, inner)
        parameters = self.parameters(field(node, "parameters"), inner)
        self.sign(
            inner, parameters + extra, self.visit_field(node, "return_type", inner), variables
        )
        self.visit_later(field(node, "body"), inner)

    def on_const_item(self, node: Node, scope: Scope) -> None:
        symbol = self._constant(node, scope)
        self.declare(scope, symbol.name, symbol.expr)

    on_static_item = on_const_item

    def _constant(self, node: Node, scope: Scope) -> Symbol:
        symbol = self.define(node, "variable", scope.symbol)
        inner = scope.inner(symbol)
        symbol.value = self.visit_field(node, "type", inner)
        self.visit_later(field(node, "value"), inner)
        return symbol

    def on_macro_definition(self, node: Node, scope: Scope) -> None:
        symbol = self.define(node, "macro", scope.symbol)
        self.declare(scope, MACRO + symbol.name, symbol.expr)
        # One inside `mod tests { ... }` is not meant for the rest of the crate.
        if scope.outer is None or "macro_export" in attributes_of(node):
            self.facts.publish(MACROS, symbol.name, symbol.expr)
        for rule in parts(node, "macro_rule"):
            body = field(rule, "right")
            if body and not _DEFINES.search(body.text or b""):
                self.visit_tokens(body, scope.inner(symbol))


LANGUAGE = Language(
    family="rust",
    grammar=lambda path: tree_sitter_rust.language(),
    extract=Rust.extract,
    find_module=find_module,
    overloads=True,  # two traits may each give a type a method of one name
    extensions=True,
    builtins=frozenset({"drop"}),
    prelude="rust.rs",
    capitals_are_classes=False,
)
