"""The handler for every event of a memory package."""

from __future__ import annotations

from ..core.events import PostToolUse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.events import Event
    from ..core.replies import Context
    from .profile import Profile


def handle(profile: Profile, event: Event) -> Context | None:
    backend = profile.backend()
    if isinstance(event, PostToolUse) and backend is None:
        return None  # Nobody waits for the call, and Stop reads it with the rest of the turn.

    from .exclusion import is_excluded

    if is_excluded(event.project):
        return None

    from .visit import visit

    return visit(profile, backend, event)
