"""The one way in for what a package captures: into the store and its outbox together."""

from __future__ import annotations

from . import slots
from .records import NOTE, Session
from .text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from .backend import Backend
    from .profile import Profile
    from .records import Record
    from .store import Store

_BATCH = 500


def keep(
    store: Store,
    profile: Profile,
    backend: Backend | None,
    session: Session,
    records: Iterable[Record],
) -> int:
    """Store and queue what is new to this package, and count it. Call in a transaction."""
    store.add_session(session.project, session.id, session.root)
    captured = []
    for record in records:
        if record.role == NOTE:
            _reuse_stored_id(store, record)
        if store.is_forgotten(record):
            continue
        slot, is_new = store.add(record)
        claim = "INSERT OR IGNORE INTO captures VALUES (?, ?, ?)"
        if store.db.execute(claim, (slot, profile.name, backend is not None)).rowcount:
            captured.append(record)
            if profile.captures_tools and not is_new:
                # The other package stored it first, ahead of the tool calls that it leaves out.
                store.move_to_end(slot)
    if backend and captured:
        _queue(store, profile.name, backend, session, captured)
    return len(captured)


def _reuse_stored_id(store: Store, note: Record) -> None:
    """A note may be stored or forgotten under another id: version 1's, or a former project's."""
    notes = slots.lane_range(store.project_number(note.project), slots.NOTES)
    version_1 = digest(f"{note.project}\n{note.text}")
    known = (
        "SELECT id FROM records WHERE slot BETWEEN ? AND ? AND text = ?"
        " UNION ALL SELECT key FROM forgotten WHERE project = ? AND key = ?"
    )
    if row := store.db.execute(known, (*notes, note.text, note.project, version_1)).fetchone():
        note.id = row[0]


def announce(store: Store, package: str, backend: Backend, session: Session) -> None:
    """Tell the backend of the session, unless it knows already. Call in a transaction."""
    claim = "INSERT OR IGNORE INTO announced VALUES (?, ?, 1)"
    if store.db.execute(claim, (package, session.id)).rowcount:
        backend.open_session(store, session)
    else:
        _set_open(store, package, session, True)


def announce_end(store: Store, package: str, backend: Backend, session: Session) -> None:
    """Tell the backend that a session which it knows as open has ended. Call in a transaction."""
    if _set_open(store, package, session, False):
        backend.close_session(store, session)


def _set_open(store: Store, package: str, session: Session, is_open: bool) -> bool:
    change = "UPDATE announced SET open = ? WHERE package = ? AND session = ? AND open != ?"
    return store.db.execute(change, (is_open, package, session.id, is_open)).rowcount > 0


def count_unqueued(store: Store, package: str) -> int:
    return store.number("SELECT count(*) FROM captures WHERE package = ? AND NOT queued", package)


def queue_history(store: Store, package: str, backend: Backend) -> int:
    """Queue what the package captured or imported while it had no backend, and count it."""
    from itertools import groupby

    unqueued = (
        "arrival > ? AND EXISTS (SELECT 1 FROM captures"
        " WHERE captures.slot = records.slot AND package = ? AND NOT queued)"
        f" ORDER BY arrival LIMIT {_BATCH}"
    )
    count = reached = 0
    while True:
        with store.transaction():
            batch = dict(store.select(unqueued, reached, package))
            if not batch:
                _announce_past_ends(store, package, backend)
                return count
            for _, run in groupby(batch.values(), lambda record: (record.project, record.session)):
                records = list(run)
                _queue(store, package, backend, store.session_of(records[0]), records)
            store.db.executemany(
                "UPDATE captures SET queued = 1 WHERE slot = ? AND package = ?",
                [(slot, package) for slot in batch],
            )
            reached = store.number("SELECT arrival FROM records WHERE slot = ?", [*batch][-1])
            count += len(batch)


def _announce_past_ends(store: Store, package: str, backend: Backend) -> None:
    ended = store.db.execute(
        "SELECT id, project, root FROM sessions JOIN announced ON session = id"
        " WHERE package = ? AND open AND ended IS NOT NULL",
        (package,),
    )
    for row in ended.fetchall():
        announce_end(store, package, backend, Session(*row))


def _queue(
    store: Store, package: str, backend: Backend, session: Session, records: Sequence[Record]
) -> None:
    announce(store, package, backend, session)
    backend.queue(store, session, records)
