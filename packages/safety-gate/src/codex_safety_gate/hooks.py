"""The events that both the checkpoints and the knowledge base act on."""

from __future__ import annotations

from .checkpoints import hooks as checkpoints
from .knowledge import hooks as knowledge
from .knowledge import sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._hookline.core.events import PostToolUse, SessionEnd, SessionStart
    from ._hookline.core.replies import Context


def on_session_start(event: SessionStart) -> Context | None:
    checkpoints.end_abandoned(event, [session for session, _ in sessions.abandoned(event)])
    return knowledge.on_session_start(event)


def on_edit(event: PostToolUse) -> Context | None:
    try:
        return checkpoints.after_call(event)
    finally:
        knowledge.on_edit(event)


def on_session_end(event: SessionEnd) -> None:
    # What is cut off by Codex's three seconds is finished by the next session.
    checkpoints.on_session_end(event)
    knowledge.on_session_end(event)
