"""What a language module learns from one file, without looking at any other.

Local variables leave no trace: a use of one is replaced by the expression that it holds. Only the
names of files, namespaces and classes are stored, and the resolver looks those up later.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any
from zlib import crc32

from . import expressions as ex
from .expressions import Expr, Parameters, Shape, Signature
from .wiring import Wiring

if TYPE_CHECKING:
    from tree_sitter import Node

    from .languages.calls import Call, CallRule

CLASS_KINDS = frozenset({"class", "interface", "struct", "enum", "trait"})

# Member names with a meaning to the resolver.
OPENS = "*"  # modules or spaces whose names are visible here too
BASES = ":bases"  # for `extend`: a type gains a base, as by Rust's `impl Trait for Type`
CONSTRUCTOR = ":new"
CALL = ":call"  # what calling an instance calls
ITEM = ":item"  # the value of `instance[...]`
ELEMENT = ":element"  # what a loop over an instance yields
AWAITED = ":awaited"
EXTENSIBLE = ":extensible"  # a class that `extend` may add to, in a language without extensions
REGISTRY = ":registry"  # of a function: the variable or field in which it stores its argument
ABSTRACT = ":abstract"  # of a method: only its overrides ever run
LABELS = ":labels"  # of a function: each parameter's label, and whether it is optional or variadic
EXTENSION = "extension "  # prefixes a function or property whose first parameter is its receiver
TYPE = "type "  # prefixes a type, in languages where a type and a value may share a name
VALUE = "value "  # prefixes a variable, where it may share a name with a method
STATIC = "static "  # prefixes a member that only the class has, not its instances

HIDDEN = "hidden"
EXTENSIONS = "extensions"
SUBCLASSES = "subclasses"  # the space of Python's classes, by the last name of each base

_MAX_SIGNATURE = 200
_NEVER_OURS = frozenset({"unknown", "outside", "nothing", "string", "tuple", "function"})

_TEST_NAME = re.compile(
    r"^(test_|conftest\.|tests?\.)|[._-](tests?|unittest)\.\w+$|(\wTests?|[a-z]IT)\.\w+$"
)
_TEST_FOLDER = re.compile(
    r"(^|/)([tT]ests|__tests__|__mocks__|e2e|[\w.]+\.(Unit)?Tests?|src/[a-z]+Test)/"
)
_SPEC_NAME = re.compile(r"[._-]spec\.\w+$")
_SPEC_FOLDER = re.compile(r"(^|/)specs?/")
# Where a "spec" is a test. Elsewhere it is as often a specification, as in `tensor_spec.py`.
_SPEC_LANGUAGES = re.compile(r"\.([cm]?[jt]sx?|vue|svelte|rb|rake|php)$")

# Its kind, the key of the symbol that it is in, its line, the name as written, and what is used.
# A call also has its arguments, to choose between overloads, and its shape, to check that it fits.
Use = tuple[str, str, int, str, Expr, tuple[Expr, ...] | None, Shape | None]


def is_test(path: str) -> bool:
    if _TEST_NAME.search(path.rpartition("/")[2]) or _TEST_FOLDER.search(path):
        return True
    signs = _SPEC_NAME.search(path), _SPEC_FOLDER.search(path)
    if all(signs) or (any(signs) and _SPEC_LANGUAGES.search(path)):
        return True
    # A Python package may offer a `test` module to its users, as Django does.
    return path.startswith("test/") or ("/test/" in path and not path.endswith(".py"))


def is_prelude(path: str) -> bool:
    """Only a prelude's path is absolute."""
    return path.startswith("/")


def text(node: Node | None) -> str:
    return "" if node is None else (node.text or b"").decode()


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def key_hash(key: str) -> int:
    """The low half of a symbol's id. It outlives edits, so edges into the file stay valid."""
    return crc32(key.encode())


class Symbol:
    """A definition. Its language module fills in what it knows after `Facts.define`."""

    # What every call must fit. Empty if a decorator or the like makes that uncertain.
    parameters: Parameters | tuple[()] | None = None
    # Its decorators or annotations, for the frameworks' rules.
    decorators: Sequence[Call] = ()
    # A nameless function's own scope, in case a rule gives it a name.
    scope: Scope | None = None

    def __init__(self, key: str, name: str, kind: str, parent: Symbol | None) -> None:
        self.key = key
        self.name = name
        self.kind = kind
        self.parent = parent
        self.qualified_name: str = (
            f"{parent.qualified_name}.{name}" if parent and parent.key else name
        )
        self.line = self.start_line = self.end_line = 1
        self.head = ""
        self.expr = ex.symbol(key)
        # Functions: several when overloads share one body. A property's value is what it returns.
        self.signatures: list[Signature] = []
        # Classes: each base as an `instance`, each type parameter as a `variable`.
        self.bases: list[Expr] = []
        self.type_parameters: list[Expr] = []
        # A class that several files add to keeps its members in this shared space.
        self.space: str | None = None
        # Variables and type aliases: what the name stands for. Functions: what a decorator made.
        self.value: Expr = ex.UNKNOWN

    @property
    def is_hidden(self) -> bool:
        return self.kind == HIDDEN


class Scope:
    """The local names of a function or block, within the code of `symbol`."""

    __slots__ = ("implicit", "names", "outer", "symbol")

    def __init__(self, symbol: Symbol, outer: Scope | None, implicit: Expr | None = None) -> None:
        self.symbol = symbol
        self.outer = outer
        self.names: dict[str, Expr] = {}
        # An object, class or space whose members need no prefix here, like Java's `this`.
        self.implicit = implicit

    def inner(self, symbol: Symbol | None = None, implicit: Expr | None = None) -> Scope:
        return Scope(symbol or self.symbol, self, implicit)

    def bind(self, name: str, value: Expr) -> None:
        self.names[name] = ex.bounded(value)

    def widen(self, name: str, value: Expr) -> None:
        """Give a name one more value, as an overload or a branch does."""
        self.bind(name, ex.union([self.names[name], value]) if name in self.names else value)

    def lookup(self, name: str) -> Expr:
        """What `name` means here: a local, an implicit member, or a name of the file."""
        if name in self.names:
            return self.names[name]
        options: list[Expr] = []
        scope: Scope | None = self
        while scope is not None and name not in scope.names:
            if scope.implicit is not None:
                options.append(ex.member(scope.implicit, name))
            scope = scope.outer
        found = ex.top(name) if scope is None else scope.names[name]
        return ex.first(*options, found) if options else found


class Facts:
    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.source = source
        self.is_test = is_test(path)
        self.is_prelude = is_prelude(path)
        self.file = Symbol("", path.rpartition("/")[2], "file", None)
        self.file.qualified_name = path
        self.file.end_line = source.count(b"\n") + (not source.endswith(b"\n"))
        self.scope = Scope(self.file, None)
        self.symbols = [self.file]
        self.hidden: dict[str, Symbol] = {}
        self.members: dict[str, dict[str, Expr]] = {}
        self.shared: dict[tuple[str, str], list[Expr]] = {}
        self.uses: list[Use] = []
        self.wiring = Wiring()
        # By the name that is called: the frameworks' rules, which a language module applies.
        self.call_rules: dict[str, list[CallRule]] = {}
        self.imports: list[tuple[int, str, Expr, str | None, Expr | None]] = []
        self.has_errors = False
        self.faults: list[str] = []
        self._hashes = {key_hash("")}
        self._members_used: dict[tuple[int, str], Expr] = {}
        self._by_line: list[Symbol] = []
        self._repeats: dict[str, int] = {}
        self._deferred: deque[tuple[Callable[..., object], tuple[Any, ...]]] = deque()

    def define(
        self, name: str, kind: str, parent: Symbol, node: Node, name_node: Node | None = None
    ) -> Symbol:
        """Add the symbol that `node` defines. Nothing can find it until it is given a name."""
        symbol = self.declare(name, kind, parent)
        self.place(symbol, node, name_node)
        return symbol

    def declare(self, name: str, kind: str, parent: Symbol) -> Symbol:
        """Add a symbol that has no text of its own."""
        symbol = Symbol(self._free_key(f"{parent.key}.{name}"), name, kind, parent)
        self.symbols.append(symbol)
        return symbol

    def add_field(
        self, owner: Symbol, name: str, node: Node, name_node: Node | None
    ) -> Symbol | None:
        """Make a symbol of a member, unless it has one. `add_member` gives it its value."""
        key = f"{owner.key}.{name}"  # with the prefix that keeps it apart from a method
        if owner is self.file or key_hash(key) in self._hashes:
            return None
        symbol = Symbol(self._free_key(key), name.rpartition(" ")[2], "field", owner)
        self.symbols.append(symbol)
        self.place(symbol, node, name_node)
        symbol.head = symbol.head.partition(" =")[0]
        return symbol

    def hide(self, parent: Symbol) -> Symbol:
        """A nameless function or value that expressions can refer to, but the graph never shows."""
        symbol = Symbol(self._free_key(f"{parent.key}.:"), "", HIDDEN, parent)
        self.hidden[symbol.key] = symbol
        return symbol

    def place(self, symbol: Symbol, node: Node, name_node: Node | None = None) -> None:
        """Take a symbol's lines and the text of its head from `node`."""
        symbol.start_line = line_of(node)
        symbol.line = line_of(name_node or node)
        end_row, end_column = node.end_point
        symbol.end_line = max(end_row + (end_column > 0), symbol.line)
        body = node.child_by_field_name("body")
        end = min(body.start_byte if body else node.end_byte, node.start_byte + 4 * _MAX_SIGNATURE)
        head = self.source[node.start_byte : end].decode(errors="ignore")
        if body is None:
            head = head.partition("\n")[0]
        symbol.head = " ".join(head.split())[:_MAX_SIGNATURE].rstrip(":{; ")

    def add_member(self, owner: Symbol, name: str, value: Expr) -> None:
        """Give a file, namespace or class a name. A repeated name has all its values."""
        if owner.space is not None:
            self.publish(owner.space, name, value)
            return
        names = self.members.setdefault(owner.key, {})
        value = ex.bounded(value)
        names[name] = ex.union([names[name], value]) if name in names else value

    def open(self, owner: Symbol, source: Expr) -> None:
        """Make every name of a module, space or class visible in `owner`: a wildcard import."""
        names = self.members.setdefault(owner.key, {})
        names[OPENS] = (*names.get(OPENS, ()), source)

    def publish(self, space: str, name: str, value: Expr) -> None:
        """Put a name in a space that files share. Each language family has its own spaces."""
        self.shared.setdefault((space, name), []).append(ex.bounded(value))

    def extend(self, extended: Expr, name: str, value: Expr) -> None:
        """Add a member to a type that is defined elsewhere, as a Rust `impl` block does."""
        self.publish(EXTENSIONS, name, ex.tuple_of([extended, value]))

    def member(self, owner: Expr, name: str) -> Expr:
        """`expressions.member`, as one object for all its uses, so that it is resolved once."""
        key = (id(owner), name)
        found = self._members_used.get(key)
        if found is None:
            found = self._members_used[key] = ex.member(owner, name)
        return found

    def add_call(
        self,
        scope: Scope,
        name_node: Node,
        callee: Expr,
        arguments: Sequence[Expr] | None = None,
        shape: Shape | None = None,
    ) -> None:
        given = None if arguments is None else tuple(arguments)
        self.uses.append(
            ("calls", scope.symbol.key, line_of(name_node), text(name_node), callee, given, shape)
        )

    def add_reference(self, scope: Scope, node: Node, target: Expr) -> None:
        """Record a use that is no call: a type in a declaration, a function passed as a value."""
        self.uses.append(("references", scope.symbol.key, line_of(node), "", target, None, None))

    def add_protocol(self, scope: Scope, node: Node, receiver: Expr, methods: str) -> None:
        """Record that the language itself calls these methods, as a `with` or a loop does."""
        if receiver[0] not in _NEVER_OURS:
            use = ("protocol", scope.symbol.key, line_of(node), methods, receiver, None, None)
            self.uses.append(use)

    def add_link(self, source: Symbol, line: int, target: Expr, how: str, name: str = "") -> None:
        """Record a use that only a framework makes. `how` is "framework:means".

        With a `name`, a target on a receiver of unknown type is kept as a possible call.
        """
        self.uses.append((how, source.key, line, name, target, None, None))

    def grouped_uses(self) -> list[tuple[Any, ...]]:
        """Each distinct use once, ending with the symbols and the lines in which it stands."""
        groups: dict[tuple[object, ...], tuple[Any, ...]] = {}
        for kind, source, line, name, expr, arguments, shape in self.uses:
            group = groups.get(key := (id(expr), kind, name, id(arguments), shape))
            if group is None:
                groups[key] = (kind, name, expr, arguments, shape, [source], [line])
            else:
                group[5].append(source)
                group[6].append(line)
        return list(groups.values())

    def symbol_at(self, line: int) -> Symbol:
        """The innermost definition around a line, once the walk has ended."""
        if not self._by_line:
            self._by_line = [self.file] * (self.file.end_line + 2)
            for each in sorted(self.symbols, key=lambda s: s.start_line - s.end_line):
                if each.kind != "field":
                    count = each.end_line + 1 - each.start_line
                    self._by_line[each.start_line : each.end_line + 1] = [each] * count
        return self._by_line[line]

    def add_import(
        self,
        node: Node,
        written: str,
        module: Expr,
        name: str | None = None,
        value: Expr | None = None,
    ) -> None:
        """Record that the file imports `module`, or `value` from it by `name`. Binds nothing."""
        self.imports.append((line_of(node), written, module, name, value))

    def later(self, work: Callable[..., object], *arguments: Any) -> None:
        """Put off a function's body until the names around it are all bound."""
        self._deferred.append((work, arguments))

    def run_deferred(self) -> None:
        while self._deferred:
            work, arguments = self._deferred.popleft()
            try:
                work(*arguments)
            except RecursionError:
                self.has_errors = True
            except Exception as fault:  # one odd tree must not cost the project its index
                self.has_errors = True
                self.faults.append(f"{self.path}: {fault!r}")

    def _free_key(self, wanted: str) -> str:
        key = wanted
        while key_hash(key) in self._hashes:
            self._repeats[wanted] = self._repeats.get(wanted, 0) + 1
            key = f"{wanted}#{self._repeats[wanted]}"
        self._hashes.add(key_hash(key))
        return key
