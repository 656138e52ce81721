"""Notes that are saved on purpose. They never expire."""

from __future__ import annotations

import json

from ..core.errors import HooklineError
from .keeping import keep
from .records import NOTE, Record, now
from .text import clean, text_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .profile import Profile
    from .records import Session
    from .store import Store

LONGEST_NOTE = 20_000
# The session of notes that are saved outside Codex.
NO_SESSION = "notes"

_ACCEPTED = "Noted. It is stored when this turn ends"


def make_note(session: Session, text: str, details: dict[str, Any] | None = None) -> Record:
    """The id comes from the text, so saving the same note again adds nothing."""
    if not text.strip():
        raise HooklineError("The note is empty; give it some text.")
    if len(text) > LONGEST_NOTE or len(text := clean(text).strip()) > LONGEST_NOTE:
        raise HooklineError(
            f"A note holds at most {LONGEST_NOTE:,} characters; shorten or split it."
        )
    id = text_hash(f"{session.project}\n{text}")
    who = session.project, session.author, session.branch
    return Record(id, session.id, now(), NOTE, text, *who, details=details)


def save_note(
    store: Store, profile: Profile, session: Session, note: Record, *, offline: bool = False
) -> str:
    """Store and queue the note, and return a line that says so.

    Codex's sandbox is `offline`, and may hide the backend's key. The next hook queues the note.
    """
    from ..core.redaction import MASK

    backend = None if offline else profile.backend()
    # No rollout holds a copy to read again after a power cut.
    store.db.execute("PRAGMA synchronous = FULL")
    with store.transaction():
        keep(store, profile, backend, session, [note], undecided=offline)
    if not store.slot_of(note.project, note.id):
        raise HooklineError("The note was not saved: the clock is behind the last `forget`.")
    if backend:
        backend.deliver(store, "save")
    return f"Saved note {note.id}." + (" Secrets in it are masked." if MASK in note.text else "")


def hand_over(note: Record) -> str:
    """What `save` prints in the sandbox, for the next capture to find in the rollout."""
    return f"{_ACCEPTED}: {json.dumps(note.text)}"


def notes_in_output(output: str) -> list[str]:
    """The notes that were handed over."""
    texts = []
    for part in output.split(_ACCEPTED)[1:]:
        try:
            texts.append(str(json.JSONDecoder().raw_decode(part[part.index('"') :])[0]))
        except ValueError:
            continue
    return texts
