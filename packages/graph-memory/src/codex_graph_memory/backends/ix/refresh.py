"""The background job that has Ix map a repository again."""

import os
import time

from ..._hookline.core import dirs, files
from ...settings import SETTINGS
from ..coalesce import run_coalesced
from .client import Ix, project_marks

_STATUS_SECONDS = 8
_MAP_SECONDS = 900


def refresh(program: str, root: str) -> None:
    """A request that comes too soon after a map waits for its time, so that no edit is dropped."""
    ix, marks = Ix(program, root), project_marks(root)
    interval = SETTINGS.load().number("ix_refresh_seconds")

    def pause() -> None:
        if (age := marks.age("mapped")) is not None:
            time.sleep(min(max(interval - age, 0), interval))

    def map_again() -> None:
        if not os.path.isdir(root):
            return
        if not ix.is_mapped(_STATUS_SECONDS):
            marks.renew("unmapped")
            return
        marks.discard("unmapped")
        marks.renew("mapped")
        ix.map(_MAP_SECONDS)

    if os.path.isdir(root):
        folder = os.path.join(dirs.cache_dir("graph-memory"), "ix", files.fingerprint(root))
        run_coalesced(folder, map_again, pause)
