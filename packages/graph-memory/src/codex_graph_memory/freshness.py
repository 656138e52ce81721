"""Answering from an index that is up to date, or saying that it is not."""

from __future__ import annotations

import os
import sqlite3
import threading
import time

from ._hookline.core.errors import HooklineError
from ._hookline.core.project import find_project
from .index import Index, NotIndexed, is_too_broad, stamps
from .queries.graph import Graph, first
from .queries.targets import TargetError
from .settings import SETTINGS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from .queries.graph import Data

    Question = Callable[[Graph], Data]

SCAN_SECONDS = 2.0
_STALE_FILES_SHOWN = 5

_scanned_at: dict[str, float] = {}
_catching_up = threading.Lock()


def auto_index_limit(root: str) -> int | None:
    """How many files a folder may have to be indexed unasked. None if it must not be."""
    values = SETTINGS.load()
    project = find_project(root)
    is_worktree = project.git_dir and project.root == root and not is_too_broad(root)
    if is_worktree and values.flag("auto_index"):
        return values.number("auto_index_max_files")
    return None


def ask(index: Index, question: Question, fresh: bool, cwd: str | None = None) -> Data:
    """One answer from one snapshot. Unless `fresh`, it says so, and so does a TargetError."""
    try:
        with Graph(index, cwd) as graph:
            notice = {} if fresh else _stale_notice(graph)
            try:
                return {**question(graph), **notice}
            except TargetError as error:
                error.data |= notice
                raise
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_ERROR":  # a fault in our SQL
            raise
        cause = f"The index of {index.root} cannot be read ({error})"
        raise NotIndexed(f"{cause}: run `graph-memory index --rebuild` there.") from error


def ask_in_server(index: Index, question: Question, wait: float, cwd: str | None = None) -> Data:
    """For a process that answers often. A child does any update, for up to `wait` seconds.

    Soon after a full scan, it checks only the files in the answer and the marks of edits.
    """
    is_scanned = time.monotonic() - _scanned_at.get(index.root, -SCAN_SECONDS) < SCAN_SECONDS
    # An update takes an edit's mark away as it starts, and seals the index as it ends.
    if is_scanned and not os.path.exists(index.marks) and stamps.is_sealed(index.database):
        try:
            with Graph(index, cwd) as graph:
                answer = question(graph)
                is_behind = stamps.any_changed(graph.db, index.root, set(_paths_in(answer)))
            if not is_behind and not os.path.exists(index.marks):
                return answer
        except (HooklineError, OSError, sqlite3.DatabaseError):
            pass  # The name may be one that was just written, or the file one that is just gone.
    with _catching_up:
        started = time.monotonic()
        fresh = index.catch_up(child_timeout=wait) if index.exists() else False
        _scanned_at[index.root] = started if fresh else -SCAN_SECONDS
    return ask(index, question, fresh, cwd)


def _stale_notice(graph: Graph) -> Data:
    changed = list(stamps.changes(graph.db, graph.root))
    files = [path for path in changed if not path.endswith("/")]
    folders = [path if path != "/" else "./" for path in changed if path.endswith("/")]
    return {"stale": True, "staleFiles": first(files + folders, _STALE_FILES_SHOWN)}


def _paths_in(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        if isinstance(path := value.get("path") or value.get("file"), str):
            yield path
        value = [item for item in value.values() if isinstance(item, dict | list)]
    if isinstance(value, list):
        for item in value:
            yield from _paths_in(item)
