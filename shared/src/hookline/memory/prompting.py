"""What the model is told before a prompt, and at the start of a session."""

from __future__ import annotations

from itertools import zip_longest

from .frame import frame, inert
from .injection import inject
from .origin import session_in
from .recall import Memory, Recall
from .terms import both_ends
from .text import clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.events import UserPromptSubmit
    from .backend import Backend
    from .context import ModelContext
    from .profile import Options, Profile
    from .records import Session
    from .store import Store

_SHORTEST_REMOTE_QUERY = 12  # bytes, so that four Chinese characters are enough
_RECENT_SESSIONS = 3
_OPENING_EXCERPT = 300
_BACKEND_SUMMARY = 3000


def recall_for_prompt(
    store: Store,
    profile: Profile,
    options: Options,
    backend: Backend | None,
    event: UserPromptSubmit,
    context: ModelContext,
) -> str:
    limit = options.recall_limit
    if options.recall_mode == "off" or limit == 0 or not event.prompt.strip():
        return ""
    prompt = both_ends(clean(event.prompt)).strip()
    session = session_in(event.project, event.session_id)
    wait = None
    if backend and _is_worth_a_request(prompt, options, event):
        wait = backend.search(store, session, prompt, limit)

    # What the other package injects for this same turn still counts towards the limit.
    turn = event.turn_id
    recall = Recall(store, session.project, prompt, lambda r: context.has(r, before_turn=turn))
    local = recall.local(limit)
    remote = recall.remote(wait(), session.id, limit) if wait else []
    memories = [each for pair in zip_longest(local, remote) for each in pair if each][:limit]
    profile.debug(session.id, f"recall: {len(local)} local and {len(remote)} remote memories")
    return inject(store, profile.name, session, turn, context, memories) if memories else ""


def _is_worth_a_request(prompt: str, options: Options, event: UserPromptSubmit) -> bool:
    if len(prompt.encode()) < _SHORTEST_REMOTE_QUERY:
        return False
    return options.recall_mode == "always" or event.marks.first(f"searched {prompt}")


def opening_context(
    store: Store, package: str, backend: Backend | None, session: Session, context: ModelContext
) -> str:
    """How the latest sessions began and ended, and the backend's own summary."""
    from .excerpts import excerpt
    from .sessions import recent_work

    memories = [
        Memory([(record, excerpt(record.text, {}, _OPENING_EXCERPT)) for record in ends], 1)
        for ends in recent_work(store, session.project, session.id, _RECENT_SESSIONS)
    ]
    if local := inject(store, package, session, "", context, memories):
        return local
    summary = backend.opening_context(store, session) if backend else ""
    return frame([f"- {inert(clean(summary, _BACKEND_SUMMARY))}"]) if summary.strip() else ""
