"""The notes on a search, a read and an edit, and the briefing."""

from __future__ import annotations

from ..._hookline.core.text import plural
from ...actions import changed_lines, indent
from ...index import stamps
from ...queries.graph import CALLABLE_KINDS, Listing
from ...queries.risk import LEVELS, USES, risk
from ...queries.targets import find
from ...queries.uses import edges_into, possible_calls
from .. import Note, listed, paragraph
from .files import SourceFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence

    from ...actions import Edit
    from ...queries.graph import Data, Graph, Symbol
    from ...queries.uses import Uses


_LINES_SHOWN = 3
_POSSIBLE = 3

# Code before tests, and the symbol's own top folder before examples and scripts.
_USERS = """
    SELECT other, path, sites FROM (
        SELECT other, group_concat(line) AS sites, min(line) AS first FROM uses GROUP BY other
    ) JOIN files ON id = other >> 32 ORDER BY is_test, instr(path, ?) != 1, path, first"""


def named(symbol: Symbol) -> str:
    if symbol.is_file:
        return symbol.path
    return f"{symbol.kind} {symbol.qualified_name} ({symbol.path}:{symbol.line})"


def users_of(graph: Graph, symbol: Symbol, limit: int, *, with_members: bool = False) -> list[str]:
    """A line of known users, and one of possible callers if those are few."""
    ids = graph.subtree(symbol) if with_members else [symbol.id]
    known, total = _places(graph, symbol, edges_into(ids, USES, ids), limit)
    lines = [listed("Used by", known, total) or "No known uses."]
    if total < limit and symbol.kind == "method":
        possible, total = _places(graph, symbol, possible_calls(graph, symbol), _POSSIBLE)
        lines.append(listed("Possibly called by", possible, total))
    return lines


def _places(graph: Graph, symbol: Symbol, uses: Uses, limit: int) -> tuple[list[str], int]:
    sql = f"WITH uses (other, line, how) AS ({uses[0]}) {_USERS}"
    rows = graph.rows(sql, *uses[1], symbol.path.partition("/")[0] + "/")
    places = []
    for user, path, lines in rows[:limit]:
        numbers = sorted(set(lines.split(",")), key=int)[:_LINES_SHOWN]
        sql = "SELECT qualified_name FROM symbols WHERE id = ? AND kind != 'file'"
        places.append(" ".join([f"{path}:{','.join(numbers)}", *graph.column(sql, user)]))
    return places, len(rows)


_MOST_DEFINITIONS = 3
_TOO_COMMON = 60
_USERS_SHOWN = 3


def locate(graph: Graph, names: Mapping[str, list[str]], most: int) -> list[Note]:
    notes: list[Note] = []
    for name, folders in names.items():
        symbols = _definitions(graph, name) if len(notes) < most else []
        prefixes = [graph.index.relative(folder) or "" for folder in folders]
        inside = [s for s in symbols if any(f"/{s.path}".startswith(f"/{p}") for p in prefixes)]
        # From elsewhere, only the place of a name that cannot be meant as a plain word.
        if inside or (symbols and not _is_plain_word(name)):
            limit = _USERS_SHOWN if inside else 0
            notes.append(_search_note(graph, name, inside or symbols, limit))
    return notes


def _is_plain_word(name: str) -> bool:
    return name.strip("_").isalpha() and name.islower()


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
    if _is_plain_word(name):
        # A plain word is as likely to be meant as text, unless it names very few things.
        found = [s for s in found if not s.is_test and not _is_field(s)]
        return found if len(found) <= _MOST_DEFINITIONS else []
    return found


def _is_field(symbol: Symbol) -> bool:
    return symbol.kind in ("variable", "field") and "." in symbol.qualified_name


def _search_note(graph: Graph, name: str, symbols: list[Symbol], limit: int) -> Note:
    shown = symbols[:_MOST_DEFINITIONS]
    for symbol in shown:
        _correct_line(graph, symbol)
    if len(symbols) > 1:
        places = [named(symbol) for symbol in shown]
        lines = [listed(f"`{name}` has {len(symbols)} definitions", places, len(symbols))]
    else:
        (symbol,) = symbols
        place = f"{symbol.path}:{symbol.line}"
        lines = [f"The {symbol.kind} {symbol.qualified_name} is defined at {place}."]
        lines += users_of(graph, symbol, limit) if limit else []
    return Note([f"search {name}"], lines)


def _correct_line(graph: Graph, symbol: Symbol) -> None:
    if stamps.any_changed(graph.db, graph.root, [symbol.path]):
        now = (s.line for s in SourceFile(graph, symbol.path).symbols if s.id == symbol.id)
        symbol.line = next(now, symbol.line)


_LINES_PER_ENTRY = 16
_FEWEST_ENTRIES, _MOST_ENTRIES = 4, 12
_DEPENDENTS_SHOWN = 3

_DEPENDENT_FILES = """
    SELECT path, is_test FROM (
        SELECT user, count(*) AS uses FROM (
            SELECT source_id >> 32 AS user FROM edges WHERE target_id BETWEEN ?1 AND ?2 AND known
            UNION ALL SELECT file_id FROM imports WHERE target_file_id = ?1 >> 32
        ) WHERE user != ?1 >> 32 GROUP BY user
    ) JOIN files ON id = user ORDER BY uses DESC, path"""


def outline(graph: Graph, path: str, parts: list[slice]) -> Note | None:
    """Of what the read does not show, and in proportion to what it does."""
    file = graph.file(graph.index.relative(path) or "")
    if file is None or file.is_test:
        return None
    shown = {number for part in parts for number in range(1, file.end_line + 1)[part]}
    most = min(max(len(shown) // _LINES_PER_ENTRY, _FEWEST_ENTRIES), _MOST_ENTRIES)
    if not (rest := _outline_line(_symbols(graph, file), file, shown, most)):
        return None
    users = graph.rows(_DEPENDENT_FILES, file.id, file.id + (1 << 32) - 1)
    code = [user for user, is_test in users if not is_test]
    # A hook has no time for the search that tells low from unknown, so it says neither.
    level = risk(graph, file)["riskLevel"] if code else "low"
    warning = "" if level == "low" else f", {level} risk to change"
    lines = [
        f"{file.path}: {plural(file.end_line, 'line')}{warning}.",
        rest,
        listed("Used by", code[:_DEPENDENTS_SHOWN], len(code)),
    ]
    return Note([f"read {path}"], lines)


def _symbols(graph: Graph, file: Symbol) -> list[Symbol]:
    if stamps.any_changed(graph.db, graph.root, [file.path]):
        return SourceFile(graph, file.path).symbols
    return graph.symbols("s.file_id = ? AND s.kind != 'file'", file.file_id)


def _outline_line(symbols: list[Symbol], file: Symbol, shown: set[int], most: int) -> str:
    """In the file's order. If not all fit, the public and the long ones stay."""
    holders = {file.id}
    visible = []
    for symbol in symbols:
        if symbol.parent_id in holders:
            visible.append(symbol)
            if symbol.kind not in CALLABLE_KINDS:
                holders.add(symbol.id)
    visible = [symbol for symbol in visible if symbol.kind not in ("variable", "field")] or visible
    visible = [symbol for symbol in visible if symbol.line not in shown]

    def weight(symbol: Symbol) -> float:
        is_private = symbol.name.startswith("_") and not symbol.name.endswith("__")
        share = (3 if symbol.parent_id == file.id else 1) / (4 if is_private else 1)
        return (symbol.end_line - symbol.start_line + 1) * share

    kept = set(sorted(visible, key=weight, reverse=True)[:most])
    ids = {symbol.id for symbol in kept}
    entries = [_entry(symbol, symbol.parent_id in ids) for symbol in visible if symbol in kept]
    return listed("Outline of the rest", entries, len(visible))


def _entry(symbol: Symbol, follows_its_class: bool) -> str:
    is_short = follows_its_class and symbol.kind in CALLABLE_KINDS
    name = f".{symbol.name}" if is_short else symbol.qualified_name
    span = dict.fromkeys(map(str, (symbol.start_line, symbol.end_line)))
    return f"{name} {'-'.join(span)}"


_MOST_EDITED_FILES = 20
_MOST_JUDGED = 12
_MOST_LINES = 2000
_EDITS_SHOWN = 3
_TESTS_SHOWN = 4
_MOST_SEARCHED = 300

# Counting stops at the bar for critical risk, since it only chooses which symbols to judge.
_USE_COUNT = """SELECT count(*) FROM (
    SELECT 1 FROM edges JOIN files ON files.id = source_id >> 32
    WHERE target_id = ? AND NOT is_test LIMIT 50)"""


def impact(graph: Graph, edits: Sequence[Edit], is_seen: Callable[[str], bool]) -> list[Note]:
    edited = {s.id: s for edit in edits[:_MOST_EDITED_FILES] for s in _edited(graph, edit)}
    new = [symbol for symbol in edited.values() if not is_seen(_key(symbol))]
    judged = [(symbol, risk(graph, symbol)) for symbol in _most_used(graph, new, _MOST_JUDGED)]
    risky = [pair for pair in judged if pair[1]["riskLevel"] != "low"]
    if not risky:
        return []
    risky.sort(key=lambda pair: _weight(pair[1]), reverse=True)
    shown, others = risky[:_EDITS_SHOWN], [symbol for symbol, _ in risky[_EDITS_SHOWN:]]
    limit = 4 if len(shown) == 1 else 3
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
            yield from graph.symbols(where, f"{path}/", f"{path}0")[:_MOST_EDITED_FILES]
        return
    source = SourceFile(graph, path)
    touched = changed_lines(edit, source.lines, file.language)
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
        if symbol.kind in (*CALLABLE_KINDS, "variable", "field")
        and (number < symbol.end_line or indent(text) > indent(lines[symbol.line - 1]))
    ]


def _most_used(graph: Graph, symbols: list[Symbol], limit: int) -> list[Symbol]:
    if len(symbols) <= limit:
        return symbols
    return sorted(symbols, key=lambda symbol: -graph.column(_USE_COUNT, symbol.id)[0])[:limit]


def _describe(graph: Graph, symbol: Symbol, found: Data, limit: int) -> list[str]:
    reasons = [reason for reason in found["reasons"] if not reason.startswith("not weighed")]
    heading = f"This edit affects {named(symbol)}, {found['riskLevel']} risk: {', '.join(reasons)}."
    return [heading, *users_of(graph, symbol, limit, with_members=True)]


def _tests(graph: Graph, symbols: list[Symbol]) -> str:
    from ...queries.tests import Reach

    search = Reach(graph, symbols, enough=_TESTS_SHOWN, budget=_MOST_SEARCHED)
    label, tests = "Tests to run", search.known_tests()
    if not tests:
        label, tests = "Tests that may reach it", search.possible_tests()
    paths = [test["path"] for test in tests]
    line = listed(label, paths[:_TESTS_SHOWN], len(paths))
    if search.is_cut:
        return f"{line or 'No test is near'}; `graph-memory impact` finds the rest."
    return line or "No known test reaches it."


_REGIONS_SHOWN = 8
# It is part of every session's first request, so long paths make for shorter lists.
_BRIEFING_CHARACTERS = 650


def briefing(graph: Graph) -> str:
    from ...queries import summaries

    found = summaries.briefing(graph, _REGIONS_SHOWN)
    texts = [_briefing(found, most) for most in range(_REGIONS_SHOWN, 0, -1)]
    return next((text for text in texts if len(text) <= _BRIEFING_CHARACTERS), texts[-1])


def _briefing(found: Data, most: int) -> str:
    from ...render import unread_notice

    files = found["unreadFiles"]
    unread = unread_notice({**found, "unreadFiles": Listing(files[: most // 2 or 1], files.total)})
    if not found["files"]:
        return paragraph([unread])
    regions, touched = found["subsystems"], found["touched"]
    labels = [f"{region['label']} ({region['files']:,})" for region in regions[:most]]
    branch = found["branch"] and found["branch"]["name"]
    size = plural(found["files"], "source file")
    return paragraph(
        [
            f"Background on {found['project']}, {size} outside tests.",
            unread,
            listed("Subsystems (files)", labels, regions.total),
            listed("Hotspots (files that depend on it)", _files(found["hotspots"][:most])),
            listed(
                f"Touched on {branch} (files that depend on it)",
                _files(touched[:most]),
                touched.total,
            ),
        ]
    )


def _files(records: list[Data]) -> list[str]:
    return [f"{record['path']} ({record['dependentFiles']:,})" for record in records]
