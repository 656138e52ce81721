"""The ranker behind the hooks, the tools and the `search` command."""

from __future__ import annotations

from itertools import zip_longest

from ..text import with_known_secrets_masked
from .corrections import Corrections
from .query import Query
from .ranking import rank

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..model import Record
    from ..store import Store
    from .ranking import Hit

_DEPTH = 30


def search(store: Store, project: str, text: str, limit: int) -> list[Record]:
    """The project's best records for any text, or the one with that id."""
    if record := store.get(project, text.strip()):
        return [with_known_secrets_masked(record)]
    query = Query(store, project, text)
    hits = candidates(store, query, limit)
    best = Corrections(store, query, hits).applied(hits)[:limit]
    return [with_known_secrets_masked(hit.record) for hit in best]


def candidates(store: Store, query: Query, least: int) -> list[Hit]:
    """In order, but before corrections are put first."""
    depth = max(least, _DEPTH)
    hits = rank(store, query, query.terms, depth)
    if not query.is_long:
        return hits
    # What was pasted above a request has many more words, and would drown it.
    closing = rank(store, query, query.closing_terms(), depth)
    both = (hit for pair in zip_longest(closing, hits) for hit in pair if hit)
    return list({hit.rowid: hit for hit in both}.values())
