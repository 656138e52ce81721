"""Deletes tool calls once they are old. Prompts, answers and notes stay."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .profile import Options, Profile
    from .store import Store

_DAY = 86400
_CONTEXT_DAYS = 90
_BATCH = 200


def expire(store: Store, profile: Profile, options: Options, seconds: float) -> bool:
    """Delete for about `seconds`, and say whether that was enough."""
    deadline = time.monotonic() + seconds
    oldest = time.time() - _tool_days(store, profile, options) * _DAY
    old = f"SELECT slot FROM records WHERE role = 'tool' AND stored < ? LIMIT {_BATCH}"
    while rows := store.db.execute(old, (oldest,)).fetchall():
        with store.transaction():
            store.remove(slot for (slot,) in rows)
        if time.monotonic() > deadline:
            return False
    stale = time.time() - _CONTEXT_DAYS * _DAY
    if store.number("SELECT 1 FROM context WHERE added < ? LIMIT 1", stale):
        store.db.execute("DELETE FROM context WHERE added < ?", (stale,))
    return True


def _tool_days(store: Store, profile: Profile, options: Options) -> int:
    """The package that captures tool calls has the setting, and the other one follows it."""
    row = store.db.execute("SELECT value FROM settings WHERE key = 'tool_days'").fetchone()
    if row and not profile.captures_tools:
        return int(row[0])
    if profile.captures_tools and row != (options.tool_days,):
        store.db.execute("REPLACE INTO settings VALUES ('tool_days', ?)", (options.tool_days,))
    return options.tool_days
