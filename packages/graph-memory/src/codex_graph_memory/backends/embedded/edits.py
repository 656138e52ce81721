"""The note on an edit: the symbols that it changes, their callers, and the tests to run."""

from __future__ import annotations

from ...queries.graph import CALLABLE_KINDS
from ...queries.risk import LEVELS, risk
from ..touched import indent, touched_by
from ..wording import Note, listed
from .files import SourceFile
from .phrases import named, users_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from ...hooks.actions import Edit
    from ...queries.graph import Data, Graph, Symbol

_MOST_FILES = 20
_MOST_JUDGED = 12
_MOST_LINES = 2000
_SHOWN = 3
_TESTS = 4

# Counting stops at the bar for critical risk, since it only chooses which symbols to judge.
_USES = """SELECT count(*) FROM (
    SELECT 1 FROM edges JOIN files ON files.id = source_id >> 32
    WHERE target_id = ? AND NOT is_test LIMIT 50)"""


def impact(graph: Graph, edits: Sequence[Edit], is_told: Callable[[str], bool]) -> list[Note]:
    edited = {s.id: s for edit in edits[:_MOST_FILES] for s in _edited(graph, edit)}
    new = [symbol for symbol in edited.values() if not is_told(_key(symbol))]
    judged = [(symbol, risk(graph, symbol)) for symbol in _most_used(graph, new, _MOST_JUDGED)]
    risky = [pair for pair in judged if pair[1]["riskLevel"] != "low"]
    if not risky:
        return []
    risky.sort(key=lambda pair: _weight(pair[1]), reverse=True)
    shown, others = risky[:_SHOWN], [symbol for symbol, _ in risky[_SHOWN:]]
    limit = 6 if len(shown) == 1 else 3
    lines = [line for symbol, found in shown for line in _describe(graph, symbol, found, limit)]
    lines.append(listed("Also from medium risk up", [s.qualified_name for s in others]))
    lines.append(_tests(graph, [symbol for symbol, _ in risky]))
    return [Note([_key(symbol) for symbol, _ in shown], lines)]


def _key(symbol: Symbol) -> str:
    return f"edit {symbol.path} {symbol.qualified_name}"


def _weight(found: Data) -> tuple[int, int]:
    return LEVELS.index(found["riskLevel"]), found["summary"]["directDependents"]


def _edited(graph: Graph, edit: Edit) -> Iterator[Symbol]:
    """The definitions that an edit changes, or else whole files."""
    path = graph.index.relative(edit.path or "") or ""
    file = graph.file(path)
    if file is None:
        if edit.how == "remove":
            where = "f.path > ? AND f.path < ? AND s.id = f.id << 32"
            yield from graph.symbols(where, f"{path}/", f"{path}0")[:_MOST_FILES]
        return
    source = SourceFile(graph, path)
    touched = touched_by(edit, source.lines)
    if touched is None or len(touched.changed) > _MOST_LINES:
        yield file
        return
    for number in sorted(touched.changed):
        yield from [s for s in source.at(number) if s.kind != "namespace"][:1]
    for number, text in touched.added.items():
        yield from _added_to(source, number, text)


def _added_to(source: SourceFile, number: int, text: str) -> list[Symbol]:
    """The definition that a new line joins. A new member changes nothing for a class's users."""
    lines = source.lines
    if text.lstrip().startswith("@") and number < len(lines) and lines[number].strip():
        return [s for s in source.at(number + 1)[:1] if number + 1 <= s.line]
    above = next((n for n in range(min(number, len(lines)), 0, -1) if lines[n - 1].strip()), 0)
    return [
        symbol
        for symbol in source.at(above)[:1]
        if symbol.kind in (*CALLABLE_KINDS, "variable")
        and (number < symbol.end_line or indent(text) > indent(lines[symbol.line - 1]))
    ]


def _most_used(graph: Graph, symbols: list[Symbol], limit: int) -> list[Symbol]:
    if len(symbols) <= limit:
        return symbols
    return sorted(symbols, key=lambda symbol: -graph.column(_USES, symbol.id)[0])[:limit]


def _describe(graph: Graph, symbol: Symbol, found: Data, limit: int) -> list[str]:
    reasons = [reason for reason in found["reasons"] if not reason.startswith("not weighed")]
    heading = f"This edit affects {named(symbol)}, {found['riskLevel']} risk: {', '.join(reasons)}."
    return [heading, *users_of(graph, symbol, limit, with_members=True)]


def _tests(graph: Graph, symbols: list[Symbol]) -> str:
    from ...queries.tests import reaching

    known, possible = reaching(graph, symbols, depth=3, enough=_TESTS)
    paths = [test["path"] for test in known or possible]
    label = "Tests to run" if known else "Tests that may reach it"
    return listed(label, paths[:_TESTS], len(paths)) or "No known test reaches it."
