"""The note on a search: where a name is defined, who uses it, and how often the text holds it."""

from __future__ import annotations

import os

from ...index import stamps
from ...queries.graph import IDS, id_list
from ...queries.risk import counted
from ...queries.targets import find
from ..wording import Note, listed
from .phrases import named, users_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ...queries.graph import Graph, Symbol

_MOST_DEFINITIONS = 3
_TOO_COMMON = 60
_USERS = 5
# What can be read in a millisecond or two. The search that follows gives the whole count.
_MOST_FILES = 120
_MOST_BYTES = 800_000
_FILES_OF_A_LARGE_PROJECT = 12

_LINKED_FILES = f"""
    SELECT path FROM files WHERE id IN (
        SELECT DISTINCT source_id >> 32 FROM edges WHERE target_id IN {IDS} LIMIT ?)"""


def locate(graph: Graph, names: Sequence[str], most: int) -> list[Note]:
    found = [(name, symbols) for name in names if (symbols := _definitions(graph, name))][:most]
    limit = _USERS if len(found) == 1 else 3
    return [_note(graph, name, symbols, limit) for name, symbols in found]


def _definitions(graph: Graph, name: str) -> list[Symbol]:
    last = name.rpartition(".")[2]
    count = graph.column("SELECT count(*) FROM symbols WHERE name = ?", last)[0]
    if not count or (count > _TOO_COMMON and name == last):
        return []
    found = [symbol for symbol in find(graph, name) if not symbol.is_file]
    if not found:
        # In `app.run`, the first part may be a variable's name.
        return _definitions(graph, last) if name != last else []
    found = [symbol for symbol in found if not symbol.is_test] or found
    if name.strip("_").isalpha() and name.islower():
        # A plain word is as likely to be meant as text, unless it names very few things.
        found = [s for s in found if not s.is_test and not _is_field(s)]
        return found if len(found) <= _MOST_DEFINITIONS else []
    return found


def _is_field(symbol: Symbol) -> bool:
    return symbol.kind == "variable" and "." in symbol.qualified_name


def _note(graph: Graph, name: str, symbols: list[Symbol], limit: int) -> Note:
    shown = symbols[:_MOST_DEFINITIONS]
    for symbol in shown:
        _correct_line(graph, symbol)
    if len(symbols) > _MOST_DEFINITIONS:
        places = [named(symbol) for symbol in shown]
        lines = [listed(f"`{name}` has {len(symbols)} definitions", places, len(symbols))]
    else:
        each = limit if len(shown) == 1 else 2
        lines = []
        for symbol in shown:
            place = f"{symbol.path}:{symbol.line}"
            lines.append(f"The {symbol.kind} {symbol.qualified_name} is defined at {place}.")
            lines += users_of(graph, symbol, each)
    return Note([f"search {name}"], [*lines, _text_hits(graph, name, shown)])


def _correct_line(graph: Graph, symbol: Symbol) -> None:
    if stamps.any_changed(graph.db, graph.root, [symbol.path]):
        from .files import SourceFile

        now = (s.line for s in SourceFile(graph, symbol.path).symbols if s.id == symbol.id)
        symbol.line = next(now, symbol.line)


def _text_hits(graph: Graph, name: str, symbols: list[Symbol]) -> str:
    """Counts in every source file of a small project, else in some that the graph links to it."""
    paths = graph.column("SELECT path FROM files LIMIT ?", _MOST_FILES + 1)
    is_whole = len(paths) <= _MOST_FILES
    if not is_whole:
        ids = id_list(symbol.id for symbol in symbols)
        paths = graph.column(_LINKED_FILES, ids, _FILES_OF_A_LARGE_PROJECT)
    word, room = name.encode(), _MOST_BYTES
    counts = []
    for path in dict.fromkeys([*(symbol.path for symbol in symbols), *paths]):
        if room <= 0:
            is_whole = False
            break
        content = _read(os.path.join(graph.root, path))
        room -= len(content)
        if count := content.count(word):
            counts.append(count)
    hits = f"{counted(sum(counts), 'text hit')} in {counted(len(counts), 'source file')}"
    return f"`{name}` has {'' if is_whole else 'at least '}{hits}." if counts else ""


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
