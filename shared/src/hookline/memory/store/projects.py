"""Keeps a project's records with it when its id changes, and merges projects on request."""

from __future__ import annotations

import json
import time

from ...core.project import Project, known_projects
from ..model import EVERYWHERE
from ..text import text_hash
from . import WHOLE_PROJECT, Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BATCH = 500
_FOREVER = float("inf")


def follow(store: Store, project: Project, seconds: float = _FOREVER) -> bool:
    """Bring over what the checkout stored under a former id. False if the time ran out.

    The records move, unless another clone still has that id: then both keep them.
    """
    deadline = time.monotonic() + seconds
    if not _reclaim(store, project.id, deadline):
        return False
    if not (former := _unfollowed(store, project)):
        return True
    in_use = {each.id for each in known_projects()}
    for id in former:
        if not _reclaim(store, id, deadline):
            return False
        if id in in_use:
            within = store.range_of(id)
            query = "SELECT slot FROM records WHERE slot BETWEEN ? AND ? AND stored <= ?"
            rows = store.db.execute(query, (*within, project.former_ids.get(id, _FOREVER)))
            is_done = _copy(store, id, project.id, [rowid for (rowid,) in rows], deadline)
        else:
            _note_move(store, id, project.id)
            is_done = move(store, id, project.id, deadline)
        if not is_done:
            return False
    store.db.execute("REPLACE INTO checkouts VALUES (?, ?)", (project.key, project.id))
    return True


def stored_id(store: Store, project: Project) -> str:
    """The id under which the project's records are, once they have followed it where they can."""
    if not store.read_only:
        follow(store, project)
    elif store.version("store") > 1 and not store.project_number(project.id):
        return next(filter(store.project_number, _unfollowed(store, project)[::-1]), project.id)
    return project.id


def listing(store: Store) -> list[dict[str, Any]]:
    """Each project that has records, the latest first, with its checkouts on this machine."""
    checkouts = known_projects()
    for project in checkouts:
        stored_id(store, project)
    rows = store.db.execute(
        "SELECT project, count(*), count(DISTINCT session), max(time) FROM records"
        " WHERE project != ? GROUP BY project ORDER BY max(time) DESC",
        (EVERYWHERE,),
    )
    return [
        dict(zip(("id", "records", "sessions", "updated"), row, strict=True))
        | {"folders": [each.main_root for each in checkouts if each.id == row[0]]}
        for row in rows
    ]


def roots(store: Store) -> dict[str, str]:
    """A folder that each project has been in."""
    return dict(store.db.execute("SELECT project, max(root) FROM sessions GROUP BY project"))


def move(store: Store, source: str, target: str, deadline: float = _FOREVER) -> bool:
    """False if the time ran out. The next call goes on from there."""
    with store.transaction():
        if is_new := not store.project_number(target):
            store.db.execute("UPDATE projects SET name = ? WHERE name = ?", (target, source))
            _relabel(store, ("sessions", "records"), source, target)
    within = store.range_of(source)
    query = f"SELECT slot, arrival FROM records WHERE slot BETWEEN ? AND ? LIMIT {_BATCH}"
    while not is_new and (arrivals := dict(store.db.execute(query, within))):
        if time.monotonic() > deadline:
            return False
        with store.transaction():
            copies = _copy_batch(store, source, target, [*arrivals])
            store.remove(arrivals)
            store.db.executemany(
                "UPDATE records SET arrival = ? WHERE slot = ?",
                [(arrivals[rowid], copy) for rowid, copy in copies.items()],
            )
    with store.transaction():
        # Queued items keep their destination and their name for the project over there.
        everything = "DELETE FROM forgotten WHERE project = ? AND key = ? AND NOT ?"
        store.db.execute(everything, (source, WHOLE_PROJECT, is_new))
        _relabel(store, ("forgotten", "injections", *_queues(store)), source, target)
        store.db.execute("UPDATE moves SET target = ? WHERE target = ?", (target, source))
        store.db.execute("DELETE FROM sessions WHERE project = ?", (source,))
    return True


def _unfollowed(store: Store, project: Project) -> list[str]:
    if not project.former_ids:
        return []
    row = store.db.execute("SELECT project FROM checkouts WHERE key = ?", (project.key,)).fetchone()
    return [id for id in row or project.former_ids if id != project.id]


def _note_move(store: Store, source: str, target: str) -> None:
    store.db.execute(
        "INSERT OR IGNORE INTO moves SELECT ?, ?, json_group_array(id) FROM records"
        " WHERE slot BETWEEN ? AND ? HAVING count(*)",
        (source, target, *store.range_of(source)),
    )


def _reclaim(store: Store, id: str, deadline: float) -> bool:
    """A clone that turns up after another has taken the records away gets them too."""
    row = store.db.execute("SELECT target, ids FROM moves WHERE source = ?", (id,)).fetchone()
    if row is None:
        return True
    target, ids = row
    found = filter(None, (store.rowid_of(target, each) for each in json.loads(ids)))
    if not _copy(store, target, id, [*found], deadline):
        return False
    store.db.execute("DELETE FROM moves WHERE source = ?", (id,))
    return True


def _copy(store: Store, source: str, target: str, wanted: list[int], deadline: float) -> bool:
    query = "SELECT slot FROM records WHERE slot IN (SELECT value FROM json_each(?))"
    query += " AND id NOT IN (SELECT id FROM records WHERE project = ?) ORDER BY arrival"
    missing = [rowid for (rowid,) in store.db.execute(query, (json.dumps(wanted), target))]
    for start in range(0, len(missing), _BATCH):
        if time.monotonic() > deadline:
            return False
        with store.transaction():
            _copy_batch(store, source, target, missing[start : start + _BATCH])
    store.db.execute(
        "INSERT OR IGNORE INTO forgotten SELECT ?, key, time FROM forgotten"
        " WHERE project = ? AND key != ?",
        (target, source, WHOLE_PROJECT),
    )
    return True


def _copy_batch(store: Store, source: str, target: str, wanted: list[int]) -> dict[int, int]:
    """The rowid of each new copy, by that of its original."""
    copies = {}
    records = store.fetch(wanted)
    for rowid in filter(records.__contains__, wanted):
        record = records[rowid]
        if not store.project_number(target):
            store.db.execute("INSERT INTO projects (name) VALUES (?)", (target,))
        store.db.execute(
            "INSERT OR IGNORE INTO sessions (project, id, root, ended)"
            " SELECT ?, id, root, ended FROM sessions WHERE project = ? AND id = ?",
            (target, source, record.session),
        )
        record.project = target
        # Two imports may each have numbered their records from 1.
        if (other := store.get(target, record.id)) and other.text != record.text:
            former, record.id = record.id, f"{record.id}-{text_hash(record.text)[:8]}"
            for queue in _queues(store):  # or `forget` would not find it there
                change = f"UPDATE {queue} SET id = ? WHERE project = ? AND id = ?"
                store.db.execute(change, (record.id, source, former))
        copy, is_new = store.add(record)
        if is_new:
            copies[rowid] = copy
    for change in (
        "UPDATE records SET stored = (SELECT stored FROM records WHERE slot = ?1) WHERE slot = ?2",
        "INSERT INTO captures SELECT ?2, package, queued FROM captures WHERE slot = ?1",
    ):
        store.db.executemany(change, copies.items())
    return copies


def _queues(store: Store) -> tuple[str, ...]:
    return ("outbox", "deliveries") if store.version("outbox") else ()


def _relabel(store: Store, tables: tuple[str, ...], source: str, target: str) -> None:
    for table in tables:
        change = f"UPDATE OR REPLACE {table} SET project = ? WHERE project = ?"
        store.db.execute(change, (target, source))
