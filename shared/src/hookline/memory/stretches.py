"""Chooses the next stretch of a thread's history to read."""

from __future__ import annotations

import os

from ..core.rollout import Rollout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# A rollout can run for hundreds of megabytes without a record, and so without a look at the clock.
LONGEST = 8 * 1024 * 1024
_CHUNK = 64 * 1024


class Stretch:
    """Bytes of one file. `name` is its key among the offsets, and `is_last` ends the history."""

    __slots__ = ("is_last", "name", "rollout", "start", "stop")

    def __init__(self, path: str, offsets: Mapping[str, int], stop: int | None) -> None:
        self.rollout = Rollout(path)
        self.name = os.path.basename(path)
        size = os.path.getsize(path)
        self.start = offsets.get(self.name, 0)
        if stop is None and self.start > size:
            self.start = 0  # The file was replaced.
        self.stop = stop
        if (stop or size) - self.start > LONGEST:
            self.stop = _end_of_line(path, self.start + LONGEST) or stop
        self.is_last = self.stop is None


def next_stretch(path: str, offsets: Mapping[str, int], stop: int | None) -> Stretch:
    """The oldest unread part. A fork's history starts in the files that it continues."""
    if os.path.basename(path) not in offsets:
        for segment in Rollout(path).segments():
            if offsets.get(os.path.basename(segment.path), 0) < (segment.stop or 0):
                return Stretch(segment.path, offsets, segment.stop)
    return Stretch(path, offsets, stop)


def _end_of_line(path: str, offset: int) -> int | None:
    """None while that line is still being written."""
    with open(path, "rb") as file:
        file.seek(offset)
        while chunk := file.readline(_CHUNK):
            if chunk.endswith(b"\n"):
                return file.tell()
    return None
