"""The hooks' answers from the embedded index. Only a changed signature waits for an update."""

from __future__ import annotations

import os
import sqlite3

from ..._hookline.core.marks import Marks
from ...index import Index, NotIndexed, find_root, stamps
from .. import Backend, Note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import TypeVar

    from ..._hookline.core.events import Event
    from ...actions import Edit
    from ...queries.graph import Graph

    Answer = TypeVar("Answer")

EDITED = "edited"
_RETRY_SECONDS = 10
UPDATE_SECONDS = 6
_NOT_CHECKED = "A signature has changed. `graph-memory impact --diff` checks that its calls fit."


class EmbeddedBackend(Backend):
    how_to_start = "The user can build one with `graph-memory index` in a project's folder."

    def __init__(self, event: Event, folder: str) -> None:
        self._event = event
        self._index = Index(find_root(folder))
        self.root = self._index.root

    def locate(self, names: Mapping[str, list[str]], most: int) -> Iterable[Note]:
        from .notes import locate

        return self._ask(lambda graph: locate(graph, names, most)) or ()

    def outline(self, paths: Mapping[str, list[slice]]) -> Iterable[Note]:
        from .notes import outline

        def outlines(graph: Graph) -> list[Note]:
            known = filter(None, map(self._index.relative, paths))
            if stamps.any_changed(graph.db, self.root, known):
                self._repair()
            return [note for path in paths if (note := outline(graph, path, paths[path]))]

        return self._ask(outlines) or ()

    def impact(self, edits: Sequence[Edit], is_seen: Callable[[str], bool]) -> Iterable[Note]:
        from .notes import impact

        return self._ask(lambda graph: impact(graph, edits, is_seen)) or ()

    def briefing(self) -> str | None:
        from .notes import briefing

        return self._ask(briefing)

    def is_changed_by(self, edits: Sequence[Edit]) -> bool:
        return self._index.exists() and any(self._is_watched(edit.path) for edit in edits)

    def broken_by(self, edits: Sequence[Edit]) -> Iterable[Note]:
        from .removals import left_behind
        from .signatures import broken_calls, changed_signatures

        # First, since the index forgets what the edit removed once it has caught up.
        may_remove = [edit for edit in edits if edit.text or (edit.path and edit.how != "patch")]
        notes = self._ask(lambda graph: left_behind(graph, may_remove, edits)) or []
        changed = self._ask(lambda graph: changed_signatures(graph, edits))
        if changed and self._index.catch_up(child_timeout=UPDATE_SECONDS):
            notes += self._ask(lambda graph: broken_calls(graph, changed)) or []
        elif changed:
            notes.append(Note(["not checked"], [_NOT_CHECKED]))
        return notes

    def refresh(self, *, edited: bool = False) -> bool:
        from ...__main__ import INTEGRATION
        from ..._hookline.core import jobs

        if not self._index.exists() and not self._may_build():
            return False
        if edited:
            self._index.mark_edited()
            self._marks.renew(EDITED)
        jobs.start(INTEGRATION, "refresh", self.root)
        return True

    @property
    def _marks(self) -> Marks:
        return marks_of(self.root)

    def _ask(self, question: Callable[[Graph], Answer]) -> Answer | None:
        from ...queries.graph import Graph

        if not self._index.exists():
            return None
        try:
            with Graph(self._index) as graph:
                return question(graph)
        except (NotIndexed, sqlite3.DatabaseError) as error:
            if getattr(error, "sqlite_errorname", "") == "SQLITE_ERROR":  # a fault in our SQL
                raise
            self._repair()
            return None

    def _repair(self) -> None:
        """For an index that is damaged, unfinished, or behind an edit that no hook saw."""
        ages = (self._marks.age(key) for key in ("repaired", EDITED))
        if all(age is None or age > _RETRY_SECONDS for age in ages):
            self._marks.renew("repaired")
            self.refresh()

    def _may_build(self) -> bool:
        from ...freshness import auto_index_limit

        limit = auto_index_limit(self.root)
        if limit and self._marks.has(too_large(limit)):
            self._event.warn(
                f"this project has over {limit:,} source files; run `graph-memory index` in it."
            )
            return False
        return limit is not None

    def _is_watched(self, path: str | None) -> bool:
        if path is None:
            return True
        relative = self._index.relative(path)
        if relative is None:
            return False
        name = os.path.basename(path)
        if os.path.isdir(path) or (
            stamps.is_watched(name) and ("." in name or os.path.exists(path))
        ):
            return True
        sql = "SELECT 1 FROM files WHERE path = ?1 OR path > ?1 || '/' AND path < ?1 || '0' LIMIT 1"
        return bool(self._ask(lambda graph: graph.rows(sql, relative)))


def marks_of(root: str) -> Marks:
    return Marks("graph-memory", f"index {root}")


def too_large(limit: int) -> str:
    return f"over {limit} files"
