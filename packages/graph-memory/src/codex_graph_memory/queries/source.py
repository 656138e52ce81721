"""The two queries that look at the files themselves: `text` and `read`."""

from __future__ import annotations

import json
import os
import posixpath
import re
import sys
import warnings

from .._hookline.core import processes
from .._hookline.core.errors import HooklineError
from ..languages import language_name
from . import git
from .graph import Listing
from .targets import TargetError, find, find_files, path_matches, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .graph import Data, Graph

SEARCH_SECONDS = 20.0
_LARGEST_READ = 5_000_000


def text(
    graph: Graph,
    term: str,
    limit: int = 20,
    path: str | None = None,
    language: str | None = None,
    ignore_case: bool = False,
) -> Data:
    """Lines that match, each with the definition around it: code first, then tests, then prose."""
    paths = [name for name in project_files(graph) if path_matches(name, path)]
    if language:
        wanted = language_name(f"x.{language}") or language.lower()
        paths = [p for p in paths if language_name(p) == wanted or p.endswith(f".{wanted}")]
    flags = re.IGNORECASE if ignore_case else 0
    found = _grep(graph.root, pattern=_pattern(term), flags=flags, paths=paths, most=limit)
    hits = (_hit(graph, *hit) for hit in found["hits"])
    return {"term": term, "files": found["files"], "hits": Listing(hits, found["total"])}


def read(
    graph: Graph,
    targets: Sequence[str],
    kind: str | None = None,
    path: str | None = None,
    pick: int | None = None,
) -> Data:
    """Of several targets, one that fails costs the others nothing, and is listed in `errors`."""
    if len(targets) == 1:
        return _read(graph, targets[0], kind, path, pick)
    sources, errors = [], []
    for target in dict.fromkeys(targets):
        try:
            selectors = (kind, path, pick) if len(find(graph, target)) > 1 else (None, None, None)
            sources.append(_read(graph, target, *selectors))
        except HooklineError as error:
            data = error.data if isinstance(error, TargetError) else {"error": "query_failed"}
            errors.append({"target": target, "message": str(error), **data})
    return {"sources": sources, "errors": errors}


def _read(graph: Graph, target: str, kind: str | None, path: str | None, pick: int | None) -> Data:
    """The source of a symbol, of a file, or of FILE:START-END."""
    ranged = re.fullmatch(r"(.+):(\d{1,9})-(\d{1,9})", target.strip())
    name = ranged[1] if ranged else target
    answer: Data = {"targetType": "file-range" if ranged else "file"}
    start, end = (int(ranged[2]), int(ranged[3])) if ranged else (1, sys.maxsize)
    file = _unindexed_file(graph, name)
    if file is None:
        symbol = resolve(graph, name, "file" if ranged else kind, path, pick)
        file = symbol.path
        if not symbol.is_file:
            answer = {"targetType": "symbol", "symbol": symbol.qualified_name, "kind": symbol.kind}
            start, end = symbol.start_line, symbol.end_line
    lines = graph.source(file)
    if ranged and not 1 <= start <= min(end, len(lines)):
        raise HooklineError(f"{file} has lines 1 to {len(lines)}, so {start}-{end} is no range.")
    end = min(end, len(lines))
    content = "\n".join(lines[start - 1 : end])
    return {**answer, "path": file, "lineStart": start, "lineEnd": end, "content": content}


def _unindexed_file(graph: Graph, name: str) -> str | None:
    """A text file of the project that is not code, such as a template."""
    if "\0" in name or ("." not in name and "/" not in name) or find_files(graph, name):
        return None
    for base in (graph.cwd, graph.root):
        full = os.path.join(base, name)
        relative = graph.index.relative(full) if os.path.isfile(full) else None
        if relative and relative in project_files(graph):
            with open(full, "rb") as file:
                if os.path.getsize(full) > _LARGEST_READ or b"\0" in file.read(8192):
                    raise HooklineError(f"{relative} is binary or over 5 MB, so it is not shown.")
            return relative
    return None


def project_files(graph: Graph, with_plain_folders: bool = False) -> list[str]:
    """Secrets are kept in ignored files and in .env files, so no query opens those."""
    indexed = graph.column("SELECT path FROM files ORDER BY is_test, path")
    others: list[str] = []
    if git.is_repository(graph.root):
        others = git.listed_files(graph.root)
    elif with_plain_folders:
        for folder in graph.column("SELECT path FROM folders ORDER BY path"):
            names = next(os.walk(os.path.join(graph.root, folder)), ("", [], []))[2]
            others += [posixpath.join(folder, name) for name in sorted(names)]
    others = [path for path in others if not os.path.basename(path).startswith(".env")]
    return list(dict.fromkeys([*indexed, *others]))


def _pattern(term: str) -> str:
    """A term that is no regular expression, such as `send(`, is plain text."""
    if not term:
        raise HooklineError("text needs something to search for.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(term).pattern
    except (re.error, OverflowError, RecursionError):
        return re.escape(term)


def _grep(root: str, **request: object) -> Data:
    script = os.path.join(os.path.dirname(__file__), "grep.py")
    command = [sys.executable, "-I", "-S", script]
    try:
        done = processes.run(command, timeout=SEARCH_SECONDS, cwd=root, input=json.dumps(request))
    except processes.ProgramTimeout:
        message = f"The search took over {SEARCH_SECONDS:g} s: simplify it, or give a path."
        raise HooklineError(message) from None
    if not done.stdout:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise HooklineError(f"The search failed: {cause}")
    found: Data = json.loads(done.stdout)
    return found


def _hit(graph: Graph, path: str, line: int, snippet: str) -> Data:
    around = graph.around(path, line)
    return {
        "path": path,
        "line_start": line,
        "line_end": line,
        "snippet": snippet,
        "language": language_name(path),
        "symbol": around[0].qualified_name if around else None,
    }
