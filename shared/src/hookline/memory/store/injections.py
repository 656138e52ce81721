"""The log of what recall has told the model, for `why` and for forgetting a backend's hit."""

from __future__ import annotations

import json

from ..model import FIELDS, Record, now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..model import Session
    from . import Store

_KEEP_INJECTIONS = 200


def log_injection(store: Store, package: str, session: Session, turn: str, hits: list[Any]) -> None:
    added = store.db.execute(
        "INSERT INTO injections (project, session, package, turn, time, hits)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (session.project, session.id, package, turn, now(), json.dumps(hits)),
    )
    store.db.execute(
        "DELETE FROM injections WHERE number <= ? - ?", (added.lastrowid, _KEEP_INJECTIONS)
    )


def last_injection(store: Store, project: str) -> dict[str, Any] | None:
    """What the model was last told in the project, by either package, less what is forgotten."""
    rows = store.db.execute(
        "SELECT session, turn, time, hits FROM injections WHERE project = ? ORDER BY number DESC",
        (project,),
    ).fetchall()
    if not rows:
        return None
    session, turn, time, _ = rows[0]
    same_turn = [row for row in rows if row[:2] == (session, turn)] if turn else rows[:1]
    memories = []
    for hit in (hit for row in reversed(same_turn) for hit in json.loads(row[3])):
        stored = store.get(project, hit["id"])
        if "text" in hit:
            memories.append(hit)
        elif stored:
            memories.append(stored.to_json() | hit)
    return {"session": session, "time": time, "memories": memories}


def injected_remote_hit(store: Store, project: str, id: str) -> Record | None:
    for (hits,) in store.db.execute("SELECT hits FROM injections WHERE project = ?", (project,)):
        for hit in json.loads(hits):
            if hit["id"] == id and "text" in hit:
                fields = [hit[name] for name in FIELDS]
                record = Record(*fields)
                record.details = {"backend": hit["backend"]}
                return record
    return None
