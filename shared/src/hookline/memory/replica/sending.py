"""Empties the outbox in order. An item leaves it only once the backend has taken it."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ...core.project import recorded_project
from ..profile import is_excluded
from .api import Api
from .backend import Replica
from .backoff import SEND, Backoff, record_error
from .errors import BackendError, Paced, RejectedError, ServerError
from .outbox import LEFT_OUT, RECORD, Item, Outbox

TIMEOUT = 10

# An item that crashes a healthy server this often, for this many seconds, is set aside.
_CRASHES = 10
_CRASH_SPAN = 3600


class Sender:
    """The caller holds the replica's "sending" lock while it calls `step`."""

    def __init__(self, replica: Replica, outbox: Outbox, api: Api, *, paced: bool) -> None:
        self._replica = replica
        self._store = outbox.store
        self._api = api
        self._paced = paced
        self._outbox = outbox
        self._limit = api.batch_limit
        self.sent = 0
        self.set_aside = 0

    def step(self) -> bool:
        """Deal with one batch, and say if there was one. An error is recorded, then raised."""
        try:
            return self._step()
        except BackendError as error:
            record_error(self._outbox, SEND, error)
            raise

    def _step(self) -> bool:
        if self._paced and self._outbox.has_ready() and (wait := self._api.pace()):
            raise Paced("Resting, to leave part of the rate limit for recall.", wait=wait)
        items, in_doubt = self._claim()
        if not items:
            return False
        if in_doubt:
            self._settle(items)
        elif is_excluded(recorded_project(items[0].session.project, items[0].session.root)):
            self._set_aside(items, "The project is excluded.")
        else:
            self._send(items)
        return True

    def _claim(self) -> tuple[Sequence[Item], bool]:
        """Mark the next batch before it is sent, so that a crash leaves it known to be in doubt."""
        with self._store.transaction():
            items = self._outbox.ready(self._api.batch_limit)
            if not items:
                return (), False
            if items[0].batch:
                return [item for item in items if item.batch == items[0].batch], True
            fresh = [item for item in items[: self._limit] if not item.batch]
            batch = self._api.batch(fresh)
            self._outbox.mark(batch, os.urandom(12).hex())
            return batch, False

    def _settle(self, items: Sequence[Item]) -> None:
        """Ask whether a batch arrived. If not, the next step sends it afresh."""
        try:
            remote = self._api.find(items, self._outbox)
        except BackendError as error:
            if not _cannot_tell(error):
                raise
            remote = None
        if remote is None:
            self._unmark(items)
        else:
            self._finish(items, remote)

    def _send(self, items: Sequence[Item]) -> None:
        try:
            remote = self._api.send(items, self._outbox)
        except RejectedError as error:
            self._bisect(items, str(error))
        except BackendError as error:
            if not error.in_doubt:
                self._unmark(items)
            if not self._crashes_the_server(items, error):
                raise
            self._bisect(items, str(error))
        else:
            self._finish(items, remote)

    def _crashes_the_server(self, items: Sequence[Item], error: BackendError) -> bool:
        if not isinstance(error, ServerError) or error.status != 500:
            return False
        with self._store.transaction():
            crashes, seconds = self._outbox.note_crash(items)
        return crashes >= _CRASHES and seconds >= _CRASH_SPAN and bool(self._api.check())

    def _bisect(self, items: Sequence[Item], reason: str) -> None:
        """Halve a refused batch until the item at fault stands alone."""
        if len(items) == 1:
            self._set_aside(items, reason)
        else:
            self._limit = len(items) // 2
            self._unmark(items)

    def _set_aside(self, items: Sequence[Item], reason: str) -> None:
        with self._store.transaction():
            self._outbox.mark(items, "")
            self._outbox.set_aside(items, reason)
        self.set_aside += len(items)
        self._limit = self._api.batch_limit

    def _unmark(self, items: Sequence[Item]) -> None:
        with self._store.transaction():
            self._outbox.mark(items, "")

    def _finish(self, items: Sequence[Item], remote: str | None) -> None:
        with self._store.transaction():
            self._outbox.remove(items)
            if remote is None:
                self._outbox.increase(LEFT_OUT, len(items))
                return
            for item in items:
                if item.kind == RECORD:
                    self._note_delivery(item, remote)
            self._outbox.increase(f"total sent to {self._outbox.target}", len(items))
            Backoff(self._outbox, SEND).clear()
        self.sent += len(items)

    def _note_delivery(self, item: Item, remote: str) -> None:
        record = item.record
        self._store.db.execute(
            "REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                *(item.session.project, record.id, self._outbox.package, self._replica.place),
                self._api.mark(record, remote),
                remote,
                self._store.is_forgotten(record),  # forgotten while the request was under way
            ),
        )


def _cannot_tell(error: BackendError) -> bool:
    """Whether the backend lacks the route for asking. A duplicate then beats a loss."""
    return isinstance(error, RejectedError) or error.status in (403, 404, 405, 501)
