"""The spans of time whose turns a session has taken back."""

from __future__ import annotations

import os
import time

from ...core import dirs
from ...core.rollout import read_thread
from ...core.rollout.reader import all_rollouts, is_revert, undone_span
from ..model import NOTE, to_seconds
from . import rowids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..model import Record
    from . import Store


def look_for_reverts(store: Store, *, everywhere: bool) -> None:
    """No hook tells of a revert. It leaves a new file in the folder of its day."""
    home = dirs.codex_home()
    days = (time.strftime("%Y/%m/%d", time.localtime(time.time() - ago)) for ago in (0, 86400))
    for root in [home] if everywhere else [os.path.join(home, "sessions", day) for day in days]:
        note_reverts(store, all_rollouts(root))


def note_reverts(store: Store, paths: Iterable[str]) -> None:
    for path in filter(is_revert, paths):
        key = os.path.basename(path)
        if key.endswith(".zst") or store.scalar("SELECT 1 FROM reverts WHERE key = ?", key):
            continue
        try:
            if span := undone_span(path):
                add(store, key, read_thread(path).session_id, span)
        except OSError:  # Codex has moved it to the archive since it was listed.
            continue


def add(store: Store, key: str, session: str, span: tuple[str, str]) -> None:
    try:
        since, until = to_seconds(span[0]) if span[0] else 0, to_seconds(span[1])
    except ValueError:
        return
    row = key, session, since, until
    store.db.execute("INSERT OR IGNORE INTO reverts VALUES (?, ?, ?, ?, 0)", row)


def without_reverted(store: Store, session: str, records: list[Record]) -> list[Record]:
    """A note was saved on purpose, and stays."""
    query = "SELECT since, until FROM reverts WHERE session = ?"
    spans = store.db.execute(query, (session,)).fetchall()
    return [
        record
        for record in records
        if record.role == NOTE or not any(since <= record.moment <= until for since, until in spans)
    ]


def has_unerased(store: Store) -> bool:
    return bool(store.scalar("SELECT 1 FROM reverts WHERE NOT erased LIMIT 1"))


def take_unerased(store: Store) -> list[Record]:
    """The stored records of reverted turns, for the caller to erase in this same transaction."""
    sessions = store.db.execute(
        "SELECT project, id, number FROM sessions"
        " WHERE id IN (SELECT session FROM reverts WHERE NOT erased)"
    )
    found: list[Record] = []
    for project, id, number in sessions.fetchall():
        for kind in (rowids.TOOLS, rowids.MESSAGES):
            block = rowids.block_range(store.project_number(project), kind, number)
            records = [record for _, record in store.select("slot BETWEEN ? AND ?", *block)]
            found += set(records).difference(without_reverted(store, id, records))
    store.db.execute("UPDATE reverts SET erased = 1 WHERE NOT erased")
    return found
