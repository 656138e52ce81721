"""C and C++, which share one set of global names as they do when linked.

There is no preprocessor here: every branch of an `#if` is read, and a macro is a symbol of its
own. A prototype is not a symbol, so a call leads to the function's body.

A namespace is a space, and so is a class in a header: `void A::f() {}` in any file adds to it.
Static names, and the types and macros in a source file, stay private to their file.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import NOTHING, OUTSIDE, UNKNOWN, Expr, Shape
from ..facts import (
    AWAITED,
    CLASS_KINDS,
    CONSTRUCTOR,
    ELEMENT,
    ITEM,
    TYPE,
    Facts,
    Scope,
    Symbol,
    text,
)
from .base import Language, Project, load_grammar, nearest
from .syntax import child, field, fields, has_word, kind_of, last_part, parse, part, parts
from .typed import TypedWalker, primitive
from .walker import Parameter, class_named, held

_MACRO = rb"(?:[A-Z_][A-Z0-9_]{2,80}\b|__\w{1,40})(?:\((?:[^()\n]|\([^()\n]{0,200}\)){0,200}\))?"
_BLANKS = rb"[ \t]{0,40}"

# `class EXPORT Name {` parses without an error, as a function.
_IN_CLASS_HEAD = re.compile(rb"\b(?:class|struct) (%b) \w+\s{0,40}(?:final\b|:(?!:)|\{)" % _MACRO)
# `BEGIN_NAMESPACE`, `Q_OBJECT`: alone on a line, before something that cannot continue it.
_ALONE = re.compile(
    rb"^%b(%b)%b\r?$(?=\s{0,200}(?:[#/A-Za-z}]|\Z))" % (_BLANKS, _MACRO, _BLANKS), re.MULTILINE
)
_IN_DECLARATION = (
    # `void lock() ACQUIRE(mutex);`, `int count GUARDED_BY(mutex);`
    re.compile(
        rb"(?<=[\w)])(?<!return)(?<!else)\s{1,40}(%b)(?=\s{0,40}[;{=,]| [A-Z_]{3})" % _MACRO
    ),
    # `EXPORT int open(...)`, `static INLINE int`, `int WINAPI main(...)`
    re.compile(
        rb"(?:^|(?<=static )|(?<=extern ))%b(%b)(?! [A-Z_]+ \w+\()(?= [\w:<>]+[ *&]+[\w~])"
        % (_BLANKS, _MACRO)
    ),
    re.compile(rb"(?<=[\w*] )(?<!static )(?<!const )(?<!extern )(%b)(?= \w+\()" % _MACRO),
)
_STRINGS = re.compile(r'"(?:[^"\\\n]|\\.)*"|/\*.*?(?:\*/|\Z)', re.DOTALL)
_CALLED = re.compile(r"(?<![\w.>#:])(?<!## )([A-Za-z_]\w*)[ \t]*\(")
_KEYWORDS = frozenset({"if", "for", "while", "switch", "return", "sizeof", "void", "int", "do"})

_c_grammar, _cpp_grammar = partial(load_grammar, "c"), partial(load_grammar, "cpp")


def find_header(project: Project, importer: str, spec: str) -> str | Expr:
    """The include paths are in the build, so go by how the header's path ends."""
    name = spec[1:-1]
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
    if spec.startswith('"') and project.has_file(beside):
        return beside
    named = project.files_named(posixpath.basename(name))
    # A bare `<time.h>` is the system's, unless the project has it in an include folder.
    ending = f"/include/{name}" if spec.startswith("<") and "/" not in name else f"/{name}"
    found = nearest(importer, [path for path in named if f"/{path}".endswith(ending)])
    if len(found) == 1:
        return found[0]
    return UNKNOWN if found else OUTSIDE


def without_macros(path: str, source: bytes, root: Node) -> Node:
    """The tree of `source` with the macros that derail its parse blanked out."""
    grammar = _c_grammar if path.endswith(".c") else _cpp_grammar
    spans = [match.span(1) for match in _IN_CLASS_HEAD.finditer(source)]
    if root.has_error:
        spans += [
            m.span(1) for m in _ALONE.finditer(source) if not _is_continued(source, m.start())
        ]
    if spans:
        source = _blanked(source, spans)
        root = parse(grammar, source)
    if spans := list(_macros_at_errors(source, root)):
        root = parse(grammar, _blanked(source, spans))
    return root


def _is_continued(source: bytes, line_start: int) -> bool:
    """Whether a line goes on from the one above, as the last name in a list or a macro does."""
    above = source[max(line_start - 200, 0) : line_start].rstrip()
    return above.endswith((b",", b"\\", b"(", b"=", b"static", b"|"))


def _macros_at_errors(source: bytes, root: Node) -> Iterator[tuple[int, int]]:
    rows = _rows_with_errors(root)
    start = 0
    for row, line in enumerate(source.split(b"\n") if rows else []):
        if row in rows and not line.lstrip().startswith(b"#") and not line.endswith(b"\\"):
            # From the line above, since an annotation may have a line of its own.
            lead = len(line) - len(line.lstrip()) if source[start - 2 : start - 1] == b")" else 0
            offset = start - 2 if lead else start
            stretch = source[offset : start + len(line)]
            for match in (m for pattern in _IN_DECLARATION for m in pattern.finditer(stretch)):
                yield offset + match.start(1), offset + match.end(1)
        start += len(line) + 1


def _rows_with_errors(root: Node) -> set[int]:
    rows = set()
    waiting = [root] if root.has_error else []
    for node in waiting:
        if node.is_error or node.is_missing:
            rows |= {node.start_point[0], node.end_point[0], node.end_point[0] + 1}
        waiting += [child for child in node.children if child.has_error]
    return rows


def _blanked(source: bytes, spans: list[tuple[int, int]]) -> bytes:
    result = bytearray(source)
    for start, end in spans:
        result[start:end] = b" " * (end - start)
    return bytes(result)


def names_called(body: str) -> Iterator[tuple[int, str]]:
    """The functions and macros that a macro's body calls, each with its line within the body."""
    code = _STRINGS.sub(lambda match: "\n" * match[0].count("\n"), body)
    for row, line in enumerate(code.split("\n")):
        yield from ((row, name) for name in _CALLED.findall(line) if name not in _KEYWORDS)


_MAX_DEPTH = 20


class Declared(NamedTuple):
    name: Node | None
    type: Expr  # of a function, what it returns
    function: Node | None  # the declarator with the parameters, if this is a function


def pointer_to(value: Expr) -> Expr:
    """`awaited` follows it, and a smart pointer or an iterator too."""
    return ex.builtin(TYPE + "*", value)


def segments_of(name: Node | None) -> list[Node]:
    segments: list[Node] = []
    while name and name.type == "qualified_identifier" and len(segments) < _MAX_DEPTH:
        segments += fields(name, "scope")
        name = field(name, "name")
    return [*segments, name] if name else segments


def word(segment: Node | None) -> str:
    """A name without its template arguments."""
    if kind_of(segment) == "operator_cast":
        return "operator " + text(field(segment, "type"))
    return text(field(segment, "name") if field(segment, "arguments") else segment)


THIS = ":this"

_CASTS = frozenset({"static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"})
_MAKERS = frozenset({"make_unique", "make_shared"})
_NAMES = ("identifier", "qualified_identifier", "template_function")


def _is_construction(function: Node, written: Node | None) -> bool:
    """In a body, `Lock lock(mutex);` reads as a prototype, but hardly ever is one."""
    parameters = parts(field(function, "parameters"))
    if kind_of(written) == "primitive_type" or not parameters:
        return False
    return not any(
        kind_of(field(each, "type")) == "primitive_type"
        or kind_of(field(each, "declarator")) in ("identifier", "pointer_declarator")
        for each in parameters
    )


# What a scope notes of itself: the full name of its namespace or class, and its template's.
SPACE = ":space"
TEMPLATE = ":template"

_SOURCES = (".c", ".cc", ".cpp", ".cxx")
MAX_SPACE = 500


def space_of(scope: Scope) -> str:
    found = held(scope, SPACE)
    return found[1] if found else ""


_KINDS = {"class_specifier": "class", "enum_specifier": "enum"}


_OPERATORS = {"operator->": AWAITED, "operator[]": ITEM, "begin": ELEMENT}


class C(TypedWalker):
    blocks = frozenset(
        {"compound_statement", "for_statement", "if_statement", "while_statement", "catch_clause"}
    )
    transparent = frozenset({"parenthesized_expression", "comma_expression", "dependent_type"})
    lambdas = frozenset({"lambda_expression"})
    string = pointer_to(primitive("char"))
    boolean = primitive("bool")
    literals: ClassVar[dict[str, Expr]] = {
        "string_literal": string,
        "concatenated_string": string,
        "char_literal": primitive("char"),
        "true": boolean,
        "false": boolean,
        "null": NOTHING,
    }

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        # For each namespace, the names in it that no other file can see.
        self.private: dict[str, dict[str, Expr]] = {}
        self.is_c = facts.path.endswith(".c")
        self.conditional_rows: set[int] = set()
        self.is_source = facts.path.endswith(_SOURCES)
        self._is_anonymous = False
        self.classes: dict[str, Symbol] = {}
        self._used_namespaces: list[str] = []

    # Names

    def named(self, node: Node | None, scope: Scope, prefix: str) -> Expr:
        """What a name stands for, among the names with `prefix`."""
        segments = segments_of(node)
        if not segments:
            return UNKNOWN
        *outer, name = [word(each) for each in segments]
        if outer[:1] == ["std"]:
            return ex.prelude(prefix + name) if len(outer) == 1 else ex.OUTSIDE
        if own := self.private.get("".join(f"::{each}" for each in outer), {}).get(prefix + name):
            return own if outer else scope.lookup(prefix + name)
        keys = [*(TYPE + each for each in outer), prefix + name]
        is_global = kind_of(child(node, 0)) == "::"
        found = ex.top(keys[0]) if is_global else scope.lookup(keys[0])
        for key in keys[1:]:
            found = ex.member(found, key)
        return found

    def template_arguments(self, name: Node | None, scope: Scope) -> list[Expr]:
        written = [field(last, "arguments") for last in segments_of(name)[-1:]]
        return self.visit_all([each for node in written for each in parts(node)], scope)

    # Types

    def type_of(self, node: Node | None, scope: Scope) -> Expr:
        if node and node.type == "dependent_type":
            node = part(node)
        if kind_of(node) not in ("type_identifier", "template_type", "qualified_identifier"):
            return self.visit(node, scope)
        named = self.refer(scope, node, self.named(node, scope, TYPE))
        return ex.instance(named, self.template_arguments(node, scope))

    def on_primitive_type(self, node: Node, scope: Scope) -> Expr:
        return primitive(text(node))

    on_sized_type_specifier = on_primitive_type

    def on_type_descriptor(self, node: Node, scope: Scope) -> Expr:
        base = self.type_of(field(node, "type"), scope)
        return self.declared(field(node, "declarator"), base).type

    def declared(self, node: Node | None, base: Expr) -> Declared:
        """Read a declarator from the outside in."""
        function = None
        for _ in range(_MAX_DEPTH):
            if node is None or not node.type.endswith("_declarator") or "binding" in node.type:
                break
            if "function" in node.type:
                function = node
            elif "pointer" in node.type or "array" in node.type:
                if function:
                    base, function = ex.function(ex.signature([], base)), None
                elif base is not UNKNOWN:  # `auto*` says no more than `auto`
                    base = pointer_to(base)
            is_wrapper = "reference" in node.type or "parenthesized" in node.type
            node = last_part(node) if is_wrapper else field(node, "declarator")
        if casts := [each for each in segments_of(node) if each.type == "operator_cast"]:
            function = field(casts[0], "declarator")
        return Declared(node, base, function)

    def parameters(self, function: Node | None, scope: Scope) -> list[Parameter]:
        written = field(function, "parameters")
        found = []
        for each in parts(written):
            if text(each) == "void":
                continue
            base = self.type_of(field(each, "type"), scope)
            name, declared, _ = self.declared(field(each, "declarator"), base)
            optional, variadic = each.type.startswith("optional"), each.type.startswith("variadic")
            name = each if each.type == "identifier" else name
            found.append(Parameter(text(name), declared, optional, variadic))
        return [*found, Parameter("", variadic=True)] if has_word(written, b"...") else found

    # Variables

    def declare_locals(self, node: Node, scope: Scope) -> None:
        written = field(node, "type")
        base = self.type_of(written, scope)
        for declarator in fields(node, "declarator"):
            name, declared, function = self.declared(declarator, base)
            if function and not _is_construction(function, written):
                continue
            value = self.initial_value(declarator, written, declared, scope)
            if field(node, "value"):  # `if (auto found = ...)`
                value = self.visit_field(node, "value", scope)
            self.bind_declared(scope, name, declared, value)

    def initial_value(
        self, declarator: Node, written: Node | None, declared: Expr, scope: Scope
    ) -> Expr:
        value = field(declarator, "value")
        is_class = kind_of(written) in ("type_identifier", "template_type", "qualified_identifier")
        if is_class and field(declarator, "parameters"):
            self.construct(scope, written, declared, None)
        elif is_class and kind_of(value) == "argument_list":
            return self.construct(scope, written, declared, parts(value))
        return self.visit(value, scope)

    def construct(
        self, scope: Scope, written: Node | None, made: Expr, arguments: list[Node] | None
    ) -> Expr:
        name = next(reversed(segments_of(written)), None)
        if arguments is not None:
            self.call(scope, name, class_named(made), arguments)
        elif name:
            self.facts.add_call(scope, name, class_named(made))
        return made

    def bind_declared(self, scope: Scope, name: Node | None, declared: Expr, value: Expr) -> None:
        if kind_of(name) != "structured_binding_declarator":
            return self.bind_variable(scope, name, declared, value)
        for each, side in zip(parts(name), ["first", "second", *[""] * 20], strict=False):
            scope.bind(text(each), ex.member(value, side))
        return None

    def on_for_range_loop(self, node: Node, scope: Scope) -> None:
        inner, element = scope.inner(), ex.element(self.visit_field(node, "right", scope))
        base = self.type_of(field(node, "type"), scope)
        name, declared, _ = self.declared(field(node, "declarator"), base)
        self.bind_declared(inner, name, declared, element)
        self.visit_field(node, "body", inner)

    def on_parameter_declaration(self, node: Node, scope: Scope) -> None:
        self.declare_locals(node, scope)  # of a `catch`

    # Expressions

    def on_identifier(self, node: Node, scope: Scope) -> Expr:
        return self.use_name(scope, node, text(node))

    def on_qualified_identifier(self, node: Node, scope: Scope) -> Expr:
        return self.refer(scope, node, self.named(node, scope, ""))

    def on_number_literal(self, node: Node, scope: Scope) -> Expr:
        return primitive("double" if "." in text(node) else "int")

    def on_this(self, node: Node, scope: Scope) -> Expr:
        return pointer_to(held(scope, THIS) or UNKNOWN)

    def on_pointer_expression(self, node: Node, scope: Scope) -> Expr:
        value = self.visit_last(node, scope)
        return pointer_to(value) if text(field(node, "operator")) == "&" else ex.awaited(value)

    def on_subscript_expression(self, node: Node, scope: Scope) -> Expr:
        return ex.item(next(iter(self.visit_all(parts(node), scope)), UNKNOWN))

    def on_field_expression(self, node: Node, scope: Scope) -> Expr:
        owner, name = self.visit_field(node, "argument", scope), field(node, "field")
        if kind_of(name) == "qualified_identifier":
            return self.named(name, scope, "")
        if text(field(node, "operator")) == "->":
            owner = ex.awaited(owner)
        found = ex.member(owner, word(part(name) if kind_of(name) == "dependent_name" else name))
        return (
            found
            if field(node.parent, "function") == node and not self.is_c
            else self.refer(scope, name, found)
        )

    def record_call(
        self, scope: Scope, name: Node, callee: Expr, arguments: Sequence[Expr], shape: Shape | None
    ) -> None:
        # Code under an `#if` may be for one platform. With no arguments to go by, a call is not
        # taken to reach every platform's version of the function.
        is_conditional = self.is_c and name.start_point[0] in self.conditional_rows
        self.facts.add_call(scope, name, callee, None if is_conditional else arguments)

    def on_call_expression(self, node: Node, scope: Scope) -> Expr:
        function, arguments = field(node, "function"), parts(field(node, "arguments"))
        written = field(function, "field") or function
        types = self.template_arguments(written, scope)
        last = next(reversed(segments_of(written)), None)
        name = field(last, "name") or last
        if kind_of(function) not in _NAMES:
            # In C a field holds a pointer to a function, and there is no telling which.
            name = name if written != function and not self.is_c else None
            return self.call(scope, name, self.visit(function, scope), arguments, types)
        if types and text(name) in _CASTS:
            self.visit_all(arguments, scope)
            return types[0]
        if types and text(name) in _MAKERS:
            self.call(scope, name, class_named(types[0]), arguments)
            return ex.builtin(TYPE + "unique_ptr", types[0])
        if text(function) == "std::move" and arguments:
            return self.visit_all(arguments, scope)[0]
        callee = self.named(function, scope, "")
        if not self.is_c and held(scope, text(function)) is None:
            callee = ex.first(callee, self.named(function, scope, TYPE))
        return self.call(scope, name, callee, arguments, types)

    def on_new_expression(self, node: Node, scope: Scope) -> Expr:
        written = field(node, "type")
        self.visit_all([field(node, "placement"), field(node, "declarator")], scope)
        made = self.type_of(written, scope)
        return pointer_to(self.construct(scope, written, made, parts(field(node, "arguments"))))

    def on_compound_literal_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit_field(node, "value", scope)
        return self.type_of(field(node, "type"), scope)

    def on_field_initializer(self, node: Node, scope: Scope) -> None:
        """`Base(x)` calls a constructor, and `field(x)` finds no type of that name."""
        base = ex.member(self.named(part(node), scope, TYPE), CONSTRUCTOR)
        self.call(scope, part(node), base, parts(last_part(node)))

    def on_lambda_expression(self, node: Node, scope: Scope) -> Expr:
        return self.visit_lambda(node, scope, self.parameters(field(node, "declarator"), scope))

    # Where a declared name goes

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
            scope.widen(name, value)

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
                self.facts.uses.append(
                    ("calls", symbol.key, line, name, scope.lookup(name), None, None)
                )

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

    # Classes, structs, enums and type aliases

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
        symbol.type_parameters = list(scope.names.get(TEMPLATE, ()))
        space = space_of(scope) + "".join(f"::{word(each)}" for each in [*outer, last])
        if outer:
            self.add_to(scope, outer, TYPE + symbol.name, symbol.expr)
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
        inner.names |= {SPACE: ex.space(space), THIS: ex.this(symbol.key)}
        if symbol.kind == "enum":
            is_scoped = has_word(node, b"class", b"struct")
            return self._enumerate(node, [inner] if is_scoped else [inner, scope], symbol)
        self.classes[space] = symbol
        if len(space) < MAX_SPACE:
            self.visit_field(node, "body", inner)
        symbol.space = None if self.is_source else space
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
        symbol.value = ex.alias(value, scope.names.get(TEMPLATE, ()))
        self.declare(scope, TYPE + symbol.name, symbol.expr, private=True)

    # Functions, fields and global variables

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
            if declared.name:
                self.facts.add_field(scope.symbol, text(declared.name), node, declared.name)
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
        self._sign(inner, parameters, returns, scope.names.get(TEMPLATE, ()))
        members = {CONSTRUCTOR if symbol.kind == "constructor" else symbol.name: symbol.expr}
        if special := _OPERATORS.get(symbol.name) if symbol.kind == "method" else None:
            members[special] = returns if special == ITEM else ex.awaited(returns)
        for name, value in members.items():
            if outer or symbol.kind != "function":
                self.add_to(scope, outer, name, value)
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
            if kind == "method" and name == scope.symbol.name:
                symbol = self.define_constructor(node, scope.symbol, last)
            else:
                symbol = self.facts.define(name, kind, scope.symbol, node, last)
            return symbol, scope.inner(symbol)
        own = self.classes.get(self.spaces(scope, outer)[0])
        if name == word(outer[-1]):
            symbol = self.define_constructor(node, own or scope.symbol, last)
        else:
            symbol = self.facts.define(name, "method", own or scope.symbol, node, last)
        symbol.qualified_name = f"{own.qualified_name if own else word(outer[-1])}.{symbol.name}"
        owner, inner = UNKNOWN, scope
        for position, segment in enumerate(outer):
            key = TYPE + word(segment)
            owner = ex.member(owner, key) if position else scope.lookup(key)
            inner = inner.inner(symbol, owner)
        symbol.value = ex.instance(owner)
        inner = inner.inner()
        inner.bind(THIS, symbol.value)
        return symbol, inner


# The commonest of the standard library, and those that projects supply where it lacks them.
_BUILTINS = """abort assert calloc exit fprintf free getline getopt malloc memcmp memcpy memmove
    memset offsetof printf realloc snprintf sprintf strcasecmp strchr strcmp strcpy strdup strerror
    strlcat strlcpy strlen strncmp strncpy strndup strnlen strstr vsnprintf"""

LANGUAGE = Language(
    family="c",
    # A `.h` file may be in either language, and the C++ grammar reads nearly all of C.
    grammar=lambda path: _c_grammar() if path.endswith(".c") else _cpp_grammar(),
    extract=C.extract,
    find_module=find_header,
    overloads=True,
    builtins=frozenset(_BUILTINS.split()),
    prelude="c.cpp",
    capitals_are_classes=False,
)
