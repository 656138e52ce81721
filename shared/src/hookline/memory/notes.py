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

_ACCEPTED = "Noted. It is stored when this turn ends, unless the session is ephemeral: "
_SAVED = "Saved note "


def make_note(session: Session, text: str, details: dict[str, Any] | None = None) -> Record:
    """The id comes from the text, so saving the same note again adds nothing."""
    if not text.strip():
        raise HooklineError("The note is empty; give it some text.")
    if len(text) > LONGEST_NOTE:
        raise HooklineError(
            f"A note holds at most {LONGEST_NOTE:,} characters; shorten or split it."
        )
    text = clean(text).strip()
    id = text_hash(f"{session.project}\n{text}")
    who = session.project, session.author, session.branch
    return Record(id, session.id, now(), NOTE, text, *who, details=details)


def save_note(store: Store, profile: Profile, session: Session, note: Record) -> str:
    """Store and queue the note, and return a line that says so."""
    backend = profile.backend()
    # No rollout holds a copy to read again after a power cut.
    store.db.execute("PRAGMA synchronous = FULL")
    with store.transaction():
        keep(store, profile, backend, session, [note])
    if backend:
        backend.deliver(store, "save")
    return f"{_SAVED}{note.id}."


def hand_over(note: Record) -> str:
    """What `save` prints in the sandbox, for the next capture to find in the rollout."""
    return _ACCEPTED + json.dumps(note.text, ensure_ascii=False)


def notes_in_output(output: str) -> list[str] | None:
    """The notes that were handed over, or None if the output does not tell what `save` did."""
    texts = []
    for part in output.split(_ACCEPTED)[1:]:
        try:
            text, _ = json.JSONDecoder().raw_decode(part)
        except ValueError:
            return None
        texts.append(str(text))
    return texts if texts or _SAVED in output else None
