"""Chooses what to tell the model before a prompt."""

from __future__ import annotations

from collections import Counter

from ...core.text import listed
from ..model import NOTE, TOOL
from ..search import candidates
from ..search.corrections import Corrections
from ..search.query import Query
from ..search.ranking import Hit
from ..search.relevance import Relevance
from ..store.exchanges import exchange_at
from ..text import clean, digest, fingerprint, is_question, opening_fingerprint
from ..text.formatting import excerpt
from .freshness import changed_files, outcome
from .prompts import is_short_order

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from ..model import Record
    from ..profile import RemoteHit
    from ..search.semantic import Meaning
    from ..store import Store
    from ..store.exchanges import Exchange

_SPARE = 5
# Characters of a record that are judged, and that are shown.
_JUDGED = 700
_SHOWN = 400
_SHOWN_OF_A_PROMPT = 200  # when its answer follows
_MAX_REPEATED_QUESTIONS = 2
_FILES_NAMED = 3
# Tool output holds many words by chance, and is seldom what a prompt is after.
_TOOL_PENALTY = 0.4


class Memory:
    """Records with the part of each that is to be shown: one, or a prompt with its answer."""

    __slots__ = ("fit", "parts")

    def __init__(self, parts: list[tuple[Record, str]], fit: float) -> None:
        self.parts = parts
        self.fit = fit


class Recall:
    """`is_known` says whether the model has a record in its context already.

    With the project's folder as `root`, a memory says so if its files have changed.
    """

    def __init__(
        self,
        store: Store,
        project: str,
        prompt: str,
        is_known: Callable[[Record], bool],
        *,
        root: str = "",
        meaning: Meaning | None = None,
    ) -> None:
        self._store = store
        self._root = root
        self._meaning = meaning
        self._query = Query(store, project, prompt)
        self._relevance = Relevance(self._query)
        self._is_known = is_known
        self._ranked: set[str] = set()
        self._questions: Counter[str] = Counter()
        self._taken = {fingerprint(prompt)}
        self._openings = {opening_fingerprint(prompt)}

    def local(self, limit: int) -> list[Memory]:
        ranked = candidates(self._store, self._query, _SPARE + limit)
        exchanges = dict(self._exchanges(ranked, _SPARE + limit))
        places = {hit: place for place, hit in enumerate(exchanges)}
        if self._meaning:
            nearest = self._store.fetch(rowids := self._meaning.nearest())
            similar = [Hit(rowid, nearest[rowid], 0) for rowid in rowids if rowid in nearest]
            exchanges |= self._exchanges(similar, _SPARE)
        fits = {
            hit: self._judge(exchange, places.get(hit, len(places)))
            for hit, exchange in exchanges.items()
        }
        relevant = sorted((hit for hit in fits if fits[hit] >= 1), key=lambda hit: -fits[hit])
        hits = [
            hit
            for hit in Corrections(self._store, self._query, ranked).applied(
                _varied(relevant, exchanges)[:limit]
            )
            # Without its correction beside it, a record would read as the latest word.
            if not any(self._is_known(each.record) for each in hit.corrections)
        ]
        memories = [
            self._memory(exchange, fits.get(hit, 1))
            for hit in hits[: 2 * limit]
            if (exchange := exchanges.get(hit) or exchange_at(self._store, hit.rowid, hit.record))
        ]
        return self._not_in_context(memories, limit)

    def remote(self, hits: Sequence[RemoteHit], session: str, limit: int) -> list[Memory]:
        """Call it after `local`, so that a backend's copies of local hits are left out."""
        memories = []
        for hit in hits:
            record = as_remote(hit.record, self._query.project)
            opening = opening_fingerprint(record.text)
            is_repeat = record.session == session or opening in self._openings
            if is_repeat or is_forgotten_copy(self._store, record):
                continue
            text = excerpt(record.text, self._relevance.weights, _JUDGED)
            fit = self._relevance.fit([text])
            if hit.sure or fit >= 1:
                memories.append(Memory([(record, self._excerpt(record, _SHOWN))], fit))
        return self._not_in_context(memories, limit)

    def _exchanges(self, hits: list[Hit], count: int) -> Iterator[tuple[Hit, Exchange]]:
        """A question that was asked ten times before must not fill the list of candidates."""
        for hit in hits:
            if count <= 0:
                return
            if fingerprint(hit.record.text) in self._ranked or self._is_known(hit.record):
                continue
            exchange = exchange_at(self._store, hit.rowid, hit.record)
            keys = {fingerprint(record.text) for record in exchange.values()}
            if keys <= self._ranked:
                continue
            self._ranked |= keys
            if is_question(opening := exchange[min(exchange)].text):
                wording = "".join(filter(str.isalpha, opening[:_SHOWN].lower()))
                self._questions[wording] += 1
                if self._questions[wording] > _MAX_REPEATED_QUESTIONS:
                    continue
            count -= 1
            yield (hit if hit.rowid in exchange else Hit(*max(exchange.items()), 0)), exchange

    def _judge(self, exchange: Exchange, place: int) -> float:
        records = [*exchange.values()]
        texts = [self._excerpt(record, _JUDGED).strip("…") for record in records]
        labels = [str(record.details.get("concepts", "")) for record in records]
        is_call = records[0].role == TOOL
        similarity = self._meaning.similarity(exchange) if self._meaning and not is_call else None
        fit = self._relevance.fit([*texts, *filter(None, labels)], place, similarity)
        return fit - _TOOL_PENALTY * is_call

    def _memory(self, exchange: Exchange, fit: float) -> Memory:
        parts = self._parts(exchange)
        caveats = []
        if later := outcome(self._store, exchange):
            caveats.append("a later turn overturned this")
        if self._root and (changed := changed_files(self._store, exchange, self._root)):
            verb = "have" if changed[1:] else "has"
            caveats.append(f"{listed(changed, _FILES_NAMED)} {verb} changed since")
        if caveats:
            record, text = parts[-1]
            parts[-1] = record, f"{text} [Note: {'; '.join(caveats)}.]"
        return Memory(parts + (self._parts(later, is_outcome=True) if later else []), fit)

    def _parts(self, exchange: Exchange, *, is_outcome: bool = False) -> list[tuple[Record, str]]:
        first, *answers = exchange.values()
        # An outcome states its result first, in whatever words.
        weights = {} if is_outcome else self._relevance.weights
        parts = [(answer, excerpt(answer.text, weights, _SHOWN)) for answer in answers]
        if answers and not is_outcome and is_short_order(first.text):
            return parts
        is_aside = answers and len(answers[0].text) > _SHOWN_OF_A_PROMPT
        size = _SHOWN_OF_A_PROMPT if is_aside else _JUDGED if first.role == NOTE else _SHOWN
        return [(first, excerpt(first.text, weights, size)), *parts]

    def _excerpt(self, record: Record, size: int) -> str:
        return excerpt(record.text, self._relevance.weights, size)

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


def _varied(hits: list[Hit], exchanges: dict[Hit, Exchange]) -> list[Hit]:
    """Earlier askings of the same question fit it best, but must leave room for plain facts.

    And each session gets its best in before any gets a second.
    """
    openings = {hit: exchanges[hit][min(exchanges[hit])] for hit in hits}
    questions = [hit for hit in hits if is_question(openings[hit].text)]
    best = {hit.record.session: hit for hit in reversed(hits)}.values()
    repeated = questions[_MAX_REPEATED_QUESTIONS:]
    return sorted(
        hits, key=lambda hit: (hit in repeated, hit not in best and hit.record.role != NOTE)
    )


def as_remote(record: Record, project: str) -> Record:
    """A backend's record, made fit to show. Other tools may have put secrets there."""
    record.project = project
    record.text = clean(record.text)
    record.details.setdefault("backend", "backend")
    return record


def is_forgotten_copy(store: Store, record: Record) -> bool:
    openings = opening_fingerprint(record.text), opening_fingerprint(record.text, digest)
    return store.has_tombstone(record.project, record.id, *openings)
