"""Reasons to think that a symbol has users which the graph does not show.

They are of two kinds: something outside the project may call it, or its name stands in a place that
no edge explains. The second takes a search of the project's text, so hooks do without this module.
"""

from __future__ import annotations

import os
import re
from bisect import bisect

from ..languages import language_name
from .comments import comments_and_strings
from .graph import (
    CALLABLE_KINDS,
    IDS,
    TYPE_KINDS,
    Symbol,
    family_of,
    file_symbol_id,
    id_list,
    is_vendored,
)
from .grep import text_of
from .source import project_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from .graph import Data, Graph

MOST_SCANNED_BYTES = 300_000_000
_LARGEST_SOURCE = 20_000_000
_PLACES_SHOWN = 3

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
_DEFINITION = re.compile(
    r"(\s*)(?:[\w()]+ )*?(?:def|function|class|interface|struct|fn|fun|func|export const"
    r"|(?:public|protected|static) [\w<>\[\], ]+(?= \w+\()) (\w+)"
)
_IMPORT_LINE = re.compile(
    r"\s*(from |import |export ([{*]|default \w+;?$)|(pub )?use |using |[\w ]+,?\s*$|\} from)"
)
_NOT_CODE = re.compile(
    r"\.(md|mdx?\.\w+|rst|adoc|txt|pot?|lock|map|svg|s?css|less|csv|log|patch|diff|snap)$"
    r"|(^|/)([A-Z_-]+|.*-lock\.\w+)$|(^|/)(tests?|__tests__|specs?|fixtures|locales?)/"
)
# Marks every public member of a class that a library drives, the project's own helpers too.
_ANY_MEMBER = "library:override"
_UNREAD, _TEXT, _STRING, _CODE = "unread", "text", "string", "code"


def blind_spots(
    graph: Graph, symbols: Sequence[Symbol], count_exports: bool = False
) -> dict[int, list[str]]:
    """The reasons for each symbol. With `count_exports`, Python's `__all__` counts as a use."""
    outside = _OutsideCallers(graph)
    parts = {symbol.id: _parts(graph, symbol, outside) for symbol in symbols}
    search = _Search(graph, [part for found in parts.values() for part in found], count_exports)
    reasons = {}
    for symbol in symbols:
        found = [*outside.reasons(symbol)][:1]
        reasons[symbol.id] = found + search.reasons(parts[symbol.id])
    return reasons


def still_named(graph: Graph, removed_lines: dict[str, list[str]]) -> list[Data]:
    """What these lines of each file defined, is gone, and is still named where no edge shows."""
    gone: list[Symbol] = []
    for path, lines in removed_lines.items():
        kept = {symbol.name for symbol in graph.symbols("f.path = ?", path)}
        heads = filter(None, map(_DEFINITION.match, lines))
        for name, indent in {head[2]: head[1] for head in heads if head[2] not in kept}.items():
            kind, qualified = ("method", f".{name}") if indent else ("function", name)
            row = (
                -len(gone),
                None,
                kind,
                name,
                qualified,
                0,
                0,
                0,
                "",
                path,
                language_name(path),
                0,
            )
            gone.append(Symbol(row))
    search = _Search(graph, gone, count_exports=False)
    found = ((symbol, search.reasons([symbol])) for symbol in gone)
    return [{"name": s.name, "path": s.path, "reasons": reasons} for s, reasons in found if reasons]


def _parts(graph: Graph, symbol: Symbol, outside: _OutsideCallers) -> list[Symbol]:
    """What code names when it uses a symbol."""
    if symbol.is_file:
        return [symbol, *(child for child in graph.children(symbol) if _is_distinctive(child.name))]
    if symbol.kind == "constructor":
        return graph.symbols("s.id = ? AND s.kind != 'file'", symbol.parent_id)
    is_default = symbol.signature.startswith("export default")
    # Whoever loads a module by its name may call its functions by theirs.
    may_be_loaded = symbol.kind == "function" or symbol.language in family_of("javascript")
    is_hook = may_be_loaded and symbol.parent_id == file_symbol_id(symbol.id)
    if is_default or (is_hook and not outside.is_used([symbol.id])):
        return [symbol, graph.file_of(symbol)]
    return [symbol]


def _is_distinctive(name: str) -> bool:
    """A name of several words, which is hardly ever prose or a coincidence."""
    return bool(re.search(r"[^\W_]_+[^\W_]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]|^_", name))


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
            if reason != _ANY_MEMBER:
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
        sql = "SELECT resolution FROM edges WHERE target_id = ? AND instr(resolution, ':')"
        for means in self._graph.column(sql, parent.id):
            yield f"a framework is given {parent.name} ({means})"
        holder: Symbol | None = symbol
        while holder:
            if base := self._library_base(holder):
                yield f"the library of the base class {base} may use it"
            reason = self._entries.get(holder.id, "")
            if reason and not reason.endswith((":main", ":app", _ANY_MEMBER)):
                yield f"{holder.name} is loaded from outside ({reason})"
            is_member = holder.kind in TYPE_KINDS and holder is not symbol
            if is_member and holder.signature.startswith(("enum", "public enum")):
                yield "a member of an enumeration may be reached by its value"
            holder = self._graph.parent(holder)
        yield from self._reasons_from_the_class(symbol, parent) if parent.kind in TYPE_KINDS else ()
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


class _Search:
    """One pass over the project's text for all the names. Tests do not count, as for risk."""

    def __init__(self, graph: Graph, symbols: list[Symbol], count_exports: bool) -> None:
        # For each symbol: whether the file is unread source, its path, and the line.
        self.places: dict[int, set[tuple[bool, str, int]]] = {s.id: set() for s in symbols}
        self.is_cut = False
        wanted: dict[str, list[Symbol]] = {}
        for symbol in {symbol.id: symbol for symbol in symbols}.values():
            wanted.setdefault(_written_name(symbol), []).append(symbol)
        wanted.pop("", None)
        room = MOST_SCANNED_BYTES
        for path, language in _files(graph) if wanted else ():
            if room < 0:
                self.is_cut = True
                break
            text = text_of(os.path.join(graph.root, path), _LARGEST_SOURCE)
            room -= len(text)
            if names := _names_in(text, wanted):
                file = _File(graph, path, language, text, count_exports)
                for name in names:
                    for symbol, line in file.unexplained(name, wanted[name]):
                        self.places[symbol.id].add((language == _UNREAD, path, line))

    def reasons(self, symbols: list[Symbol]) -> list[str]:
        found = []
        places = sorted({place for symbol in symbols for place in self.places[symbol.id]})
        for is_unread, where in ((True, "in files that are not read"), (False, "with no edge")):
            if named := [f"{path}:{line}" for unread, path, line in places if unread == is_unread]:
                more = len(named) - _PLACES_SHOWN
                shown = ", ".join(named[:_PLACES_SHOWN]) + f" (+{more:,} more)" * (more > 0)
                found.append(f"its name occurs {where}: {shown}")
        if self.is_cut:
            found.append("the search for its name was cut, since the project is too large")
        return found


def _written_name(symbol: Symbol) -> str:
    if not symbol.is_file:
        return "" if symbol.name.endswith("__") else symbol.name
    *folders, name = symbol.path.split("/")
    stem = name.partition(".")[0]
    return "".join(folders[-1:]) if stem in ("__init__", "index") else stem


def _files(graph: Graph) -> Iterator[tuple[str, str]]:
    """Each file that may use code, with its language, or with what is known of it."""
    indexed = {row[0]: row[1:] for row in graph.rows("SELECT path, language, is_test FROM files")}
    unread = graph.unread_files()
    for path in dict.fromkeys([*unread, *project_files(graph, with_plain_folders=True)]):
        if path in indexed:
            if not indexed[path][1] and not is_vendored(path):
                yield path, indexed[path][0]
        elif not is_vendored(path) and unread.get(path) not in ("minified", "binary"):
            is_template = "templates/" in path
            if is_template or not _NOT_CODE.search(path):
                yield path, _UNREAD if path in unread else _TEXT


def _names_in(text: str, wanted: dict[str, list[Symbol]]) -> list[str]:
    if len(wanted) < 50:
        return [name for name in wanted if name in text]
    words = set(re.findall(r"[\w$]+", text))
    words.update(*(word.split("__") for word in [*words] if "__" in word))
    return [*(words & wanted.keys()), *(n for n in wanted if "-" in n and n in text)]


class _File:
    def __init__(self, graph: Graph, path: str, language: str, text: str, exports: bool) -> None:
        self._path = path
        is_markup = language in ("template", "notebook") or path.endswith((".html", ".mdx"))
        self._language = _TEXT if is_markup else language
        self._text = text
        self._count_exports = exports
        self._starts = [0, *(match.end() for match in re.finditer("\n", text))]
        lexed = "template" if self._language in (_TEXT, _UNREAD) else language
        self._spans = list(comments_and_strings(text, lexed))
        first = (graph.column("SELECT id FROM files WHERE path = ?", path) or [0])[0] << 32
        inside = "BETWEEN ?1 AND ?1 + 0xFFFFFFFF"
        sql = f"""SELECT name, edges.line, target_id, edges.kind FROM edges
                  JOIN symbols ON id = target_id WHERE source_id {inside}
                  UNION ALL SELECT name, line, id, 'defines' FROM symbols WHERE id {inside}"""
        rows = graph.rows(sql, first)
        self._explained = {(name, line) for name, line, _, _ in rows}
        self._wired = {(name, line) for name, line, _, kind in rows if kind != "defines"}
        self._linked_files = {target >> 32 for _, _, target, _ in rows}
        self._meanings: dict[str, set[int]] = {}
        for name, _, target, kind in rows:
            if kind in ("imports", "defines"):
                self._meanings.setdefault(name, set()).add(target)
        sql = f"SELECT name, line FROM unresolved WHERE source_id {inside}"
        self._unresolved = set(graph.rows(sql, first))
        sql = "SELECT name, module FROM imports WHERE file_id = ? >> 32 AND target_file_id IS NULL"
        self._foreign: dict[str, str] = dict(graph.rows(sql, first))
        sql = f"SELECT start_line, end_line FROM symbols WHERE name = '__all__' AND id {inside}"
        self._exports = [range(start, end + 1) for start, end in graph.rows(sql, first)]

    def unexplained(self, name: str, symbols: list[Symbol]) -> Iterator[tuple[Symbol, int]]:
        text = self._text
        is_bound = None
        for start in _occurrences(name, text):
            line = bisect(self._starts, start)
            if not (setting := self._setting(start)):
                continue
            # In `Cart = load("shop.cart", "Cart")`, the variable does not explain the string.
            if (name, line) in (self._wired if setting == _STRING else self._explained):
                continue
            if any(line in lines for lines in self._exports):
                mine = [s for s in symbols if self._count_exports and "." not in s.qualified_name]
                yield from ((symbol, line) for symbol in mine)
                continue
            before = text[max(self._starts[line - 1], start - 200) : start]
            after = text[start + len(name) : start + len(name) + 80].partition("\n")[0]
            if setting == _CODE and is_bound is None:
                is_bound = self._binds(name)
            for symbol in symbols:
                if symbol.is_file:
                    is_use = setting != _CODE and self._names_file(symbol, before, after)
                elif _is_something_else(symbol, before, after):
                    is_use = False
                elif setting == _CODE:
                    is_use = self._is_use(symbol, line, before, after, bool(is_bound))
                else:
                    is_member = "." in symbol.qualified_name
                    is_use = _is_named_in_text(symbol, before, after) or (
                        setting == _UNREAD
                        and (
                            not is_member
                            or before.endswith((".", ">", ":"))
                            or after.startswith("(")
                        )
                    )
                if is_use:
                    yield symbol, line

    def _setting(self, position: int) -> str | None:
        """What surrounds a word. None for a comment, and for a string that is prose."""
        start, end, is_comment = (0, 0, False)
        if number := bisect(self._spans, (position, len(self._text), True)):
            start, end, is_comment = self._spans[number - 1]
        if position >= end:
            return self._language if self._language in (_TEXT, _UNREAD) else _CODE
        if is_comment:
            return None
        head = self._text[max(start, position - 200) : position]
        if head.count("{") > head.count("}"):  # interpolated, or a template's text
            return _TEXT if "{{" in head or "{%" in head else _CODE
        is_markup = head.endswith(('="', "='")) or self._text[start - 1 : start] == "="
        is_call = re.match(r"\w+\(", self._text[position : position + 100])
        return _STRING if " " not in self._text[start:end] or (is_markup and is_call) else None

    def _names_file(self, file: Symbol, before: str, after: str) -> bool:
        if file.file_id in self._linked_files:
            return False
        *folders, base = file.path.split("/")
        if after.startswith(base[base.find(".") :]):
            return True
        folders = folders[:-1] if base.startswith(("__init__.", "index.")) else folders
        parent = "".join(folders[-1:])
        is_whole = not after.startswith((".", "/"))
        return is_whole and (
            before.endswith((f"{parent}.", f"{parent}/", "./", "~/", "@/")) or after[:1] == ":"
        )

    def _is_use(self, symbol: Symbol, line: int, before: str, after: str, is_bound: bool) -> bool:
        name = symbol.name
        if self._language not in family_of(symbol.language):
            return False
        if (name, line) in self._unresolved:
            return "." in symbol.qualified_name or _is_distinctive(name) or "." not in before[-1:]
        is_member = "." in symbol.qualified_name
        if before.rstrip().endswith((".", "->", "::")) and not before.endswith("..."):
            # A call that is not even unresolved seems to leave the project, as `x.get()` does.
            is_other = after.startswith("(") or not is_member
            return _is_distinctive(name) or not is_other or (name[0].isupper() and not is_member)
        if is_member:
            is_keyword = after.startswith(("=", "__")) or before.endswith("__")
            return symbol.kind == "field" and is_keyword and not after.startswith("==")
        if name in self._foreign:
            last = re.split(r"[./]", self._foreign[name])[-1]
            return not self._foreign[name][:1].isalpha() or last in re.split(r"[./]", symbol.path)
        if name in self._meanings:
            is_import = _IMPORT_LINE.match(f"{before}{name}{after}")
            return symbol.id in self._meanings[name] and not is_import and not is_bound
        is_prototype = self._language in ("c", "c++") and re.fullmatch(r"\w[\w\s*&]*", before)
        is_called = after.startswith("(") or before.endswith("<")
        is_isolated = self._language == "python" and " import *" not in self._text
        if is_bound or is_prototype or is_isolated:
            return False
        return is_called or _is_distinctive(name) or name[0].isupper()

    def _binds(self, name: str) -> bool:
        """Whether the file has a local variable, a parameter or a key of this name."""
        word = re.escape(name)
        binding = rf"(?m)(\b(for|as)|^[ \t]+(const|let|var)?|[(,{{]) *{word} *(=[^=]|:| in )"
        parameter = rf"|\b(def|function) \w*\([^)]*\b{word}\b|\bas {word}\b"
        is_global = re.search(rf"\bglobal .*\b{word}\b", self._text)
        return not is_global and bool(re.search(binding + parameter, self._text))


def _is_something_else(symbol: Symbol, before: str, after: str) -> bool:
    """An overload's head, a part of a module's path, or a part of a longer name."""
    if before.endswith(("function ", "def ", "/")) or re.fullmatch(r"\s*from [\w.]*", before):
        return True
    return symbol.kind != "field" and (before.endswith("_") or after.startswith("_"))


def _is_named_in_text(symbol: Symbol, before: str, after: str) -> bool:
    """In a string, a template or a config file. A plain word needs the look of a reference."""
    if _is_distinctive(symbol.name):
        return True
    if "." in symbol.qualified_name:
        is_handler = after.startswith("(") and bool(re.search(r"\son\w+=", before))
        in_template = (is_handler or before.rfind("{") > before.rfind("}")) and before[-1:] == "."
        return (
            in_template
            or "getattr(" in before
            or (symbol.kind == "field" and before.endswith(("'", '"')))
        )
    module = symbol.path.rpartition("/")[2].partition(".")[0]
    has_module = re.search(rf"\b{re.escape(module)}([.:]|['\"],.*['\"])$", before)
    if has_module or before.endswith(("|", "{% ", "<")) or "getattr(" in before:
        return True
    is_qualified = before.endswith((".", ":"))
    return is_qualified if symbol.name[0].isupper() else after.startswith("(") and not is_qualified


def _occurrences(name: str, text: str) -> Iterator[int]:
    """As a whole word, or as a part of one of Django's lookups, such as `owner__name`."""
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        joins_before = re.search(r"[\w$](?<!\w__)\Z", text[max(start - 3, 0) : start])
        if not joins_before and not re.match(r"(?!__\w)[\w$]", text[end : end + 3]):
            yield start
        start = text.find(name, end)
