"""The ranker behind the hooks, the tools and the `search` command."""

from __future__ import annotations

from itertools import zip_longest

from .corrections import Corrections
from .ranking import rank
from .terms import Query, requests_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .ranking import Hit
    from .records import Record
    from .store import Store

_LEAST = 15


def search(store: Store, project: str, text: str, limit: int) -> list[Record]:
    """The project's best records for any text."""
    return [hit.record for hit in find(store, Query(store, project, text), limit)]


def find(store: Store, query: Query, limit: int) -> list[Hit]:
    depth = max(limit, _LEAST)
    hits = rank(store, query, query.terms, depth)
    if query.is_long:
        # What was pasted above a request has many more words, and would drown it.
        closing = rank(store, query, query.terms_of(requests_in(query.text)[-1]), depth)
        both = (hit for pair in zip_longest(closing, hits) for hit in pair if hit)
        hits = list({hit.slot: hit for hit in both}.values())
    return Corrections(store, query).applied(hits)[:limit]
