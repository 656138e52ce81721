"""Keeping background refreshes to one that runs and one that waits."""

import os
from collections.abc import Callable

from filelock import FileLock, Timeout

from .._hookline.core import dirs

_LONGEST_WAIT = 1800


def run_coalesced(
    folder: str, refresh: Callable[[], object], pause: Callable[[], object] = lambda: None
) -> None:
    """Call `pause` and then `refresh` after the refresh that is running, unless one waits already.

    No edit is dropped: the one that waits has not looked at the files yet.
    """
    dirs.make_private(folder)
    waiting, running = (FileLock(os.path.join(folder, name)) for name in ("waiting", "running"))
    try:
        with waiting.acquire(0):
            running.acquire(_LONGEST_WAIT, poll_interval=0.02)
            pause()
    except Timeout:
        return
    try:
        refresh()
    finally:
        running.release()
