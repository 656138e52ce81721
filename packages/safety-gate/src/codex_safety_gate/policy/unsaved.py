"""What may be deleted only because a checkpoint can bring it back."""

from __future__ import annotations

import os

from .._hookline.core import deadline
from ..analysis.effects import IGNORED
from . import names
from .context import Finding
from .repositories import selected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

    from .context import PolicyContext, Stake


def judge_gaps(context: PolicyContext, gaps: Mapping[str, str]) -> Finding | None:
    """`gaps` are the paths that the checkpoint does not hold, each with the reason."""
    for stake in context.stakes if gaps else ():
        inside = (path for path in gaps if stake.covers(path))
        if path := _first_lost(stake, inside):
            return Finding("delete-unsaved", f"{context.shown(path)} ({gaps[path]})")
    return None


def judge_unsaved(context: PolicyContext, reason: str, over_bytes: int = 0) -> Finding | None:
    """For when there is no checkpoint to ask: every file of over that size counts as lost."""
    for stake in context.stakes:
        large = (path for top in stake.paths for path in _files(top, over_bytes))
        if path := _first_lost(stake, large):
            return Finding("delete-unsaved", f"{context.shown(path)} ({reason})")
    return None


def _first_lost(stake: Stake, paths: Iterable[str]) -> str | None:
    selection = stake.selection
    wants_litter = selection and selection.names and all(map(names.is_rebuilt, selection.names))
    for path in () if wants_litter else paths:
        deadline.check()
        if names.is_disposable(path[len(stake.root) :]):
            continue
        # A folder is a gap when it was never listed, so it may hold anything.
        if os.path.isdir(path) or selected(selection, stake.top, {path: IGNORED}, stake.deep):
            return path
    return None


def _files(top: str, over_bytes: int) -> Iterator[str]:
    if not os.path.isdir(top) or os.path.islink(top):
        if os.path.isfile(top) and os.lstat(top).st_size > over_bytes:
            yield top
        return
    for folder, folders, files in os.walk(top):
        deadline.check()
        is_output = not names.OUTPUT_MARKERS.isdisjoint(files)
        folders[:] = [] if is_output else [one for one in folders if not names.is_in_cache(one)]
        for name in () if is_output else files:
            yield from _files(os.path.join(folder, name), over_bytes)
