"""The note on a read: a file's outline, its dependents and its risk."""

from __future__ import annotations

from ...index import stamps
from ...queries.graph import CALLABLE_KINDS
from ...queries.risk import counted, risk
from ..wording import Note, listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ...queries.graph import Graph, Symbol

_SHORT_FILE = 80
_OUTLINE = 16
_DEPENDENTS = 4

_DEPENDENT_FILES = """
    SELECT path, is_test FROM (
        SELECT user, count(*) AS uses FROM (
            SELECT source_id >> 32 AS user FROM edges WHERE target_id BETWEEN ?1 AND ?2 AND known
            UNION ALL SELECT file_id FROM imports WHERE target_file_id = ?1 >> 32
        ) WHERE user != ?1 >> 32 GROUP BY user
    ) JOIN files ON id = user ORDER BY uses DESC, path"""


def outline(graph: Graph, path: str) -> Note | None:
    file = graph.file(graph.index.relative(path) or "")
    if file is None:
        return None
    users = graph.rows(_DEPENDENT_FILES, file.id, file.id + (1 << 32) - 1)
    if not users and (file.is_test or file.end_line < _SHORT_FILE):
        return None  # The read itself shows all that there is to say.
    code = [user for user, is_test in users if not is_test]
    tests = [user for user, is_test in users if is_test]
    level = risk(graph, file)["riskLevel"] if code else "low"
    lines = [
        f"{file.path}: {counted(file.end_line, 'line')}, {level} risk to change.",
        _outline(_symbols(graph, file), file),
        listed("Used by", code[:_DEPENDENTS], len(code)),
        listed("Used by tests", tests[:2], len(tests)),
    ]
    return Note([f"read {path}"], lines)


def _symbols(graph: Graph, file: Symbol) -> list[Symbol]:
    if stamps.any_changed(graph.db, graph.root, [file.path]):
        from .files import SourceFile

        return SourceFile(graph, file.path).symbols
    return graph.symbols("s.file_id = ? AND s.kind != 'file'", file.file_id)


def _outline(symbols: list[Symbol], file: Symbol) -> str:
    """In the file's order. If not all fit, the public and the long ones stay."""
    holders = {file.id}
    visible = []
    for symbol in symbols:
        if symbol.parent_id in holders:
            visible.append(symbol)
            if symbol.kind not in CALLABLE_KINDS:
                holders.add(symbol.id)
    visible = [symbol for symbol in visible if symbol.kind != "variable"] or visible

    def weight(symbol: Symbol) -> float:
        is_private = symbol.name.startswith("_") and not symbol.name.endswith("__")
        share = (3 if symbol.parent_id == file.id else 1) / (4 if is_private else 1)
        return (symbol.end_line - symbol.start_line + 1) * share

    kept = set(sorted(visible, key=weight, reverse=True)[:_OUTLINE])
    ids = {symbol.id for symbol in kept}
    entries = [_entry(symbol, symbol.parent_id in ids) for symbol in visible if symbol in kept]
    return listed("Outline", entries, len(visible))


def _entry(symbol: Symbol, follows_its_class: bool) -> str:
    is_short = follows_its_class and symbol.kind in CALLABLE_KINDS
    name = f".{symbol.name}" if is_short else symbol.qualified_name
    span = dict.fromkeys(map(str, (symbol.start_line, symbol.end_line)))
    return f"{name} {'-'.join(span)}"
