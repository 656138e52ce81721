"""The detached process that delivers. It ends by itself, when idle or when nothing gets through."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from ...core.project import find_project
from ..profile import Profile
from ..store import Store, store_path
from .backend import WORKER_TIMEOUT, Replica, needs_worker
from .backoff import SEND, Backoff, record_error
from .errors import BackendError

if TYPE_CHECKING:
    from .api import Api

# Tool calls come in bursts, and one worker for a burst costs less than one for each call.
_LINGER = 3
_POLL = 0.2
_KEEP_COUNTERS = 90 * 24 * 3600


def work(profile: Profile) -> None:
    replica = profile.backend()
    if not isinstance(replica, Replica):
        return
    lock = replica.lock("worker")
    # The timeout outlasts a hook's probe of the lock, and is too short to queue up workers.
    while lock.acquire(0.1):
        try:
            idle = _Worker(profile, replica).run()
        finally:
            lock.release()
        # A hook that found the lock held a moment ago has left its items to this process.
        if not idle or not _is_due(replica):
            return


class _Worker:
    def __init__(self, profile: Profile, replica: Replica) -> None:
        self._profile = profile
        self._replica = replica
        self._api: Api | None = None
        self._last_progress = time.monotonic()

    def run(self) -> bool:
        """Deliver for as long as that makes sense. Says whether the outbox ended up empty."""
        self._prepare()
        try:
            while self._is_wanted():
                with Store() as store:
                    if (idle := self._tick(store)) is not None:
                        return idle
                time.sleep(_POLL)
            return False
        finally:
            if self._api:
                self._api.client.close()

    def _prepare(self) -> None:
        with Store() as store:
            outbox = self._replica.outbox(store)
            with store.transaction():
                # This session's settings are its project's now, unless the folder has gone.
                with suppress(FileNotFoundError):
                    outbox.adopt(find_project().id)
                if not outbox.counter(tidied := time.strftime("tidied on %Y-%m-%d")):
                    _tidy(store)
                    outbox.increase(tidied)

    def _is_wanted(self) -> bool:
        """The user may have purged the store or changed the backend in the meantime."""
        replica = self._profile.backend()
        same = isinstance(replica, Replica) and replica.target == self._replica.target
        return same and os.path.exists(store_path())

    def _tick(self, store: Store) -> bool | None:
        """None to go on, or else what `run` returns."""
        outbox = self._replica.outbox(store)
        waited = time.monotonic() - self._last_progress
        if not outbox.has_ready():
            return True if waited > _LINGER else None
        if not needs_worker(outbox, WORKER_TIMEOUT - waited):
            return False
        if not Backoff(outbox, SEND).remaining:
            self._send_what_is_due(store)
        return None

    def _send_what_is_due(self, store: Store) -> None:
        from .sending import TIMEOUT, Sender

        try:
            self._api = self._api or self._replica.connect(TIMEOUT)
        except BackendError as error:
            record_error(self._replica.outbox(store), SEND, error)
            return
        lock = self._replica.lock("sending")
        if not lock.acquire(0):
            return  # `sync` is at it.
        sender = Sender(self._replica, self._replica.outbox(store), self._api, paced=True)
        try:
            while self._is_wanted() and not _must_wait(self._replica, store) and sender.step():
                pass
        except BackendError:
            pass  # It is on record, and the next tick decides whether to wait for the retry.
        finally:
            lock.release()
        if sender.sent or sender.set_aside:
            self._last_progress = time.monotonic()


def _must_wait(replica: Replica, store: Store) -> bool:
    """A recall or `sync` may have met the rate limit since the last look."""
    return Backoff(replica.outbox(store), SEND).remaining > 0


def _is_due(replica: Replica) -> bool:
    if not os.path.exists(store_path()):
        return False
    with Store() as store:
        return needs_worker(replica.outbox(store))


def _tidy(store: Store) -> None:
    store.db.execute(
        "DELETE FROM deliveries WHERE NOT forgotten AND NOT EXISTS (SELECT 1 FROM records"
        " WHERE records.id = deliveries.id AND records.project = deliveries.project)"
    )
    long_ago = time.time() - _KEEP_COUNTERS
    store.db.execute(
        "DELETE FROM counters WHERE touched < ? AND name NOT LIKE 'total%'", [long_ago]
    )
    store.db.execute("DELETE FROM backoffs WHERE until < ?", [long_ago])
