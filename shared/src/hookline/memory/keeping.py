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
# The values of `captures.queued`. What is captured while the settings are in doubt is undecided.
LOCAL, QUEUED, UNDECIDED = range(3)


def keep(
    store: Store,
    profile: Profile,
    backend: Backend | None,
    session: Session,
    records: Iterable[Record],
    *,
    undecided: bool = False,
) -> int:
    """Store and queue what is new to this package, and count it. Call in a transaction."""
    store.add_session(session.project, session.id, session.root)
    captured = []
    state = QUEUED if backend else UNDECIDED if undecided or profile.doubt() else LOCAL
    for record in records:
        if record.role == NOTE:
            _reuse_stored_id(store, record)
        if store.is_forgotten(record):
            continue
        slot, is_new = store.add(record)
        claim = "INSERT OR IGNORE INTO captures VALUES (?, ?, ?)"
        if store.db.execute(claim, (slot, profile.name, state)).rowcount:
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


def settle_undecided(store: Store, profile: Profile, backend: Backend | None, project: str) -> None:
    """Treat what was captured in doubt as the settings say, now that they can be read again."""
    mine = f"package = ? AND queued = {UNDECIDED} AND slot BETWEEN ? AND ?"
    among = profile.name, *slots.project_range(store.project_number(project))
    if not store.number(f"SELECT 1 FROM captures WHERE {mine} LIMIT 1", *among) or profile.doubt():
        return
    options = profile.options()
    with store.transaction():
        unwanted = [
            slot
            for slot, record in store.select(
                f"slot IN (SELECT slot FROM captures WHERE {mine})", *among
            )
            if record.role != NOTE
            and not (options.capture and (options.subagents or "subagent" not in record.details))
        ]
        for slot in unwanted:
            claim = "DELETE FROM captures WHERE slot = ? AND package = ?"
            store.db.execute(claim, (slot, profile.name))
            if not store.number("SELECT 1 FROM captures WHERE slot = ?", slot):
                store.remove([slot])
        if backend is None:
            store.db.execute(f"UPDATE captures SET queued = {LOCAL} WHERE {mine}", among)
    if backend:
        queue_history(store, profile.name, backend, project, UNDECIDED)


def count_unqueued(store: Store, package: str, project: str) -> int:
    query = (
        "SELECT count(*) FROM captures WHERE slot BETWEEN ? AND ? AND package = ? AND queued != ?"
    )
    return store.number(query, *slots.project_range(store.project_number(project)), package, QUEUED)


def queue_history(
    store: Store, package: str, backend: Backend, project: str, state: int = LOCAL
) -> None:
    """Queue what the package captured or imported in a project while it had no backend."""
    from itertools import groupby

    unqueued = store.db.execute(
        "SELECT slot FROM records JOIN captures USING (slot)"
        " WHERE slot BETWEEN ? AND ? AND package = ? AND queued = ? ORDER BY arrival",
        (*slots.project_range(store.project_number(project)), package, state),
    ).fetchall()
    claim = f"UPDATE captures SET queued = {QUEUED} WHERE slot = ? AND package = ? AND queued = ?"
    for start in range(0, len(unqueued), _BATCH):
        with store.transaction():
            batch = [
                slot
                for (slot,) in unqueued[start : start + _BATCH]
                if store.db.execute(claim, (slot, package, state)).rowcount
            ]
            for _, run in groupby(map(store.fetch(batch).__getitem__, batch), lambda r: r.session):
                records = list(run)
                _queue(store, package, backend, store.session_of(records[0]), records)
    with store.transaction():
        ended = store.db.execute(
            "SELECT id, project, root FROM sessions JOIN announced ON session = id"
            " WHERE package = ? AND project = ? AND open AND ended IS NOT NULL",
            (package, project),
        )
        for row in ended.fetchall():
            announce_end(store, package, backend, Session(*row))


def _queue(
    store: Store, package: str, backend: Backend, session: Session, records: Sequence[Record]
) -> None:
    announce(store, package, backend, session)
    backend.queue(store, session, records)
