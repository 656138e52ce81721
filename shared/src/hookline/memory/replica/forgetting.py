"""Takes forgotten records out of every package's outbox, and says what has left already."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ...core.text import listed
from ..model import Record
from ..store import Store

_IDS_SHOWN = 10
_CHOSEN = "(project, id) IN (SELECT project, id FROM temp.forgetting)"


def withdraw_records(store: Store, records: Sequence[Record]) -> list[str]:
    """Call in a transaction. Returns a sentence for each backend that keeps a copy."""
    if not store.version("outbox"):
        return []
    store.db.execute("CREATE TEMP TABLE forgetting (project TEXT, id TEXT, session TEXT)")
    try:
        keys = [(record.project, record.id, record.session) for record in records]
        store.db.executemany("INSERT INTO temp.forgetting VALUES (?, ?, ?)", keys)
        sentences = [*_delivered(store), *_in_doubt(store)]
        store.db.execute(f"UPDATE deliveries SET forgotten = 1 WHERE {_CHOSEN}")
        store.db.execute(f"DELETE FROM outbox WHERE {_CHOSEN}")
        _drop_emptied_sessions(store)
    finally:
        store.db.execute("DROP TABLE temp.forgetting")
    return sentences


def _drop_emptied_sessions(store: Store) -> None:
    """The outbox may hold tool calls of such a session that have expired from the store."""
    store.db.execute(
        "DELETE FROM outbox WHERE id != '' AND (project, session) IN ("
        " SELECT project, session FROM temp.forgetting"
        f" EXCEPT SELECT project, session FROM records WHERE NOT {_CHOSEN})"
    )


def _delivered(store: Store) -> list[str]:
    remotes = defaultdict(list)
    for place, remote in store.db.execute(f"SELECT place, remote FROM deliveries WHERE {_CHOSEN}"):
        remotes[place].append(remote)
    return [
        f"{place} still holds {len(ids)} of them{_listed(ids)}. They will not be recalled here,"
        " but anyone who shares them there still gets them until you delete them there."
        for place, ids in remotes.items()
    ]


def _in_doubt(store: Store) -> list[str]:
    rows = store.db.execute(
        f"SELECT package, count(*) FROM outbox WHERE batch != '' AND {_CHOSEN} GROUP BY package"
    )
    return [
        f"The backend of {package} may hold {count} of them: a request got no answer."
        for package, count in rows
    ]


def _listed(remotes: Sequence[str]) -> str:
    ids = list(dict.fromkeys(filter(None, remotes)))
    return f", as {listed(ids, _IDS_SHOWN)}" if ids else ""
