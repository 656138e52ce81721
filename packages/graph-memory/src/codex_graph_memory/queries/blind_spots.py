"""Reasons to think that a symbol has users which the graph does not show.

They are of two kinds: something outside the project may call it, or its name stands in a place that
no edge explains (`mentions.py`). That takes a search of the project's text, so hooks do without it.
"""

from __future__ import annotations

import os
import re

from ..wiring import OVERRIDE
from .graph import CALLABLE_KINDS, IDS, TYPE_KINDS, family_of, file_symbol_id, id_list
from .grep import text_of
from .mentions import NameSearch, is_distinctive

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from .graph import Graph, Symbol

# These change how a definition behaves, and hand it to nobody.
_PLAIN_DECORATORS = """abstractmethod asynccontextmanager cache cached_property classmethod
    contextmanager dataclass deprecated final lru_cache overload property runtime_checkable
    staticmethod total_ordering wraps allow cfg derive doc inline must_use Deprecated Nonnull
    NotNull Nullable Obsolete SafeVarargs SuppressWarnings"""
_PLAIN_BASES = """ABC ABCMeta Error Exception Generic KeyError Object Protocol RuntimeError
    RuntimeException TypeError ValueError class extends implements metaclass object public"""
_FILE_METHODS = "close fileno flush read readable readline seek seekable tell writable write"
_CALLED_BY_THE_LANGUAGE = re.compile(
    r"__\w+|toString|toJSON|valueOf|equals|hashCode|to_s|inspect|operator\W.*|~\w+"
)
_DECORATOR = re.compile(r"\s*(?:@|#?\[)(?:[\w:]+\.)*(\w+)")


def blind_spots(
    graph: Graph, symbols: Sequence[Symbol], count_exports: bool = False
) -> dict[int, list[str]]:
    """The reasons for each symbol. With `count_exports`, Python's `__all__` counts as a use."""
    outside = _OutsideCallers(graph)
    parts = {symbol.id: _parts(graph, symbol, outside) for symbol in symbols}
    search = NameSearch(graph, [part for found in parts.values() for part in found], count_exports)
    reasons = {}
    for symbol in symbols:
        found = [*outside.reasons(symbol)][:1]
        reasons[symbol.id] = found + search.reasons(parts[symbol.id])
    return reasons


def _parts(graph: Graph, symbol: Symbol, outside: _OutsideCallers) -> list[Symbol]:
    """What code names when it uses a symbol."""
    if symbol.is_file:
        return [symbol, *(child for child in graph.children(symbol) if is_distinctive(child.name))]
    if symbol.kind == "constructor":
        return graph.symbols("s.id = ? AND s.kind != 'file'", symbol.parent_id)
    is_default = symbol.signature.startswith("export default")
    # Whoever loads a module by its name may call its functions by theirs.
    may_be_loaded = symbol.kind == "function" or symbol.language in family_of("javascript")
    is_hook = may_be_loaded and symbol.parent_id == file_symbol_id(symbol.id)
    if is_default or (is_hook and not outside.is_used([symbol.id])):
        return [symbol, graph.file_of(symbol)]
    return [symbol]


class _OutsideCallers:
    """Frameworks, libraries and the language itself."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._entries: dict[int, str] = dict(graph.rows("SELECT * FROM entry_points"))
        self._path, self._lines = "", [""]

    def reasons(self, symbol: Symbol) -> Iterator[str]:
        graph = self._graph
        inside = graph.subtree(symbol)
        sql = f"SELECT method, path FROM routes WHERE handler_id IN {IDS} ORDER BY path, method"
        for method, path in graph.rows(sql, id_list(inside)):
            yield f"clients reach it through the route {f'{method} {path}'.strip()}"
        for reason in filter(None, map(self._entries.get, inside)):
            if reason != OVERRIDE:  # which marks a class's own helpers too
                yield f"it is loaded or called from outside ({reason})"
        if symbol.is_file:
            return
        parent = graph.parent(symbol)
        assert parent
        is_method = symbol.kind in CALLABLE_KINDS and symbol.kind != "constructor"
        if is_method and _CALLED_BY_THE_LANGUAGE.fullmatch(symbol.name):
            yield "the language calls it by its name"
        body = "\n".join(self._source(symbol)[symbol.start_line - 1 : symbol.end_line])
        calls_super = f"super().{symbol.name}(" in body or f"super.{symbol.name}(" in body
        if is_method and calls_super and (base := self._library_base(parent)):
            yield f"it overrides a method that the library of {base} may call"
        if symbol.kind == "constructor":
            yield from self.reasons(parent) if parent.kind in TYPE_KINDS else ()
        elif not self.is_used(inside):
            yield from self._reasons_if_unused(symbol, parent)

    def _reasons_if_unused(self, symbol: Symbol, parent: Symbol) -> Iterator[str]:
        yield from self._reasons_from_the_definition(symbol)
        yield from self._reasons_from_what_holds_it(symbol, parent)
        if parent.kind in TYPE_KINDS:
            yield from self._reasons_from_the_class(symbol, parent)
        yield from self._reasons_from_conventions(symbol, parent)

    def _reasons_from_the_definition(self, symbol: Symbol) -> Iterator[str]:
        lines = self._source(symbol)
        start = min(symbol.start_line, len(lines))
        while start > 1 and lines[start - 2].lstrip().startswith(("@", "#[")):
            start -= 1
        for match in filter(None, map(_DECORATOR.match, lines[start - 1 : symbol.line])):
            if match[1] not in _PLAIN_DECORATORS.split():
                yield f"its decorator {match[1]} may register it"
        is_script = symbol.language in ("python", "javascript", "typescript", "ruby", "php")
        if not is_script and (symbol.name.lower() == "main" or symbol.name == "init"):
            yield "the language calls it by its name"
        head = "".join(lines[symbol.line - 1 : symbol.line])
        if re.search(rf"[=:(,?] *(async )?function\*? {re.escape(symbol.name)}\b", head):
            yield "it is assigned or passed on where it is defined"

    def _reasons_from_what_holds_it(self, symbol: Symbol, parent: Symbol) -> Iterator[str]:
        sql = "SELECT resolution FROM edges WHERE target_id = ? AND instr(resolution, ':')"
        for means in self._graph.column(sql, parent.id):
            yield f"a framework is given {parent.name} ({means})"
        holder: Symbol | None = symbol
        while holder:
            if base := self._library_base(holder):
                yield f"the library of the base class {base} may use it"
            reason = self._entries.get(holder.id, "")
            if reason and not reason.endswith((":main", ":app", OVERRIDE)):
                yield f"{holder.name} is loaded from outside ({reason})"
            is_member = holder.kind in TYPE_KINDS and holder is not symbol
            if is_member and holder.signature.startswith(("enum", "public enum")):
                yield "a member of an enumeration may be reached by its value"
            holder = self._graph.parent(holder)

    def _reasons_from_conventions(self, symbol: Symbol, parent: Symbol) -> Iterator[str]:
        if symbol.name.startswith(("__", "pytest_")) and parent.is_file:
            yield "a tool may read it by its name"
        sql = "SELECT 1 FROM imports WHERE target_file_id = ? LIMIT 1"
        is_setting = symbol.kind == "variable" and symbol.language == "python"
        if is_setting and not self._graph.rows(sql, symbol.file_id):
            yield "nothing imports its file, which a tool may read as settings"
        if symbol.kind == "method" and parent.kind not in TYPE_KINDS:
            yield "it is a method of an object that other code may be given"
        if symbol.id in self._entries or (symbol.kind == "method" and self._may_implement(symbol)):
            yield "it may implement a library's interface"
        prefixes = (symbol.name[: m.end()] for m in re.finditer(r"[^\W_]_", symbol.name))
        if pattern := "|".join(map(re.escape, prefixes)):
            built = re.compile(rf"""["'`]({pattern})(["'] *\+|\$?\{{|%s)""")
            for file in {s.path: s for s in (symbol, *self._ancestors(parent))}.values():
                if built.search("\n".join(self._source(file))):
                    yield f"{file.path} builds such names from strings"

    def _reasons_from_the_class(self, symbol: Symbol, owner: Symbol) -> Iterator[str]:
        """A mixin's member serves the other bases of its subclasses."""
        graph = self._graph
        where = "s.id IN (SELECT source_id FROM edges WHERE target_id = ? AND kind = 'inherits')"
        for subclass in graph.symbols(where, owner.id)[:20]:
            if base := self._library_base(subclass):
                yield f"the library of {base}, a base of {subclass.name}, may use it"
            others = id_list(
                other.id for other in self._ancestors(subclass) if other.id != owner.id
            )
            for twin in graph.symbols(f"s.name = ? AND s.parent_id IN {IDS}", symbol.name, others):
                if self.is_used([twin.id]):
                    yield f"in {subclass.name} it may stand for {twin.qualified_name}"
        is_assigned = symbol.signature.startswith(("self.", "this."))
        is_option = symbol.kind in ("field", *TYPE_KINDS) and not is_assigned
        is_option |= symbol.name in _FILE_METHODS.split()
        if is_option and symbol.language == "python" and self.is_used([owner.id]):
            yield f"code that is given {owner.name} may read it by its name"

    def is_used(self, inside: list[int]) -> bool:
        sql = f"""SELECT 1 FROM edges JOIN files ON files.id = source_id >> 32
                  WHERE target_id IN {IDS} AND source_id NOT IN {IDS} AND NOT is_test
                  AND kind IN ('calls', 'references', 'inherits') LIMIT 1"""
        return bool(self._graph.rows(sql, id_list(inside), id_list(inside)))

    def _may_implement(self, symbol: Symbol) -> bool:
        if symbol.language == "go":
            return symbol.name[:1].isupper()
        above = reversed(self._source(symbol)[: symbol.line] if symbol.language == "rust" else [])
        return " for " in next((line for line in above if line.lstrip().startswith("impl")), "")

    def _ancestors(self, symbol: Symbol) -> list[Symbol]:
        found = {symbol.id: symbol} if symbol.kind in TYPE_KINDS else {}
        where = "s.id IN (SELECT target_id FROM edges WHERE source_id = ? AND kind = 'inherits')"
        queue = [*found]
        for number in queue:
            new = {s.id: s for s in self._graph.symbols(where, number) if s.id not in found}
            found |= new
            queue += new
        return [*found.values()]

    def _library_base(self, symbol: Symbol) -> str | None:
        """A base, at any distance, that the project does not define."""
        ancestors = self._ancestors(symbol)
        sql = """SELECT count(*) FROM edges WHERE source_id = ? AND kind = 'inherits'"""
        for ancestor in ancestors:
            head = ancestor.signature.partition(ancestor.name)[2]
            head = re.sub(r"\[.*?\]+|<.*?>+|\w+=[\w.]+", "", head)
            bases = [name.rpartition(".")[2] for name in re.findall(r"[A-Za-z_][\w.]*", head)]
            bases = [name for name in bases if name not in _PLAIN_BASES.split()]
            if len(bases) > self._graph.column(sql, ancestor.id)[0]:
                known = {other.name for other in ancestors}
                return str(next((name for name in bases if name not in known), bases[-1]))
        return None

    def _source(self, symbol: Symbol) -> list[str]:
        if symbol.path != self._path:
            self._path = symbol.path
            self._lines = text_of(os.path.join(self._graph.root, symbol.path)).split("\n")
        return self._lines
