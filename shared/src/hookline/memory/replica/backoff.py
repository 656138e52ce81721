"""How long to leave a failing backend alone. Sending and recall are two lanes, timed apart."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .errors import BackendError
    from .outbox import Outbox

SEND = "send"
RECALL = "recall"

# The first and the longest interval, in seconds. A failed recall has cost the user a wait,
# while a failed delivery has cost nobody anything.
_INTERVALS = {SEND: (1, 30), RECALL: (30, 600)}
_LONGEST_WHEN_BLOCKED = 300
LONGEST_WAIT = 24 * 3600


class Backoff:
    """One lane's state, as it was when this object was made or last changed it."""

    def __init__(self, outbox: Outbox, lane: str) -> None:
        self._db = outbox.store.db
        self._lane = lane
        self._key = (outbox.package, outbox.target, lane)
        row = self._db.execute(
            "SELECT failures, since, until, cause, message FROM backoffs"
            " WHERE package = ? AND target = ? AND lane = ?",
            self._key,
        ).fetchone()
        self.failures: int = row[0] if row else 0
        self.since: float = row[1] if row else 0
        self.until: float = row[2] if row else 0
        self.cause: str = row[3] if row else ""
        self.message: str = row[4] if row else ""

    @property
    def remaining(self) -> float:
        seconds = self.until - time.time()
        # A longer pause was set by a clock that has been put back since.
        return seconds if 0 < seconds <= LONGEST_WAIT else 0

    def fail(self, error: BackendError) -> None:
        now = time.time()
        self.failures += 1
        self.since = self.since or now
        self.until = now + (error.wait or self._interval(error))
        self.cause, self.message = error.cause, str(error)
        self._db.execute(
            "REPLACE INTO backoffs VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*self._key, self.failures, self.since, self.until, self.cause, self.message),
        )

    def clear(self) -> None:
        if self.failures:
            self._db.execute(
                "DELETE FROM backoffs WHERE package = ? AND target = ? AND lane = ?", self._key
            )
        self.failures, self.since, self.until, self.cause, self.message = 0, 0, 0, "", ""

    def _interval(self, error: BackendError) -> float:
        first, longest = _INTERVALS[self._lane]
        if error.cause == "blocked":
            longest = max(longest, _LONGEST_WHEN_BLOCKED)
        return min(first << min(self.failures - 1, 16), longest)


def record_error(outbox: Outbox, lane: str, error: BackendError) -> None:
    """A rate limit covers all of a client's requests, so its pause holds for both lanes."""
    shared = error.cause == "busy" and error.status == 429
    for affected in (SEND, RECALL) if shared else (lane,):
        Backoff(outbox, affected).fail(error)
