"""Puts a later correction ahead of what it replaces."""

from __future__ import annotations

from collections import Counter
from itertools import chain

from ..model import NOTE, TOOL, USER
from ..store import rowids
from ..text import is_question
from ..text.english import EVERYDAY_WORDS, announces_change
from ..text.words import is_common
from .query import content_words
from .ranking import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..model import Record
    from ..store import Store
    from .query import Query

_CHECKED = 3
_COMPARED = 15
_LOOKUPS = 4
_LONGEST = 1000
_START = 5  # letters by which words are compared; stemming whole records would take too long
_RETRACTIONS = (
    "actually",
    "correction",
    "no,",
    "sorry",
    "wait,",
    "oops",
    "scratch that",
    "i meant",
)


class Corrections:
    def __init__(self, store: Store, query: Query, ranked: list[Hit]) -> None:
        self._store = store
        self._query = query
        self._ranked = ranked[:_COMPARED]
        self._topics: dict[str, dict[str, str]] = {}

    def applied(self, hits: list[Hit]) -> list[Hit]:
        """The hits, with the corrections of the best ones in front of them, latest first."""
        ordered: dict[int, Hit] = {}
        for place, hit in enumerate(hits):
            if place < _CHECKED and hit.record.role != TOOL:
                hit.corrections = self._corrections_of(hit)
                ordered |= {each.rowid: each for each in hit.corrections}
            ordered[hit.rowid] = hit
        return list(ordered.values())

    def _corrections_of(self, old: Hit) -> list[Hit]:
        if is_question(old.record.text):
            return []
        found = {each.rowid: each for each in self._ranked if self._restates(old, each)}
        for rowid, record in self._announced_changes(old).items():
            if _is_later(rowid, record, old) and self._retracts(rowid, record, old):
                found.setdefault(rowid, Hit(rowid, record, old.score))
        return sorted(found.values(), key=lambda each: (each.record.moment, each.rowid))[::-1][:2]

    def _announced_changes(self, old: Hit) -> dict[int, Record]:
        """A correction need not hold the query's words, so it is looked up by the old text's."""
        words = sorted(self._topic(old.record).values(), key=is_common)[:_LOOKUPS]
        counts = Counter(chain.from_iterable(map(self._query.changes_with, words)))
        likely = sorted(
            (rowid for rowid in counts if counts[rowid] > 1), key=lambda s: (counts[s], s)
        )
        return self._store.fetch([*likely[-3:], old.rowid + 1, old.rowid + 2])

    def _retracts(self, rowid: int, new: Record, old: Hit) -> bool:
        if is_question(new.text) or not _may_correct(new, old.record):
            return False
        is_next = rowids.kind_of(rowid) == rowids.MESSAGES and rowid - old.rowid in (1, 2)
        if is_next and new.role == USER and new.text.lower().startswith(_RETRACTIONS):
            return True
        if not announces_change(new.text):
            return False
        before, after = self._topic(old.record), self._topic(new)
        shared = len(before.keys() & after.keys())
        fewest = min(len(before), len(after))
        return shared >= 2 and shared >= 0.4 * fewest

    def _restates(self, old: Hit, new: Hit) -> bool:
        """Whether the same thing is said again with another value, and nothing to announce it."""
        if not _is_later(new.rowid, new.record, old) or not _may_correct(new.record, old.record):
            return False
        if is_question(new.record.text):
            return False
        if any(old.rowid in t.postings and new.rowid not in t.postings for t in self._query.terms):
            return False  # the old one was asked for, by a word that only it holds
        before, after = self._topic(old.record).keys(), self._topic(new.record).keys()
        shared = len(before & after)
        return before != after and shared >= 2 and shared >= 0.5 * len(before)

    def _topic(self, record: Record) -> dict[str, str]:
        """The record's significant words, by their first letters."""
        if record.id not in self._topics:
            words = content_words(record.text[:_LONGEST])
            significant = {word[:_START]: word for word in words if word not in EVERYDAY_WORDS}
            self._topics[record.id] = significant
        return self._topics[record.id]


def _is_later(rowid: int, record: Record, old: Hit) -> bool:
    return (record.moment, rowid) > (old.record.moment, old.rowid)


def _may_correct(new: Record, old: Record) -> bool:
    """The model often repeats what it was told, and that must not outrank the source."""
    if new.role in (USER, NOTE):
        return True
    return new.role != TOOL and (old.role not in (USER, NOTE) or new.session != old.session)
