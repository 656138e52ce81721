"""The side of a backend that hooks see. Nothing here waits for the network, except recall."""

from __future__ import annotations

import os

from ...core import dirs, files, jobs
from ...core.sqlite import Lock
from ..profile import Backend
from ..store import FOLDER
from . import JOB
from .backoff import RECALL, SEND, Backoff
from .outbox import END, READY, RECORD, START, Outbox

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from ...core.integration import Integration
    from ..model import Record, Session
    from ..profile import RemoteHit
    from ..store import Store
    from .api import Api

# A worker waits this long for a backend that takes nothing. Then it is up to the next hook.
WORKER_TIMEOUT = 90
_LONG_OUTAGE = 3600


class Replica(Backend):
    """A package's subclass adds `connect`, and may change what is queued.

    `place` names the backend to the user. `target` tells it from every other one that the same
    user might set up. Neither holds a secret.
    """

    def __init__(self, integration: Integration, place: str, target: str) -> None:
        self.integration = integration
        self.place = place
        self.target = target
        self.capped = True

    def connect(self, timeout: float) -> Api:
        """Import the wire code and make a client. No capture calls this."""
        raise NotImplementedError

    def label(self, session: Session) -> str:
        """The backend's name for the session's project."""
        raise NotImplementedError

    def outbox(self, store: Store, project: str | None = None) -> Outbox:
        return Outbox(store, self.integration.name, self.target, project)

    def lock(self, purpose: str) -> Lock:
        name = files.fingerprint(f"{self.integration.name} {self.target} {purpose}")
        return Lock(os.path.join(dirs.data_dir(FOLDER), "locks", name))

    def open_session(self, store: Store, session: Session) -> None:
        self.outbox(store).add(START, session, self.label(session))

    def queue(self, store: Store, session: Session, records: Sequence[Record]) -> None:
        outbox, label = self.outbox(store), self.label(session)
        for record in records:
            self.add(outbox, session, label, record)
        # Records come after the end when a hook ran out of time, and with `sync --all`.
        if store.has_ended(session):
            self.close_session(store, session)

    def add(self, outbox: Outbox, session: Session, label: str, record: Record) -> None:
        self.put(outbox, RECORD, session, label, record)

    def put(
        self,
        outbox: Outbox,
        kind: str,
        session: Session,
        label: str,
        record: Record,
        *,
        state: str = READY,
        weight: int = 0,
    ) -> None:
        number = outbox.add(kind, session, label, record, state=state, weight=weight)
        if self.capped:
            outbox.enforce_cap(number)

    def close_session(self, store: Store, session: Session) -> None:
        outbox = self.outbox(store)
        outbox.withdraw(END, session)
        outbox.add(END, session, self.label(session))

    def deliver(self, store: Store, trigger: str) -> None:
        if needs_worker(self.outbox(store)) and not self.lock("worker").is_held():
            jobs.start(self.integration, JOB)

    def search(
        self, store: Store, session: Session, query: str, limit: int
    ) -> Callable[[], Sequence[RemoteHit]]:
        from .recall import search

        return search(self, store, session, query, limit)

    def opening_context(self, store: Store, session: Session) -> str:
        from .recall import summary

        return summary(self, store, session)

    def warning(self, store: Store) -> str:
        outbox, status = self.outbox(store), f"`{self.integration.command} status`"
        sending = Backoff(outbox, SEND)
        for backoff in (sending, Backoff(outbox, RECALL)):
            if backoff.cause == "blocked":
                return f"{backoff.message} Memories are kept on this machine meanwhile."
        if sending.cause == "down" and sending.until - sending.since > _LONG_OUTAGE:
            return f"{self.place} has taken nothing for over an hour; see {status}."
        return ""


def needs_worker(outbox: Outbox, timeout: float = WORKER_TIMEOUT) -> bool:
    """Whether something is due, or will be within `timeout` seconds."""
    if not outbox.has_ready():
        return False
    backoff = Backoff(outbox, SEND)
    return backoff.remaining <= (0 if backoff.cause == "blocked" else timeout)
