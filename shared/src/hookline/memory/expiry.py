"""Deletes tool calls once they are old. Prompts, answers and notes stay."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .store import Store

_DAY = 86400
_CONTEXT_DAYS = 90
_BATCH = 200


def expire(store: Store, tool_days: int, seconds: float) -> None:
    """Delete old tool calls for about `seconds`. What is left waits for the next time."""
    deadline = time.monotonic() + seconds
    old = f"SELECT slot FROM records WHERE role = 'tool' AND stored < ? LIMIT {_BATCH}"
    while rows := store.db.execute(old, (time.time() - tool_days * _DAY,)).fetchall():
        with store.transaction():
            store.remove(slot for (slot,) in rows)
        if time.monotonic() > deadline:
            return
    stale = time.time() - _CONTEXT_DAYS * _DAY
    if store.number("SELECT 1 FROM context WHERE added < ? LIMIT 1", stale):
        store.db.execute("DELETE FROM context WHERE added < ?", (stale,))
