"""Erases records on request, and keeps them from coming back."""

from __future__ import annotations

import json
import time
from glob import escape, glob

from ..core import dirs, erasure, files
from ..core.errors import HooklineError
from .injection import injected_remote_hit
from .records import NOTE, Record
from .store import FOLDER, WHOLE_PROJECT, WHOLE_SESSION, Store
from .text import counted, opening_fingerprint
from .timeline import default_page_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ..core.project import Project


def with_ids(store: Store, project: str, ids: Iterable[str]) -> list[Record]:
    """The project's records with these ids. One may be a backend's hit that was injected."""
    records = []
    for id in dict.fromkeys(ids):
        found = [record for _, record in store.select("id = ? AND project = ?", id, project)]
        if (record := found[0] if found else injected_remote_hit(store, project, id)) is None:
            raise HooklineError(f"{project} has no record {id!r}; a search shows the ids.")
        records.append(record)
    return records


def forget(
    store: Store,
    project: Project,
    records: list[Record],
    *,
    session: str = "",
    everything: bool = False,
) -> list[str]:
    """Erase records, a session or a whole project, and say what was done and what remains."""
    from .replica.forgetting import forget as withdraw

    candidates = store.records_of(project.id) if everything or session else ()
    whole = [record for record in candidates if everything or record.session == session]
    records = [*{record.id: record for record in [*records, *whole]}.values()]
    stored = [record for record in records if store.slot_of(project.id, record.id)]
    for record in stored:
        record.project = project.id
    keys = [key for record in records for key in (record.id, opening_fingerprint(record.text))]
    # These cover what has not been read from a rollout yet.
    keys += [WHOLE_PROJECT] * everything + [WHOLE_SESSION + session] * bool(session)
    with store.transaction():
        remains = withdraw(store, stored)
        store.remove(store.slot_of(project.id, record.id) for record in stored)
        store.db.executemany(
            "REPLACE INTO forgotten VALUES (?, ?, ?)",
            [(project.id, key, time.time()) for key in keys],
        )
        # The account of injections holds the text of backends' hits, which may be copies.
        store.db.execute(
            "DELETE FROM injections WHERE project = ? AND hits LIKE '%\"text\":%'", (project.id,)
        )
        # Until its segments are merged, the index keeps the words of deleted rows.
        store.db.execute("INSERT INTO search (search) VALUES ('optimize')")
    if not store.empty_log():
        remains.append(f"{store.path}-wal keeps the text until open sessions have ended.")
    files.remove(default_page_path())
    request = erasure.Erasure(
        project,
        everything=everything,
        sessions={session, *(record.session for record in whole)} - {""},
        turns=[record.turn for record in records],
        texts=[] if everything else [record.text for record in records],
    )
    others = erasure.send(request, FOLDER)
    if session and not whole and not others:
        raise HooklineError(f"{project.id} has no session {session!r}; `sessions` lists the ids.")
    hidden = [
        f"{record.id} is no longer recalled here, but remains on {record.details['backend']}."
        for record in set(records).difference(stored)
    ]
    remains += _copies(store, project, stored)
    damaged = glob(f"{escape(store.path)}.damaged-*[0-9]")
    remains += [f"{path}, which `repair` kept, may hold a copy." for path in damaged]
    if any(record.role != NOTE for record in stored):
        remains.append(f"Codex keeps its own log of each session in {dirs.codex_home()}.")
    return [f"Forgot {counted(len(stored), 'record')}.", *others, *hidden, *remains]


def _copies(store: Store, project: Project, records: list[Record]) -> list[str]:
    """Clones that once shared a remote each keep what they had then."""
    rows = store.db.execute(
        "SELECT project, count(*) FROM records WHERE (id, time) IN"
        " (SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?))"
        " GROUP BY project",
        (json.dumps([(record.id, record.time) for record in records]),),
    )
    lines = [f"The project {id} has its own copy of {count:,} of them." for id, count in rows]
    if project.id != project.main_root and (count := store.count(project.main_root)):
        orphans = f"{counted(count, 'record')} under {project.main_root}"
        lines.append(f"Another project has {orphans}; `projects merge` can bring them here.")
    return lines
