"""The places where a symbol's name stands in the project's text, and no edge explains it."""

from __future__ import annotations

import os
import re
from bisect import bisect

from .._hookline.core.text import listed
from ..languages import language_name
from .comments import comments_and_strings
from .graph import (
    Symbol,
    family_of,
    is_vendored,
)
from .grep import text_of
from .source import project_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .graph import Data, Graph

MOST_SCANNED_BYTES = 300_000_000
_LARGEST_SOURCE = 20_000_000
_PLACES_SHOWN = 3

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
# What surrounds a name. The first two also stand for the language of a file that is not indexed.
_UNREAD, _TEXT, _STRING, _CODE = "unread", "text", "string", "code"


def still_named(graph: Graph, removed_lines: dict[str, list[str]]) -> list[Data]:
    """What these lines of each file defined, is gone, and is still named where no edge shows."""
    gone: list[Symbol] = []
    for path, lines in removed_lines.items():
        kept = {symbol.name for symbol in graph.symbols("f.path = ?", path)}
        heads = filter(None, map(_DEFINITION.match, lines))
        for name, indent in {head[2]: head[1] for head in heads if head[2] not in kept}.items():
            kind, qualified = ("method", f".{name}") if indent else ("function", name)
            names = (-len(gone), None, kind, name, qualified)
            gone.append(Symbol((*names, 0, 0, 0, "", path, language_name(path), False)))
    search = NameSearch(graph, gone, count_exports=False)
    found = ((symbol, search.reasons([symbol])) for symbol in gone)
    return [{"name": s.name, "path": s.path, "reasons": reasons} for s, reasons in found if reasons]


def is_distinctive(name: str) -> bool:
    """A name of several words, which is hardly ever prose or a coincidence."""
    return bool(re.search(r"[^\W_]_+[^\W_]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]|^_", name))


class NameSearch:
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
                found.append(f"its name occurs {where}: {listed(named, _PLACES_SHOWN)}")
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
            if not (context := self._context(start)):
                continue
            # In `Cart = load("shop.cart", "Cart")`, the variable does not explain the string.
            if (name, line) in (self._wired if context == _STRING else self._explained):
                continue
            if any(line in lines for lines in self._exports):
                mine = [s for s in symbols if self._count_exports and "." not in s.qualified_name]
                yield from ((symbol, line) for symbol in mine)
                continue
            before = text[max(self._starts[line - 1], start - 200) : start]
            after = text[start + len(name) : start + len(name) + 80].partition("\n")[0]
            if context == _CODE and is_bound is None:
                is_bound = self._binds(name)
            for symbol in symbols:
                if symbol.is_file:
                    is_use = context != _CODE and self._names_file(symbol, before, after)
                elif _is_something_else(symbol, before, after):
                    is_use = False
                elif context == _CODE:
                    is_use = self._is_use(symbol, line, before, after, bool(is_bound))
                else:
                    is_use = _is_named_in_text(symbol, before, after) or (
                        context == _UNREAD and _may_be_used_in_unread_code(symbol, before, after)
                    )
                if is_use:
                    yield symbol, line

    def _context(self, position: int) -> str | None:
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
            return "." in symbol.qualified_name or is_distinctive(name) or "." not in before[-1:]
        is_member = "." in symbol.qualified_name
        if before.rstrip().endswith((".", "->", "::")) and not before.endswith("..."):
            # A call that is not even unresolved seems to leave the project, as `x.get()` does.
            is_other = after.startswith("(") or not is_member
            return is_distinctive(name) or not is_other or (name[0].isupper() and not is_member)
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
        return is_called or is_distinctive(name) or name[0].isupper()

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


def _may_be_used_in_unread_code(symbol: Symbol, before: str, after: str) -> bool:
    is_member = "." in symbol.qualified_name
    return not is_member or before.endswith((".", ">", ":")) or after.startswith("(")


def _is_named_in_text(symbol: Symbol, before: str, after: str) -> bool:
    """In a string, a template or a config file. A plain word needs the look of a reference."""
    if is_distinctive(symbol.name):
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
