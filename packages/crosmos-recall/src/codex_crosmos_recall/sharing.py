"""Since when a session has been shared with the user's organisation.

A turn may be read long after it was said: when a session is resumed, after a kill, or once broken
settings are mended. The visibility in force by then must not publish it. So each hook notes
whether its session is shared, and only what is said from then on is.
"""

import time

from ._hookline.core.marks import Marks
from .settings import NAME

_SHARED = "shared"


def note_visibility(session: str, visibility: str) -> None:
    try:
        if visibility == "org":
            _marks(session).first(_SHARED)
        else:
            _marks(session).discard(_SHARED)
    except OSError:
        return  # Without a mark the session stays private, and is still captured.


def was_shared_at(session: str, moment: float) -> bool:
    age = _marks(session).age(_SHARED)
    return age is not None and time.time() - age <= moment


def _marks(session: str) -> Marks:
    return Marks(NAME, f"visibility {session}")
