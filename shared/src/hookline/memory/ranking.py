"""Orders a project's records for a query: BM25 over a record, its neighbours and its session."""

from __future__ import annotations

from collections import Counter
from itertools import islice

from . import slots
from .terms import rarity
from .text import is_question

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from .records import Record
    from .store import Store
    from .terms import Query, Term

# What a word counts for when it stands this many records earlier (-) or later (+).
_NEIGHBOURS = {-2: 0.3, -1: 0.15, 1: 0.15, 2: 0.2}
_AFTER_A_QUESTION = 0.7
_SATURATION = 1.2
_LENGTH_EFFECT = 0.1
_SESSION_SHARE = 0.4
_QUESTION = 0.8
_LABELLED = 1.3
_LANE_WEIGHTS = {slots.TALK: 1.0, slots.TOOLS: 0.6, slots.NOTES: 1.25}
_CANDIDATES = 30
_SESSIONS = 60


class Hit:
    __slots__ = ("corrections", "record", "score", "slot")

    def __init__(self, slot: int, record: Record, score: float) -> None:
        self.slot = slot
        self.record = record
        self.score = score
        self.corrections: list[Hit] = []


def rank(store: Store, query: Query, terms: list[Term], limit: int) -> list[Hit]:
    """The best records first. Of two that score the same, the later one comes first."""
    if not terms:
        return []
    sessions = _session_scores(query, terms)
    seeds = _seeds(terms, sessions, max(_CANDIDATES, limit))
    texts = store.texts({slot + step for slot in seeds for step in _reach(slot)})
    scores = {slot: _score(terms, slot, texts, query.mean_lengths) for slot in texts}
    best = max(scores.values(), default=0) or 1
    blended = {
        slot: _blend(slot, score / best, sessions) for slot, score in scores.items() if score
    }
    records = store.fetch(_best(blended)[:limit])
    hits = [Hit(slot, record, blended[slot]) for slot, record in records.items()]
    return sorted(hits, key=lambda hit: (hit.score, hit.record.moment, hit.slot), reverse=True)


def _blend(slot: int, score: float, sessions: dict[int, float]) -> float:
    lane = slots.lane_of(slot)
    # A note stands alone: those saved in the same session say nothing about it.
    session = score if lane == slots.NOTES else sessions.get(slots.block_of(slot), 0)
    return (score + _SESSION_SHARE * session) * _LANE_WEIGHTS[lane]


def _reach(slot: int) -> tuple[int, ...]:
    return (-1, 0, 1, 2) if slots.lane_of(slot) == slots.TALK else (0,)


def _seeds(terms: list[Term], sessions: dict[int, float], count: int) -> list[int]:
    """The records that are worth scoring in full, by a quick sum of their terms' weights."""
    sums = _sums((term.holders, term.weight) for term in terms)
    ordered = _best(sums)
    best = sums[ordered[0]]
    # Long tool output holds most words, and must not crowd out what was said.
    said = (slot for slot in ordered if slots.lane_of(slot) != slots.TOOLS)
    likely = {*ordered[: 3 * count], *islice(said, count)}
    return _best({slot: _blend(slot, sums[slot] / best, sessions) for slot in likely})[:count]


def _score(terms: list[Term], slot: int, texts: dict[int, str], lengths: dict[int, float]) -> float:
    lane, text = slots.lane_of(slot), texts[slot]
    own = 1 / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(text) / lengths[lane])
    shares = {slot: own}
    if lane == slots.TALK:
        scale = min(own, 1)
        for step, share in _NEIGHBOURS.items():
            shares[slot + step] = share * scale
        if _asks(texts.get(slot - 1, "")):
            shares[slot - 1] = _AFTER_A_QUESTION * scale
    # "Redis: ..." is about Redis, and "Ann: ..." is what Ann said.
    label = text[:40].partition(": ")[0].lower()
    score, factor = 0.0, _QUESTION if is_question(text) else 1
    for term in terms:
        if holders := term.holders.intersection(shares):
            frequency = sum(map(shares.__getitem__, holders))
            score += term.weight * frequency / (frequency + _SATURATION)
            factor *= _LABELLED if term.word == label else 1
    return score * factor


def _asks(text: str) -> bool:
    return "?" in text or "？" in text


def _session_scores(query: Query, terms: list[Term]) -> dict[int, float]:
    """BM25 with each block as one document, scaled so that the best has 1."""
    counts = [Counter([slot >> slots.POSITION_BITS for slot in term.holders]) for term in terms]
    rarities = [rarity(len(each), query.blocks) for each in counts]
    likely = _best(_sums(zip(counts, rarities, strict=True)))[:_SESSIONS]
    scores = {}
    for block, size in query.sizes_of(likely).items():
        norm = _SATURATION * (0.25 + 0.75 * size * query.blocks / query.records)
        scores[block] = sum(
            weight * count / (count + norm)
            for each, weight in zip(counts, rarities, strict=True)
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
