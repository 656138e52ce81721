"""A sentence model's vectors for a project's messages and notes."""

from __future__ import annotations

from . import rowids
from .schema import VECTOR_MIGRATIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from . import Store

_TEXT_READ = 2000


class Vectors:
    """Those of another `model` count as missing."""

    def __init__(self, store: Store, project: str, model: str) -> None:
        store.migrate("vectors", VECTOR_MIGRATIONS)
        number = store.project_number(project)
        self._store = store
        self._model = model
        self._range = rowids.kind_range(number, rowids.MESSAGES)[0], store.range_of(project)[1]

    def missing(self, limit: int, before: int = 2**62) -> dict[int, str]:
        """The texts of the newest records that have no vector."""
        rows = self._store.db.execute(
            f"SELECT slot, substr(text, 1, {_TEXT_READ}) FROM records"
            " WHERE slot BETWEEN ? AND min(?, ?) AND NOT EXISTS"
            " (SELECT 1 FROM vectors WHERE vectors.slot = records.slot AND model = ?)"
            " AND json_extract(details, '$.final') IS NOT 0 ORDER BY slot DESC LIMIT ?",
            (*self._range, before - 1, self._model, limit),
        )
        return dict(rows)

    def save(self, texts: dict[int, str], vectors: list[bytes]) -> None:
        """A record may have been forgotten since its text was read, and its rowid used again."""
        with self._store.transaction():
            self._store.db.executemany(
                "REPLACE INTO vectors SELECT slot, ?, ? FROM records"
                f" WHERE slot = ? AND substr(text, 1, {_TEXT_READ}) = ?",
                [(self._model, v, *row) for v, row in zip(vectors, texts.items(), strict=True)],
            )

    def get(self, rowid: int) -> bytes | None:
        query = "SELECT vector FROM vectors WHERE slot = ? AND model = ?"
        row = self._store.db.execute(query, (rowid, self._model)).fetchone()
        return row[0] if row else None

    def batches(self, size: int) -> Iterator[list[tuple[int, bytes]]]:
        query = "SELECT slot, vector FROM vectors WHERE slot BETWEEN ? AND ? AND model = ?"
        rows = self._store.db.execute(query, (*self._range, self._model))
        return iter(lambda: rows.fetchmany(size), [])
