"""What a change would reach and what to test afterwards, for named symbols or for a diff."""

from __future__ import annotations

import os
import re
from collections import Counter

from .._hookline.core.errors import HooklineError
from ..languages import language_name
from . import git
from .comments import head_end, without_comments
from .graph import CALLABLE_KINDS, IDS, Listing, first, id_list, module_path, records
from .lookup import symbols_at
from .mentions import still_named
from .regions import Layout
from .risk import LEVELS, USES, assess, highest
from .targets import path_matches, resolve, resolve_each
from .tests import tests_to_run
from .uses import edges_into, left_behind, mismatches, possible_calls, users, variables_holding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Sequence

    from .graph import Data, Graph, Symbol


def impact(
    graph: Graph,
    targets: Sequence[str] = (),
    diff: str | None = None,
    kind: str | None = None,
    path: str | None = None,
    pick: int | None = None,
    depth: int = 1,
    limit: int = 10,
) -> Data:
    if bool(targets) == (diff is not None):
        raise HooklineError("impact takes either targets or a diff.")
    if diff is not None:
        return impact_of_diff(graph, diff, path, limit)
    if len(targets) > 1:
        return impact_of_edit(graph, resolve_each(graph, targets, kind, path, pick), limit)
    return impact_of(graph, resolve(graph, targets[0], kind, path, pick), depth, limit)


def impact_of(graph: Graph, symbol: Symbol, depth: int = 1, limit: int = 10) -> Data:
    """One symbol in full: with its members, the subsystems reached and farther dependents."""
    rings = _rings(graph, symbol, depth)
    farther = [user.record(distance=n) for n, ring in enumerate(rings[1:], 2) for user in ring]
    return {
        "resolvedTarget": symbol.record(),
        "depth": depth,
        **_judged(graph, symbol, limit),
        "indirectDependents": first(farther, limit),
        "topImpactedMembers": _impacted_members(graph, symbol, limit),
        "propagationBuckets": first(_by_subsystem(graph, rings), limit),
        **tests_to_run(graph, [symbol], limit),
    }


def impact_of_edit(
    graph: Graph, symbols: Sequence[Symbol], limit: int = 10, also_test: Sequence[Symbol] = ()
) -> Data:
    """Several symbols, the riskiest first, with the tests to run for all of them."""
    symbols = list({symbol.id: symbol for symbol in symbols}.values())
    risks = assess(graph, symbols)

    def weight(symbol: Symbol) -> tuple[int, int]:
        found = risks[symbol.id]
        return LEVELS.index(found["riskLevel"]), found["summary"]["directDependents"]

    riskiest = sorted(symbols, key=weight, reverse=True)[: 3 * limit]
    changes = (s.record(**risks[s.id], **_dependents(graph, s, limit)) for s in riskiest)
    return {
        "riskLevel": highest(found["riskLevel"] for found in risks.values()),
        "changes": Listing(changes, len(symbols)),
        "sharedDependents": _shared_dependents(graph, symbols, limit),
        **tests_to_run(graph, [*symbols, *also_test], limit),
    }


def _judged(graph: Graph, symbol: Symbol, limit: int) -> Data:
    found = assess(graph, [symbol])[symbol.id]
    summary = f"{found['riskLevel']}: {'; '.join(found['reasons'])}"
    return {**found, "riskSummary": summary, **_dependents(graph, symbol, limit)}


def _dependents(graph: Graph, symbol: Symbol, limit: int) -> Data:
    inside = graph.subtree(symbol)
    used = inside + variables_holding(graph, inside)
    return {
        "callerList": users(graph, edges_into(used, USES, inside), limit),
        "possible": users(graph, possible_calls(graph, symbol), limit),
    }


def _users_of(graph: Graph, ids: Sequence[int]) -> set[int]:
    sql, parameters = edges_into(ids, USES, ids)
    return set(graph.column(sql, *parameters))


def _rings(graph: Graph, symbol: Symbol, depth: int) -> list[list[Symbol]]:
    """The dependents outside tests at each distance."""
    frontier = graph.subtree(symbol)
    seen = set(frontier)
    rings = []
    for _ in range(depth):
        found = _users_of(graph, frontier) - seen
        seen |= found
        rings.append(graph.symbols(f"s.id IN {IDS} AND NOT f.is_test", id_list(found)))
        frontier = [user.id for user in rings[-1]]
    return rings


def _impacted_members(graph: Graph, symbol: Symbol, limit: int) -> Listing:
    inside = graph.subtree(symbol)
    sql = f"""
        SELECT target_id, count(DISTINCT source_id) FROM edges
        JOIN files ON files.id = source_id >> 32
        WHERE target_id IN {IDS} AND source_id NOT IN {IDS}
        AND known AND kind != 'imports' AND NOT is_test GROUP BY target_id"""
    counts = dict(graph.rows(sql, id_list(set(inside) - {symbol.id}), id_list(inside)))
    members = sorted(graph.by_id(counts).values(), key=lambda member: -counts[member.id])
    return first([member.record(callerCount=counts[member.id]) for member in members], limit)


def _by_subsystem(graph: Graph, rings: list[list[Symbol]]) -> list[Data]:
    layout = Layout(graph)
    counts = Counter(layout.label_of(user.path) for ring in rings for user in ring)
    return [{"region": label, "count": count} for label, count in counts.most_common()]


def _shared_dependents(graph: Graph, symbols: Sequence[Symbol], limit: int) -> Listing:
    """Code that uses two or more of the symbols, and so meets their changes together."""
    once: set[int] = set()
    twice: set[int] = set()
    for symbol in symbols if len(symbols) > 1 else ():
        found = _users_of(graph, graph.subtree(symbol))
        twice |= once & found
        once |= found
    return records(graph.symbols(f"s.id IN {IDS} AND NOT f.is_test", id_list(twice)), limit)


MOST_SYMBOLS = 2000


def impact_of_diff(
    graph: Graph, revision: str = "HEAD", path: str | None = None, limit: int = 10
) -> Data:
    """Committed, staged, unstaged and untracked changes since HEAD left `revision`."""
    changed = git.hunks(graph.root, git.fork_point(graph.root, revision or "HEAD"))
    changed |= dict.fromkeys(git.untracked_files(graph.root))
    edited: list[Symbol] = []
    removed: list[Data] = []
    others: list[Symbol] = []
    new_lines: dict[str, Container[int]] = {}
    paths = sorted(name for name in changed if path_matches(name, path))
    for name in paths:
        file, hunks = graph.file(name), changed[name]
        if file or language_name(name):
            removed += _removed(graph, name, hunks or [], limit)
        if file and (lines := _changed_lines(graph, file, hunks)) is not None:
            new_lines[name] = lines
            symbols = symbols_at(graph, name, lines)
            edited += symbols
            others += [] if symbols else [file]
        if len(edited) > MOST_SYMBOLS:
            raise HooklineError(
                f"Over {MOST_SYMBOLS:,} definitions have changed: give a path or a later revision."
            )
    broken = _broken_calls(graph, edited, new_lines)
    unread = sorted(graph.unread_files().keys() & paths)
    taken_out = {
        name: [line[:300] for hunk in changed[name] or () for line in hunk.removed]
        for name in paths
        if language_name(name)
    }
    known = {(entry["name"], entry["path"]) for entry in removed}
    named = [e for e in still_named(graph, taken_out) if (e["name"], e["path"]) not in known]
    answer = impact_of_edit(graph, edited, limit, [*others, *_remaining_callers(graph, removed)])
    # A use that is broken already is a high risk, however few there are.
    floor = "high" if removed or broken else "unknown" if unread or named else "low"
    return {
        "revision": revision or "HEAD",
        "removed": first(removed, 3 * limit),
        "removedButNamed": first(named, 3 * limit),
        "mismatches": first(broken, 3 * limit),
        **answer,
        "riskLevel": highest([answer["riskLevel"], floor]),
        "changedFiles": first(paths, 3 * limit),
        "changedUnreadFiles": first(unread, limit),
    }


def _changed_lines(graph: Graph, file: Symbol, hunks: list[git.Hunk] | None) -> set[int] | None:
    """Where code has changed. None if only comments, docstrings and blank lines have."""
    if hunks is None:
        return set(range(1, file.end_line + 1))
    source = graph.source(file.path)
    old: list[str] = []
    old_starts, position = [], 0
    for hunk in hunks:
        start = hunk.start - bool(hunk.added)
        old += source[position:start]
        old_starts.append(len(old))
        old += hunk.removed
        position = start + len(hunk.added)
    texts = ("\n".join(lines) for lines in (old + source[position:], source))
    before, after = (without_comments(text, file.language) for text in texts)
    lines: set[int] | None = None
    for hunk, old_start in zip(hunks, old_starts, strict=True):
        removed = [*filter(None, before[old_start : old_start + len(hunk.removed)])]
        added = dict(enumerate(after[hunk.start - 1 :][: len(hunk.added)], hunk.start))
        if removed != [*filter(None, added.values())]:
            lines = (lines or set()) | {number for number, text in added.items() if text}
            if not any(added.values()) and (cut := _cut_from(graph, file, hunk)):
                nearest = min(max(hunk.start, cut.line), cut.end_line)
                lines.add(nearest if cut.kind in CALLABLE_KINDS else cut.line)
    return lines


def _broken_calls(
    graph: Graph, edited: list[Symbol], new_lines: dict[str, Container[int]]
) -> list[Data]:
    """The calls that do not fit, where the diff has changed the call or what it must fit."""
    changed = set()
    for symbol in edited:
        head = range(symbol.start_line, head_end(graph.source(symbol.path), symbol.line) + 1)
        if symbol.kind not in CALLABLE_KINDS or any(n in new_lines[symbol.path] for n in head):
            changed.add(symbol.id)
            # A class with no constructor of its own is made from its fields, and its bases'.
            changed |= {symbol.parent_id or 0} if symbol.kind == "field" else set()
    return mismatches(graph, changed, new_lines)


def _cut_from(graph: Graph, file: Symbol, hunk: git.Hunk) -> Symbol | None:
    """The definition that lost lines. At its very end, only indentation tells if they were its."""
    removed = next((text for text in hunk.removed if text.strip()), None)
    if removed is None:
        return None
    source = graph.source(file.path)
    before = min(hunk.start - bool(hunk.added), len(source))
    last = next((number for number in range(before, 0, -1) if source[number - 1].strip()), 0)
    for symbol in graph.around(file.path, last):
        if symbol.end_line > before or _indent(removed) > _indent(source[symbol.start_line - 1]):
            return symbol
    return None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _removed(graph: Graph, path: str, hunks: list[git.Hunk], limit: int) -> list[Data]:
    """What the diff took away and something still uses."""
    if not os.path.lexists(os.path.join(graph.root, path)):
        callers_left = _importers_of_deleted(graph, path, limit)
        return [{"name": path, "path": path, "callers": callers_left}] if callers_left else []
    text = "\n".join(line for hunk in hunks for line in hunk.removed)
    text = re.sub(r"\b(self|this)\.", "", text)
    fields = re.findall(r"(?m)^\s+(\w+) *(?::|=[^=].*\()", text)
    return left_behind(graph, path, re.findall(r"(?<![\w.$])[\w$]+", text), limit, fields)


def _importers_of_deleted(graph: Graph, path: str, limit: int) -> list[Data]:
    module = module_path(path)
    stem = module.rpartition("/")[2]
    sql = """SELECT imports.rowid, path, module FROM imports JOIN files ON id = file_id
             WHERE target_file_id IS NULL AND instr(module, ?)"""
    rows = [row for row, by, written in graph.rows(sql, stem) if _names(module, by, written)]
    uses = f"""
        SELECT file_id << 32, line, 'missing' FROM imports WHERE rowid IN {IDS}
        UNION SELECT source_id, line, reason FROM unresolved JOIN files ON id = owner_id >> 32
        WHERE name = ? AND reason = 'missing' AND path = ?"""
    package = f"{module.rpartition('/')[0]}/__init__.py"
    return users(graph, (uses, [id_list(rows), stem, package]), limit)


def _names(module: str, importer: str, written: str) -> bool:
    """Whether an import that leads nowhere, as written in the file `importer`, meant `module`."""
    if importer.endswith((".py", ".pyi")):
        dotted = written.lstrip(".")
        written = ("./" + "../" * (len(written) - len(dotted) - 1)) * (dotted != written)
        written += dotted.replace(".", "/")
    else:
        written = re.sub(r"(/index)?(\.[cm]?[jt]sx?|\.h(pp)?|\.rb|\.php)?$", "", written, count=1)
    if written.startswith("."):
        joined = os.path.normpath(os.path.join(os.path.dirname(importer), written))
        return joined.replace(os.sep, "/") == module
    return f"/{module}".endswith(f"/{written}")


def _remaining_callers(graph: Graph, removed: list[Data]) -> list[Symbol]:
    callers = [caller for entry in removed for caller in entry["callers"]]
    where = "f.path = ? AND s.qualified_name = ?"
    return [s for c in callers for s in graph.symbols(where, c["path"], c["qualifiedName"])]
