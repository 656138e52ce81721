"""Tells the model of memories, once, and keeps a short account for `why`."""

from __future__ import annotations

import json

from .frame import entry, frame
from .records import FIELDS, Record, now

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .context import ModelContext
    from .recall import Memory
    from .records import Session
    from .store import Store

_MOST_BYTES = 6000
_KEEP = 200


def inject(
    store: Store,
    package: str,
    session: Session,
    turn: str,
    context: ModelContext,
    memories: list[Memory],
) -> str:
    """The block for the model, or nothing.

    With both packages installed, two hooks get here at once. The write lock lets only the
    first of them have each record.
    """
    lines: list[str] = []
    account = []
    room = _MOST_BYTES
    with store.transaction():
        for memory in memories:
            parts = [(record, text) for record, text in memory.parts if not context.has(record)]
            entries = [entry(record, text) for record, text in parts]
            if (size := len("".join(entries).encode())) > room:
                continue
            room -= size
            lines += entries
            for record, text in parts:
                context.add(record.text, turn or now())
                # Local text is looked up when it is asked for, so `forget` leaves no copy here.
                is_remote = "backend" in record.details
                told = record.to_json() | {"text": text} if is_remote else {"id": record.id}
                account.append(told | {"fit": round(memory.fit, 2)})
        if account:
            _log(store, package, session, turn, account)
    return frame(lines) if lines else ""


def _log(store: Store, package: str, session: Session, turn: str, hits: list[Any]) -> None:
    added = store.db.execute(
        "INSERT INTO injections (project, session, package, turn, time, hits)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        (session.project, session.id, package, turn, now(), json.dumps(hits)),
    )
    store.db.execute("DELETE FROM injections WHERE number <= ? - ?", (added.lastrowid, _KEEP))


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
        stored = [each for _, each in store.select("id = ? AND project = ?", hit["id"], project)]
        if stored or "text" in hit:
            memories.append(hit if "text" in hit else stored[0].to_json() | hit)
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
