"""The one way in for turns and notes: into the store and the outbox together."""

from __future__ import annotations

import json
from itertools import groupby

from ...core.errors import HooklineError
from ..model import EVERYWHERE, NOTE, Record, Session, now
from ..store.captures import LOCAL, QUEUED, UNDECIDED, Claims
from ..text import clean, digest, text_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from ..profile import Backend, Profile
    from ..store import Store

_BATCH = 500

LONGEST_NOTE = 20_000
# The session of notes that are saved outside Codex.
NO_SESSION = "notes"

_ACCEPTED = "Noted. It is stored when this turn ends"
_PINNED, _PINNED_EVERYWHERE = " (pinned)", " (pinned for all projects)"


def store_and_enqueue(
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
        rowid, is_new = store.add(record)
        # A global pin is no part of the project, and goes to none of its backends.
        if record.project != EVERYWHERE and Claims(store, profile.name).add(rowid, state):
            captured.append(record)
            if profile.captures_tools and not is_new:
                # The other package stored it first, ahead of the tool calls that it leaves out.
                store.move_to_end(rowid)
    if backend and captured:
        _queue(store, profile.name, backend, session, captured)
    return len(captured)


def _reuse_stored_id(store: Store, note: Record) -> None:
    """A note may be stored or forgotten under another id: version 1's, or a former project's."""
    if stored := store.note_id(note.project, note.text):
        note.id = stored
    elif store.has_tombstone(note.project, version_1 := digest(f"{note.project}\n{note.text}")):
        note.id = version_1


def announce(store: Store, package: str, backend: Backend, session: Session) -> None:
    """Tell the backend of the session, unless it knows already. Call in a transaction."""
    if Claims(store, package).announce(session):
        backend.open_session(store, session)


def announce_end(store: Store, package: str, backend: Backend, session: Session) -> None:
    """Tell the backend that a session which it knows as open has ended. Call in a transaction."""
    if Claims(store, package).announce_end(session):
        backend.close_session(store, session)


def settle_undecided(store: Store, profile: Profile, backend: Backend | None, project: str) -> None:
    """Treat what was captured in doubt as the settings say, now that they can be read again."""
    claims = Claims(store, profile.name)
    if not (undecided := claims.in_state(project, UNDECIDED)) or profile.doubt():
        return
    options = profile.options()
    with store.transaction():
        for rowid, record in store.fetch(undecided).items():
            is_wanted = options.capture and (options.subagents or "subagent" not in record.details)
            if record.role != NOTE and not is_wanted:
                claims.withdraw(rowid)
            elif backend is None:
                claims.change(rowid, UNDECIDED, LOCAL)
    if backend:
        queue_history(store, profile.name, backend, project, UNDECIDED)


def queue_history(
    store: Store, package: str, backend: Backend, project: str, state: int = LOCAL
) -> None:
    """Queue what the package captured or imported in a project while it had no backend."""
    claims = Claims(store, package)
    unqueued = claims.in_state(project, state)
    for start in range(0, len(unqueued), _BATCH):
        with store.transaction():
            batch = [r for r in unqueued[start : start + _BATCH] if claims.change(r, state, QUEUED)]
            for _, run in groupby(map(store.fetch(batch).__getitem__, batch), lambda r: r.session):
                records = list(run)
                _queue(store, package, backend, store.session_of(records[0]), records)
    with store.transaction():
        for session in claims.unannounced_ends(project):
            announce_end(store, package, backend, session)


def _queue(
    store: Store, package: str, backend: Backend, session: Session, records: Sequence[Record]
) -> None:
    announce(store, package, backend, session)
    backend.queue(store, session, records)


def make_note(session: Session, text: str, details: dict[str, Any] | None = None) -> Record:
    if not text.strip():
        raise HooklineError("The note is empty; give it some text.")
    if len(text) > LONGEST_NOTE or len(text := clean(text).strip()) > LONGEST_NOTE:
        raise HooklineError(
            f"A note holds at most {LONGEST_NOTE:,} characters; shorten or split it."
        )
    return note_record(session, text, details)


def note_record(session: Session, text: str, details: dict[str, Any] | None = None) -> Record:
    """The id comes from the redacted text, so saving the same note again adds nothing."""
    id = text_hash(f"{session.project}\n{text}")
    who = session.project, session.author, session.branch
    return Record(id, session.id, now(), NOTE, text, *who, details=details)


def save_note(
    store: Store, profile: Profile, session: Session, note: Record, *, offline: bool = False
) -> str:
    """Store and queue the note, and return a line that says so.

    Codex's sandbox is `offline`, and may hide the backend's key. The next hook queues the note.
    """
    from ...core.redaction import MASK

    backend = None if offline else profile.backend()
    store.make_durable()
    with store.transaction():
        store_and_enqueue(store, profile, backend, session, [note], undecided=offline)
    if not store.rowid_of(note.project, note.id):
        raise HooklineError("The note was not saved: the clock is behind the last `forget`.")
    if backend:
        backend.deliver(store, "save")
    return f"Saved note {note.id}." + (" Secrets in it are masked." if MASK in note.text else "")


def for_all_projects(note: Record) -> Record:
    note.project, note.session, note.branch = EVERYWHERE, NO_SESSION, ""
    note.id = text_hash(f"{EVERYWHERE}\n{note.text}")
    return note


def hand_over(note: Record, *, pin: bool = False) -> str:
    """What `save` prints in the sandbox, for the next capture to find in the rollout."""
    ending = _PINNED_EVERYWHERE if note.project == EVERYWHERE else _PINNED * pin
    return f"{_ACCEPTED}: {json.dumps(note.text)}{ending}"


def notes_in_output(output: str) -> Iterator[tuple[str, bool, bool]]:
    """The notes that were handed over, whether each is pinned, and whether for all projects."""
    for part in output.split(_ACCEPTED)[1:]:
        try:
            text, end = json.JSONDecoder().raw_decode(part, part.index('"'))
        except ValueError:
            continue
        is_global = part.startswith(_PINNED_EVERYWHERE, end)
        yield text, is_global or part.startswith(_PINNED, end), is_global
