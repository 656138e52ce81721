"""The note after an edit: the calls that no longer fit a changed signature.

Only the parser can say so for sure. So this is the one case in which a hook waits for the index.
"""

from __future__ import annotations

import re

from ...queries.comments import head_end
from ...queries.graph import CALLABLE_KINDS, TYPE_KINDS
from ...queries.uses import mismatches
from .. import Note, listed
from .files import SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ...actions import Edit
    from ...queries.graph import Graph, Symbol

_MOST_FILES = 20
_CALLS_SHOWN = 10
# The index keeps only the start of a longer one.
_LONGEST_SIGNATURE = 190


def changed_signatures(graph: Graph, edits: Sequence[Edit]) -> list[int]:
    """The used definitions whose parameters may differ on disk from those in the index."""
    changed = []
    for edit in edits[:_MOST_FILES]:
        path = graph.index.relative(edit.path) if edit.path else None
        if not path or edit.how == "remove" or not _may_change_a_head(edit):
            continue
        source = SourceFile(graph, path)
        lost = {symbol.parent_id for symbol in source.lost if symbol.kind == "field"}
        for symbol in source.symbols:
            if not source.is_changed:  # An earlier edit's refresh has seen this one too.
                changed += [symbol.id] if _is_in_edit(symbol, source, edit) else []
            elif symbol.id in lost or _has_new_head(symbol, source, edit):
                changed.append(symbol.parent_id or 0 if symbol.kind == "field" else symbol.id)
    sql = """SELECT 1 FROM edges WHERE target_id = ?1
             UNION ALL SELECT 1 FROM edges WHERE source_id = ?1 AND kind = 'overrides' LIMIT 1"""
    return [number for number in dict.fromkeys(changed) if graph.rows(sql, number)]


def broken_calls(graph: Graph, changed: list[int]) -> list[Note]:
    calls: dict[str, list[str]] = {}
    for call in mismatches(graph, changed, {}):
        place = f"{call['path']}:{call['line']} ({call['problem']})"
        calls.setdefault(call["callee"], []).append(place)
    texts = (
        listed(f"Calls that no longer fit `{callee}`", places[:_CALLS_SHOWN], len(places))
        for callee, places in calls.items()
    )
    return [Note([text], [text]) for text in texts]


def _may_change_a_head(edit: Edit) -> bool:
    """Most patches change only statements, which spares reading the file."""
    lines = (line[1:].strip() for hunk in edit.hunks for line in hunk.lines if line[0] != " ")
    statements = ("return ", "if ", "for ", "raise ", "#", "//")
    return edit.how != "patch" or any(line and not line.startswith(statements) for line in lines)


def _head(symbol: Symbol, source: SourceFile) -> list[str]:
    return source.lines[symbol.start_line - 1 : head_end(source.lines, symbol.line)]


def _is_in_edit(symbol: Symbol, source: SourceFile, edit: Edit) -> bool:
    if edit.how != "patch":
        return True
    is_type = symbol.kind in TYPE_KINDS
    lines = source.lines[symbol.line - 1 : symbol.end_line] if is_type else _head(symbol, source)
    return any(line.strip() and line in lines for hunk in edit.hunks for line in hunk.after)


def _has_new_head(symbol: Symbol, source: SourceFile, edit: Edit) -> bool:
    if symbol.kind in TYPE_KINDS:
        body = enumerate(source.lines[symbol.line : symbol.end_line], symbol.line + 1)
        fields = (number for number, line in body if re.match(r"\s+\w+ *: *\w", line))
        return any(source.at(number)[0] is symbol for number in fields)
    is_typed_field = symbol.kind == "field" and symbol.signature.startswith(f"{symbol.name}:")
    if symbol.kind not in CALLABLE_KINDS and not is_typed_field:
        return False
    if len(symbol.signature) > _LONGEST_SIGNATURE:
        return _is_in_edit(symbol, source, edit)
    head = " ".join(" ".join(_head(symbol, source)).split())
    return symbol.signature not in head
