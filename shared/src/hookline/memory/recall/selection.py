"""Chooses what to tell the model before a prompt."""

from __future__ import annotations

from itertools import islice

from ..model import TOOL
from ..search import candidates
from ..search.corrections import Corrections
from ..search.query import Query
from ..search.relevance import Relevance
from ..store.sessions import exchange
from ..text import clean, digest, fingerprint, is_question, opening_fingerprint
from ..text.formatting import excerpt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from ..model import Record
    from ..profile import RemoteHit
    from ..search.ranking import Hit
    from ..store import Store

_SPARE = 7
_EXCERPT = 700
_TOOL_EXCERPT = 400
_MAX_REPEATED_QUESTIONS = 2
# Tool output holds many words by chance, and is seldom what a prompt is after.
_TOOL_DISCOUNT = 0.7


class Memory:
    """A record, or a prompt with its answer, and the part of each that is to be shown."""

    __slots__ = ("fit", "parts")

    def __init__(self, parts: list[tuple[Record, str]], fit: float) -> None:
        self.parts = parts
        self.fit = fit


class Recall:
    """`is_known` says whether the model has a record in its context already."""

    def __init__(
        self, store: Store, project: str, prompt: str, is_known: Callable[[Record], bool]
    ) -> None:
        self._store = store
        self._query = Query(store, project, prompt)
        self._relevance = Relevance(self._query)
        self._is_known = is_known
        self._ranked: set[str] = set()
        self._taken = {fingerprint(prompt)}
        self._openings = {opening_fingerprint(prompt)}

    def local(self, limit: int) -> list[Memory]:
        ranked = candidates(self._store, self._query, _SPARE + limit)
        unseen = islice((hit for hit in ranked if self._is_unseen(hit.record)), _SPARE + limit)
        judged = {hit: self._judge(hit) for hit in unseen}
        relevant = [hit for hit, memory in judged.items() if memory.fit >= 1]
        memories = [
            judged.get(hit) or self._judge(hit)
            for hit in Corrections(self._store, self._query, ranked).applied(relevant)
            # Without its correction beside it, a record would read as the latest word.
            if not any(self._is_known(each.record) for each in hit.corrections)
        ]
        return self._not_in_context(_varied(memories), limit)

    def remote(self, hits: Sequence[RemoteHit], session: str, limit: int) -> list[Memory]:
        """Call it after `local`, so that a backend's copies of local hits are left out."""
        memories = []
        for hit in hits:
            record = as_remote(hit.record, self._query.project)
            opening = opening_fingerprint(record.text)
            is_repeat = record.session == session or opening in self._openings
            if is_repeat or is_forgotten_copy(self._store, record):
                continue
            memory = self._memory([record])
            if hit.sure or memory.fit >= 1:
                memories.append(memory)
        return self._not_in_context(memories, limit)

    def _is_unseen(self, record: Record) -> bool:
        """A question that was asked ten times before must not fill the list of candidates."""
        key = fingerprint(record.text)
        is_first = key not in self._ranked
        self._ranked.add(key)
        return is_first and not self._is_known(record)

    def _judge(self, hit: Hit) -> Memory:
        memory = self._memory(exchange(self._store, hit.rowid, hit.record))
        memory.fit *= _TOOL_DISCOUNT if hit.record.role == TOOL else 1
        return memory

    def _memory(self, records: list[Record]) -> Memory:
        weights = self._relevance.weights
        parts = [
            (each, excerpt(each.text, weights, _TOOL_EXCERPT if each.role == TOOL else _EXCERPT))
            for each in records
        ]
        labels = [str(each.details.get("concepts", "")) for each in records]
        return Memory(
            parts, self._relevance.of("\n".join([text.strip("…") for _, text in parts] + labels))
        )

    def _not_in_context(self, memories: list[Memory], limit: int) -> list[Memory]:
        """The first `limit` records that are neither in the model's context nor chosen already."""
        chosen: list[Memory] = []
        for memory in memories:
            parts = [part for part in memory.parts if self._take(part[0])]
            if parts and len(chosen) < limit:
                chosen.append(Memory(parts, memory.fit))
        return chosen

    def _take(self, record: Record) -> bool:
        key = fingerprint(record.text)
        is_new = key not in self._taken and not self._is_known(record)
        self._taken.add(key)
        self._openings.add(opening_fingerprint(record.text))
        return is_new


def _varied(memories: list[Memory]) -> list[Memory]:
    """Earlier askings of the same question fit it best, but must leave room for plain facts."""
    questions = [memory for memory in memories if is_question(memory.parts[0][0].text)]
    return sorted(memories, key=lambda memory: memory in questions[_MAX_REPEATED_QUESTIONS:])


def as_remote(record: Record, project: str) -> Record:
    """A backend's record, made fit to show. Other tools may have put secrets there."""
    record.project = project
    record.text = clean(record.text)
    record.details.setdefault("backend", "backend")
    return record


def is_forgotten_copy(store: Store, record: Record) -> bool:
    openings = opening_fingerprint(record.text), opening_fingerprint(record.text, digest)
    return store.has_tombstone(record.project, record.id, *openings)
