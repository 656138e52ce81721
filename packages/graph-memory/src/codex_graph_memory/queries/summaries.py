"""Short accounts of one symbol and of the whole project."""

from __future__ import annotations

import os
from collections import Counter

from .._hookline.core.errors import HooklineError
from .._hookline.core.project import find_project
from ..index.status import skipped
from . import git
from .graph import TYPE_KINDS, first, is_vendored
from .lookup import related
from .regions import Layout, neighbours
from .risk import assess
from .uses import callees, callers, imports_of, users

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .graph import Data, Graph, Symbol

_SHOWN = 5
_MANY = 5
_GIT_SECONDS = 3  # a prompt waits for the briefing


def explain(graph: Graph, symbol: Symbol) -> Data:
    """A symbol's role and importance, judged by its edges, and its nearest neighbours."""
    incoming = callers(graph, symbol, _SHOWN)
    outgoing = callees(graph, symbol, _SHOWN)
    assessed = assess(graph, [symbol])[symbol.id]
    kind = "inherits" if symbol.kind in TYPE_KINDS else "overrides"
    bases, subtypes = (related(graph, symbol, kind, upward=up) for up in (True, False))
    counts = {
        "callers": incoming["results"].total,
        "possibleCallers": incoming["possible"].total,
        "references": incoming["references"].total,
        "callees": outgoing["results"].total,
        "importers": users(graph, imports_of(symbol), 0).total,
        "members": len(graph.children(symbol)),
        "subtypes": subtypes.total,
    }
    return {
        "resolvedTarget": symbol.record(),
        "signature": symbol.signature,
        "lineRange": {"start": symbol.start_line, "end": symbol.end_line},
        "subsystem": Layout(graph).label_of(symbol.path),
        "role": _role(symbol, counts, assessed, bool(bases)),
        "importance": assessed["riskLevel"],
        "reasons": assessed["reasons"],
        "counts": counts,
        "bases": bases,
        "subtypes": subtypes,
        "callerList": incoming["results"],
        "calleeList": outgoing["results"],
    }


def stats(graph: Graph) -> Data:
    def tally(sql: str) -> dict[str, int]:
        return dict(graph.rows(f"{sql} GROUP BY 1 ORDER BY 2 DESC, 1"))

    sql = "SELECT count(*), total(lines), total(is_test), total(has_errors) FROM files"
    files, lines, tests, with_errors = map(int, graph.rows(sql)[0])
    return {
        "root": graph.root,
        "files": files,
        "lines": lines,
        "testFiles": tests,
        "filesWithErrors": with_errors,
        "languages": tally("SELECT language, count(*) FROM files"),
        "symbols": tally("SELECT kind, count(*) FROM symbols WHERE kind != 'file'"),
        "edges": tally("SELECT kind, count(*) FROM edges WHERE known"),
        "callsByResolution": tally("SELECT resolution, count(*) FROM edges WHERE kind = 'calls'"),
        "unresolved": tally("SELECT reason, count(*) FROM unresolved"),
        "skipped": skipped(graph.db),
        "routes": graph.column("SELECT count(*) FROM routes")[0],
        **unread(graph),
    }


def briefing(graph: Graph, limit: int = 12) -> Data:
    """What to know before starting work: subsystems, hotspots, and what the branch has touched."""
    layout = Layout(graph)
    using = neighbours(layout.links)[1]
    regions = [{"label": part.label, "files": len(part.paths)} for part in layout.regions()]
    hottest = sorted(using, key=lambda path: (-len(using[path]), path))[: min(limit, _SHOWN)]
    branch, paths = _branch(graph.root)
    touched = [
        {"path": path, "dependentFiles": len(using.get(path, ()))}
        for path in sorted(paths, key=lambda path: -len(using.get(path, ())))
        if graph.file(path)
    ]
    return {
        "project": find_project(graph.root).name,
        "files": len(layout.lines),
        "subsystems": first(regions, limit),
        "hotspots": [{"path": path, "dependentFiles": len(using[path])} for path in hottest],
        "branch": branch,
        "touched": first(touched, limit),
        **unread(graph),
    }


def unread(graph: Graph) -> Data:
    """The source files that are not in the graph, counted by suffix or cause, and the first few."""
    files = {path: why for path, why in graph.unread_files().items() if not is_vendored(path)}
    counts = Counter(
        (os.path.splitext(path)[1] or why) if why == "unsupported" else why
        for path, why in files.items()
    )
    return {"unread": dict(counts.most_common()), "unreadFiles": first(sorted(files), _SHOWN)}


def _branch(root: str) -> tuple[Data | None, list[str]]:
    """The branch, and the files that it changed since it left the trunk, committed or not."""
    if not git.is_repository(root):
        return None, []
    try:
        base = git.trunk(root) or "HEAD"
        changed = git.changed_files(root, git.fork_point(root, base), _GIT_SECONDS)
        paths = sorted({*changed, *git.untracked_files(root, _GIT_SECONDS)})
    except HooklineError:
        return None, []  # the rest of a briefing is worth having without git
    return {"name": find_project(root).branch or "(detached)", "base": base}, paths


def _role(symbol: Symbol, counts: dict[str, int], assessed: Data, has_base: bool) -> str:
    dependents = assessed["summary"]["directDependents"]
    calls_many = counts["callees"] >= _MANY
    if symbol.is_test:
        return "test"
    if counts["subtypes"]:
        return "base that others extend"
    if dependents >= _MANY:
        return "hub" if calls_many else "shared building block"
    if has_base and symbol.kind not in TYPE_KINDS:
        return "override"
    if not dependents and assessed["riskLevel"] == "unknown":
        return "used in a way that the graph does not show"
    if not dependents:
        return "entry point or unused" if counts["callees"] else "unused in the project's code"
    return "coordinator" if calls_many else "helper"
