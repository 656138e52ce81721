"""The background job that builds or updates an index, and waiting for it."""

from __future__ import annotations

import os
import time

from ...freshness import auto_index_limit
from ...index import Index, TooLarge
from . import EDITED, marks_of, too_large

_SECONDS_AFTER_EDIT = 5


def refresh(root: str) -> None:
    index = Index(root)
    if os.path.isdir(root) and index.is_stale():
        from ..coalesce import run_coalesced

        run_coalesced(index.folder, lambda: _update(index))


def wait_for_edit(index: Index) -> bool:
    """Give the refresh that a hook has just started a moment to end. Tells whether it did.

    In Codex's sandbox a query cannot update the index itself.
    """
    marks = marks_of(index.root)
    while (age := marks.age(EDITED)) is not None and 0 <= age < _SECONDS_AFTER_EDIT:
        time.sleep(0.05)
        if not index.is_stale():
            return True
    return False


def _update(index: Index) -> None:
    limit = None if index.exists() else auto_index_limit(index.root)
    if not os.path.isdir(index.root) or not (limit or index.exists()):
        return
    try:
        index.update(max_files=limit)
    except TooLarge:
        marks_of(index.root).first(too_large(limit or 0))
