"""Erases records on request, and keeps them from coming back."""

from __future__ import annotations

import time

from ..core import files
from ..core.errors import HooklineError
from .injection import injected_remote_hit
from .text import counted, opening_fingerprint
from .timeline import default_page_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .records import Record
    from .store import Store


def with_ids(store: Store, project: str, ids: Iterable[str]) -> list[Record]:
    """The project's records with these ids. One may be a backend's hit that was injected."""
    records = []
    for id in dict.fromkeys(ids):
        found = [record for _, record in store.select("id = ? AND project = ?", id, project)]
        if (record := found[0] if found else injected_remote_hit(store, project, id)) is None:
            raise HooklineError(f"{project} has no record {id!r}; a search shows the ids.")
        records.append(record)
    return records


def in_session(store: Store, project: str, session: str) -> list[Record]:
    records = [record for record in store.records_of(project) if record.session == session]
    if not records:
        raise HooklineError(f"{project} has no session {session!r}; list the sessions for its id.")
    return records


def forget(store: Store, records: list[Record]) -> list[str]:
    """Erase records from the store's files and every outbox, and say what was done."""
    from .replica.forgetting import forget as withdraw

    stored = [record for record in records if store.slot_of(record.project, record.id)]
    with store.transaction():
        remains = withdraw(store, stored)
        store.remove(store.slot_of(record.project, record.id) for record in stored)
        store.db.executemany(
            "REPLACE INTO forgotten VALUES (?, ?, ?)",
            [
                (record.project, key, time.time())
                for record in records
                for key in (record.id, opening_fingerprint(record.text))
            ],
        )
        # The account of injections holds the text of backends' hits, which may be copies.
        store.db.executemany(
            "DELETE FROM injections WHERE project = ? AND hits LIKE '%\"text\":%'",
            {(record.project,) for record in records},
        )
        # Until its segments are merged, the index keeps the words of deleted rows.
        store.db.execute("INSERT INTO search (search) VALUES ('optimize')")
    store.empty_log()
    files.remove(default_page_path())
    hidden = [
        f"{record.id} is no longer recalled here, but remains on {record.details['backend']}."
        for record in set(records).difference(stored)
    ]
    return [f"Forgot {counted(len(stored), 'record')}.", *hidden, *remains]
