"""Deletes tool calls once they are old. Prompts, answers and notes stay."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .profile import Options, Profile
    from .store import Store

_DAY = 86400
_CONTEXT_DAYS = 90
_LONGEST_GAP_DAYS = 7
_NEVER = 100_000  # days
_BATCH = 200


def expire(store: Store, profile: Profile, options: Options, seconds: float) -> bool:
    """Delete for about `seconds`, and say whether that was enough."""
    deadline = time.monotonic() + seconds
    days = _tool_days(store, profile, options)
    _discount_clock_jump(store, min(days, _LONGEST_GAP_DAYS) * _DAY)
    oldest = time.time() - days * _DAY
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
    days = _NEVER if options.in_doubt else options.tool_days
    row = store.db.execute("SELECT value FROM settings WHERE key = 'tool_days'").fetchone()
    if row and not profile.captures_tools and not options.in_doubt:
        return int(row[0])
    if profile.captures_tools and row != (days,):
        store.db.execute("REPLACE INTO settings VALUES ('tool_days', ?)", (days,))
    return days


def _discount_clock_jump(store: Store, longest_gap: float) -> None:
    """A wrong clock cannot be told from a long absence, so neither makes a tool call older."""
    now = time.time()
    with store.transaction():
        last = store.number("SELECT value FROM settings WHERE key = 'clock'")
        shift = "UPDATE records SET stored = min(stored + ?, ?) WHERE role = 'tool' AND stored"
        if now - last > longest_gap:
            store.db.execute(f"{shift} <= ?", (now - last, now, last + longest_gap))
        elif last - now > longest_gap:
            store.db.execute(f"{shift} > ?", (now - last, now, now + longest_gap))
        store.db.execute("REPLACE INTO settings VALUES ('clock', ?)", (now,))
