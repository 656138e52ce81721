"""The records of every project, shared by both memory packages."""

from __future__ import annotations

import json
import os
import time

from ..core import dirs
from ..core.errors import HooklineError
from . import slots
from .database import Database
from .records import FIELDS, NOTE, Record, Session
from .schema import MIGRATIONS
from .words import indexed_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

FOLDER = "memory"
# In `forgotten`, these stand for all that a project or session had up to that time.
WHOLE_PROJECT = "*"
WHOLE_SESSION = "session "

_COLUMNS = ", ".join(FIELDS) + ", details"
_NEXT_ARRIVAL = "(SELECT ifnull(max(arrival), 0) + 1 FROM records)"


def store_path() -> str:
    return os.path.join(dirs.data_dir(FOLDER), "memory.db")


def is_writable() -> bool:
    """False in Codex's sandbox. Only trying tells: macOS refuses there what `access` allows."""
    try:
        folder = dirs.make_private(os.path.dirname(store_path()))
        trial = os.path.join(folder, f"trial-{os.urandom(4).hex()}")
        os.mkdir(trial)
        os.rmdir(trial)
    except OSError:
        return False
    return True


def open_for_reading() -> Store:
    """Open the store even where it cannot be written."""
    if is_writable():
        return Store()
    if not os.path.exists(store_path()):
        raise HooklineError("Nothing is stored yet, and the store cannot be created from here.")
    return Store(read_only=True)


class Store(Database):
    """Methods that write expect the caller to hold `transaction()`."""

    def __init__(self, *, patience: float = 10, read_only: bool = False) -> None:
        path = store_path()
        if not read_only:
            dirs.make_private(os.path.dirname(path))
        super().__init__(path, patience=patience, read_only=read_only)

    def _prepare(self, patience: float) -> None:
        super()._prepare(patience)
        if (version := self.version("store")) < len(MIGRATIONS):
            self.migrate("store", MIGRATIONS)
        if version == 1:
            from .projects import recognise_checkouts

            recognise_checkouts(self)

    def add(self, record: Record) -> tuple[int, bool]:
        """Store the record unless its id is taken. Returns its slot, and whether it is new."""
        if slot := self.slot_of(record.project, record.id):
            return slot, False
        slot = self._next_slot(record)
        fields = [getattr(record, name) for name in FIELDS]
        self.db.execute(
            f"INSERT INTO records (slot, arrival, stored, {_COLUMNS})"
            f" VALUES (?, {_NEXT_ARRIVAL}, ?{', ?' * 10})",
            (slot, time.time(), *fields, json.dumps(record.details, ensure_ascii=False)),
        )
        self.db.execute(
            "INSERT INTO search (rowid, words) VALUES (?, ?)",
            (slot, " ".join(indexed_words(record))),
        )
        self._resize(slot, 1, len(record.text))
        return slot, True

    def move_to_end(self, slot: int) -> None:
        self.db.execute(f"UPDATE records SET arrival = {_NEXT_ARRIVAL} WHERE slot = ?", (slot,))

    def remove(self, doomed: Iterable[int]) -> None:
        for slot in doomed:
            length = self.number("SELECT length(text) FROM records WHERE slot = ?", slot)
            if self.db.execute("DELETE FROM records WHERE slot = ?", (slot,)).rowcount:
                self.db.execute("DELETE FROM search WHERE rowid = ?", (slot,))
                self._resize(slot, -1, -length)

    def slot_of(self, project: str, id: str) -> int:
        return self.number("SELECT slot FROM records WHERE id = ? AND project = ?", id, project)

    def select(self, clause: str, *parameters: object) -> Iterator[tuple[int, Record]]:
        """Slots and records, for an SQL clause that starts after `WHERE`."""
        query = f"SELECT slot, {_COLUMNS} FROM records WHERE {clause}"
        for slot, *fields, details in self.db.execute(query, parameters):
            record = Record(*fields)
            record.details = json.loads(details)
            yield slot, record

    def fetch(self, wanted: Iterable[int]) -> dict[int, Record]:
        return dict(self.select("slot IN (SELECT value FROM json_each(?))", json.dumps([*wanted])))

    def texts(self, wanted: Iterable[int]) -> dict[int, str]:
        query = "SELECT slot, text FROM records WHERE slot IN (SELECT value FROM json_each(?))"
        return dict(self.db.execute(query, (json.dumps([*wanted]),)))

    def records_of(self, project: str) -> Iterator[Record]:
        """In the order in which they were stored."""
        within = slots.project_range(self.project_number(project))
        return (each for _, each in self.select("slot BETWEEN ? AND ? ORDER BY arrival", *within))

    def count(self, project: str | None = None) -> int:
        total = "SELECT sum(records) FROM sizes"
        if project is None:
            return self.number(total)
        blocks = map(slots.block_of, slots.project_range(self.project_number(project)))
        return self.number(f"{total} WHERE block BETWEEN ? AND ?", *blocks)

    def project_number(self, project: str) -> int:
        """Zero for a project that has never had a record."""
        return self.number("SELECT number FROM projects WHERE name = ?", project)

    def add_session(self, project: str, id: str, root: str = "") -> int:
        query = "SELECT number FROM sessions WHERE project = ? AND id = ?"
        if number := self.number(query, project, id):
            return number
        self.db.execute("INSERT OR IGNORE INTO projects (name) VALUES (?)", (project,))
        self.db.execute(
            "INSERT INTO sessions (project, id, root) VALUES (?, ?, ?)", (project, id, root)
        )
        return self.number(query, project, id)

    def mark_ended(self, session: Session, time: str | None) -> None:
        self.db.execute(
            "UPDATE sessions SET ended = ? WHERE project = ? AND id = ? AND ended IS NOT ?",
            (time, session.project, session.id, time),
        )

    def session_of(self, record: Record) -> Session:
        row = self.db.execute(
            "SELECT root FROM sessions WHERE project = ? AND id = ?",
            (record.project, record.session),
        ).fetchone()
        return Session(record.session, record.project, row[0], record.branch, record.author)

    def is_forgotten(self, record: Record) -> bool:
        """A note's id comes from its text, so one that was saved again later counts as new."""
        query = (
            "SELECT count(*) FROM forgotten WHERE project = ?1 AND key IN (?2, ?3, ?4)"
            " AND (time >= ?5 OR (key = ?2 AND ?6))"
        )
        keys = record.id, WHOLE_PROJECT, WHOLE_SESSION + record.session
        return self.number(query, record.project, *keys, record.moment, record.role != NOTE) > 0

    def _next_slot(self, record: Record) -> int:
        session = self.add_session(record.project, record.session)
        project = self.project_number(record.project)
        first, last = slots.block_range(project, slots.lane_for(record.role), session)
        taken = self.number("SELECT max(slot) FROM records WHERE slot BETWEEN ? AND ?", first, last)
        return taken + 1 if taken else first + slots.FIRST_POSITION

    def _resize(self, slot: int, records: int, characters: int) -> None:
        self.db.execute(
            "INSERT INTO sizes VALUES (?, ?, ?) ON CONFLICT (block)"
            " DO UPDATE SET records = records + excluded.records,"
            " characters = characters + excluded.characters",
            (slots.block_of(slot), records, characters),
        )
