"""The ranker behind the hooks, the tools and the `search` command."""

from __future__ import annotations

from itertools import islice, zip_longest

from .corrections import Corrections
from .ranking import rank
from .terms import Query

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .ranking import Hit
    from .records import Record
    from .store import Store

_DEPTH = 60


def search(store: Store, project: str, text: str, limit: int) -> list[Record]:
    """The project's best records for any text."""
    return [hit.record for hit in find(store, Query(store, project, text), limit)]


def find(
    store: Store, query: Query, limit: int, wanted: Callable[[Record], bool] = bool
) -> list[Hit]:
    depth = max(limit, _DEPTH)
    hits = rank(store, query, query.terms, depth)
    if query.is_long:
        # What was pasted above a request has many more words, and would drown it.
        closing = rank(store, query, query.closing_terms(), depth)
        both = (hit for pair in zip_longest(closing, hits) for hit in pair if hit)
        hits = list({hit.slot: hit for hit in both}.values())
    best = list(islice((hit for hit in hits if wanted(hit.record)), limit))
    return Corrections(store, query, hits).applied(best)[:limit]
