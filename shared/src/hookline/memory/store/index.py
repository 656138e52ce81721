"""One project's part of the full-text index, and the sizes that ranking needs."""

from __future__ import annotations

import json

from . import rowids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import Store


class Index:
    def __init__(self, store: Store, project: str) -> None:
        self._store = store
        number = store.project_number(project)
        self._range = rowids.project_range(number)
        self.records = self.blocks = 0
        self.mean_lengths: dict[int, float] = {}
        for kind in rowids.KINDS:
            blocks, records, characters = store.db.execute(
                "SELECT count(*), total(records), total(characters) FROM sizes"
                " WHERE block BETWEEN ? AND ? AND records",
                [rowids.block_of(end) for end in rowids.kind_range(number, kind)],
            ).fetchone()
            self.blocks += blocks
            self.records += int(records)
            self.mean_lengths[kind] = (max(characters, 0) + 1) / (records + 1)

    def sizes_of(self, blocks: list[int]) -> dict[int, int]:
        query = "SELECT block, records FROM sizes WHERE block IN (SELECT value FROM json_each(?))"
        return dict(self._store.db.execute(query, (json.dumps(blocks),)))

    def postings(self, expression: str, limit: int, order: str = "ASC") -> set[int]:
        """The rowids that match an FTS5 expression. `DESC` is slower, and prefers the newest."""
        query = (
            "SELECT json_group_array(rowid) FROM (SELECT rowid FROM search"
            f" WHERE search MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid {order} LIMIT ?)"
        )
        (found,) = self._store.db.execute(query, (expression, *self._range, limit)).fetchone()
        return set(json.loads(found))

    def estimate_count(self, newest: set[int]) -> int:
        """How many records hold a word, going by how far back its newest postings reach."""
        reach = rowids.block_of(min(newest)), rowids.block_of(self._range[1])
        among = self._store.scalar(
            "SELECT sum(records) FROM sizes WHERE block BETWEEN ? AND ?", *reach
        )
        return len(newest) * self.records // max(among, len(newest))
