"""What a thread's model can see at present, so that recall does not repeat it."""

from __future__ import annotations

import time

from ..text import fingerprint, opening_fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..model import Record
    from . import Store

# In place of a turn's id: the text was read from the rollout, or outlived a compaction.
READ = "read"
KEPT = "kept"
_QUOTED, _PROMPTED = "quoted ", "prompted"


class ModelContext:
    """Texts are known by their fingerprints, so a copy from another session counts as seen."""

    __slots__ = ("_store", "_thread")

    def __init__(self, store: Store, thread: str) -> None:
        self._store = store
        self._thread = thread

    def add(self, text: str, turn: str, moment: float | None = None) -> None:
        added = moment or time.time()
        self._store.db.executemany(
            "INSERT INTO context VALUES (?, ?, ?, ?)"
            " ON CONFLICT (thread, key) DO UPDATE SET added = max(added, excluded.added)",
            [(self._thread, key(text), turn, added) for key in (fingerprint, opening_fingerprint)],
        )

    def add_quotation(self, text: str, moment: float) -> None:
        """It may be cut short, and then stands for every text that starts like it."""
        row = self._thread, _QUOTED + opening_fingerprint(text), READ, moment
        self._store.db.execute("INSERT OR IGNORE INTO context VALUES (?, ?, ?, ?)", row)

    def has(self, record: Record, *, before_turn: str = "") -> bool:
        opening = opening_fingerprint(record.text)
        key = opening if "backend" in record.details else fingerprint(record.text)
        query = "SELECT count(*) FROM context WHERE thread = ? AND key IN (?, ?) AND turn != ?"
        return self._store.scalar(query, self._thread, key, _QUOTED + opening, before_turn) > 0

    def has_prompts(self) -> bool:
        """Whether the thread, or the one that it was forked from, has had a turn."""
        query = "SELECT 1 FROM context WHERE thread = ? AND key = ?"
        return bool(self._store.scalar(query, self._thread, _PROMPTED))

    def note_prompt(self) -> None:
        row = self._thread, _PROMPTED, KEPT, time.time()
        self._store.db.execute("REPLACE INTO context VALUES (?, ?, ?, ?)", row)

    def compact(self, moment: float, kept: list[str]) -> None:
        """Follow a compaction that the rollout tells of, which may be read long after it."""
        self._store.db.execute(
            "DELETE FROM context WHERE thread = ? AND added <= ?", (self._thread, moment)
        )
        for text in kept:
            self.add(text, KEPT, moment)

    def clear(self, *, sparing: str = "") -> None:
        self._store.db.execute(
            "DELETE FROM context WHERE thread = ? AND turn != ?", (self._thread, sparing)
        )
