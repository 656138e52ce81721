"""What a thread's model can see at present, so that recall does not tell it again."""

from __future__ import annotations

import time

from .text import fingerprint, opening_fingerprint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .records import Record
    from .store import Store

# In place of a turn's id: the text was read from the rollout, or outlived a compaction.
READ = "read"
KEPT = "kept"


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

    def has(self, record: Record, *, before_turn: str = "") -> bool:
        key = opening_fingerprint if "backend" in record.details else fingerprint
        query = (
            "SELECT count(*) FROM context WHERE thread = ? AND key = ? AND (? = '' OR turn != ?)"
        )
        found = self._store.number(query, self._thread, key(record.text), before_turn, before_turn)
        return found > 0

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
