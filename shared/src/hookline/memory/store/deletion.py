"""Deletes records on request, and tool calls once they are old."""

from __future__ import annotations

import json
import time

from ..model import NOTE
from .pins import unpin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..model import Record
    from ..profile import Options, Profile
    from . import Store

_DAY = 86400
_CONTEXT_DAYS = 90
_LONGEST_GAP_DAYS = 7
_NEVER = 100_000  # days
_BATCH = 200


def erase(store: Store, project: str, records: list[Record], tombstones: list[str]) -> None:
    """Leave no word of the records in the file. Call in a transaction."""
    store.remove(store.rowid_of(project, record.id) for record in records)
    store.add_tombstones(project, tombstones)
    unpin(store, [record.id for record in records if record.role == NOTE])
    # The log of injections holds the text of backends' hits, which may be copies.
    with_text = "DELETE FROM injections WHERE project = ? AND hits LIKE '%\"text\":%'"
    store.db.execute(with_text, (project,))
    # Until its segments are merged, the index keeps the words of deleted rows.
    store.db.execute("INSERT INTO search (search) VALUES ('optimize')")


def copies_of(store: Store, records: list[Record]) -> dict[str, int]:
    """How many of these records each project has."""
    rows = store.db.execute(
        "SELECT project, count(*) FROM records WHERE (id, time) IN"
        " (SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?))"
        " GROUP BY project",
        (json.dumps([(record.id, record.time) for record in records]),),
    )
    return dict(rows)


def expire(store: Store, profile: Profile, options: Options, seconds: float) -> bool:
    """Delete for about `seconds`, and say whether that was enough."""
    deadline = time.monotonic() + seconds
    days = _tool_days(store, profile, options)
    _discount_clock_jump(store, min(days, _LONGEST_GAP_DAYS) * _DAY)
    oldest = time.time() - days * _DAY
    old = f"SELECT slot FROM records WHERE role = 'tool' AND stored < ? LIMIT {_BATCH}"
    while rows := store.db.execute(old, (oldest,)).fetchall():
        with store.transaction():
            store.remove(rowid for (rowid,) in rows)
        if time.monotonic() > deadline:
            return False
    stale = time.time() - _CONTEXT_DAYS * _DAY
    if store.scalar("SELECT 1 FROM context WHERE added < ? LIMIT 1", stale):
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
        last = store.scalar("SELECT value FROM settings WHERE key = 'clock'")
        shift = "UPDATE records SET stored = min(stored + ?, ?) WHERE role = 'tool' AND stored"
        if now - last > longest_gap:
            store.db.execute(f"{shift} <= ?", (now - last, now, last + longest_gap))
        elif last - now > longest_gap:
            store.db.execute(f"{shift} > ?", (now - last, now, now + longest_gap))
        store.db.execute("REPLACE INTO settings VALUES ('clock', ?)", (now,))
