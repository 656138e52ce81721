"""Orders a project's records for a query: BM25 over a record, its neighbours and its session."""

from __future__ import annotations

from collections import Counter
from itertools import islice

from ..store import rowids
from ..text import is_question
from .query import idf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from ..model import Record
    from ..store import Store
    from .query import Query, Term

# What a word counts for when it stands this many records earlier (-) or later (+).
_NEIGHBOURS = {-2: 0.3, -1: 0.15, 1: 0.15, 2: 0.2}
_AFTER_A_QUESTION = 0.7
BM25_K1 = 1.2
BM25_B = 0.1
_SESSION_SHARE = 0.4
_QUESTION = 0.8
_LABELLED = 1.3
_KIND_WEIGHTS = {rowids.MESSAGES: 1.0, rowids.TOOLS: 0.6, rowids.NOTES: 1.25}
_CANDIDATES = 30
_SESSIONS = 60


class Hit:
    __slots__ = ("corrections", "record", "rowid", "score")

    def __init__(self, rowid: int, record: Record, score: float) -> None:
        self.rowid = rowid
        self.record = record
        self.score = score
        self.corrections: list[Hit] = []


def rank(store: Store, query: Query, terms: list[Term], limit: int) -> list[Hit]:
    """The best records first. Of two that score the same, the later one comes first."""
    if not terms:
        return []
    sessions = _session_scores(query, terms)
    seeds = _seeds(terms, sessions, max(_CANDIDATES, limit))
    texts = store.texts({rowid + step for rowid in seeds for step in _reach(rowid)})
    scores = {rowid: _score(terms, rowid, texts, query.index.mean_lengths) for rowid in texts}
    best = max(scores.values(), default=0) or 1
    blended = {
        rowid: _blend(rowid, score / best, sessions) for rowid, score in scores.items() if score
    }
    records = store.fetch(_best(blended)[:limit])
    hits = [Hit(rowid, record, blended[rowid]) for rowid, record in records.items()]
    return sorted(hits, key=lambda hit: (hit.score, hit.record.moment, hit.rowid), reverse=True)


def _blend(rowid: int, score: float, sessions: dict[int, float]) -> float:
    kind = rowids.kind_of(rowid)
    # A note stands alone: those saved in the same session say nothing about it.
    session = score if kind == rowids.NOTES else sessions.get(rowids.block_of(rowid), 0)
    return (score + _SESSION_SHARE * session) * _KIND_WEIGHTS[kind]


def _reach(rowid: int) -> tuple[int, ...]:
    return (-1, 0, 1, 2) if rowids.kind_of(rowid) == rowids.MESSAGES else (0,)


def _seeds(terms: list[Term], sessions: dict[int, float], count: int) -> list[int]:
    """The records that are worth scoring in full, by a quick sum of their terms' weights."""
    sums = _sums((term.postings, term.weight) for term in terms)
    ordered = _best(sums)
    best = sums[ordered[0]]
    # Long tool output holds most words, and must not crowd out what was said.
    said = (rowid for rowid in ordered if rowids.kind_of(rowid) != rowids.TOOLS)
    likely = {*ordered[: 3 * count], *islice(said, count)}
    return _best({rowid: _blend(rowid, sums[rowid] / best, sessions) for rowid in likely})[:count]


def _score(
    terms: list[Term], rowid: int, texts: dict[int, str], lengths: dict[int, float]
) -> float:
    kind, text = rowids.kind_of(rowid), texts[rowid]
    own = 1 / (1 - BM25_B + BM25_B * len(text) / lengths[kind])
    shares = {rowid: own}
    if kind == rowids.MESSAGES:
        scale = min(own, 1)
        for step, share in _NEIGHBOURS.items():
            shares[rowid + step] = share * scale
        if _has_question(texts.get(rowid - 1, "")):
            shares[rowid - 1] = _AFTER_A_QUESTION * scale
    # "Redis: ..." is about Redis, and "Ann: ..." is what Ann said.
    label = text[:40].partition(": ")[0].lower()
    score, factor = 0.0, _QUESTION if is_question(text) else 1
    for term in terms:
        if postings := term.postings.intersection(shares):
            frequency = sum(map(shares.__getitem__, postings))
            score += term.weight * frequency / (frequency + BM25_K1)
            factor *= _LABELLED if term.word == label else 1
    return score * factor


def _has_question(text: str) -> bool:
    return "?" in text or "？" in text


def _session_scores(query: Query, terms: list[Term]) -> dict[int, float]:
    """BM25 with each block as one document, scaled so that the best has 1."""
    counts = [Counter([rowid >> rowids.POSITION_BITS for rowid in term.postings]) for term in terms]
    idfs = [idf(len(each), query.index.blocks) for each in counts]
    likely = _best(_sums(zip(counts, idfs, strict=True)))[:_SESSIONS]
    scores = {}
    for block, size in query.index.sizes_of(likely).items():
        norm = BM25_K1 * (0.25 + 0.75 * size * query.index.blocks / query.index.records)
        scores[block] = sum(
            weight * count / (count + norm)
            for each, weight in zip(counts, idfs, strict=True)
            if (count := each.get(block))
        )
    best = max(scores.values(), default=1)
    return {block: score / best for block, score in scores.items()}


def _sums(groups: Iterable[tuple[Collection[int], float]]) -> dict[int, float]:
    """Each member's sum of the weights of its groups. Only overlaps are walked in Python."""
    sums: dict[int, float] = {}
    for members, weight in groups:
        shared = {member: sums[member] + weight for member in sums.keys() & members}
        sums.update(dict.fromkeys(members, weight))
        sums.update(shared)
    return sums


def _best(scores: dict[int, float]) -> list[int]:
    """Highest first, and the later of two that score the same."""
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)
