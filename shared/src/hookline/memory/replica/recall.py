"""Asks a backend while a prompt waits: for 1.5 s at most, and not at all while it is failing."""

from __future__ import annotations

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar

from ...core import log
from ..model import Session
from ..profile import RemoteHit
from ..store import Store
from .backend import Replica
from .backoff import RECALL, Backoff, record_error
from .errors import BackendError, ServerError

if TYPE_CHECKING:
    from .api import Api, Found

Answer = TypeVar("Answer")

DEADLINE = 1.5
# The most time for importing httpx, which on a busy machine is slow and not the backend's fault.
_LOADING = 2.5


def search(
    replica: Replica, store: Store, session: Session, query: str, limit: int
) -> Callable[[], Sequence[RemoteHit]]:
    if not query.strip():
        return tuple
    label = replica.label(session)
    wait = _ask(replica, store, lambda api: api.search(session, label, query, limit))

    def hits() -> list[RemoteHit]:
        traced = (_trace(store, session, found) for found in wait() or ())
        return [hit for hit in traced if hit]

    return hits


def summary(replica: Replica, store: Store, session: Session) -> str:
    forgotten = "SELECT 1 FROM deliveries WHERE forgotten AND project = ? AND package = ?"
    if store.scalar(forgotten, session.project, replica.outbox(store).package):
        return ""  # A summary has no ids by which to leave those records out.
    label = replica.label(session)
    return _ask(replica, store, lambda api: api.summary(session, label))() or ""


def _ask(
    replica: Replica, store: Store, question: Callable[[Api], Answer]
) -> Callable[[], Answer | None]:
    """Start a request in a thread. The function that is returned waits for its answer."""
    outbox = replica.outbox(store)
    if Backoff(outbox, RECALL).remaining:
        return lambda: None
    request = _Request(replica, question)

    def wait() -> Answer | None:
        outcome = request.outcome()
        try:
            if isinstance(outcome, BackendError):
                record_error(outbox, RECALL, outcome)
            else:
                Backoff(outbox, RECALL).clear()
        except sqlite3.OperationalError:
            pass  # The store is busy, and the local hits still stand.
        return None if isinstance(outcome, BackendError) else outcome

    return wait


class _Request(Generic[Answer]):
    """Runs in a thread that is left behind if it is late."""

    def __init__(self, replica: Replica, question: Callable[[Api], Answer]) -> None:
        self._replica = replica
        self._question = question
        self._outcome: Answer | BackendError = ServerError(
            f"{replica.place} did not answer in {DEADLINE} s."
        )
        self._deadline = time.monotonic() + _LOADING + DEADLINE
        self._loaded, self._done = threading.Event(), threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def outcome(self) -> Answer | BackendError:
        for event in (self._loaded, self._done):
            event.wait(max(0, self._deadline - time.monotonic()))
        return self._outcome

    def _run(self) -> None:
        try:
            with self._replica.connect(DEADLINE) as api:
                self._deadline = min(self._deadline, time.monotonic() + DEADLINE)
                self._loaded.set()
                self._outcome = self._question(api)
        except BackendError as error:
            self._outcome = error
        except Exception as error:  # The thread's entry point: recall fails open, on local hits.
            summary = log.exception(self._replica.integration.name, "asking the backend", error)
            self._outcome = ServerError(summary)
        finally:
            self._loaded.set()
            self._done.set()


def _trace(store: Store, session: Session, found: Found) -> RemoteHit | None:
    """Follow a hit back to the records that it came from, where this store sent them."""
    origins = store.db.execute(
        "SELECT project, id, forgotten FROM deliveries"
        " WHERE mark IN (SELECT value FROM json_each(?))",
        (json.dumps([*found.marks]),),
    ).fetchall()
    if any(forgotten for _, _, forgotten in origins):
        return None
    rowids = [store.rowid_of(session.project, id) for _, id, _ in origins]
    local = list(store.fetch(rowids).values())
    for record in local:
        if found.copy or found.record.text in record.text:
            return RemoteHit(record, sure=found.sure)
    if any(record.session == session.id for record in local):
        return None  # The model has the words that this was drawn from.
    return RemoteHit(found.record, sure=found.sure)
