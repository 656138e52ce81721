"""What waits for a backend: one row for each record, in order."""

from __future__ import annotations

import json
import time

from ..model import TOOL, Record, Session
from ..store.captures import LOCAL
from ..store.schema import OUTBOX_MIGRATIONS
from ..text import with_known_secrets_masked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from ..store import Store

# An item's kind. A package may add its own.
START, RECORD, END = "start", "record", "end"
# An item's state. A held item waits for the rest of its batch.
HELD, READY, ASIDE = "held", "ready", "aside"

CAP = 50_000
ASIDE_CAP = 1_000
# Counting the rows would cost each hook more than its capture does.
_CHECK_CAP_EVERY = 100

DROPPED = "total dropped"
LEFT_OUT = "total left out"

_OURS = "WHERE package = ? AND state = ? AND target = ? AND project = ifnull(?, project)"
# An item's record keeps the identity that its project had at the capture.
_OF_A_FORMER_IDENTITY = (
    "session IN (SELECT session FROM outbox WHERE package = ?2 AND project = ?3 AND id != ''"
    " AND target != ?1 AND json_extract(record, '$.project') != project)"
)


class Item:
    """A session's start or end has an empty record. `label` is the project's name over there."""

    __slots__ = ("batch", "kind", "label", "number", "record", "session")

    def __init__(
        self, number: int, kind: str, batch: str, label: str, session: Session, record: Record
    ) -> None:
        self.number = number
        self.kind = kind
        self.batch = batch
        self.label = label
        self.session = session
        self.record = record


class Outbox:
    """One package's queue for one backend. A caller that writes more than once holds a transaction.

    Settings can differ between a user's shells, so an item remembers its `target`, and another
    backend gets it only through `adopt`. With a `project`, only that project's items are due.
    """

    def __init__(self, store: Store, package: str, target: str, project: str | None = None) -> None:
        store.migrate("outbox", OUTBOX_MIGRATIONS)
        self.store = store
        self.package = package
        self.target = target
        self.project = project

    def add(
        self,
        kind: str,
        session: Session,
        label: str,
        record: Record | None = None,
        *,
        state: str = READY,
        weight: int = 0,
    ) -> int:
        record = record or Record("", session.id, "", "", "")
        row = {
            "package": self.package,
            "target": self.target,
            "state": state,
            "kind": kind,
            "project": session.project,
            "label": label,
            "root": session.root,
            "session": session.id,
            "id": record.id,
            "role": record.role,
            "weight": weight,
            "queued": time.time(),
            "record": json.dumps({name: getattr(record, name) for name in Record.__slots__}),
        }
        insert = f"INSERT INTO outbox ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return self.store.db.execute(insert, [*row.values()]).lastrowid or 0

    def withdraw(self, kind: str, session: Session) -> None:
        self.store.db.execute(
            "DELETE FROM outbox INDEXED BY outbox_sessions"
            " WHERE session = ? AND package = ? AND kind = ?",
            (session.id, self.package, kind),
        )

    def has_ready(self) -> bool:
        return bool(self.store.scalar(f"SELECT 1 FROM outbox {_OURS} LIMIT 1", *self._ours(READY)))

    def count(self, state: str) -> int:
        return self.store.scalar(f"SELECT count(*) FROM outbox {_OURS}", *self._ours(state))

    def ready(self, limit: int) -> list[Item]:
        """The oldest items that are due."""
        rows = self.store.db.execute(
            "SELECT number, kind, batch, label, session, project, root, record FROM outbox"
            f" {_OURS} ORDER BY number LIMIT ?",
            (*self._ours(READY), limit),
        )
        return [
            Item(number, kind, batch, label, Session(*session), _record_from(record))
            for number, kind, batch, label, *session, record in rows.fetchall()
        ]

    def held_weight(self, session: Session) -> int:
        query = "SELECT sum(weight) FROM outbox WHERE package = ? AND state = ? AND session = ?"
        return self.store.scalar(query, self.package, HELD, session.id)

    def release(self, session: Session) -> None:
        self.store.db.execute(
            "UPDATE outbox SET state = ? WHERE package = ? AND state = ? AND session = ?",
            (READY, self.package, HELD, session.id),
        )

    def release_idle(self, seconds: float = 0) -> None:
        """Release what is held for each session that has added nothing for so long."""
        idle = self.store.db.execute(
            f"SELECT session FROM outbox {_OURS} GROUP BY session HAVING max(queued) <= ?",
            (*self._ours(HELD), time.time() - seconds),
        )
        for (session,) in idle.fetchall():
            self.release(Session(session, "", ""))

    def adopt(self, project: str, *, asked: bool = False) -> None:
        """Take over a project's items for other backends, since its settings have changed.

        What predates a change of its remote may belong to another team, and has to be `asked` for.
        """
        self.store.db.execute(
            "UPDATE outbox SET target = ?1 WHERE package = ?2 AND project = ?3 AND target != ?1"
            f" AND (?4 OR NOT {_OF_A_FORMER_IDENTITY})",
            (self.target, self.package, project, asked),
        )

    def waiting(self) -> list[tuple[str, str, int]]:
        """How many items wait in each project for each target."""
        return self.store.db.execute(
            "SELECT project, target, count(*) FROM outbox WHERE package = ? AND state != ?"
            " GROUP BY project, target",
            (self.package, ASIDE),
        ).fetchall()

    def mark(self, items: Sequence[Item], batch: str) -> None:
        for item in items:
            item.batch = batch
        self._update(items, "batch = ?", batch)

    def note_crash(self, items: Sequence[Item]) -> tuple[int, float]:
        """Count a server error against these items. Returns how many, over how many seconds."""
        now = time.time()
        self._update(items, "crashes = crashes + 1, first_crash = ifnull(first_crash, ?)", now)
        query = "SELECT crashes, first_crash FROM outbox WHERE number = ?"
        crashes, first = self.store.db.execute(query, (items[0].number,)).fetchone() or (0, now)
        return crashes, now - first

    def remove(self, items: Sequence[Item]) -> None:
        numbers = [(item.number,) for item in items]
        self.store.db.executemany("DELETE FROM outbox WHERE number = ?", numbers)

    def set_aside(self, items: Sequence[Item], reason: str) -> None:
        self._update(items, "state = ?, reason = ?", ASIDE, reason)
        self._drop_past(ASIDE_CAP, f"state = '{ASIDE}'")

    def restore(self) -> int:
        """Queue again what was set aside, and count it."""
        return self.store.db.execute(
            f"UPDATE outbox SET state = ?, reason = '', crashes = 0, first_crash = NULL {_OURS}",
            (READY, *self._ours(ASIDE)),
        ).rowcount

    def enforce_cap(self, newest: int) -> None:
        """Called with each new item's number."""
        if newest % _CHECK_CAP_EVERY == 0:
            self._drop_past(CAP, f"state != '{ASIDE}'")

    def counter(self, name: str) -> int:
        query = "SELECT value FROM counters WHERE package = ? AND name = ?"
        return self.store.scalar(query, self.package, name)

    def increase(self, name: str, amount: int = 1) -> None:
        """A counter is dropped after 90 days of rest, unless its name starts with `total`."""
        self.store.db.execute(
            "INSERT INTO counters VALUES (?, ?, ?, ?) ON CONFLICT (package, name)"
            " DO UPDATE SET value = value + excluded.value, touched = excluded.touched",
            (self.package, name, amount, time.time()),
        )

    def _ours(self, state: str) -> tuple[str, str, str, str | None]:
        return self.package, state, self.target, self.project

    def _update(self, items: Sequence[Item], changes: str, *values: object) -> None:
        self.store.db.executemany(
            f"UPDATE outbox SET {changes} WHERE number = ?",
            [(*values, item.number) for item in items],
        )

    def _drop_past(self, cap: int, clause: str) -> None:
        """Tool calls go first, oldest first. The store keeps them, for `sync --all` to find."""
        db, among = self.store.db, f"FROM outbox WHERE package = ? AND {clause}"
        excess = self.store.scalar(f"SELECT count(*) {among}", self.package) - cap
        if excess <= 0:
            return
        removed = db.execute(
            f"SELECT number, kind, project, id {among} ORDER BY role != ?, number LIMIT ?",
            (self.package, TOOL, excess),
        )
        for number, kind, project, id in removed.fetchall():
            db.execute("DELETE FROM outbox WHERE number = ?", (number,))
            if kind == RECORD:
                db.execute(
                    "UPDATE captures SET queued = ? WHERE slot = ? AND package = ?",
                    (LOCAL, self.store.rowid_of(project, id), self.package),
                )
        self.increase(DROPPED, excess)


def _record_from(stored: str) -> Record:
    return with_known_secrets_masked(Record(**json.loads(stored)))
