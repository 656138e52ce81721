"""Keeping background refreshes to one that runs and one that waits."""

import os
from collections.abc import Callable
from contextlib import ExitStack

from .._hookline.core import files

_LONGEST_WAIT = 1800


def run_coalesced(
    folder: str, refresh: Callable[[], object], pause: Callable[[], object] = lambda: None
) -> None:
    """Call `pause` and then `refresh` after the refresh that is running, unless one waits already.

    No edit is dropped: the one that waits has not looked at the files yet.
    """
    with ExitStack() as running:
        try:
            with files.locked(os.path.join(folder, "waiting"), 0):
                running.enter_context(files.locked(os.path.join(folder, "running"), _LONGEST_WAIT))
                pause()
        except files.Busy:
            return
        refresh()
