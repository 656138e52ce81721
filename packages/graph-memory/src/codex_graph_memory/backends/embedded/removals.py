"""The note after an edit: the uses of what it removed or renamed, where they are now."""

from __future__ import annotations

import os

from ...index import stamps
from ...queries import uses
from ...queries.graph import CALLABLE_KINDS, IDS, id_list, module_path
from ...queries.risk import USES
from .. import Note, listed
from .files import (
    SourceFile,
    declares,
    has_written_name,
    imports,
    mentions,
    occurrences,
    read_lines,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ...actions import Edit
    from ...queries.graph import Data, Graph, Symbol

_MOST_FILES = 50
_MOST_NOTES = 8
_MOST_USERS = 200
_MOST_WORDS = 500
_SITES = 12
# In the other languages a definition can move to another file without its users knowing.
_IMPORT_BY_PATH = ("python", "javascript", "typescript", "rust", "vue", "svelte", "astro")
_NOT_WORDS = dict.fromkeys(map(ord, "!\"#%&'()*+,-./:;<=>?@[\\]^`{|}~"), " ")


def left_behind(graph: Graph, removing: Sequence[Edit], edits: Sequence[Edit]) -> list[Note]:
    written = [graph.index.relative(edit.path) for edit in edits[:_MOST_FILES] if edit.path]
    check = _Check(graph, [path for path in written if path])
    notes: list[Note] = []
    for edit in removing[:_MOST_FILES]:
        words = _words(edit.text)
        for path in _paths(graph, edit, words):
            if len(notes) < _MOST_NOTES:
                notes += check.file(path, edit, words)
    return notes


def _words(text: str) -> list[str]:
    words = text[:100_000].replace("\\b", " ").translate(_NOT_WORDS).split()
    return [word for word in dict.fromkeys(words) if word.isprintable()]


def _paths(graph: Graph, edit: Edit, words: list[str]) -> list[str]:
    """An edit that names no file may have changed those that define a word of its script."""
    if edit.path is None:
        sql = f"""SELECT DISTINCT path FROM symbols JOIN files ON files.id = file_id
                  WHERE name IN {IDS} LIMIT 300"""
        paths = graph.column(sql, id_list(words[:_MOST_WORDS]))
        return [path for path in paths if stamps.any_changed(graph.db, graph.root, [path])]
    path = graph.index.relative(edit.path)
    sql = "SELECT path FROM files WHERE path = ?1 OR path > ?1 || '/' AND path < ?1 || '0' LIMIT ?2"
    return graph.column(sql, path, _MOST_FILES)


class _Check:
    def __init__(self, graph: Graph, written: list[str]) -> None:
        self._graph = graph
        self._written = written
        self._files: dict[str, SourceFile] = {}

    def file(self, path: str, edit: Edit, words: list[str]) -> Iterator[Note]:
        graph = self._graph
        is_gone = not os.path.lexists(os.path.join(graph.root, path))
        if is_gone and (file := graph.file(path)) and file.language in _IMPORT_BY_PATH:
            yield from self._importers(file, edit.moved_to)
        elif not self._has_changed(path):
            yield from self._already_indexed(path, words)
        elif edit.how != "patch" or self._defines_any(path, words):
            source = self._source(path)
            lost = {symbol.id for symbol in source.lost}
            for symbol in source.lost:
                is_edited = edit.how != "patch" or symbol.name in words
                if is_edited and has_written_name(symbol) and symbol.parent_id not in lost:
                    yield from self._users(symbol, source)

    def _already_indexed(self, path: str, words: list[str]) -> Iterator[Note]:
        """An earlier edit's refresh has seen this one too."""
        for entry in uses.left_behind(self._graph, path, words[:_MOST_WORDS], _SITES):
            heading = f"`{entry['name']}` is no longer defined in {path}, but is still used at"
            users = entry["callers"]
            places = [_place(user, site["line"]) for user in users for site in user["sites"]]
            yield from _note(heading, places, users.total - len(users))

    def _defines_any(self, path: str, words: list[str]) -> bool:
        sql = "SELECT name FROM symbols WHERE file_id = (SELECT id FROM files WHERE path = ?)"
        return not set(self._graph.column(sql, path)).isdisjoint(words)

    def _importers(self, file: Symbol, moved_to: str | None) -> Iterator[Note]:
        graph = self._graph
        if moved_to and module_path(graph.index.relative(moved_to) or "") == module_path(file.path):
            return
        sql = """SELECT DISTINCT path, line, module FROM imports JOIN files ON id = file_id
                 WHERE target_file_id = ? ORDER BY is_test, path, line"""
        stem = module_path(file.path).rpartition("/")[2]
        places = []
        for path, line, module in graph.rows(sql, file.file_id)[:_MOST_USERS]:
            if not self._has_changed(path):
                places.append(f"{path}:{line}")
                continue
            lines = enumerate(read_lines(graph, path), 1)
            places += [f"{path}:{n}" for n, text in lines if _still_imports(text, module, stem)]
        yield from _note(f"{file.path} is gone, but is still imported at", places)

    def _users(self, symbol: Symbol, source: SourceFile) -> Iterator[Note]:
        graph = self._graph
        has_moved = self._is_defined_elsewhere(symbol)
        if self._still_resolves(symbol, source):
            return
        if has_moved and ("." in symbol.qualified_name or symbol.language not in _IMPORT_BY_PATH):
            return
        found = uses.users(graph, uses.edges_into([symbol.id], [*USES, "imports"]), _MOST_USERS)
        places = []
        for user in sorted(found, key=lambda user: user["kind"] == "file"):  # calls before imports
            if not self._has_changed(user["path"]):
                places += [_place(user, site["line"]) for site in user["sites"]]
            elif not has_moved:
                places += self._places_now(symbol.name, user)
        heading = f"`{symbol.qualified_name}` is no longer defined in {symbol.path}"
        yield from _note(f"{heading}, but is still used at", places, found.total - len(found))

    def _still_resolves(self, symbol: Symbol, source: SourceFile) -> bool:
        """Through another overload, a base class, or an import that takes its place."""
        if any(other.qualified_name == symbol.qualified_name for other in source.symbols):
            return True
        if "." in symbol.qualified_name:
            return bool(uses.overridden(self._graph, [symbol.id]))
        lines = (line for line in source.lines if symbol.name in line)
        return any(imports(line, symbol.name) for line in lines)

    def _is_defined_elsewhere(self, symbol: Symbol) -> bool:
        """Whether another file of this edit has gained a definition of the name."""
        for path in self._written:
            if path != symbol.path:
                lines = read_lines(self._graph, path)
                now = sum(symbol.name in line and declares(line, symbol) for line in lines)
                if now > len(self._graph.symbols("s.name = ? AND f.path = ?", symbol.name, path)):
                    return True
        return False

    def _places_now(self, name: str, user: Data) -> list[str]:
        """Where a user whose file has changed too still has the name."""
        source = self._source(user["path"])
        qualified = f"{user['qualifiedName']}."
        holders = [s for s in source.symbols if qualified.startswith(f"{s.qualified_name}.")]
        if any(qualified.startswith(f"{lost.qualified_name}.") for lost in source.lost):
            user = {**user, "kind": "file"}  # It has been renamed, and its new name is not known.
        return [
            _place(user, number)
            for number, line in enumerate(source.lines, 1)
            if _uses(line, name) and _is_in(source, number, holders[-1:])
        ]

    def _has_changed(self, path: str) -> bool:
        return stamps.any_changed(self._graph.db, self._graph.root, [path])

    def _source(self, path: str) -> SourceFile:
        if path not in self._files:
            self._files[path] = SourceFile(self._graph, path)
        return self._files[path]


def _is_in(source: SourceFile, number: int, holder: list[Symbol]) -> bool:
    """Whether a line is the holder's own, or with no holder the file's. A variable owns no use."""
    around = [s for s in source.at(number) if s in holder or s.kind not in ("variable", "field")]
    return around[:1] == holder or any(s in holder and s.kind in CALLABLE_KINDS for s in around)


def _place(user: Data, line: int) -> str:
    place = f"{user['path']}:{line}"
    return place if user["kind"] == "file" else f"{place} {user['qualifiedName']}"


def _uses(line: str, name: str) -> bool:
    """Not in a comment, nor in quotes, as in a message or in a docstring's reference."""
    if not mentions(name, line):
        return False
    before = line[: next(occurrences(name, line))]
    return "{" in before or not any(before.count(quote) % 2 for quote in "\"'`")


def _still_imports(line: str, module: str, stem: str) -> bool:
    written = [word.strip("\"';()") for word in line.split()]
    return module in written and mentions(stem, line)


def _note(heading: str, places: list[str], uncounted: int = 0) -> list[Note]:
    places = list(dict.fromkeys(places))
    text = listed(heading, places[:_SITES], len(places) + uncounted)
    return [Note([text], [text])] if text else []
