"""The handler for every event of a memory package."""

from __future__ import annotations

import sys

from ..core import known_secrets
from ..core.events import PostToolUse, UserPromptSubmit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..core.events import Event
    from ..core.replies import Context
    from .profile import Profile

# Long enough for the server to answer first, and for parallel calls to share one reading.
_DELAY = 0.05
_waiting: set[str | None] = set()


def handle(profile: Profile, event: Event) -> Context | None:
    if isinstance(event, PostToolUse):
        if profile.backend() is None:
            return None  # Nobody waits for the call, and Stop reads it with the rest of the turn.
        if _is_in_server():
            _handle_soon(profile, event)
            return None
    return _handle_now(profile, event)


def _handle_now(profile: Profile, event: Event) -> Context | None:
    from .exclusion import skips

    if skips(event):
        return None

    from .visit import visit

    if isinstance(event, UserPromptSubmit):  # Capture learns the rest as it reads the rollout.
        known_secrets.learn_from(event)
    return visit(profile, profile.backend(), event)


def _is_in_server() -> bool:
    """The MCP server answers each call in a thread. A command hook has none."""
    threading = sys.modules.get("threading")
    return threading is not None and threading.current_thread() is not threading.main_thread()


def _handle_soon(profile: Profile, event: PostToolUse) -> None:
    """Let Codex go on. Should the server end first, the call is still in the rollout."""
    import threading

    def run() -> None:
        _waiting.discard(event.transcript_path)
        try:
            _handle_now(profile, event)
        except Exception as fault:  # Fails open, as the hook would have.
            from ..core import log

            log.exception(profile.name, "PostToolUse hook", fault)

    if event.transcript_path not in _waiting:
        _waiting.add(event.transcript_path)
        threading.Timer(_DELAY, run).start()
