"""Notes that the user has pinned, to be told at the start of every session."""

from __future__ import annotations

import time

from ..model import EVERYWHERE, NOTE
from ..text import fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..model import Record
    from . import Store

# Together they stay under Codex's limit for a hook's context.
MAX_BYTES = 400
_MAX_IN_PROJECT = 10
_MAX_EVERYWHERE = 5
# A removed pin is remembered, since the rollout that made it may be read again.
_NEW, _SHOWN, _REMOVED = "new", "shown", "removed"


def pinned(store: Store, project: str) -> list[Record]:
    """The pins that hold in a project: the global ones first, and then oldest first."""
    return _notes(store, project, (_NEW, _SHOWN))


def obstacle(store: Store, note: Record) -> str:
    """Why the note cannot be pinned, if so."""
    if len(note.text.encode()) > MAX_BYTES:
        return f"A pin holds at most {MAX_BYTES} bytes; shorten it."
    others = [pin for pin in pinned(store, note.project) if pin.text != note.text]
    most = _MAX_EVERYWHERE if note.project == EVERYWHERE else _MAX_IN_PROJECT
    if sum(pin.project == note.project for pin in others) >= most:
        return f"There are {most} such pins already; see `pins` and `pins remove ID`."
    return ""


def pin(store: Store, note: Record, *, is_shown: bool) -> None:
    store.db.execute(
        "INSERT INTO pins VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET time = excluded.time,"
        " fingerprint = excluded.fingerprint, state = excluded.state WHERE excluded.time > time",
        (note.id, note.moment, fingerprint(note.text), _SHOWN if is_shown else _NEW),
    )


def unpin(store: Store, ids: list[str]) -> None:
    change = "UPDATE pins SET state = ?, time = ? WHERE id = ?"
    store.db.executemany(change, [(_REMOVED, time.time(), id) for id in ids])


def take_new(store: Store, project: str) -> list[Record]:
    """The pins that the user has not been shown. Of two callers at once, one gets each."""
    change = "UPDATE pins SET state = ? WHERE id = ? AND state = ?"
    new = _notes(store, project, (_NEW,))
    return [note for note in new if store.db.execute(change, (_SHOWN, note.id, _NEW)).rowcount]


def _notes(store: Store, project: str, states: tuple[str, ...]) -> list[Record]:
    if store.read_only and store.version("store") < 2:
        return []
    rows = store.db.execute("SELECT id, fingerprint, state FROM pins ORDER BY time").fetchall()
    found = (
        (store.get(place, id), key)
        for place in dict.fromkeys((EVERYWHERE, project))
        for id, key, state in rows
        if state in states
    )
    return [
        note for note, key in found if note and note.role == NOTE and fingerprint(note.text) == key
    ]
